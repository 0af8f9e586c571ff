"""The model's translation of one sentence, checked by code and retried with the reason."""

import json
import re
from collections.abc import Callable
from typing import TypeVar

from synergy.errors import BadReplyError, LogicError
from synergy.language.figures import figures
from synergy.language.words import NEGATIONS, is_negated, words
from synergy.logic import fidelity
from synergy.logic.notation import Literal, Statement, parse_query, parse_statement
from synergy.models.endpoint import Message
from synergy.models.gateway import Gateway, Shape
from synergy.prompts import render

T = TypeVar("T")

_MAX_WORDS = 40
_NEVER_IN_NAMES = NEGATIONS | frozenset(
    """the if then and every all each any who which what that it they is are was were does do did
    something someone anything anyone everything everyone when whenever""".split()
)


class Translation(Shape):
    logic: str


async def translate_statement(sentence: str, model: Gateway) -> Statement:
    def read(logic: str) -> Statement:
        statement = parse_statement(logic)
        fidelity.check_statement(sentence, statement)
        return statement

    form = 'open " -> " open' if fidelity.is_general(sentence) else 'ground | open " -> " open'
    return await _translate(sentence, model, read, form)


async def translate_question(question: str, model: Gateway) -> tuple[Literal, ...]:
    asks_who = words(question)[:1] in (["who"], ["which"], ["what"])

    def read(logic: str) -> tuple[Literal, ...]:
        literals = parse_query(logic)
        if any(literal.variables for literal in literals) != asks_who:
            raise LogicError("Use X for what is asked." if asks_who else "Use names, not X.")
        fidelity.check_literals(question, literals)
        return literals

    return await _translate(question, model, read, "open" if asks_who else "ground")


async def _translate(sentence: str, model: Gateway, read: Callable[[str], T], form: str) -> T:
    if not 2 <= len(words(sentence)) <= _MAX_WORDS:
        raise LogicError(f"Only sentences of 2 to {_MAX_WORDS} words are translated.")
    fidelity.check_sayable(sentence)

    def check(translation: Translation) -> None:
        try:
            read(translation.logic)
        except LogicError as error:
            raise ValueError(str(error)) from error

    messages: list[Message] = [("system", render("translate")), ("user", sentence)]
    try:
        translation = await model.fill(
            "translation", messages, Translation, 90, check=check, grammar=_grammar(sentence, form)
        )
    except BadReplyError as error:
        raise LogicError(str(error)) from error
    return read(translation.logic)


def _grammar(sentence: str, form: str) -> str:
    """GBNF that lets the model build names from the sentence's own words only."""

    def either(options: list[str]) -> str:
        return " | ".join(json.dumps(o, ensure_ascii=False) for o in dict.fromkeys(options))

    own = [word for word in words(sentence) if word not in _NEVER_IN_NAMES] or words(sentence)
    singular = [re.sub("s$", "", word) for word in own if len(word) > 3]
    amounts = [f"{figure.value:f}{figure.unit}" for figure in figures(sentence)]
    negation = '"not "?' if is_negated(sentence) else ""
    compared = (
        f'(" " ({either(["=", ">", ">=", "<", "<="])}) " " ({either(amounts)}))?' if amounts else ""
    )
    return f"""
root ::= "{{\\"logic\\": \\"" ({form}) "\\"}}"
ground ::= fact (" & " fact){{0,3}}
open ::= pattern (" & " pattern){{0,3}}
fact ::= {negation} name "(" name (", " name)? ")" {compared}
pattern ::= {negation} name "(" term (", " term)? ")" {compared}
term ::= name | "X" | "Y"
name ::= word ("_" word){{0,4}}
word ::= {either(own + singular)}
"""
