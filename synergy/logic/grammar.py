"""A GBNF grammar for one sentence's translation.

Left free, a small model drops and invents words. Under this grammar it must use the sentence's
words once each and in order, and only decides where a name or a predicate begins and ends.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from synergy.language.figures import figures
from synergy.language.words import NEGATIONS, words
from synergy.logic.fidelity import CONDITION, PLACEHOLDERS, comparison_in

Form = Literal["rule", "facts", "who"]

_NAME_WORDS = 3
_LITERAL_WORDS = 7
_ARTICLES = frozenset("the a an its their".split())
_PREPOSITIONS = frozenset("to in on at by for from with of into about as than".split())
_MODALS = frozenset("can must may will shall should".split())
_HAVE = frozenset("has have had".split())
_BREAKS = PLACEHOLDERS | frozenset(
    """is are was were been do does did if when whenever then and but also that who which what
    every all each any it they he she them there""".split()
)
_RESULT_SIGNS = {"then": 3, ",": 2} | dict.fromkeys(["is", "are", *_MODALS, *_HAVE], 1)
_TOKEN = re.compile(r"[^\W_]+(?:['’]t)?|[,;:]")


@dataclass(frozen=True)
class _Word:
    text: str
    joined: bool
    """Nothing but an article or a negation stands between it and the word before."""
    article: str = ""
    negated: bool = False
    proper: bool = False
    starts_result: int = 0
    """How sure a sign stands before it that a rule's result begins here."""
    amount: str = ""
    """For a figure, the comparison that it makes, such as " > 50"."""


def grammar(sentence: str, form: Form) -> str:
    """Empty if the words allow no reading. Rule `if3` reads the conditions from word 3 on."""
    said = _words(sentence)
    rules: dict[str, str] = {}
    for start in reversed(range(len(said))):
        for part in ("fact", "then", "if"):
            options = []
            for end in range(start + 1, min(start + _LITERAL_WORDS, len(said)) + 1):
                literals = dict.fromkeys(_literals(said, start, end, ground=part == "fact"))
                onward = [
                    f'"{sign}" {rule}'
                    for sign, rule in _onward(said, start, end, part)
                    if rule in rules
                ]
                onward += ['""'] if part != "if" and end == len(said) else []
                if literals and onward:
                    options.append(f"({' | '.join(map(_quoted, literals))}) ({' | '.join(onward)})")
            if options:
                rules[f"{part}{start}"] = " | ".join(options)
    first = {"facts": "fact0", "rule": "if0", "who": "then0"}[form]
    rules["root"] = rf'"{{\"logic\": \"" {first} "\"}}"'
    return "\n".join(f"{name} ::= {body}" for name, body in rules.items()) if first in rules else ""


def _onward(said: list[_Word], start: int, end: int, part: str) -> Iterator[tuple[str, str]]:
    """What may follow a literal: another of the same part, or the rule's result."""
    if end == len(said):
        return
    opening_noun = all(word.joined for word in said[1:end]) and (start == 0 or part == "if")
    if not said[end].joined or (end - start == 1 and (opening_noun or said[end].proper)):
        yield " & ", f"{part}{end}"
    strongest = max(word.starts_result for word in said[1:])
    marked = [n for n, word in enumerate(said) if n and word.starts_result == strongest]
    if part == "if" and (not strongest or end == marked[-1]):
        yield " -> ", f"then{end}"


def _literals(said: list[_Word], start: int, end: int, ground: bool) -> Iterator[str]:
    """Every reading of these words as one literal: [subject] predicate [object]."""
    span = said[start:end]
    sign = "not " * any(word.negated for word in span)
    label = said[end] if len(span) == 1 and end < len(said) else None
    if label and label.proper and label.joined and _name(span) and not span[0].proper:
        yield f"{span[0].text}({label.text})"  # "the invoice Q7"
    for subject, rest in _subjects(said, start, end, ground):
        amounts = [word.amount for word in rest if word.amount]
        measure = [w.text for w in rest if not w.amount and w.text not in _PREPOSITIONS | _HAVE]
        if len(amounts) == 1 and measure and not sign:
            yield f"{'_'.join(measure)}({subject}){amounts[0]}"
        if rest[0].joined and rest[0].text in _PREPOSITIONS and end - len(rest) > 1:
            continue  # The "to" of "sent to" stays with its verb.
        for n in range(1, len(rest) + 1):
            if not _is_predicate(rest[:n]):
                continue
            head = f"{sign}{'_'.join(word.text for word in rest[:n])}({subject}"
            if (thing := _name(rest[n:])) and rest[n].joined:
                yield f"{head}, {thing})"
            if n == len(rest) and rest[-1].text not in _PREPOSITIONS:
                yield f"{head})"
            if n == len(rest) and subject != "X" and not ground:
                yield f"{head}, X)"


def _subjects(
    said: list[_Word], start: int, end: int, ground: bool
) -> list[tuple[str, list[_Word]]]:
    """Who a literal may be about, each with the words that are left for the rest of it."""
    span = said[start:end]
    found = [(_name(span[:n]), span[n:]) for n in range(1, len(span))]
    if not ground:
        # In a rule, "a ticket" is any ticket. Only "the pump" or "Omar" is one thing.
        found = [*(found if span[0].proper or span[0].article == "the" else []), ("X", span)]
    elif start > 0 and not span[0].joined:
        # "Ann is tall and owns a van" goes on about its first subject.
        firsts = [
            said[i:j] for i in (0, 1) for j in range(i + 1, start + 1) if not i or said[i].proper
        ]
        found += [(_name(first), span) for first in firsts]
    return [(subject, rest) for subject, rest in found if subject]


def _is_predicate(span: list[_Word]) -> bool:
    verbs = [word for word in span if word.text not in _PREPOSITIONS]
    return (
        not any(word.amount or word.proper for word in span)
        and all(word.joined and word.text not in _MODALS | _HAVE for word in span[1:])
        and (span[0].text not in _MODALS or len(verbs) == 2)
    )


def _name(span: list[_Word]) -> str:
    """The words as one name, or nothing if they cannot be one."""
    fits = (
        0 < len(span) <= _NAME_WORDS
        and all(word.joined and not word.article and not word.negated for word in span[1:])
        and all(
            word.text not in _PREPOSITIONS | _MODALS | _HAVE and word.amount[:2] in ("", " =")
            for word in span
        )
        and all(word.text.isalnum() and word.proper <= span[0].proper for word in span)
        and (
            not span[0].proper
            or span[0].article
            or all(w.proper or len(w.text) == 1 or w.amount for w in span)
        )
    )
    return "_".join(word.text for word in span) if fits else ""


def _words(sentence: str) -> list[_Word]:
    if (middle := CONDITION.search(sentence)) and (
        verb := re.search(r" (is|are|can|must)\b", sentence)
    ):
        # "A gate is safe if it is shut" is read as "A gate, it is shut, is safe".
        cut = min(verb.start(), middle.start())
        sentence = f"{sentence[:cut]}, {sentence[middle.end() :]}, {sentence[cut : middle.start()]}"
    said: list[_Word] = []
    state = _Word("", joined=False)
    previous = ""
    denies_the_end = words(sentence)[:1] in (["no"], ["nobody"])
    for position, (token, amount) in enumerate(_tokens(sentence)):
        for word in [token.lower()] if amount else words(token) or [","]:
            if previous not in ("that", "who", "which", "and"):
                state = replace(
                    state, starts_result=max(state.starts_result, _RESULT_SIGNS.get(word, 0))
                )
            previous = word
            is_label = token.isupper() and position > 0 and len(token) == 1
            if word in NEGATIONS:
                state = replace(state, negated=position > 0)
            elif word in _ARTICLES and not is_label:
                state = replace(state, article=word)
            elif word == "be":
                continue
            elif word in _BREAKS or word == ",":
                state = replace(state, joined=False)
            else:
                # "Q7" and "BlueFern" are names wherever they stand; "Omar", unless it comes first.
                proper = not amount and bool(
                    re.search(r".[A-Z\d]" if position == 0 else r"[A-Z].|.\d", token)
                )
                second_name = proper and position == 1 and token.istitle() and token.isalpha()
                if second_name and said and said[0].text not in _MODALS | _HAVE:
                    said[0] = replace(said[0], proper=True)
                said.append(replace(state, text=word, proper=proper, amount=amount))
                state = _Word("", joined=True)
    if said and denies_the_end:
        said[-1] = replace(said[-1], negated=True)
    if len(said) > 2 and said[0].text in _MODALS | _HAVE:
        # "Can Omar sign?" is read as "Omar can sign".
        place = next(
            (n for n in range(2, len(said)) if not said[n].proper and not said[n].amount), 2
        )
        said.insert(place - 1, replace(said.pop(0), joined=True))
    return said


def _tokens(sentence: str) -> Iterator[tuple[str, str]]:
    """Words and commas, and each figure whole with its comparison."""
    done = 0
    for figure in figures(sentence):
        op, before = comparison_in(sentence[done : figure.start] + "0")
        yield from ((token, "") for token in _TOKEN.findall(before[:-1]))
        yield figure.text, f" {op or '='} {figure.value:f}{figure.unit}"
        done = figure.end
    yield from ((token, "") for token in _TOKEN.findall(sentence[done:]))


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
