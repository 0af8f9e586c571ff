"""The tokeniser, and what is built on it: content words, stems and proper names."""

import re
import threading
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import snowballstemmer

from synergy.text.numbers import Number, numbers

AUXILIARIES = frozenset(
    """is are was were am be been being do does did has have had can could will would shall should
    must may might""".split()
)
NEGATIONS = frozenset("not no never cannot none nobody nothing neither nor without".split())
_FUNCTION_WORDS = AUXILIARIES | NEGATIONS | frozenset(
    """a an the this that these those it its they them their we us our you your i my he she him his
    her of to in on at by for from with as into about and or but if then than so also there which
    who whom whose what when whenever where why how all any each every some such very just both
    while because s t""".split()
)  # fmt: skip

WORD = re.compile(r"[^\W_]+")
_NO_WORD = r"(?P<date>\d{4}-\d\d(?:-\d\d)?(?!\d))|(?P<mark>(?<=\w)['’]s\b|[<>!]=|[^\w\s]|_)"
_TOKEN = re.compile(rf"{_NO_WORD}|(?P<word>{WORD.pattern})")
_COMPOUND_TOKEN = re.compile(rf"{_NO_WORD}|(?P<word>{WORD.pattern}(?:[-_]+{WORD.pattern})*)")
_STEMMER = snowballstemmer.stemmer("english")
_STEMMER_LOCK = threading.Lock()


class Token(NamedTuple):
    kind: str
    """`word`, `number`, `date` (as 2026-03 or 2026-03-01) or `mark` (one sign, `>=` or `'s`)."""
    text: str
    start: int
    end: int
    number: Number | None = None


def tokens(text: str, *, compounds: bool = False) -> list[Token]:
    """All of the text but its spaces, as it is written. A number is whole, with its unit.

    With `compounds`, 5-year and room_12 are each one word.
    """
    pattern, found, end = _COMPOUND_TOKEN if compounds else _TOKEN, [], 0
    numbers_at = {number.start: number for number in numbers(text)}
    while match := pattern.search(text, end):
        start, end = match.span()
        if (number := numbers_at.get(start)) and number.end >= end:
            found.append(Token("number", number.text, start, end := number.end, number))
        else:
            found.append(Token(str(match.lastgroup), match[0], start, end))
    return found


def words(text: str) -> list[str]:
    """The runs of letters and digits in lower case, with "n't" as "not"."""
    text = re.sub(
        r"\b(?:ca|wo)n['’]t\b", lambda m: "can not" if m[0][0] == "c" else "will not", text.lower()
    )
    return WORD.findall(re.sub(r"n['’]t\b", " not", text).replace("cannot", "can not"))


def spaced(text: str) -> str:
    """A name such as monthlyCharges or order_id as separate words."""
    return re.sub(r"_|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", text)


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    with _STEMMER_LOCK:
        return str(_STEMMER.stemWord(word))


def content_words(text: str) -> list[str]:
    return [word for word in words(text) if word not in _FUNCTION_WORDS and not word.isdigit()]


@lru_cache(maxsize=20_000)
def terms(text: str) -> frozenset[str]:
    """The stems of the words that carry the meaning."""
    return frozenset(map(stem, content_words(text)))


def opens_with_pronoun(sentence: str) -> bool:
    return not {"it", "its", "they", "their", "he", "his", "she", "her"}.isdisjoint(
        words(sentence)[:1]
    )


def is_negated(text: str) -> bool:
    return not NEGATIONS.isdisjoint(words(text))


def without_names(text: str, subject: str) -> str:
    """The text with the subject's name made general, or every passage that names it would match."""
    names = "|".join(re.escape(word) for word in WORD.findall(subject) if word[0].isupper())
    return re.sub(rf"(?<= )(?:{names})(?: (?:{names}))*\b", "the product", text) if names else text


def estimate_tokens(text: str) -> int:
    """A little above what tokenizers give for English. Counting exactly would need a download."""
    return len(text.encode(errors="replace")) // 4 + 1


def fit(lines: Iterable[str], tokens: int) -> list[str]:
    """The leading lines that fit the budget. A first line that is too long is cut."""
    kept: list[str] = []
    for line in lines:
        if estimate_tokens(line) > tokens:
            if not kept and tokens > 8:
                kept.append(line.encode()[: (tokens - 2) * 4].decode(errors="ignore") + "…")
            break
        tokens -= estimate_tokens(line)
        kept.append(line)
    return kept


_JOINERS = frozenset("of the de von van".split())


def names(text: str) -> list[str]:
    """Runs of capitalised words. A sentence's first word counts, unless it is a function word."""
    found: list[list[str]] = [[]]
    for word in (token.text for token in tokens(text.replace("\n", " . "), compounds=True)):
        goes_on = found[-1] and (word[0].isupper() or word[0].isdigit() or word in _JOINERS)
        if goes_on or (word[0].isupper() and content_words(word)):
            found[-1].append(word)
        elif found[-1]:
            found.append([])
    for name in found:
        while name and name[-1] in _JOINERS:
            name.pop()
    return list(dict.fromkeys(" ".join(name) for name in found if name))


def has_phrase(text: str, phrase: str) -> bool:
    wanted = " ".join(words(phrase))
    return bool(wanted) and f" {wanted} " in f" {' '.join(words(text))} "
