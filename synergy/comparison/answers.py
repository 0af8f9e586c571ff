"""The answer in a reply. What could be read in two ways is unreadable, never guessed."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from string import ascii_lowercase

_MARKER = re.compile(r"\banswer\W{0,3}(?:is\b\W{0,2}:|is\b|:)\s*", re.I)
_LABELLED = re.compile(r"(?:option )?\(?([a-z])(?:[).:]\s*(.*))?", re.S)
_NUMBER = re.compile(r"-?(\d+|\d{1,3}(,\d{3})+)(\.\d+)?")
_LONGEST = 200


def plain(text: str) -> str:
    """Without the case, emphasis, quotes and full stop that do not change an answer."""
    text = " ".join(text.replace("**", "").casefold().split()).strip("*`\"'“” ")
    text = text.rstrip(".!").rstrip("*`\"'“” ")
    return f"{Decimal(text.replace(',', '')).normalize():f}" if _NUMBER.fullmatch(text) else text


def same(first: str, second: str) -> bool:
    first, second = (re.sub(r"^(the|an?) ", "", plain(text)) for text in (first, second))
    return first == second


def option_named(text: str, options: Sequence[str]) -> str | None:
    """The option that the text gives in words, by its letter, or both."""
    said, by_text = plain(text), {plain(option): option for option in options}
    if said in by_text:
        return by_text[said]
    if label := _LABELLED.fullmatch(said):
        lettered = dict(zip(ascii_lowercase, options, strict=False)).get(label[1])
        if lettered and plain(label[2] or lettered) == plain(lettered):
            return lettered
    return None


def read_answer(reply: str, options: Sequence[str]) -> str | None:
    """From a reply that is only the answer, is JSON with an "answer", or ends in "Answer: ..."."""
    with suppress(ValueError, KeyError, RecursionError):
        value = json.JSONDecoder().raw_decode(reply[reply.index("{") :])[0]["answer"]
        reply = value if isinstance(value, str) else json.dumps(value)
    if whole := option_named(reply, options):
        return whole
    *before, last = _MARKER.split(reply.replace("**", "").strip())
    lines = last.splitlines()
    if not lines or (lines[1:] and not before):
        return None
    if not options:
        return lines[0].strip() if plain(lines[0]) and len(lines[0]) <= _LONGEST else None
    # A reason may follow the answer, but a second option may not.
    first, *rest = re.split(r"[,;.]\s+| [-–(]| because ", lines[0])
    others = {option_named(re.sub(r"^(or|and) ", "", part), options) for part in rest} - {None}
    named = option_named(first, options)
    return option_named(lines[0], options) or (named if others <= {named} else None)
