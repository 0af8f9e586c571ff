"""Relations as a model gives them, and the check of each against the passage that it quotes."""

import re
from collections.abc import Sequence

from synergy.journal.relations import Entity, Related, Relation, State, timestamp
from synergy.models.shapes import Shape
from synergy.records import Source, content_id
from synergy.text.sentences import sentence_spans
from synergy.text.words import has_phrase, words

DATE = r"[0-9]{4}(-[0-9]{2}){0,2}"


class Thing(Shape):
    number: int
    name: str
    other_names: list[str]
    kind: str
    about: str
    is_full_name: bool


class Link(Shape):
    passage: int
    quote: str
    subject: int
    type: str
    object: int
    state: State
    since: str
    until: str


class Relations(Shape):
    things: list[Thing]
    relations: list[Link]


def confirmed(reply: Relations, passages: Sequence[Source]) -> Related:
    """Those that quote their passage, between things that the text names."""
    whole = "\n".join(passage.headed for passage in passages)
    digest, numbers = content_id(whole), [thing.number for thing in reply.things]
    entities = {
        thing.number: Entity(
            id=content_id(digest, thing.number, thing.name),
            name=" ".join(thing.name.split()),
            kind=" ".join(words(thing.kind))[:40],
            about=thing.about[:200],
            other_names=tuple(name for name in thing.other_names if _has(whole, name)),
            is_full_name=thing.is_full_name,
        )
        for thing in reply.things
        if _has(whole, thing.name) and numbers.count(thing.number) == 1
    }
    relations = []
    for link in reply.relations:
        ends = [entities[n] for n in (link.subject, link.object) if n in entities]
        if len(ends) < 2 or not 0 < link.passage <= len(passages):
            continue
        passage, type = passages[link.passage - 1], "_".join(words(link.type))
        quote = _sentences(link.quote, passage.text)
        context = passage.headed.removesuffix(passage.text) + quote
        is_named = any(_has(context, name) for e in ends for name in (e.name, *e.other_names))
        since, until = (
            date if re.fullmatch(DATE, date) and date[:4] in whole else ""
            for date in (link.since, link.until)
        )
        if quote and is_named and 0 < len(type) <= 60:
            relations.append(
                Relation(
                    subject=ends[0].id,
                    type=type,
                    object=ends[1].id,
                    state=link.state,
                    since=since,
                    until=until,
                    quote=quote,
                    source=str(link.passage - 1),
                    recorded=timestamp(),
                )
            )
    return Related(entities=tuple(entities.values()), relations=tuple(relations))


def _has(text: str, phrase: str) -> bool:
    """Some scripts put no spaces between words."""
    return has_phrase(text, phrase) or (not phrase.isascii() and phrase in text)


def _sentences(quote: str, text: str) -> str:
    """The fewest whole sentences that hold it, so that a "not" cannot be cut off. Else empty."""
    spans = sentence_spans(text) if _has(text, quote) else []
    for more in range(len(spans)):
        for (start, _), (_, end) in zip(spans, spans[more:], strict=False):
            if _has(text[start:end], quote):
                return " ".join(text[start:end].split())
    return ""
