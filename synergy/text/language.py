"""Whether a text is in a language other than English."""

import unicodedata
from collections import Counter
from itertools import groupby

_STRETCH = 200
_MOST_STRETCHES = 25
_SURE = 20
"""By how much another language must beat English, in py3langid's log likelihood."""
_SURE_WITHOUT_NAMES = 8
_PARTICLE = 3
_OTHER_LETTERS = 0.25
_NO_LANGUAGE = "zxx"  # Numbers and markup.


def foreign_language(text: str) -> str | None:
    """Its ISO 639 code, if most of the text is plainly not English. In doubt, it is English."""
    step = max(len(text) // _MOST_STRETCHES, _STRETCH)
    votes = Counter[str | None]()
    for start in range(0, len(text), step):
        stretch = text[start : start + _STRETCH]
        votes[_language(stretch)] += len(stretch)
    if votes.pop(None, 0) >= votes.total():
        return None
    return votes.most_common(1)[0][0]


def is_in_another_script(text: str) -> bool:
    """Whether more than a name or two is written in letters that are not Latin."""
    letters = [c for c in unicodedata.normalize("NFKC", text) if c.isalpha()]
    return sum(not _is_latin(letter) for letter in letters) > _OTHER_LETTERS * len(letters)


def _language(text: str) -> str | None:
    leads = _leads(text)
    best = max(leads, key=leads.__getitem__)
    is_sure = leads[best] > _SURE and _leads(_without_names(text))[best] > _SURE_WITHOUT_NAMES
    return best if is_sure and best != _NO_LANGUAGE else None


def _leads(text: str) -> dict[str, float]:
    """Each language's lead over English."""
    import py3langid

    scores = dict(py3langid.rank(text))
    return {language: score - scores["en"] for language, score in scores.items()}


def _without_names(text: str) -> str:
    """A name says nothing of the language around it, nor does a title in another script."""
    said = [word for word in text.split() if any(map(str.isalpha, word))]
    kept: list[str] = []
    for is_name, group in groupby(said, lambda word: not (word.islower() or word == word.upper())):
        run = list(group)
        # Short words beside a name may belong to it, as in "Jean de la Fontaine".
        if not is_name and not all(w.isascii() and len(w) <= _PARTICLE for w in run):
            kept += run
    latin = [word for word in kept if _is_latin(word)]
    return " ".join(latin if 2 * len("".join(latin)) > len("".join(kept)) else kept)


def _is_latin(word: str) -> bool:
    return all(unicodedata.name(c, "").startswith("LATIN") for c in word if c.isalpha())
