"""A strong model writes the logic. Code checks its figures, and another call its meaning."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from synergy.concurrency import together
from synergy.errors import BadReplyError, LogicError
from synergy.logic import translate
from synergy.logic.notation import parse, parse_query, written
from synergy.logic.plain_words import read_back
from synergy.logic.statements import Literal, Query, Reading
from synergy.logic.translate import PassageLogic, Translator
from synergy.logic.vocabulary import Vocabulary
from synergy.models.gateway import Gateway
from synergy.models.shapes import Shape
from synergy.prompts import render
from synergy.text.figures import figures
from synergy.text.numbers import numbers
from synergy.text.words import words

Logic = TypeVar("Logic", Reading, Query)

_MAX_WORDS = 150


class Translations(Shape):
    logic: list[str]


class Judgement(Shape):
    difference: str
    same: bool


class Judgements(Shape):
    pairs: list[Judgement]


@dataclass(frozen=True)
class ModelTranslator(Translator):
    """The two shortcuts save calls. Neither can refuse a sentence."""

    is_known_reading: Callable[[str, Reading | Query], bool]
    """Whether code finds this logic in the sentence too, so that its meaning needs no check."""
    is_worded_as_rule: Callable[[str], bool]

    async def statements(
        self, said: Sequence[str], model: Gateway, vocabulary: Vocabulary
    ) -> list[Reading | LogicError]:
        results = translate.without_a_model(said, partial(translate.check_length, most=_MAX_WORDS))
        waiting = [sentence for sentence in dict.fromkeys(said) if sentence not in results]
        size, found = model.profile.batch, dict[str, Reading | LogicError]()

        async def work(batch: list[str]) -> None:
            drafts = await _drafts(batch, model, vocabulary) if batch[1:] else {}
            writer = _Writer("statement", model, vocabulary)
            found.update(await self._checked(batch, drafts, _read_statements, writer))

        batches = (waiting[n : n + size] for n in range(0, len(waiting), size))
        await together(map(work, batches), model.profile.parallel)
        # In the sentences' order, so that the result does not depend on which reply came first.
        results |= translate.adopted(
            {sentence: found[sentence] for sentence in waiting}, vocabulary
        )
        return [results[sentence] for sentence in said]

    async def passages(
        self, said: Sequence[str], model: Gateway, vocabulary: Vocabulary
    ) -> list[PassageLogic]:
        """Each as a whole, so that no rule is kept without its exception."""
        return [
            PassageLogic([], str(found)) if isinstance(found, LogicError) else PassageLogic([found])
            for found in await self.statements(said, model, vocabulary)
        ]

    def check_question(self, question: str, model: Gateway) -> None:
        translate.check_length(question, _MAX_WORDS)

    async def question(self, question: str, model: Gateway, vocabulary: Vocabulary) -> Query:
        writer = _Writer("question", model, vocabulary)
        query = (await self._checked([question], {}, _read_query, writer))[question]
        if isinstance(query, LogicError):
            raise query
        if words(question)[0] == "did":  # Its verb stands bare, and the model may leave it so.
            query = replace(query, literals=tuple(_done(lit, vocabulary) for lit in query.literals))
        return translate.aligned_query(query, vocabulary)

    def looks_like_rule(self, sentence: str) -> bool:
        return self.is_worded_as_rule(sentence)

    async def _checked(
        self,
        said: Sequence[str],
        drafts: Mapping[str, str],
        read: Callable[[str, str], Logic],
        writer: "_Writer",
    ) -> dict[str, Logic | LogicError]:
        """Logic that says something else is written once more, and then given up."""
        found = {text: await writer.from_draft(text, drafts.get(text), read) for text in said}
        again = {}
        for text, (logic, difference) in (await self._wrong(found, writer.model)).items():
            mended = await writer.write(text, read, _rejected(_notation(logic), difference))
            found[text] = LogicError(difference)
            if mended != logic and not isinstance(mended, LogicError):
                again[text] = mended
        found.update(again)
        for text, (_, difference) in (await self._wrong(again, writer.model)).items():
            found[text] = LogicError(difference)
        return found

    async def _wrong(
        self, found: Mapping[str, Logic | LogicError], model: Gateway
    ) -> dict[str, tuple[Logic, str]]:
        """Each translation that does not say what its text says, and how it differs."""
        doubted = [
            (text, logic)
            for text, logic in found.items()
            if not isinstance(logic, LogicError) and not self.is_known_reading(text, logic)
        ]
        differences = await _differences([(t, read_back(logic)) for t, logic in doubted], model)
        pairs = zip(doubted, differences, strict=True)
        return {text: (logic, difference) for (text, logic), difference in pairs if difference}


@dataclass(frozen=True)
class _Writer:
    """Asks for the logic of one statement or question."""

    kind: str
    model: Gateway
    vocabulary: Vocabulary

    async def from_draft(
        self, text: str, draft: str | None, read: Callable[[str, str], Logic]
    ) -> Logic | LogicError:
        if draft is None:
            return await self.write(text, read, [])
        try:
            return read(text, draft) if draft else LogicError(translate.DECLINED)
        except LogicError as error:
            return await self.write(text, read, _rejected(draft, str(error)))

    async def write(
        self, text: str, read: Callable[[str, str], Logic], earlier: Sequence[BaseMessage]
    ) -> Logic | LogicError:
        system = render("logic/translate", kind=self.kind)
        if known := self.vocabulary.hints([text]):
            system += "\n\n" + render("logic/vocabulary", known=known)
        messages = [SystemMessage(system), HumanMessage(text), *earlier]
        try:
            return await translate.ask_for_logic(messages, partial(read, text), self.model)
        except LogicError as error:
            return error


async def _drafts(batch: list[str], model: Gateway, vocabulary: Vocabulary) -> dict[str, str]:
    prompt = render("logic/translate_batch", sentences=batch, known=vocabulary.hints(batch))
    messages = [SystemMessage(render("logic/translate", kind="statement")), HumanMessage(prompt)]
    with suppress(BadReplyError):
        reply = await model.fill("translations", messages, Translations, 150 * len(batch))
        if len(reply.logic) == len(batch):
            return dict(zip(batch, reply.logic, strict=True))
    return {}


async def _differences(pairs: Sequence[tuple[str, str]], model: Gateway) -> list[str]:
    """How each reading differs from its text, if it does. The model sees nothing but the pairs."""

    def check(reply: Judgements) -> None:
        if len(reply.pairs) != len(pairs):
            raise ValueError(f"Give exactly {len(pairs)} entries, one for each pair.")

    if not pairs:
        return []
    asked = [HumanMessage(render("logic/read_back", pairs=pairs))]
    try:
        reply = await model.fill("read back", asked, Judgements, 100 * len(pairs), check=check)
    except BadReplyError as error:
        return [f"Its logic could not be checked. {error}"] * len(pairs)
    return [
        "" if pair.same else f"The logic says something else. {pair.difference}".strip()
        for pair in reply.pairs
    ]


def _done(literal: Literal, vocabulary: Vocabulary) -> Literal:
    passive = replace(literal, predicate=f"{literal.predicate}_by", args=literal.args[::-1])
    if past := vocabulary.in_the_past(literal):
        return past
    return passive if vocabulary.has_predicate(passive) else literal


def _rejected(logic: str, problem: str) -> list[BaseMessage]:
    return [
        AIMessage(json.dumps({"logic": logic})),
        HumanMessage(render("repair", problem=problem)),
    ]


def _notation(logic: Reading | Query) -> str:
    return str(logic) if isinstance(logic, Query) else written(logic)


def _read_statements(text: str, logic: str) -> Reading:
    _check_figures(text, translate.literals_in(reading := parse(logic)))
    return reading


def _read_query(text: str, logic: str) -> Query:
    _check_figures(text, (query := parse_query(logic)).literals)
    return query


def _check_figures(text: str, literals: Sequence[Literal]) -> None:
    """Each number that is compared is the text's, and each of the text's is compared or a name."""
    compared = [lit.comparison for lit in literals if lit.comparison]
    for amount in compared:
        if not any(f.value == amount.number and f.unit in ("", amount.unit) for f in numbers(text)):
            raise LogicError(f"{amount.quantity} is not in the sentence.")
    named = set(words(" ".join(name for lit in literals for name in (lit.predicate, *lit.args))))
    for figure in (figure for figure in figures(text) if not figure.spelled):
        is_named = named >= set(words(figure.text)) or named >= set(words(f"{figure.value:f}"))
        if not is_named and all(amount.number != figure.value for amount in compared):
            raise LogicError(f"{figure.text} is left out.")
