"""A small model chooses among the grammar's readings, or has its own logic checked by wording."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from langchain_core.messages import HumanMessage, SystemMessage

from synergy.errors import LogicError
from synergy.logic import translate
from synergy.logic.notation import parse, parse_query, written
from synergy.logic.statements import Query, Reading, Relation, Statement
from synergy.logic.translate import PassageLogic, Translator, literals_in
from synergy.logic.vocabulary import Vocabulary
from synergy.models.gateway import Gateway
from synergy.prompts import render
from synergy.small.grammar import lists, questions, sentences
from synergy.small.grammar.preference import fittest
from synergy.small.grammar.tokens import tokens
from synergy.small.passages import has_unread_sign
from synergy.small.translation import fidelity, referring

T = TypeVar("T")

_MAX_WORDS = 50
_MAX_READINGS = 40
_ROUNDS = 2
_NO_READING = "Its words cannot be read as facts or a rule."


class GrammarTranslator(Translator):
    """Only the local engine can be held to a list of readings. Any other writes freely."""

    advice = (
        "A stronger model can compile the policy: `synergy check FILE --model openai:NAME`. "
        "The local model can then use it.",
    )

    async def statements(
        self, said: Sequence[str], model: Gateway, vocabulary: Vocabulary
    ) -> list[Reading | LogicError]:
        results = translate.without_a_model(said, _check_sayable)
        waiting = [sentence for sentence in dict.fromkeys(said) if sentence not in results]
        choices, found = _choices(waiting, vocabulary), dict[str, Reading | LogicError]()
        for sentence in waiting:
            try:
                options = choices.get(sentence, [])
                found[sentence] = await _statement(sentence, options, model, vocabulary)
            except LogicError as error:
                found[sentence] = error
        results |= translate.adopted(found, vocabulary)
        return [results[sentence] for sentence in said]

    async def passages(
        self, said: Sequence[str], model: Gateway, vocabulary: Vocabulary
    ) -> list[PassageLogic]:
        """Sentence by sentence, and then code puts them together."""
        split = [referring.parts(passage) for passage in said]
        parts = [part for own in split for part in own]
        found = await self.statements(list(map(referring.as_translated, parts)), model, vocabulary)
        logic = dict(zip(parts, found, strict=True))
        return [referring.together({part: logic[part] for part in own}) for own in split]

    def check_question(self, question: str, model: Gateway) -> None:
        translate.check_length(question, _MAX_WORDS)
        _check_signs(question)
        if not questions.readings(question) and model.endpoint.is_local:
            raise LogicError(_NO_READING)

    async def question(self, question: str, model: Gateway, vocabulary: Vocabulary) -> Query:
        readings = questions.readings(question)
        choices = fittest(readings, lambda query: query.literals, vocabulary)
        _check_one_sense([(Statement(query.literals, joint=query.joint),) for query in choices])
        options = list(map(str, choices))

        def read(logic: str) -> Query:
            query = parse_query(logic)
            if query not in readings:
                fidelity.check_query(question, query)
            return query

        query = await _translate(question, options, read, model, vocabulary, "question")
        return translate.aligned_query(query, vocabulary)

    def looks_like_rule(self, sentence: str) -> bool:
        return fidelity.is_general(sentence)


def is_known_reading(text: str, logic: Reading | Query) -> bool:
    """Whether the text is one sentence that stands alone, and the grammar reads it this way."""
    with suppress(LogicError):
        translate.check_length(text, _MAX_WORDS)
        _check_signs(text)
        if referring.stands_alone(text):
            if isinstance(logic, Query):
                return logic in questions.readings(text)
            readings = sentences.readings(text)
            _check_one_sense(fittest(readings, literals_in))
            return logic in readings
    return False


def _check_one_sense(readings: Sequence[Reading]) -> None:
    """The model may choose where to cut the words, since a wrong cut meets nothing, but no more."""
    forms: dict[Relation, object] = {}
    for reading in readings:
        form = [(s.joint, [(lit.negated, lit.args[:1]) for lit in s.literals]) for s in reading]
        for end in (end for statement in reading for end in statement.conclusions):
            if forms.setdefault(end.relation, form) != form:
                raise LogicError("It can be read in ways that say different things.")


def _check_sayable(sentence: str) -> None:
    translate.check_length(sentence, _MAX_WORDS)
    if sentence.endswith("?"):
        raise LogicError("A question states nothing.")
    _check_signs(sentence)
    tokens(lists.spelled_out(sentence))


def _check_signs(sentence: str) -> None:
    if has_unread_sign(sentence):
        raise LogicError("Its brackets or signs are not read. Say it in words.")


async def _statement(
    sentence: str, choices: Sequence[Reading], model: Gateway, vocabulary: Vocabulary
) -> Reading:
    readings = sentences.readings(sentence)
    _check_one_sense(choices)

    def read(logic: str) -> Reading:
        statements = parse(logic)
        if statements not in readings:
            fidelity.check_statements(sentence, statements)
        return statements

    options = list(map(written, choices))
    return await _translate(sentence, options, read, model, vocabulary, "statement")


async def _translate(
    sentence: str,
    options: Sequence[str],
    read: Callable[[str], T],
    model: Gateway,
    vocabulary: Vocabulary,
    kind: str,
) -> T:
    # The local engine keeps one prompt warm, so it gets the examples of both kinds.
    system, grammar = render("small/translate", kind="" if model.endpoint.is_local else kind), None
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
        system += "\n\n" + render("logic/vocabulary", known=known)

    def read_or_offer(logic: str) -> T:
        try:
            return read(logic)
        except LogicError as error:
            offer = f" It can be read as: {' or as: '.join(options[:3])}" if options else ""
            raise LogicError(f"{error}{offer}") from error

    messages = [SystemMessage(system), HumanMessage(sentence)]
    return await translate.ask_for_logic(messages, read_or_offer, model, grammar)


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
            settled.add(literals_in(readings[0]))
        narrowed = {
            sentence: fittest(readings, literals_in, vocabulary, settled)
            for sentence, readings in choices.items()
        }
    return narrowed
