"""What `solver` owes to the model and what to code. docs/evaluation.md has the method."""

import argparse
import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any
from unittest.mock import patch

from langchain_core.messages import HumanMessage, SystemMessage

import synergy
from synergy.comparison.attempt import Reply
from synergy.comparison.systems import solver
from synergy.errors import BadReplyError, LogicError
from synergy.logic import translate
from synergy.models.gateway import Gateway
from synergy.prompts import render
from synergy.small.translation import translator
from synergy.small.translation.translator import GrammarTranslator

NOTATION = r"""
root ::= "{\"logic\": \"" statement ("; " statement)? "\"}"
statement ::= literals (" -> " literals)?
literals ::= literal ((" & " | " | ") literal){0,4}
literal ::= "not "? name "(" term (", " term)? ")" (" " [<>=] "="? " " [0-9.]{1,9} unit?)?
unit ::= "%" | "$" | " " word
term ::= "X" | "Y" | name
name ::= word ("_" word){0,3}
"""


async def first_reading(
    _: str, options: Sequence[str], read: Callable[[str], Any], *__: Any
) -> Any:
    if not options:
        raise LogicError("No reading.")
    return read(options[0])


async def written_freely(
    sentence: str, _: Sequence[str], read: Callable[[str], Any], model: Gateway, *__: Any
) -> Any:
    """Any logic in the sentence's own words. The check's reason goes back to the model."""
    words = sorted({"value", "has", "can", *re.findall(r"[a-z0-9]+", sentence.lower())})

    def check(translation: translate.Translation) -> None:
        try:
            read(translation.logic)
        except LogicError as error:
            raise ValueError(str(error)) from error

    try:
        reply = await model.fill(
            "translation",
            [SystemMessage(render("small/translate", kind="")), HumanMessage(sentence)],
            translate.Translation,
            100,
            check=check,
            grammar=NOTATION + "word ::= " + " | ".join(map(json.dumps, words)),
        )
    except BadReplyError as error:
        raise LogicError(str(error)) from error
    return read(reply.logic)


async def no_opposite(*_: Any) -> str:
    return ""


async def unsettled(_: object) -> Reply:
    return Reply("", None)


def measure(suite: str, design: str, skip: int, limit: int | None) -> dict[str, object]:
    shipped, counts = translator._translate, Counter[str]()
    translate_all = GrammarTranslator.statements

    async def translating(sentence: str, options: Sequence[str], *rest: Any) -> Any:
        counts["choices_for_the_model"] += len(options) > 1
        is_free = design == "free" or (design == "free-where-unread" and not options)
        chosen = written_freely if is_free else first_reading if design == "no-model" else shipped
        return await chosen(sentence, options, *rest)

    async def counting(*args: Any) -> Any:
        results = await translate_all(*args)
        counts["sentences"] += len(results)
        counts["formalised"] += sum(not isinstance(result, LogicError) for result in results)
        return results

    with (
        patch.object(translator, "_translate", translating),
        patch.object(GrammarTranslator, "statements", counting),
        patch.object(
            translate, "opposite", no_opposite if design == "no-model" else translate.opposite
        ),
        patch.object(solver, "direct", unsettled),
    ):
        compared = synergy.compare(suite=suite, systems=["solver"], skip=skip, limit=limit)
    for item in compared.items:
        outcome = item.systems["solver"]
        said = (outcome.answer or "").lower()
        if outcome.status == "unreadable":
            counts["unsettled"] += 1
            counts["unsettled_and_labelled_unknown"] += _is_unknown(item.answer or "")
        else:
            counts[
                outcome.status + "_unknown" * (outcome.status == "wrong" and _is_unknown(said))
            ] += 1
    result = compared.systems["solver"]
    return {"design": design, "commit": compared.commit, "quant": compared.quant, "n": result.n} | {
        **counts,
        "seconds_per_item": result.seconds_per_item,
    }


def _is_unknown(answer: str) -> bool:
    return answer.lower() in ("unknown", "uncertain")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite")
    designs = ["shipped", "no-model", "free", "free-where-unread"]
    parser.add_argument("--design", choices=designs, default="shipped")
    parser.add_argument("--skip", type=int, default=0)
    parser.add_argument("--limit", type=int)
    print(json.dumps(measure(**vars(parser.parse_args()))))


if __name__ == "__main__":
    main()
