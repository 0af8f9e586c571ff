"""What the brief, the documents, the tables and shared facts say, sorted by option."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from synergy.desk import Desk
from synergy.records import Source
from synergy.tables.database import Database
from synergy.tables.results import figure
from synergy.tables.schema import Column, Table
from synergy.team.boss.barring import brought
from synergy.text.figures import stated_figures
from synergy.text.sentences import sentences
from synergy.text.words import has_phrase, opens_with_pronoun, spaced, terms, words

NAME = "Aldo"
"""What the entailer hears any option called. It takes a name such as "bundle" for a plain word."""
_PASSAGES = 6
_ROWS = 30


@dataclass(frozen=True)
class Remark:
    """A sentence, or a cell of an option's row."""

    text: str
    source: Source
    option: str | None = None
    """None if it is about no one option."""
    neutral: str = ""
    """With `NAME` for its option."""
    is_implied: bool = False
    """It only follows a sentence that names the option, in the same paragraph."""
    paragraph: str = ""
    column: Column | None = None
    value: float | None = None
    """Of a cell that holds a number."""


@dataclass
class Evidence:
    names: Mapping[str, str]
    """What the sources call each option."""
    remarks: list[Remark] = field(default_factory=list)
    general: list[Remark] = field(default_factory=list)
    """The sentences that name no option. Rules are among them."""

    def on(self, option: str) -> list[Remark]:
        return [remark for remark in self.remarks if remark.option == option]


async def gather(options: Mapping[str, str], desk: Desk) -> Evidence:
    """`options` has each one's name. Only what all may know is read."""
    history, db = desk.history, await desk.database() if desk.tables else None
    given = [source for source in history.known_to("") if source.kind != "hypothesis"]
    topics = [history.started.title, history.scenario.decision.question, *options.values()]
    sources = [*given, *brought(history), *_passages(topics, desk)]
    first = read(options, sources, db)
    # A rule is found by what it forbids, which only the remarks can tell.
    sources += _passages([r.text for r in first.remarks if r.value is None][:_ROWS], desk)
    return read(options, [s for s in sources if s.id not in history.withdrawn], db)


def _passages(queries: Sequence[str], desk: Desk) -> list[Source]:
    shelves = () if "rag" in desk.without else desk.collections
    shared = [c for c in shelves if c.kind == "document" and not c.audience]
    found = ((c, p) for c in shared for query in queries for p in c.search(query, _PASSAGES))
    return [collection.source(passage) for collection, passage in found]


def read(options: Mapping[str, str], sources: Sequence[Source], db: Database | None) -> Evidence:
    sources = list({source.id: source for source in sources}.values())
    tables = [t for t in (db.tables if db else ()) if t.rows <= _ROWS and not t.audience]
    labels = (str(value) for table in tables for c in table.columns for value in c.values)
    whole = "\n".join([*(source.headed for source in sources), *labels])
    handles = {option: _handle(name, options, whole) for option, name in options.items()}
    found, before = Evidence(handles), list[str]()
    found.remarks += (r for table in tables if db for r in _in_rows(table, handles, db))
    # A small table is also searched as text.
    files = {_file(remark.source) for remark in found.remarks}
    for source in (source for source in sources if _file(source) not in files):
        for remark in _in_prose(source, handles, before):
            (found.remarks if remark.option else found.general).append(remark)
        before = _named(source.text, handles)
    return found


def _file(source: Source) -> str:
    return re.split(r" › |:\d", source.source)[0]


def _handle(name: str, options: Mapping[str, str], text: str) -> str:
    """The longest stretch of its name that the text has and no other name does."""
    own, others = name.split(), [other for other in options.values() if other != name]
    stretches = (
        " ".join(own[start : start + size])
        for size in range(len(own) - 1, 0, -1)
        for start in range(len(own) - size, -1, -1)
    )
    apart = (s for s in stretches if terms(s) and not any(has_phrase(o, s) for o in others))
    return next((said for said in (name, *apart) if has_phrase(text, said)), name)


def _named(text: str, handles: Mapping[str, str]) -> list[str]:
    found = {o: handle for o, handle in handles.items() if has_phrase(spaced(text), spaced(handle))}
    return [
        o for o, a in found.items() if not any(a != b and has_phrase(b, a) for b in found.values())
    ]


def _in_prose(source: Source, handles: Mapping[str, str], before: list[str]) -> Iterator[Remark]:
    """The brief and facts come a sentence at a time, so `before` is what the last one named."""
    heading = _named(source.source.partition(" › ")[2], handles)
    if source.kind != "document":
        heading = before * opens_with_pronoun(source.text)
    for paragraph in source.text.split("\n\n"):
        about, is_implied = heading, False
        for sentence in sentences(paragraph):
            if named := _named(sentence, handles):
                about, is_implied = named, False
            elif not opens_with_pronoun(sentence):
                is_implied = True
            if len(about) == 1:
                own = (
                    r"\b" + r"[\W_]+".join(map(re.escape, words(spaced(handles[about[0]])))) + r"\b"
                )
                neutral = (
                    re.sub(own, NAME, sentence, flags=re.I) if named else f"{NAME}: {sentence}"
                )
                yield Remark(sentence, source, about[0], neutral, is_implied, paragraph)
            if not named and (not about or (is_implied and not stated_figures(sentence))):
                yield Remark(sentence, source)


def _in_rows(table: Table, handles: Mapping[str, str], db: Database) -> Iterator[Remark]:
    """Of a table that has one row for each option that it names."""
    rows = db.rows(f"SELECT {', '.join(c.sql for c in table.columns)} FROM {table.sql}")
    for place, key in enumerate(table.columns):
        own = [(_named(str(row[place]), handles), row) for row in rows if not key.is_number]
        own = [(named, row) for named, row in own if len(named) == 1]
        if len(own) > 1 and len({named[0] for named, _ in own}) == len(own):
            for named, row in own:
                yield from _in_cells(named[0], table, key, row)
            return


def _in_cells(option: str, table: Table, key: Column, row: Sequence[object]) -> Iterator[Remark]:
    cells = {c: cell for c, cell in zip(table.columns, row, strict=True) if cell is not None}
    texts = {c: f"{spaced(c.name)}: {figure(cell, c.unit)}" for c, cell in cells.items()}
    source = Source.of("table", f"{table.locator} › {cells[key]}", "; ".join(texts.values()))
    for column, cell in cells.items():
        if column.is_number:
            value = float(str(cell))
            yield Remark(texts[column], source, option, column=column, value=value)
        elif column != key:
            said = str(cell) if len(words(str(cell))) > 2 else texts[column]
            yield Remark(said, source, option, f"{NAME}: {said}.", paragraph=said)
