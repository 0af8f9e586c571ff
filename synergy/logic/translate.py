"""The model's translation of sentences, checked by code and retried with the reason."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import TypeVar

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from synergy.concurrency import together
from synergy.errors import BadReplyError, LogicError
from synergy.logic import fidelity
from synergy.logic.english import lists, questions, sentences
from synergy.logic.english.preference import fittest
from synergy.logic.english.sentences import Reading
from synergy.logic.english.tokens import tokens
from synergy.logic.notation import parse, parse_query, written
from synergy.logic.statements import Literal, Query
from synergy.logic.vocabulary import Vocabulary
from synergy.models.gateway import Gateway
from synergy.models.shapes import Shape
from synergy.prompts import render
from synergy.text.words import words

T = TypeVar("T")

_MAX_WORDS = 50
_MAX_READINGS = 40
_ROUNDS = 2
_NO_READING = "Its words cannot be read as facts or a rule."
_DECLINED = "The model found no fact or rule in it."


class Translation(Shape):
    logic: str


class Translations(Shape):
    logic: list[str]


class Opposite(Shape):
    opposite: str


async def translate_statements(
    said: Sequence[str], model: Gateway, vocabulary: Vocabulary
) -> list[Reading | LogicError]:
    """Each sentence's logic, or why it has none. What a batch gets wrong is tried singly."""
    results: dict[str, Reading | LogicError] = {}
    for sentence in said:
        with suppress(LogicError):
            results[sentence] = parse(sentence.rstrip("."))
            continue
        try:
            _check_length(sentence)
            tokens(lists.spelled_out(sentence))
        except LogicError as error:
            results[sentence] = error
    waiting = [sentence for sentence in dict.fromkeys(said) if sentence not in results]
    choices = cache(partial(_choices, waiting, vocabulary))  # A good batch needs none.
    size = model.profile.batch

    async def translate(batch: list[str]) -> None:
        drafts = await _drafts(batch, model, vocabulary) if batch[1:] else {}
        for sentence in batch:
            try:
                results[sentence] = await _statement(
                    sentence, choices, drafts.get(sentence), model, vocabulary
                )
            except LogicError as error:
                results[sentence] = error

    batches = (waiting[n : n + size] for n in range(0, len(waiting), size))
    await together(map(translate, batches), model.profile.parallel)
    # In the sentences' order, so that the result does not depend on which reply came first.
    for sentence in waiting:
        if not isinstance(found := results[sentence], LogicError):
            results[sentence] = found = _aligned(found, vocabulary)
            vocabulary.add(_literals(found))
    return [results[sentence] for sentence in said]


def check_askable(question: str, model: Gateway) -> None:
    """Fails early, before any claim is translated for the question's sake."""
    _check_length(question)
    if not questions.readings(question) and model.endpoint.is_local:
        raise LogicError(_NO_READING)


async def translate_question(question: str, model: Gateway, vocabulary: Vocabulary) -> Query:
    readings = questions.readings(question)
    options = list(map(str, fittest(readings, lambda query: query.literals, vocabulary)))

    def read(logic: str) -> Query:
        query = parse_query(logic)
        if query not in readings:
            fidelity.check_query(question, query)
        return query

    query = await _translate(question, options, read, model, vocabulary, "question")
    return replace(query, literals=tuple(map(vocabulary.aligned, query.literals)))


async def opposite(word: str, model: Gateway) -> str:
    messages: list[BaseMessage] = [
        SystemMessage(render("opposite")),
        HumanMessage(word.replace("_", " ")),
    ]
    with suppress(BadReplyError):
        return (await model.fill("opposite", messages, Opposite, 20)).opposite
    return ""


async def _statement(
    sentence: str,
    choices: Callable[[], dict[str, list[Reading]]],
    draft: str | None,
    model: Gateway,
    vocabulary: Vocabulary,
) -> Reading:
    if draft == "":
        raise LogicError(_DECLINED)
    readings = sentences.readings(sentence)

    def read(logic: str) -> Reading:
        statements = parse(logic)
        if statements not in readings:
            fidelity.check_statements(sentence, statements)
        return statements

    earlier: list[BaseMessage] = []
    if draft is not None:
        try:
            return read(draft)
        except LogicError as error:
            earlier = [
                AIMessage(json.dumps({"logic": draft})),
                HumanMessage(render("repair", problem=error)),
            ]
    options = list(map(written, choices().get(sentence, [])))
    return await _translate(sentence, options, read, model, vocabulary, "statement", earlier)


async def _drafts(batch: list[str], model: Gateway, vocabulary: Vocabulary) -> dict[str, str]:
    prompt = render("translate_batch", sentences=batch, known=vocabulary.hints(batch))
    messages: list[BaseMessage] = [
        SystemMessage(render("translate", kind="statement")),
        HumanMessage(prompt),
    ]
    with suppress(BadReplyError):
        reply = await model.fill("translations", messages, Translations, 150 * len(batch))
        if len(reply.logic) == len(batch):
            return dict(zip(batch, reply.logic, strict=True))
    return {}


async def _translate(
    sentence: str,
    options: Sequence[str],
    read: Callable[[str], T],
    model: Gateway,
    vocabulary: Vocabulary,
    kind: str,
    earlier: Sequence[BaseMessage] = (),
) -> T:
    # The local engine keeps one prompt warm, so it gets the examples of both kinds.
    system, grammar = render("translate", kind="" if model.endpoint.is_local else kind), None
    if model.endpoint.is_local:
        if not options:
            raise LogicError(_NO_READING)
        if len(options) > _MAX_READINGS:
            raise LogicError("It can be read in too many ways. Split it into shorter sentences.")
        if len(options) == 1:  # The grammar would leave the model no token to choose.
            return read(options[0])
        replies = (json.dumps({"logic": option}, ensure_ascii=False) for option in options)
        grammar = "root ::= " + " | ".join(json.dumps(r, ensure_ascii=False) for r in replies)
    elif known := vocabulary.hints([sentence]):
        system += "\n\n" + render("vocabulary", known=known)

    def check(translation: Translation) -> None:
        try:
            if translation.logic:
                read(translation.logic)
        except LogicError as error:
            offer = f" It can be read as: {' or as: '.join(options[:3])}" if options else ""
            raise ValueError(f"{error}{offer}") from error

    messages: list[BaseMessage] = [SystemMessage(system), HumanMessage(sentence), *earlier]
    try:
        translation = await model.fill(
            "translation", messages, Translation, 200, check=check, grammar=grammar
        )
    except BadReplyError as error:
        raise LogicError(str(error)) from error
    if not translation.logic:
        raise LogicError(_DECLINED)
    return read(translation.logic)


def _check_length(sentence: str) -> None:
    if not 2 <= len(words(sentence)) <= _MAX_WORDS or len(sentence) > 20 * _MAX_WORDS:
        raise LogicError(f"Only sentences of 2 to {_MAX_WORDS} words are translated.")


def _choices(said: Sequence[str], vocabulary: Vocabulary) -> dict[str, list[Reading]]:
    """Each sentence's fittest readings. What one sentence settles bears on the others."""
    choices: dict[str, list[Reading]] = {}
    for sentence in said:
        with suppress(LogicError):
            choices[sentence] = sentences.readings(sentence)
    settled = Vocabulary()
    narrowed = choices
    for _ in range(_ROUNDS):
        for readings in (readings for readings in narrowed.values() if len(readings) == 1):
            settled.add(_literals(readings[0]))
        narrowed = {
            sentence: fittest(readings, _literals, vocabulary, settled)
            for sentence, readings in choices.items()
        }
    return narrowed


def _literals(reading: Reading) -> list[Literal]:
    return [literal for statement in reading for literal in statement.literals]


def _aligned(reading: Reading, vocabulary: Vocabulary) -> Reading:
    aligned = tuple(
        replace(
            statement,
            conclusions=tuple(map(vocabulary.aligned, statement.conclusions)),
            conditions=tuple(map(vocabulary.aligned, statement.conditions)),
        )
        for statement in reading
    )
    with suppress(LogicError):
        return parse(written(aligned))
    return reading
