"""Interview notes and transcripts as one table of what each person said, without the questions."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import mean

from synergy import reading
from synergy.analysis.kit.topics import FEWEST
from synergy.analysis.wording import counted
from synergy.errors import InputError
from synergy.models.embedder import nearest, similarity
from synergy.reading.content import Section
from synergy.records import content_id
from synergy.tables.database import SUFFIXES, Database, File
from synergy.tables.schema import Role, Table, literal
from synergy.text.sentences import sentences
from synergy.text.words import content_words, spaced

_MOST_FILES = 300
_QUICK = (".txt", ".md", ".vtt", ".srt", ".docx")
_TIME = r"[\[(]?\d{1,2}:\d\d(?::\d\d)?[\])]?"
_NAME = r"[^\W\d_a-z][\w'’-]*(?: [^\W_a-z][\w'’-]*){0,2}"
_LABEL = re.compile(
    rf"(?:^|(?<=[.?!\"”] ))(?:{_TIME} )?({_NAME})(?: \([^)]*\))?(?: {_TIME}:?|:)(?:\s|$)",
    re.MULTILINE,
)
_TALKS = "interview", "transcript", "participant", "call", "conversation"
_ASKERS = "interviewer", "moderator", "researcher", "facilitator", "question", "q"
_NO_TALK = "readme", "summary", "guide", "template", "script"
_PEOPLE, _SUBJECTS = (
    ("Interview 2", "Participant P3", "Maria Lopez"),
    ("Background", "Problems", "Next steps", "Pricing"),
)

Turn = tuple[str, str]
"""A speaker, and what they said."""
Row = tuple[str, str, str]
"""A person, a file, and what they said in it."""


def interviews(files: Sequence[File], db: Database, *, any_text: bool = False) -> Table | None:
    """Stored in the database, if several people speak. With `any_text`, any documents will do."""
    talks, others = list[Row](), list[Row]()
    for file, person, sections in _documents(files, db, any_text):
        turns, title = _answers(sections), " ".join(sections[0].headings[:1])
        is_talk = any(voice for voice, _ in turns) or _has(f"{file.name} {title}", _TALKS)
        said = ((_person(person, voice), file.name, text) for voice, text in turns)
        (talks if is_talk else others).extend(said)
    is_talk = len({person for person, _, _ in talks}) >= FEWEST
    rows = talks if is_talk else [*talks, *others] * any_text
    return _stored(rows, is_talk, db) if len({row[0] for row in rows}) >= FEWEST else None


def askers(turns: Sequence[Turn]) -> set[str]:
    """The speakers who put the questions: by their title, or because that is what they do most."""
    said = defaultdict(list)
    for voice, text in turns:
        said[voice].append(text)
    if titled := {voice for voice in said if said.keys() - {voice} and _has(voice, _ASKERS)}:
        return titled
    asks = {voice: mean("?" in text for text in texts) for voice, texts in said.items()}
    talks = {voice: mean(len(text) for text in texts) for voice, texts in said.items()}
    likely = {voice for voice in said if talks[voice] < max(talks.values()) or voice == turns[0][0]}
    return {
        voice
        for voice, share in asks.items()
        if share > min(asks.values()) + (0.2 if voice in likely else 0.5)
        and share >= 0.6 * max(asks.values())
    }


def _documents(
    files: Sequence[File], db: Database, any_text: bool
) -> Iterator[tuple[File, str, Sequence[Section]]]:
    """Each file is one conversation, unless its headings name several."""
    texts = [file for file in files if file.path.suffix.lower() not in SUFFIXES]
    texts = [
        f for f in texts if any_text or f.path.suffix.lower() in _QUICK or _has(f.name, _TALKS)
    ]
    texts.sort(key=lambda file: (not _has(file.name, _TALKS), file.name))
    for file in (file for file in texts[:_MOST_FILES] if not _has(file.path.stem, _NO_TALK)):
        try:
            sections = reading.read(file.path).sections
        except InputError as error:
            db.skipped += [str(error)] * any_text
            continue
        for heading, own in _by_person(sections).items():
            yield file, f"{file.name} {heading}".strip(), own
    if texts[_MOST_FILES:] and (any_text or _has(texts[_MOST_FILES].name, _TALKS)):
        db.notes.append(f"Only the first {_MOST_FILES} documents were read for themes.")


def _by_person(sections: Sequence[Section]) -> dict[str, Sequence[Section]]:
    for level in (0, 1):
        parts: dict[str, list[Section]] = defaultdict(list)
        for section in (s for s in sections if s.headings[level:]):
            parts[section.headings[level]].append(section)
        if len(parts) >= FEWEST:
            people = {h: own for h, own in parts.items() if _is_person(h)}
            return {**people} if len(people) >= max(FEWEST, 0.7 * len(parts)) else {"": sections}
    return {"": sections} if sections else {}


def _is_person(heading: str) -> bool:
    return nearest(heading, (*_PEOPLE, *_SUBJECTS))[0] in _PEOPLE


def _answers(sections: Sequence[Section]) -> list[Turn]:
    """A dialogue's turns, without the interviewer's. Or else notes, without their questions."""
    before, *parts = _LABEL.split("\n".join(p for s in sections for p in s.paragraphs))
    labelled = list(zip(parts[::2], map(str.strip, parts[1::2]), strict=True))
    times = Counter(voice for voice, _ in labelled)
    asking = askers([turn for turn in labelled if times[turn[0]] > 1 or _has(turn[0], _ASKERS)])
    asking = asking or {voice for voice in times if _has(voice, _ASKERS)}
    replies = {
        b for (a, asked), (b, _) in pairwise(labelled) if a in asking and len(asked.split()) > 3
    }
    if not replies:
        lines = [
            *before.splitlines(),
            *(line for _, text in labelled for line in text.splitlines()),
        ]
        is_form = {text.partition("\n")[0] for _, text in labelled}  # As in "Role: Buyer".
        kept = (line for line in lines if line not in is_form or len(line.split()) > 4)
        return [("", s) for line in kept for s in sentences(line) if not s.endswith("?")]
    turns, speaker = [], ""
    for voice, text in labelled:
        speaker = voice if voice in asking | replies or times[voice] > 1 else speaker
        turns += [(speaker, text)] * bool(speaker and text and speaker not in asking)
    return turns


def _person(conversation: str, voice: str) -> str:
    """A full name is one person in every file. "Speaker 2" and "Ana" are not."""
    is_full = len(said := voice.split()) > 1 and all(word[1:].isalpha() for word in said)
    return (
        voice
        if is_full and not _has(voice, ("speaker", *_TALKS))
        else f"{conversation} {voice}".strip()
    )


def _has(name: str, meanings: Sequence[str]) -> bool:
    said = (word.rstrip("0123456789") for word in content_words(spaced(name)))
    return any(similarity(word, meaning) > 0.8 for word in said for meaning in meanings)


def _stored(rows: Sequence[Row], is_talk: bool, db: Database) -> Table:
    name = "interviews" if is_talk else "documents"
    while any(table.name == name for table in db.tables):
        name += "_text"
    values = ", ".join(f"({', '.join(map(literal, row))})" for row in rows)
    db.rows(f"CREATE OR REPLACE TABLE {name} AS FROM (VALUES {values}) AS said(author, file, text)")
    first, *rest = dict.fromkeys(file for _, file, _ in rows)
    locator = first + f" and {counted(len(rest), 'other files')}" * bool(rest)
    table = db.profiled(Table(name, locator, content_id(rows), 0, ()))
    roles: tuple[Role, ...] = "id", "label", "prose"
    columns = (replace(c, role=role) for c, role in zip(table.columns, roles, strict=True))
    return replace(table, columns=tuple(columns), noun="people" if is_talk else "documents")
