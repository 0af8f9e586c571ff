"""Sentences, content words and token estimates."""

import re
import threading
from collections.abc import Iterable
from functools import lru_cache

import snowballstemmer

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

_WORD = re.compile(r"[^\W_]+")
_LINE_MARK = re.compile(r"^\s*(?:[-*+•>]|#{1,6}|\d{1,2}[.)])\s+")
_ABBREVIATION = re.compile(
    r"(?:\b(?:e\.g|i\.e|vs|Mr|Mrs|Ms|Dr|Inc|approx|Jan|Feb|Aug|Sept?|Oct|Nov|Dec|U\.S|U\.K))\.$"
)
_STEMMER = snowballstemmer.stemmer("english")
_STEMMER_LOCK = threading.Lock()


def words(text: str) -> list[str]:
    text = re.sub(
        r"\b(?:ca|wo)n['’]t\b", lambda m: "can not" if m[0][0] == "c" else "will not", text.lower()
    )
    return _WORD.findall(re.sub(r"n['’]t\b", " not", text).replace("cannot", "can not"))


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


def is_negated(text: str) -> bool:
    return not NEGATIONS.isdisjoint(words(text))


def sentences(text: str) -> list[str]:
    """Each sentence as it stands in the text, without list marks. A line break ends one."""
    found: list[str] = []
    for line in text.splitlines():
        start = len(found)
        for piece in re.split(
            r"(?:(?<=[.!?])|(?<=[.!?][\"”)])(?!\s+[a-z]))\s+", _LINE_MARK.sub("", line).strip()
        ):
            if len(found) > start and _ABBREVIATION.search(found[-1]):
                found[-1] += f" {piece}"
            elif _WORD.search(piece):
                found.append(piece)
    return found


def paragraph(said: Iterable[str]) -> str:
    """Sentences joined so that they split the same way again."""
    return "".join(s + (" " if s[-1] in ".!?" else "\n") for s in said).strip()


def without_names(text: str, subject: str) -> str:
    """The text with the subject's name made general, or every passage that names it would match."""
    names = "|".join(re.escape(word) for word in _WORD.findall(subject) if word[0].isupper())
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
