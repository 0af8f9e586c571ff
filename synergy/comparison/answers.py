"""The answer in a reply. What could be read in two ways is unreadable, never guessed."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from string import ascii_lowercase

from synergy.text.figures import figures
from synergy.text.numbers import read_number
from synergy.text.words import words

_MARKER = re.compile(
    r"""(?:^[^\w\n]*|[.!?]\s+|,\s(?=so\s))(?:(?:so|thus|therefore|hence),?\s)?(?:the\s|my\s)?
    (?:final\s|correct\s|right\s)?answer(?:\s?:|\sis\b\s?:?)\s*""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_LATER = re.compile(r"\banswer(?:\s?:| is\b:?| should be) ([^\n]*)", re.I)
_LABELLED = re.compile(r"(?:option )?\(?([a-z])(?:[).:]\s*(.*))?", re.S)
_REASON = re.compile(r"[,;.]\s+| [-–(]| (?:because|since) ")
_LONGEST = 200
_BARE_WORDS = 4


def plain(text: str) -> str:
    """Without the case, emphasis, quotes and full stop that do not change an answer."""
    text = " ".join(text.replace("**", "").casefold().split()).strip("*`\"'“” ")
    text = text.rstrip(".!").rstrip("*`\"'“” ")
    number = read_number(text)
    is_bare = number and not (number.unit or number.in_words)
    return f"{number.value.normalize():f}" if number and is_bare else text


def same(given: str, expected: str) -> bool:
    """A reason may follow the answer, and a number may have its unit or lack its currency."""
    first, *rest = _REASON.split(given)
    if any(part.startswith("or ") for part in rest):
        return False
    forms = [re.sub(r"^(the|an?) ", "", plain(text)) for text in (expected, given, first)]
    wanted, said = forms[0], forms[2]
    if forms[0] in forms[1:]:
        return True
    if len(figures(wanted)) != 1 or len(figures(said)) != 1:
        return False
    (right,), (figure,) = figures(wanted), figures(said)
    is_bare = right.text == wanted and figure.start == 0 and len(words(said[figure.end :])) <= 1
    units = {right.unit, figure.unit}
    return (
        is_bare
        and right.value == figure.value
        and (len(units) == 1 or ("" in units and "%" not in units))
    )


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
    is_marked = False
    with suppress(ValueError, KeyError, RecursionError):
        value = json.JSONDecoder().raw_decode(reply[reply.index("{") :])[0]["answer"]
        reply = value if isinstance(value, str) else json.dumps(value)
        is_marked = True
    reply = re.sub(r"\$?\\boxed\{([^{}]*)\}\$?", r"\1", reply)
    if whole := option_named(reply, options):
        return whole
    *before, last = _MARKER.split(reply.replace("**", "").strip())
    lines = last.splitlines()
    if not lines or (lines[1:] and not before):
        return None
    if not options:
        is_prose = len(words(last)) > _BARE_WORDS or last.startswith("I ")
        if is_prose and not (before or is_marked):
            return None
        return lines[0].strip() if plain(lines[0]) and len(lines[0]) <= _LONGEST else None
    named = _leading_option(lines[0], options)
    second_thoughts = {_leading_option(text, options) for text in _LATER.findall(last)}
    return named if second_thoughts <= {named, None} else None


def _leading_option(line: str, options: Sequence[str]) -> str | None:
    """A reason may follow the option, but an alternative may not."""
    first, *rest = _REASON.split(line.removeprefix("- "))
    named = option_named(first, options)
    hedged = any(
        part.startswith("or ") or option_named(part, options) not in (named, None) for part in rest
    )
    return option_named(line, options) or (None if hedged else named)
