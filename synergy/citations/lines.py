"""The sentences of some sources, indexed so that a claim finds those that it draws on."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from synergy.citations.judgement import Quote
from synergy.models.embedder import similarity
from synergy.records import Source
from synergy.text.figures import Figure, figures, with_shares
from synergy.text.sentences import is_finished, quote_key, sentences
from synergy.text.words import terms

_SHORTLIST = 30
_COMMON = 300
"""A word in more lines than this finds none by itself, so that a look-up does not grow."""
_MOST_JOINED = 5
_WELL_COVERED = 0.6
_BY_MEANING = 8
_ALIKE = 0.5


@dataclass(frozen=True, eq=False)
class Line:
    source: Source
    place: int
    text: str
    heading: str
    before: str
    """The sentence before it."""
    lead_in: str
    """The last one before it that ends in a colon."""
    keys: frozenset[str]
    figures: tuple[Figure, ...]


@lru_cache(maxsize=5000)
def keys_of(text: str) -> frozenset[str]:
    """Its stems and the values of its figures."""
    return terms(text) | {_key(f) for f in (*figures(text), *figures(with_shares(text)))}


def premise(lines: Iterable[Line]) -> str:
    """The lines as one text, each heading once."""
    said = dict.fromkeys(text for line in lines for text in (line.heading, line.text) if text)
    return " ".join(text if is_finished(text) or text[-1] == ":" else f"{text}." for text in said)


def quotes(lines: Iterable[Line]) -> tuple[Quote, ...]:
    return tuple(dict.fromkeys(Quote(line.source, line.text) for line in lines))


class Lines:
    def __init__(self, sources: Iterable[Source]) -> None:
        self._all = [line for source in sources for line in lines_of(source)]
        self._by_wording = {quote_key(line.text): line for line in reversed(self._all)}
        self.has_many = len(self._all) > _BY_MEANING
        self._by_key: dict[str, list[Line]] = defaultdict(list)
        for line in self._all:
            for key in line.keys:
                self._by_key[key].append(line)

    def quoted(self, sentence: str) -> Line | None:
        return self._by_wording.get(quote_key(sentence))

    def nearest(self, claim: str) -> list[Line]:
        """Best first: by the claim's rarer words or, where it shares few, by meaning."""
        wanted, weights = keys_of(claim), Counter[Line]()
        for key in sorted(wanted):
            for line in self._by_key.get(key, [])[:_COMMON]:
                weights[line] += round(1000 * self._rarity(key))
        found = [line for line, _ in weights.most_common(10 * _SHORTLIST)]
        found.sort(key=lambda line: (-self._weight(line.keys & wanted), len(line.keys)))
        if found and self.share(claim, found[:1]) >= _WELL_COVERED:
            return found[:_SHORTLIST]
        some = found[:_BY_MEANING] if self.has_many else self._all
        best = max(some, key=lambda line: similarity(claim, line.text), default=None)
        alike = [best] if best and similarity(claim, best.text) >= _ALIKE else []
        return list(dict.fromkeys([*alike, *found[:_SHORTLIST]]))

    def covering(self, claim: str, near: list[Line]) -> list[Line]:
        """The first of those, and the fewest others that account for the claim's other words."""
        chosen, left = near[:1], keys_of(claim) - near[0].keys
        while len(chosen) < _MOST_JOINED:
            more = {*near, *(n for key in left for n in self._by_key.get(key, [])[:_SHORTLIST])}

            def gain(line: Line, left: frozenset[str] = left) -> tuple[float, bool, int, str]:
                is_beside = any(
                    line.source == c.source and line.place == c.place - 1 for c in chosen
                )
                weight = self._weight(line.keys & left) * (1 + (line.source == near[0].source))
                return weight, is_beside, len(line.keys & keys_of(claim)), line.text

            if not gain(best := max(more, key=gain))[0]:
                break
            chosen.append(best)
            left -= best.keys
        order = list(dict.fromkeys(line.source for line in chosen))
        return sorted(chosen, key=lambda line: (order.index(line.source), line.place))

    def holding(self, figure: Figure, claim: str) -> list[Line]:
        """Those that have the figure, the nearest to the claim first."""
        wanted, found = keys_of(claim), self._by_key.get(_key(figure), [])[:_COMMON]
        return sorted(found, key=lambda line: -self._weight(line.keys & wanted))

    def share(self, claim: str, lines: Iterable[Line]) -> float:
        """How many of the claim's words they have, from 0 to 1."""
        wanted = keys_of(claim)
        return 1 - len(wanted.difference(*(line.keys for line in lines))) / max(len(wanted), 1)

    def _weight(self, keys: Iterable[str]) -> float:
        return math.fsum(map(self._rarity, keys))

    def _rarity(self, key: str) -> float:
        return math.log(1 + len(self._all) / (len(self._by_key.get(key, ())) or 1))


@lru_cache(maxsize=5000)
def lines_of(source: Source) -> list[Line]:
    heading, found = source.headed.removesuffix(source.text).strip(), list[Line]()
    before = lead_in = ""
    for place, text in enumerate(sentences(source.text)):
        keys = keys_of(f"{heading} {text}")
        found.append(Line(source, place, text, heading, before, lead_in, keys, (*figures(text),)))
        before, lead_in = text, text if text.endswith(":") else lead_in
    return found


def _key(figure: Figure) -> str:
    return f"{abs(figure.value).normalize():f}"
