"""Themes in a column of free text: how many people raise each, and in which words."""

import random
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np

from synergy.analysis.distributions import holm, two_sided, wilson
from synergy.analysis.estimates import ALPHA, Difference, Method, Sample, estimate
from synergy.analysis.kit.interviews import askers, interviews
from synergy.analysis.kit.topics import Statement, Topic, tone, topics
from synergy.analysis.metrics import Metric, of_column
from synergy.errors import InputError
from synergy.models.embedder import nearest, similarity
from synergy.records.findings import SHARE, Finding, Group, Outcome
from synergy.tables.database import Database, File
from synergy.tables.meaning import plural_in_name
from synergy.tables.schema import Column, Table
from synergy.text.words import content_words, spaced, words

PRAISE = "what people praise"
MOST_PEOPLE = 1000
MOST_WORDS = 80_000
_MOST_EACH = 1000
_FEWEST_RATED = 5
_MOST_THEMES = 12
_MOST_PRAISE = 3
_QUOTES = 3
_QUOTE_WORDS = 30
_MOST_COLUMNS = 2
_FEW_AUTHORS, _MANY_EACH = 10, 40
_AUTHORS = "customer user author reviewer participant respondent requester account email interview"
_NOT_AUTHORS = "product agent assignee order ticket store category version question review type"
_NOUNS = "texts", "reviews", "tickets", "comments", "answers", "messages"
_OUTCOMES = "rating stars score satisfaction csat nps recommend churned cancelled renewed"


@dataclass(frozen=True)
class Texts:
    """The texts that are read, each with its row's number, its author and its outcome."""

    rows: Sequence[int]
    texts: Sequence[str]
    people: Sequence[Hashable]
    outcomes: Sequence[float | None]
    everyone: int
    """How many people wrote, of whom these may be a sample."""
    noun: str

    def who(self, topic: Topic) -> set[Hashable]:
        return {self.people[n] for n in topic.texts}

    @property
    def n(self) -> int:
        return len(set(self.people))


def asked(db: Database, table: str, column: str, where: str) -> list[Finding]:
    """For a tool, whose arguments may be blank. Raises InputError."""
    tables = [db.table(table)] if table else db.whole
    with_text = (t for t in tables if any(c.role == "prose" for c in t.columns))
    having = [t for t in tables if t.find(column)] if column else list(with_text)
    if not having:
        raise InputError(f"Name a table and a column of its free text. The tables: {db.listed}.")
    rows = db.within(having[0], where) if where else having[0]
    found = themes(rows, rows.column(column), db) if column else all_themes(rows, db)
    only = f"Only where {where}: " * bool(where)
    return [finding.model_copy(update={"text": only + finding.text}) for finding in found]


def in_interviews(files: Sequence[File]) -> list[Finding]:
    """Among a run's documents, of which most are something else."""
    with closing(Database([])) as db:
        table = interviews(files, db)
        return all_themes(table, db) if table else []


def all_themes(table: Table, db: Database) -> list[Finding]:
    """Of the columns that people wrote. Addresses and names of products have no small words."""
    lengths = {}
    for column in (c for c in table.columns if c.role == "prose"):
        query = f"SELECT {column.sql} FROM {table.sql} WHERE {column.sql} NOTNULL LIMIT 200"
        text = " ".join(cell for (cell,) in db.rows(query))
        said = [word for word in words(text) if not word.isdigit()]
        if len(content_words(text)) < 0.85 * len(said):
            lengths[column] = len(said)
    longest = sorted(lengths, key=lambda column: -lengths[column])[:_MOST_COLUMNS]
    return [finding for column in longest for finding in themes(table, column, db)]


def themes(table: Table, column: Column, db: Database) -> list[Finding]:
    """The commonest first and praise last, then a quality finding on how many raise none."""
    metric = _outcome(table)
    read = _read(table, column, metric, db)
    if not (found := leading(topics(read.texts, read.people))):
        return []
    shared: dict[str, Any] = {"measure": "count", "by": column.name, "n": read.n, "unit": read.noun}
    shared |= {"table": table.locator, "digest": table.digest, "audience": table.audience}
    bars, findings = tuple(_bar(topic, read) for topic in found), []
    outcomes = _outcomes(found, read, metric) if metric else [None] * len(found)
    for topic, bar, outcome in zip(found, bars, outcomes, strict=True):
        quotes, verb = _quotes(topic, read), "praise" if topic.is_praise else "raise"
        finding = Finding(
            kind="theme",
            text=f"{topic.name}: {bar.n:,} of {read.n:,}{' sampled' * (read.n < read.everyone)} "
            f"{read.noun} ({bar.value:.0%}) {verb} it.{_gap(outcome)} For example: “{quotes[0]}”",
            label=PRAISE if topic.is_praise else "what people raise",
            group=topic.name,
            value=bar.n,
            groups=bars,
            quotes=quotes,
            outcome=outcome,
            query=_query(table, [read.rows[n] for n in topic.texts]),
            **shared,
        )
        findings.append(finding)
    return [*findings, _rest(found, read, table, shared)]


def leading(found: Sequence[Topic]) -> list[Topic]:
    """As many as a person can take in. Praise takes no complaint's place."""
    praise = [topic for topic in found if topic.is_praise]
    return [*[t for t in found if not t.is_praise][:_MOST_THEMES], *praise[:_MOST_PRAISE]]


def _rest(found: Sequence[Topic], read: Texts, table: Table, shared: dict[str, Any]) -> Finding:
    heard = set().union(*map(read.who, found))
    left = [row for row, person in zip(read.rows, read.people, strict=True) if person not in heard]
    text = f"In no theme: {read.n - len(heard):,} of {read.n:,} {read.noun}. One may be in several."
    if read.n < read.everyone:
        text += f" These {read.n:,} are a random sample of all {read.everyone:,}."
    value, query = read.n - len(heard), _query(table, left)
    return Finding(kind="quality", check="themes", text=text, value=value, query=query, **shared)


def _query(table: Table, rows: Sequence[int]) -> str:
    numbers = ",".join(map(str, sorted(rows))) or "0"
    return f"SELECT * FROM {table.sql} QUALIFY row_number() OVER () IN ({numbers})"


def _bar(topic: Topic, read: Texts) -> Group:
    count = len(read.who(topic))
    name = topic.name + " (praise)" * topic.is_praise
    return Group(name=name, value=count / read.n, interval=wilson(count, read.n), n=count)


def _quotes(topic: Topic, read: Texts) -> tuple[str, ...]:
    """Typical sentences of different people, long enough to say something."""

    def worth(s: Statement) -> tuple[bool, float]:
        leaning = tone(s.said) if topic.is_praise else -tone(s.said)
        fit = topic.statements[s] + similarity(s.said, topic.name) + leaning
        return 5 <= len(s.sentence.split()) <= _QUOTE_WORDS, fit

    chosen: dict[Hashable, str] = {}
    for s in sorted(topic.statements, key=worth, reverse=True):
        quote = s.sentence if len(s.sentence.split()) <= _QUOTE_WORDS else s.said[:300]
        if quote not in chosen.values():
            chosen.setdefault(read.people[s.text], quote)
    return tuple(chosen.values())[:_QUOTES]


def _outcomes(found: Sequence[Topic], read: Texts, metric: Metric) -> Iterator[Outcome | None]:
    """Each person counts once, with the mean of their rows."""
    own: dict[Hashable, list[float]] = defaultdict(list)
    for person, value in zip(read.people, read.outcomes, strict=True):
        own[person] += [] if value is None else [value]
    means = {person: np.mean(values) for person, values in own.items() if values}
    sample = Sample(np.array([*means.values()]), np.ones(len(means)), np.ones(len(means)))
    method: Method = "share" if set(sample.top) <= {0, 1} else "ratio"
    gaps = []
    for who in map(read.who, found):
        is_in = np.array([person in who for person in means], bool)
        theirs, others = (estimate(sample.where(side), method) for side in (is_in, ~is_in))
        gaps.append(Difference(others, theirs) if theirs and others else None)
    label = metric.label if metric.is_share else f"mean {metric.label}"
    for gap, p in zip(gaps, holm([_p(gap, sample) if gap else 1 for gap in gaps]), strict=True):
        if not gap:
            yield None
            continue
        yield Outcome(
            label=label,
            unit=metric.unit,
            theirs=gap.arm.value,
            others=gap.control.value,
            is_sure=p < ALPHA and min(gap.arm.n, gap.control.n) >= _FEWEST_RATED,
        )


def _p(gap: Difference, everyone: Sample) -> float:
    """A few who all give one star have no spread, so everyone's must bear the gap out too."""
    error = float(everyone.top.std()) * (1 / gap.arm.n + 1 / gap.control.n) ** 0.5
    return max(gap.p, two_sided(gap.value / error)) if error else 1


def levels(outcome: Outcome) -> list[str]:
    """Theirs and the others', as a person says them."""
    both = outcome.theirs, outcome.others
    return [f"{value:.0%}" if outcome.unit == SHARE else f"{value:,.1f}" for value in both]


def _gap(outcome: Outcome | None) -> str:
    if not outcome:
        return ""
    (theirs, others), doubt = levels(outcome), ", which may be chance" * (not outcome.is_sure)
    name = outcome.label.removeprefix("mean ")
    own = f"Among them, {name} is" if name == outcome.label else f"Their average for {name} is"
    return f" {own} {theirs}, against {others} for the rest{doubt}."


def _read(table: Table, column: Column, metric: Metric | None, db: Database) -> Texts:
    """Of too many people a sample is read, and of each of those all that they wrote."""
    author, speaker = _author(table), _nearest(table.columns, "speaker", 0.7)
    cells = [c.sql if c else "NULL" for c in (column, author, speaker, metric)]
    rows = db.rows(
        f"SELECT row_number() OVER (), {', '.join(cells)}::DOUBLE FROM {table.sql} "
        f"QUALIFY {column.sql} NOTNULL"
    )
    asking = askers([(str(row[3]), str(row[1])) for row in rows]) if speaker else set()
    written = defaultdict(list)
    for number, text, person, voice, value in rows:
        if str(voice) not in asking:
            who = number if person is None and voice is None else (person, voice)
            written[who].append((number, str(text), who, value))
    kept, room = [], MOST_WORDS
    for own in random.Random(0).sample(list(written.values()), min(len(written), MOST_PEOPLE)):
        if room > 0:
            kept += own[:_MOST_EACH]
            room -= sum(len(text.split()) for _, text, _, _ in own[:_MOST_EACH])
    numbers, texts, people, outcomes = zip(*sorted(kept), strict=True) if kept else [()] * 4
    is_by_person = len(written) < len(rows) or (author and _likeness(author, _AUTHORS) > 0.7)
    noun = "people" if is_by_person and table.noun != "documents" else table.noun
    if noun == "rows":
        said = f"{plural_in_name(table)} {spaced(column.name)}"
        noun = nearest(said, _NOUNS)[0]
    return Texts(numbers, texts, people, outcomes, len(written), noun)


def _author(table: Table) -> Column | None:
    """The id or name of who wrote. A product's id repeats too, and so does an agent's."""
    found = {}
    for c in table.columns:
        is_name = c.role == "label" and c.distinct > max(4, c.filled / 50)
        # Among a handful who each wrote very much, every theme would be raised by all.
        is_a_handful = c.distinct < _FEW_AUTHORS and c.filled > _MANY_EACH * c.distinct
        if is_a_handful and table.noun not in ("people", "documents"):
            continue
        if c.role == "id" or (is_name and _likeness(c, _AUTHORS) > 0.8):
            found[c] = _likeness(c, _AUTHORS) - _likeness(c, _NOT_AUTHORS)
    likely = (column for column in found if found[column] > 0.05)
    return max(likely, key=lambda column: (column.role == "id", found[column]), default=None)


def _outcome(table: Table) -> Metric | None:
    column = _nearest([c for c in table.columns if c.is_measure], _OUTCOMES, 0.55)
    return of_column(column) if column else None


def _nearest(columns: Sequence[Column], names: str, least: float) -> Column | None:
    found = {c: _likeness(c, names) for c in columns if c.role != "prose"}
    return max((c for c in found if found[c] >= least), key=lambda c: found[c], default=None)


def _likeness(column: Column, names: str) -> float:
    said = spaced(column.name).lower().removesuffix(" id").removesuffix(" name")
    return max(similarity(said, name) for name in names.split())
