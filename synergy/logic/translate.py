"""The model's translation of one sentence, checked by code and retried with the reason."""

import re
from collections.abc import Callable
from typing import TypeVar

from synergy.errors import BadReplyError, LogicError
from synergy.language.words import words
from synergy.logic import fidelity
from synergy.logic.grammar import Form, grammar
from synergy.logic.notation import Literal, Statement, parse_query, parse_statement
from synergy.models.endpoint import Message
from synergy.models.gateway import Gateway
from synergy.models.shapes import Shape
from synergy.prompts import render

T = TypeVar("T")

_MAX_WORDS = 40


class Translation(Shape):
    logic: str


async def translate_statement(sentence: str, model: Gateway) -> Statement:
    def read(logic: str) -> Statement:
        statement = parse_statement(logic)
        fidelity.check_statement(sentence, statement)
        return _with_kind(statement, sentence)

    form: Form = "rule" if fidelity.is_general(sentence) else "facts"
    return await _translate(sentence, model, read, form)


async def translate_question(question: str, model: Gateway) -> tuple[Literal, ...]:
    asks_who = words(question)[:1] in (["who"], ["which"], ["what"])

    def read(logic: str) -> tuple[Literal, ...]:
        literals = parse_query(logic)
        if any(literal.variables for literal in literals) != asks_who:
            raise LogicError("Use X for what is asked." if asks_who else "Use names, not X.")
        fidelity.check_literals(question, literals)
        return literals

    return await _translate(question, model, read, "who" if asks_who else "facts")


async def _translate(sentence: str, model: Gateway, read: Callable[[str], T], form: Form) -> T:
    if not 2 <= len(words(sentence)) <= _MAX_WORDS:
        raise LogicError(f"Only sentences of 2 to {_MAX_WORDS} words are translated.")
    fidelity.check_sayable(sentence)
    readings = grammar(sentence, form)
    if not readings and model.endpoint.is_local:
        raise LogicError("Its words cannot be read as facts or a rule.")

    def check(translation: Translation) -> None:
        try:
            read(translation.logic)
        except LogicError as error:
            raise ValueError(str(error)) from error

    messages: list[Message] = [("system", render("translate")), ("user", sentence)]
    try:
        translation = await model.fill(
            "translation", messages, Translation, 90, check=check, grammar=readings
        )
    except BadReplyError as error:
        raise LogicError(str(error)) from error
    return read(translation.logic)


def _with_kind(statement: Statement, sentence: str) -> Statement:
    """A name can say what its bearer is: "the login task" and "task 7" are both tasks."""
    subject = statement.conclusions[0].args[0]
    parts = subject.split("_")
    if statement.conditions:
        return statement
    if len(parts) == 2 and (len(parts[1]) == 1 or not parts[1].isalpha()):
        kind = parts[0]
    elif re.search(rf"\b(?i:the|an?) {' '.join(parts)}\b", sentence):
        kind = parts[-1]
    else:
        return statement
    return Statement(tuple(dict.fromkeys([Literal(kind, (subject,)), *statement.conclusions])))
