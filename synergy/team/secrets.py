"""Keys written into a scenario, which a run would store."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from synergy.text.words import spaced

_NAME = re.compile(
    r"(\b(token|secret|password|passwd|pass|authorization|cookie|credentials?|apikey)|\w key)$"
)
_LOGIN = re.compile(r"://[^/:@]*:(?!\$\{)[^/@]+@|://[^/:@$]{20,}@")
_PAIR = re.compile(r"([\w-]+)=([^&\s]*)")


def has_secret(named: Mapping[str, object], words: Sequence[str] = ()) -> bool:
    """In the values, or in the words of a command."""
    texts = [*words, *(value for value in named.values() if isinstance(value, str))]
    flags = [(a, b) for a, b in pairwise(words) if a.startswith("-") and not b.startswith("-")]
    pairs = [*named.items(), *flags, *(pair for text in texts for pair in _PAIR.findall(text))]
    return any(map(_LOGIN.search, texts)) or any(
        isinstance(value, str) and value and "${" not in value and _names_one(name)
        for name, value in pairs
    )


def _names_one(name: str) -> bool:
    plain = spaced(name).replace("-", " ").strip().lower()
    return bool(_NAME.search(plain)) and not re.search(r"(sort|primary|foreign|cache) key$", plain)
