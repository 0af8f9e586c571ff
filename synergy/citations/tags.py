"""The tags that end a model's sentences: the ids of its sources, or [proposal]."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from synergy.records import Claim, Source, unmarked
from synergy.text.sentences import sentences

PROPOSAL = "proposal"
_ONE = rf"F\d+|S[0-9a-f]{{4}}|(?i:{PROPOSAL})"
_TAG = rf"[^\S\n]*\[(?:{_ONE})(?:[,;] ?(?:{_ONE}))*\]"
_AFTER_STOP = re.compile(rf"([.!?][\"”)]?)((?:{_TAG})+)")


@dataclass(frozen=True)
class Tagged:
    labels: tuple[str, ...]
    is_proposal: bool


def untagged(text: str) -> str:
    return unmarked(re.sub(_TAG, "", text))


def tags_in(text: str) -> dict[str, Tagged]:
    """For each sentence that has any, by its words without them."""
    found = {}
    for sentence in sentences(_AFTER_STOP.sub(r"\2\1", text)):
        if said := re.findall(_ONE, " ".join(re.findall(_TAG, sentence))):
            labels = tuple(dict.fromkeys(tag for tag in said if tag.lower() != PROPOSAL))
            is_proposal = any(tag.lower() == PROPOSAL for tag in said)
            found[" ".join(untagged(sentence).split())] = Tagged(labels, is_proposal)
    return found


def with_tags(claims: Sequence[Claim], sources: Mapping[str, Source]) -> str:
    """For a prompt, so that whoever repeats a claim can cite what it cites."""

    def tagged(claim: Claim) -> str:
        said = [sources[id].label for id in claim.sources if claim.cites and id in sources]
        said += [PROPOSAL] * (claim.kind == PROPOSAL)
        return f"{claim.marked} [{', '.join(said)}]" if said else claim.marked

    return " ".join(map(tagged, claims))
