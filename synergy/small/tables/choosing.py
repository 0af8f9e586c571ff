"""The queries that fit a question, found by wording each as a question and comparing the two."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from synergy.analysis.structure import count_column
from synergy.models.embedder import similarity
from synergy.models.encoder import each
from synergy.models.entailer import entailment
from synergy.small.tables.bounds import bounds, is_figure
from synergy.small.tables.candidates import queries
from synergy.small.tables.guessing import NEAR, by_meaning, nouns_among
from synergy.small.tables.parts import PERIODS, Part, with_durations
from synergy.small.tables.query import Condition, Query
from synergy.small.tables.question import GROUPING, ORDERS, STATISTICS, Question, is_plain
from synergy.small.tables.reading import Reading
from synergy.small.tables.shares import usual_part
from synergy.small.tables.spelling import spelled
from synergy.small.tables.wording import as_question, having, noun_of, spoken
from synergy.tables.database import Database
from synergy.tables.schema import Column, Table
from synergy.text.words import AUXILIARIES

_MOST_READINGS = 400
_MOST_QUERIES = 40
_ROUNDS = 3
_KEPT = 2
_LONGEST = 40
_BEFORE_A_NOUN = ("a", "an", "the", "of", "per", "each", "average", "total")
# In the entailer's log odds.
_SPELLED = 2.0
"""What each word that a query takes by its spelling adds."""
_DROPPED = 2.0
"""What it costs to leave out a word of one of the table's values."""
_TURNED = 6.0
_UNASKED = 1.5
_GUESSED = 1.5
"""What each part that is taken by its meaning costs."""
_COVERED = 1.0
_ASKED = -1.5
_MORE_SO = 2.0
_ALL_COUNT = -1.0


@dataclass(frozen=True)
class Candidate:
    query: Query
    reading: Reading
    worded: str
    covers: float
    """How surely the query's wording says all that the question does."""
    is_asked: float
    """How surely the question says all that the query's wording does."""

    @property
    def guessed(self) -> list[Part]:
        return [part for part in self.reading.parts if part.match == "meaning"]

    @property
    def spelled(self) -> set[int]:
        kept = (part for part in self.reading.parts if part.match != "meaning")
        places = {n for part in kept for n in part.places | part.shared}
        return {n for n in places if not is_plain(self.reading.question.word(n))}

    @property
    def score(self) -> float:
        prior = _SPELLED * len(self.spelled) - _GUESSED * len(self.guessed) - self._oddity
        return self.covers + self.is_asked + prior

    @property
    def _oddity(self) -> float:
        """Word order mostly says which is a share's part, and groups are mostly asked for."""
        query, reading = self.query, self.reading
        usual = {part.column for part in usual_part(reading.question, reading.parts)}
        is_turned = bool(query.outcome) and {c.column for c in query.outcome} != usual
        is_asked_for = reading.compares or reading.says([*GROUPING, *ORDERS]) or query.period
        return _TURNED * is_turned + _UNASKED * bool(query.by and not is_asked_for)

    @property
    def doubted(self) -> list[int]:
        """The words that it leaves out, or takes by their meaning."""
        worded = (part for part in self.guessed if not self._is_a_bound(part))
        return sorted({*unread(self.reading), *(n for part in worded for n in part.places)})

    def _is_a_bound(self, part: Part) -> bool:
        return any(self.reading.question.words[n].value is not None for n in part.places)

    @property
    def fits(self) -> bool:
        """A word that it does not spell must add nothing to what it and the other words say."""
        question, doubted = self.reading.question, self.doubted
        is_loose = doubted or any(part.match == "part" for part in self.reading.of("condition"))
        if is_loose and any(map(self._is_undone, self.reading.of("condition"))):
            return False
        if not (doubted or self.guessed):
            return True
        modifiers = (n for n in unread(self.reading) if n + 1 in self.reading.rows)
        if any(question.word(n - 1) not in AUXILIARIES for n in modifiers):
            return False  # The entailer takes it that all customers are active ones.
        rest = " ".join(question.word(n) for n in question.places if n not in doubted)
        covers = max(self.covers, entailment(f"{self.worded} {rest}?", question.text))
        return covers >= _COVERED and all(map(self._is_meant, self.guessed))

    def _is_undone(self, part: Part) -> bool:
        """As by "leaving out" or "including": the words around it turn a condition round."""
        condition, question = part.value[0], self.reading.question
        if part.match != "whole" or condition.op != "=" or condition not in self.query.where:
            return False
        sure = {n for other in self.reading.parts if other.match == "whole" for n in other.places}
        kept = (n for n in question.places if n in sure or question.word(n) in STATISTICS)
        bare, those = " ".join(map(question.word, kept)), having([condition], {})
        left_out = (f"Those with {those} are {how}." for how in ("left out", "subtracted"))
        all_count = f"This is about all of them, with or without {those}."
        return entailment(question.text, all_count) > _ALL_COUNT or any(
            entailment(question.text, said) > max(0, entailment(bare, said) + _MORE_SO)
            for said in left_out
        )

    def _is_meant(self, guess: Part) -> bool:
        """The question says as much with the table's word in place of its own."""
        if self._is_a_bound(guess):  # A bare "over 65" may be about what the table lacks.
            is_named = any(p.column == guess.column for p in self.reading.of("column"))
            return (is_named or bool(guess.unit)) and max(self.covers, self.is_asked) >= 0
        if self.is_asked >= _ASKED or not guess.column:
            return True
        question, value = self.reading.question, guess.value[0].values[:1] if guess.value else ()
        name = value[0] if value and guess.column.role == "label" else spoken(guess.column)
        said = " ".join(name if n == guess.at else question.word(n) for n in question.places)
        is_near = similarity(question.word(guess.at), name) >= NEAR
        return is_near and entailment(question.text, f"{said}?") >= _COVERED


def _own_words(reading: Reading) -> dict[Column | Condition, str]:
    """The question's words for its figures and dates, and for a name that holds a number."""
    found: dict[Column | Condition, str] = {}
    for part in (part for part in reading.parts if part.column):
        assert part.column
        words = [reading.question.words[n] for n in sorted(part.places)]
        said = " ".join(
            w.unit + w.text if w.unit in ("$", "€", "£") else w.text + w.unit for w in words
        )
        name = spoken(part.column)
        if (
            part.column.is_flag
            and name[-1].isdigit()
            and any(w.text.startswith(PERIODS) for w in words)
        ):
            found[part.column] = f"{said} {name.rstrip(' 0123456789')}"
        elif (
            part.kind == "condition"
            and not part.value[1:]
            and (part.unit or part.column.role == "date")
        ):
            found[part.value[0]] = f"{name} {said}"
    return found


def unread(reading: Reading) -> list[int]:
    return [n for n, word in reading.cues() if not is_plain(word)]


def _repeats(guess: Part, part: Part) -> bool:
    is_named = guess.kind == "column" and (part.kind == "column" or part.match != "meaning")
    is_same = is_named or (guess.kind, guess.value) == (part.kind, part.value)
    return is_same and guess.column == part.column


class Search:
    """Code lists the readings that use every value and figure named. The entailer ranks them."""

    def __init__(self, question: Question, table: Table, db: Database) -> None:
        self.question, self.table, self._db = question, table, db
        self._columns = with_durations(table, db)
        named = spelled(question, self._columns, table, db)
        self.parts = [*named, *bounds(question, self._columns, named)]
        self._empty = Reading(question, table, count_column(table, db), ())
        self._needed = {n for part in named if part.match == "whole" for n in part.places}
        self._needed |= {n for n in question.places if is_figure(question, n)}
        self._values = {n for p in named if p.kind == "condition" for n in p.places}
        self._found: dict[tuple[Query, frozenset[int]], Candidate] = {}

    @property
    def spelled(self) -> set[int]:
        places = {n for part in self.parts for n in part.places | part.shared}
        return {n for n in places if not is_plain(self.question.word(n))}

    @property
    def strange(self) -> list[int]:
        """The words that spell nothing in the table."""
        return [n for n in unread(self._empty) if n not in self.spelled]

    def readings(self, *given: Part) -> list[Reading]:
        """By spelling alone. Those that leave out the fewest words come first."""
        found = islice(self._covering(replace(self._empty, parts=given), 0), _MOST_READINGS)
        return sorted(found, key=lambda reading: (len(unread(reading)), len(reading.parts)))

    def ranked(self, *, guessing: bool = True) -> list[Candidate]:
        if len(self.question.words) > _LONGEST:
            return []
        question, table, db = self.question, self.table, self._db
        is_named = any(part.kind == "noun" and part.value for part in self.parts)
        nouns = nouns_among(question, self.strange, table, db) if guessing and not is_named else []
        plural = [noun.value for noun in nouns if question.word(noun.at) == noun.value][:1]
        readings = self.readings(*(replace(n, match="part") for n in nouns if n.value in plural))
        self._score(readings)
        loose = [n for reading in readings[:1] for n in unread(reading)]
        if guessing and loose:
            guesses = by_meaning(question, loose, self._columns, table, db)
            single = [noun for noun in nouns if question.word(noun.at - 1) in _BEFORE_A_NOUN]
            self._extend(readings[:_KEPT], [*guesses, *single[: not plural]])
        return sorted(self._found.values(), key=lambda candidate: -candidate.score)

    def _covering(self, reading: Reading, place: int) -> Iterator[Reading]:
        """Each way to give the words from `place` on to parts. Only some may be left out."""
        if place == len(self.question.words):
            named = {n for part in reading.parts if part.match == "whole" for n in part.shared}
            is_twice = any(part.places & named for part in reading.parts)
            yield from [reading] * (self._needed <= reading.read and not is_twice)
            return
        fitting = [p for p in self.parts if p.at == place and self._can_join(p, reading)]
        for part in sorted(fitting, key=lambda part: (part.match != "whole", -len(part.places))):
            yield from self._covering(replace(reading, parts=(*reading.parts, part)), place + 1)
        is_shared = any(place in part.shared for part in self.parts)
        if place in reading.read or is_shared or place not in self._needed:
            yield from self._covering(reading, place + 1)

    def _can_join(self, part: Part, reading: Reading) -> bool:
        """A word is taken once, but may be both the unit of a figure and a column's name."""
        shared = [other for other in reading.parts if other.places & part.places]
        is_bound = [any(is_figure(self.question, n) for n in p.places) for p in (part, *shared)]
        return all(o.column == part.column for o in shared) and (not shared or sum(is_bound) == 1)

    def _extend(self, starts: Sequence[Reading], guesses: Sequence[Part]) -> None:
        done: set[Reading] = set()
        for _ in range(_ROUNDS):
            best = sorted(self._found.values(), key=lambda candidate: -candidate.score)
            tops = [*dict.fromkeys(candidate.reading for candidate in best)][:_KEPT]
            fresh = [reading for reading in dict.fromkeys([*tops, *starts]) if reading not in done]
            done.update(fresh)
            longer = [
                replace(reading, parts=(*reading.parts, guess))
                for reading in fresh
                for guess in guesses
                if guess.places.isdisjoint(reading.read)
                if not any(_repeats(guess, part) for part in reading.parts)
            ]
            self._score(longer, 2 * _MOST_QUERIES)

    def _score(self, readings: Iterable[Reading], most: int = _MOST_QUERIES) -> None:
        new: dict[tuple[Query, frozenset[int]], tuple[Reading, str]] = {}
        for reading in readings:
            for query in queries(reading):
                said = (p.value for p in reading.of("noun") if p.value and not query.over)
                noun = next(said, noun_of(query, self.table))
                if (query, reading.read) not in self._found and len(new) < most:
                    worded = as_question(
                        query, noun, _own_words(reading), compares=reading.compares
                    )
                    new.setdefault((query, reading.read), (reading, worded))
        asked, texts = self.question.text, list({text for _, text in new.values()})
        both = each(lambda text: (entailment(text, asked), entailment(asked, text)), texts)
        for key, (reading, text) in new.items():
            covers, is_asked = both[texts.index(text)]
            covers -= _DROPPED * len(self._values.intersection(unread(reading)))
            self._found[key] = Candidate(key[0], reading, text, covers, is_asked)
