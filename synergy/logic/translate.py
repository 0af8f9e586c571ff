"""The seam at which sentences become logic, and the steps that all translators share."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, Protocol, TypeVar

from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage

from synergy.errors import BadReplyError, LogicError
from synergy.logic.notation import parse, written
from synergy.logic.statements import Literal, Query, Reading
from synergy.logic.vocabulary import Vocabulary
from synergy.models.gateway import Gateway
from synergy.models.shapes import Shape
from synergy.prompts import render
from synergy.text.words import words

T = TypeVar("T")

DECLINED = "The model found no fact or rule in it."


class PassageLogic(NamedTuple):
    """The logic of a passage's parts, and why any of it stays as text."""

    parts: Sequence[Reading]
    reason: str = ""


class Translator(Protocol):
    """Puts words into logic. No logic at all is better than logic that says something else."""

    advice: tuple[str, ...] = ()
    """Notes for an answer that is unknown where text was not read."""

    async def statements(
        self, said: Sequence[str], model: Gateway, vocabulary: Vocabulary
    ) -> list[Reading | LogicError]:
        """Each one's logic, or why it has none. The vocabulary gains their words."""

    async def passages(
        self, said: Sequence[str], model: Gateway, vocabulary: Vocabulary
    ) -> list[PassageLogic]:
        """Likewise, where each may have several sentences that refer to one another."""

    def check_question(self, question: str, model: Gateway) -> None:
        """Raises LogicError early, before any claim is translated for the question's sake."""

    async def question(self, question: str, model: Gateway, vocabulary: Vocabulary) -> Query:
        """Raises LogicError if it cannot be put into logic."""

    def looks_like_rule(self, sentence: str) -> bool:
        """A guess that costs no call, of whether the solver may be worth asking."""


class Translation(Shape):
    logic: str


class Opposite(Shape):
    opposite: str


def without_a_model(
    said: Sequence[str], check: Callable[[str], object]
) -> dict[str, Reading | LogicError]:
    """Those that are written in the notation, and those that `check` refuses."""
    settled: dict[str, Reading | LogicError] = {}
    for sentence in said:
        try:
            settled[sentence] = parse(sentence.rstrip("."))
        except LogicError:
            try:
                check(sentence)
            except LogicError as error:
                settled[sentence] = error
    return settled


def check_length(sentence: str, most: int) -> None:
    """Raises LogicError unless it has from two to `most` words."""
    if not 2 <= len(words(sentence)) <= most or len(sentence) > 20 * most:
        raise LogicError(f"Only sentences of 2 to {most} words are translated.")


async def ask_for_logic(
    messages: Sequence[BaseMessage],
    read: Callable[[str], T],
    model: Gateway,
    grammar: str | None = None,
) -> T:
    """One translation. If `read` raises LogicError, the model is told why and tries again."""

    def check(translation: Translation) -> None:
        try:
            if translation.logic:
                read(translation.logic)
        except LogicError as error:
            raise ValueError(str(error)) from error

    try:
        translation = await model.fill(
            "translation", messages, Translation, 200, check=check, grammar=grammar
        )
    except BadReplyError as error:
        raise LogicError(str(error)) from error
    if not translation.logic:
        raise LogicError(DECLINED)
    return read(translation.logic)


async def opposite(word: str, model: Gateway) -> str:
    """The other end of a scale, as "cheap" is of "expensive". Empty if the model gives none."""
    messages: list[BaseMessage] = [
        SystemMessage(render("logic/opposite")),
        HumanMessage(word.replace("_", " ")),
    ]
    with suppress(BadReplyError):
        return (await model.fill("opposite", messages, Opposite, 20)).opposite
    return ""


def adopted(
    translated: Mapping[str, Reading | LogicError], vocabulary: Vocabulary
) -> dict[str, Reading | LogicError]:
    """Each in turn is put in the vocabulary's words, and adds its own."""
    results = dict(translated)
    for sentence, found in translated.items():
        vocabulary.read(sentence)
        if not isinstance(found, LogicError):
            vocabulary.add_labels(name for lit in literals_in(found) for name in lit.args)
    for sentence, found in translated.items():
        if not isinstance(found, LogicError):
            results[sentence] = found = _aligned(found, vocabulary)
            vocabulary.add(literals_in(found))
    return results


def aligned_query(query: Query, vocabulary: Vocabulary) -> Query:
    """The same, in the vocabulary's words."""
    return replace(query, literals=tuple(map(vocabulary.aligned, query.literals)))


def literals_in(reading: Reading) -> list[Literal]:
    """Those of all its statements."""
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
