"""Whether a sentence states a fact, draws an inference or makes a proposal.

A ridge regression on the encoder's states, fitted once to the examples in kinds.txt.
"""

import io
from functools import cache, lru_cache
from pathlib import Path
from typing import get_args

import numpy as np

from synergy.models import encoder, entailer, hub
from synergy.models.encoder import Vector
from synergy.records import ClaimKind, content_id

_KINDS: tuple[ClaimKind, ...] = get_args(ClaimKind)
_RIDGE = 0.3
# Only a fact must be backed, so a sentence in doubt is taken for one.
_FOR_A_FACT = 0.2


@lru_cache(maxsize=20_000)
def kind_of(sentence: str) -> ClaimKind:
    found = scores(sentence, "kinds", _KINDS)
    found[_KINDS.index("fact")] += _FOR_A_FACT
    return _KINDS[int(found.argmax())]


def scores(sentence: str, examples: str, kinds: tuple[str, ...]) -> Vector:
    """How like it is to each kind of sentence in the text file of that name, beside this one."""
    centre, *weights = _fitted(examples, kinds)
    found: Vector = np.einsum("ij,j", weights, _unit(entailer.manner(sentence) - centre))
    return found


@cache
def _fitted(examples: str, kinds: tuple[str, ...]) -> Vector:
    """The examples' mean state, and then each kind's weights."""
    text = Path(__file__).with_name(f"{examples}.txt").read_text("utf-8")
    name = f"{examples}-{content_id(text, _RIDGE)}.npy"
    fitted: Vector = np.load(hub.made_from(entailer.NAME, name, lambda: _fit(text, kinds)))
    return fitted


def _fit(text: str, kinds: tuple[str, ...]) -> bytes:
    examples, kind = {}, ""
    for line in text.splitlines()[1:]:
        if line.startswith("["):
            kind = line.strip("[]")
        else:
            examples[line] = [kind == one for one in kinds]
    states = np.array(encoder.each(entailer.manner, examples))
    rows = np.array([_unit(state) for state in states - states.mean(axis=0)])
    wanted = np.array([*examples.values()], float)
    shares = np.linalg.solve(
        rows @ rows.T + _RIDGE * np.eye(len(rows)), wanted - wanted.mean(axis=0)
    )
    np.save(file := io.BytesIO(), np.vstack([states.mean(axis=0), shares.T @ rows]))
    return file.getvalue()


def _unit(vector: Vector) -> Vector:
    unit: Vector = vector / np.linalg.norm(vector)
    return unit
