"""Where a text names the columns and the groups of some results."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from synergy.citations.cells.cell import SPOKEN, Name
from synergy.models.embedder import similarity
from synergy.text.numbers import numbers
from synergy.text.words import content_words, stem

_PIECE = re.compile(r"[A-Z]+s\b|[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+(?:[.,]\d+)*|[^\W\d_]+")
_OF_NO_COLUMN = {
    *(stem(word) for said in SPOKEN.values() for word in said),
    *"usd eur gbp pct percent rate share count number id n".split(),
}
"""Units and statistics, which do not tell one column from another."""
_ALIKE = 0.25


class Piece(NamedTuple):
    key: str
    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Mention:
    names: frozenset[Name]
    """All that it may mean."""
    start: int
    end: int
    text: str
    is_whole: bool
    """Else it has only some of the name's words, and may mean something else."""

    @property
    def groups(self) -> list[Name]:
        return sorted(name for name in self.names if name.value)


@lru_cache(maxsize=50_000)
def pieces(text: str) -> tuple[Piece, ...]:
    """Its runs of letters or of digits, so that yield5, Y5 and "five-year" all have a 5."""
    spelled = {n.start: str(n.value) for n in numbers(text) if n.in_words and n.text.isalpha()}
    return tuple(
        Piece(spelled.get(m.start()) or stem(m[0].lower()), m[0], *m.span())
        for m in _PIECE.finditer(text)
    )


def keys_of(text: str) -> tuple[str, ...]:
    return tuple(piece.key for piece in pieces(text))


def _telling(text: str) -> tuple[str, ...]:
    """The keys of its content words and numbers, less units and statistics if it has others."""
    own = [p.key for p in pieces(text) if p.key[0].isdigit() or content_words(p.text)]
    return tuple(key for key in own if key not in _OF_NO_COLUMN) or tuple(own) or keys_of(text)


class Names:
    """An index, so that a look-up grows with the text and not with the names."""

    def __init__(self, names: Iterable[Name]) -> None:
        self._spelled: dict[str, set[Name]] = defaultdict(set)
        self._by_key: dict[str, set[Name]] = defaultdict(set)
        self._longest = 1
        for name in set(names):
            said = name.column if name.flag is not None or not name.value else name.value
            self._longest = max(self._longest, len(pieces(said)) + 1)
            self._spelled["".join(keys_of(said))].add(name)
            self._spelled["".join(piece.text.lower() for piece in pieces(said))].add(name)
            for key in _telling(said):
                self._by_key[key].add(name)

    def within(self, text: str) -> list[Mention]:
        """In their order. Of two that overlap, the longer."""
        said, found, taken = pieces(text), list[Mention](), set[int]()
        for finder in (self._as_spelled, self._reordered, self._by_a_number, self._in_part):
            for first, last, names, is_whole in sorted(
                finder(said, text), key=lambda found: found[0] - found[1]
            ):
                if names and taken.isdisjoint(range(first, last + 1)):
                    taken.update(range(first, last + 1))
                    start, end = said[first].start, said[last].end
                    found.append(Mention(frozenset(names), start, end, text[start:end], is_whole))
        return sorted(found, key=lambda mention: mention.start)

    def _as_spelled(self, said: Sequence[Piece], text: str) -> Iterator["_Found"]:
        for first in range(len(said)):
            for last in range(first, min(first + self._longest, len(said))):
                run = said[first : last + 1]
                spellings = ("".join(p.key for p in run), "".join(p.text.lower() for p in run))
                names = {name for one in spellings for name in self._spelled.get(one, ())}
                if any(re.search(r"[;:()]", text[run[0].start : run[-1].end]) for _ in names):
                    names = {name for name in names if re.search(r"[;:()]", "".join(name[:2]))}
                bare = {name for name in names if _is_bare(name)}
                yield first, last, names - bare, True
                for name in bare:
                    yield from _bare(name, first, last, said)

    def _reordered(self, said: Sequence[Piece], text: str) -> Iterator["_Found"]:
        """A column's words in any order, as "5-year yield" has those of yield_5."""
        spans: dict[tuple[int, int], set[Name]] = defaultdict(set)
        for first, piece in enumerate(said):
            for name in self._by_key.get(piece.key, ()):
                if name.value and name.flag is None:
                    continue
                left = set(_telling(name.column))
                for last in range(first, min(first + len(left) + 1, len(said))):
                    if said[last].key[0].isdigit() and said[last].key not in left:
                        break
                    left.discard(said[last].key)
                    if not left and not re.search(r"[;:,()]", text[piece.start : said[last].end]):
                        spans[first, last].add(name)
                        break
        yield from ((*span, names, True) for span, names in spans.items())

    def _by_a_number(self, said: Sequence[Piece], text: str) -> Iterator["_Found"]:
        """As "floor 2" is for storey_2."""
        for n, piece in enumerate(said[1:], 1):
            word, after = said[n - 1], said[n + 1 : n + 2]
            counts = after and after[0].start == piece.end + 1 and self._is_column(after[0].key)
            if counts or text[piece.end : piece.end + 1] in ("-", "%") or not piece.text.isdigit():
                continue
            if text[word.end : piece.start] in (" ", "-") and content_words(word.text):
                names = {
                    name
                    for name in self._by_key.get(piece.key, ())
                    if name.flag is None and (rest := re.sub(r"[\W\d_]+", " ", name.value).strip())
                    if similarity(word.text.lower(), f"{name.column} {rest}") >= _ALIKE
                }
                yield n - 1, n, names if len(names) == 1 else set(), True

    def _is_column(self, key: str) -> bool:
        return any(not name.value for name in self._by_key.get(key, ()))

    def _in_part(self, said: Sequence[Piece], text: str) -> Iterator["_Found"]:
        for n, piece in enumerate(said):
            names = {name for name in self._by_key.get(piece.key, ()) if not _is_bare(name)}
            if piece.key[0].isdigit():
                is_joined = re.match(r"-[^\W\d]", text[piece.end :])
                names = {name for name in names if is_joined and not name.value}
            elif n + 1 < len(said) and (both := names & self._by_key.get(said[n + 1].key, set())):
                yield n, n + 1, both, False
            yield n, n, names if len(names) <= 8 else set(), False


_Found = tuple[int, int, set[Name], bool]
"""The first and last piece, the names, and whether they are whole."""


def _is_bare(name: Name) -> bool:
    """A value such as 2, A or US, which could be any number or word."""
    is_a_word = any(len(word) > 1 for word in content_words(name.value))
    return bool(name.value) and name.flag is None and not is_a_word


def _bare(name: Name, first: int, last: int, said: Sequence[Piece]) -> Iterator[_Found]:
    """After its column's name, or else spelled just as the result has it."""
    before = said[first - 1].text.lower() if first else ""
    column = "".join(piece.text.lower() for piece in pieces(name.column))
    is_same = [p.text for p in said[first : last + 1]] == [p.text for p in pieces(name.value)]
    if is_same and len(before) > 2 and (before in column or column[:3] == before[:3]):
        yield first - 1, last, {name}, True
    elif is_same and (len(name.value) > 3 or (name.value.isupper() and (first or name.value[1:]))):
        yield first, last, {name}, True
