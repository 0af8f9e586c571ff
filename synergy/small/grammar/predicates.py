"""What a phrase such as "is late and has no receipt" says of its subject."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice, product

from synergy.logic.names import PREPOSITIONS, is_past
from synergy.logic.statements import Literal
from synergy.small.grammar import degrees
from synergy.small.grammar.formulas import TRUE, Formula, both, either, negation, only
from synergy.small.grammar.tokens import (
    ARTICLES,
    AUXILIARIES,
    COPULAS,
    DO,
    EMPTY_NOUNS,
    HAVE,
    MODALS,
    PRONOUNS,
    RELATIVES,
    SPEAKERS,
    Word,
    Words,
    joined,
    name,
    split,
)

SUBJECT, PRONOUN, ASKED = "?subject", "?pronoun", "?asked"
"""Terms that the whole sentence resolves."""
SEPARATORS = (",", "and", "but", "or", "nor")
MOST = 60

_PER_LIST = 6
_IS, _HAS = Word("is"), Word("has")
_OPENERS = AUXILIARIES | HAVE | {"not"}


@lru_cache(maxsize=4096)
def predicate(words: Words, of: str = "") -> tuple[Formula, ...]:
    """`of` is what the subject owns, if the phrase is about that: "its price is low"."""
    if not words or words[0].among(SEPARATORS) or words[-1].among(SEPARATORS):
        return ()
    if words[0].among(("either", "neither")):
        words = words[1:] if words[0].text == "either" else (*words[1:2], words[0], *words[2:])
    texts = [word.text for word in words if not word.proper]
    if "both" in texts:  # Only "not both" is left by now.
        rest = tuple(word for word in words if not word.among(("not", "both")))
        return tuple(map(negation, predicate(rest, of))) if "and" in texts else ()
    if "," in texts and not {"and", "but", "or", "nor"}.intersection(texts):
        return ()  # What follows the comma qualifies the rest, as in ", subject to approval".
    alternatives = "or" in texts or "nor" in texts
    if alternatives and ("and" in texts or "but" in texts):
        return tuple(_mixed(words, of))
    items = split(tuple(w for w in words if not w.among(("either", "neither"))), SEPARATORS)
    found = []
    for completed in islice(_completions(items), MOST):
        for parts in islice(product(*(_simple(item, of) for item in completed)), _PER_LIST):
            if "neither" in texts:
                found.append(negation(either(*parts)))
            elif "and" in texts and texts[0] in MODALS and _denies_all(completed, items):
                found.append(either(*parts))  # "cannot approve and pay" may allow either.
            elif "nor" in texts or not alternatives or _denies_all(completed, items):
                found.append(both(*parts))
            else:
                found.append(either(*parts))
    if len(items) > 1:  # The list may belong to a clause inside.
        found += _simple(words, of)
    return tuple(dict.fromkeys(found))[:MOST]


def _mixed(words: Words, of: str) -> Iterator[Formula]:
    """With both "and" and "or", each side of the "and" must have a verb of its own."""
    for n, word in enumerate(words):
        if word.among(("and", "but")):
            for pair in product(predicate(words[:n], of), predicate(words[n + 1 :], of)):
                yield both(*pair)


def _denies_all(completed: Sequence[Words], items: Sequence[Words]) -> bool:
    """As in "cannot read or write"."""
    return all(
        any(word.among(("not", "no")) for word in whole[: len(whole) - len(item)])
        for whole, item in zip(completed[1:], items[1:], strict=True)
    )


def _completions(items: Sequence[Words]) -> Iterator[tuple[Words, ...]]:
    """Each item of a list with the opening words that it may share with the one before."""
    if len(items) <= 1:
        yield tuple(items)
        return
    item = items[-1]
    for earlier in _completions(items[:-1]):
        last = earlier[-1]
        opened = next((n for n, word in enumerate(last) if not word.among(_OPENERS)), len(last))
        shared = [last[:opened]] if opened else []
        shared += [last[: n + 1] for n, w in enumerate(last[:-1]) if w.among(PREPOSITIONS)][-1:]
        if last[opened + 1 :] and last[opened].among(("no",)) and item[0].text != "no":
            shared = [last[: opened + 1]]
        if not last[0].among(COPULAS | HAVE) and last[opened + 1 :]:
            shared.append(last[: opened + 1 + last[opened + 1].among(("no",))])
        if item[0].among(("not",)):
            shared = [tuple(word for word in start if not word.among(("not",))) for start in shared]
        if item[0].among(AUXILIARIES | HAVE):
            shared = []
        alone = not shared or (item[0].is_plain and (item[1:] or not opened))
        for start in [*shared, *([()] if alone else [])]:
            yield (*earlier, (*start, *item))
        if len(last) == opened + 1 and item[1:] and not last[0].among(COPULAS | HAVE):
            # "can view and edit reports"
            yield (*earlier[:-1], (*last, *item[1:]), (*last[:opened], *item))


@lru_cache(maxsize=4096)
def _simple(words: Words, of: str) -> list[Formula]:
    opened = next((n for n, word in enumerate(words) if not word.among(_OPENERS)), len(words))
    opening, rest = [word.text for word in words[:opened]], words[opened:]
    denied = opening.count("not")
    if rest[1:] and rest[0].among(("no",)):
        rest, denied = rest[1:], denied + 1
    elif rest[2:] and rest[1].among(("no",)) and not COPULAS.intersection(opening):
        rest, denied = (rest[0], *rest[2:]), denied + 1
    opening = [word for word in opening if word != "not"]
    modal = next((word for word in opening if word in MODALS), "")
    modal = "can" if modal == "may" or (modal and denied) else modal
    kind = opening[-1] if opening else ""
    if not rest or denied > 1 or (kind in COPULAS and any(w in COPULAS for w in opening[:-1])):
        return []
    if modal:
        start = f"{modal}_be" if kind in COPULAS else f"{modal}_have" if kind in HAVE else modal
        found = [only(lit) for lit in _with_modal(start, rest)]
    elif kind in COPULAS:
        found = list(_complement(rest, of))
    elif kind in HAVE:
        found = [only(lit) for lit in _owned(rest, of)]
    else:
        found = [only(lit) for lit in _action(rest, of)] if kind in DO or not kind else []
    if of:
        found = [tuple(tuple(_part(lit, of) for lit in case) for case in f) for f in found]
    if not modal:
        found = [tuple(tuple(_dated(lit, opening) for lit in case) for case in f) for f in found]
    return [negation(formula) if denied else formula for formula in found]


def _dated(literal: Literal, opening: Sequence[str]) -> Literal:
    """With the tense in its predicate, since who was late may not be late."""
    said, is_state = literal.predicate, not COPULAS.isdisjoint(opening)
    is_done = not is_state and is_past(said.partition("_")[0])
    if is_done and not literal.args[1:] and not literal.comparison:
        return replace(literal, predicate=f"has_{said}")  # Who paid may not be paid.
    if is_done or {"was", "were", "did", "had"}.isdisjoint(opening):
        return literal
    if literal.is_order:
        scale = literal.args[len(literal.things)]
        return literal.bound({scale: f"was_{scale}"}) if is_state else literal
    tense = "was" if is_state else "had" if HAVE.intersection(opening) else "did"
    return replace(literal, predicate=re.sub(r"^(is_|has(_|$))?", f"{tense}_", said).rstrip("_"))


def _part(literal: Literal, of: str) -> Literal:
    if literal.comparison:
        return literal
    if literal.is_order:
        scale = 1 if len(literal.things) == 1 else 2
        return literal.bound({literal.args[scale]: f"{literal.args[scale]}_{of}"})
    return replace(literal, predicate=f"has_{of}_{literal.predicate}")


def _with_modal(start: str, words: Words) -> Iterator[Literal]:
    # "can have 5 projects" does not rule out 3, nor does one permission rule out another.
    is_bound = (start.startswith("must") or not words[1:]) and not degrees.narrows_object(words)
    limit = degrees.measure(words, SUBJECT, start if words[1:] or "_have" in start else "")
    if limit and is_bound and any(word.amount and word.amount.op != "=" for word in words):
        yield limit
    elif start.endswith("_have") or (start.endswith("_be") and not words[0].is_plain):
        yield from (Literal(start, (SUBJECT, thing)) for thing in _object(words))
    else:
        yield from (replace(a, predicate=f"{start}_{a.predicate}") for a in _verb(words))


def _owned(words: Words, of: str) -> Iterator[Literal]:
    is_done = words[0].is_plain and words[0].text.endswith(("ed", "aid"))
    if is_done and not (words[1:] and words[1].is_plain):
        yield from _action(words, of)  # "has signed the contract"
    elif measured := degrees.measure(words, SUBJECT, of):
        yield measured
    elif ordered := list(_ordered(words, "have")):
        yield from ordered
    else:
        yield from _verb(words) if is_done else ()
        yield from (Literal("has", (SUBJECT, thing)) for thing in _object(words))


def _action(words: Words, of: str) -> Iterator[Literal]:
    if words[0].amount and words[0].amount.op != "=":  # "exceeds 50"
        yield from filter(None, [degrees.measure(words, SUBJECT, of)])
    elif not words[0].is_plain:
        return
    elif measured := _own_measure(words, of):
        yield measured
    else:
        yield from list(_ordered(words[1:], words[0].text)) or _verb(words)


def _own_measure(words: Words, of: str) -> Literal | None:
    return None if degrees.narrows_object(words) else degrees.measure(words, SUBJECT, of)


def _verb(words: Words) -> Iterator[Literal]:
    if not words[0].is_plain:
        return
    end = next(
        (n for n, word in enumerate(words) if n and not word.among(PREPOSITIONS)), len(words)
    )
    if end == len(words):
        yield Literal(joined(words), (SUBJECT,))
    elif words[-1].text in (ASKED, "it", "them") and name(words[end:-2], phrase=True):
        # "sent the invoice to them"
        yield from (Literal(joined(words[:-1]), (SUBJECT, t)) for t in _object(words[-1:]))
    else:
        yield from (Literal(joined(words[:end]), (SUBJECT, t)) for t in _object(words[end:]))


def _ordered(words: Words, verb: str) -> Iterator[Literal]:
    if ranked := degrees.rank(words, verb, SUBJECT):
        yield ranked
    for n in range(1, len(words)):
        for other in _object(words[n:], phrase=False) if words[n - 1].among(PREPOSITIONS) else ():
            yield from degrees.comparisons(words[:n], verb, SUBJECT, other)


def _complement(words: Words, of: str) -> Iterator[Formula]:
    """What follows "is"."""
    if words[0].among(("a", "an")) and (kinds := list(nominal(words[1:]))):
        yield from (formula for _, formula in kinds)
    elif measured := _own_measure(words, of):
        if is_past(words[0].text) and words[1:] and words[1].amount and not of:
            measured = degrees.as_received(measured)
        yield from map(only, (measured, *degrees.as_age(measured)))
    elif ordered := list(_ordered(words, "")):
        yield from map(only, ordered)
    else:
        if words[0].proper and words[-1].is_plain and all(word.is_content for word in words):
            return  # The name belongs to the subject, as in "Is the task T1 done?"
        words = words[words[0].among(ARTICLES) :]
        end = next((n for n, word in enumerate(words) if not word.is_content), len(words))
        if end == len(words) and (quality := name(words)):
            yield only(Literal(_kind(words) or quality, (SUBJECT,)))
        elif end < len(words) and words[end].among(PREPOSITIONS):
            relation = joined(words[: end + 1])
            yield from (only(Literal(relation, (SUBJECT, t))) for t in _object(words[end + 1 :]))
        elif end and words[0].is_plain:  # "is charged a fee"
            relation = f"is_{joined(words[:end])}"
            yield from (only(Literal(relation, (SUBJECT, t))) for t in _object(words[end:]))


def nominal(words: Words) -> Iterator[tuple[str, Formula]]:
    """The noun of "late orders from Acme", and what it takes to be one."""
    for end in range(1, len(words) + 1):
        kinds, rest = split(words[:end], (",",)), words[end:]
        if not words[end - 1].is_content and not words[end - 1].among((",",)):
            return
        if words[end - 1].amount:
            return
        if not words[end - 1].is_content:
            continue
        noun = _kind(kinds[-1])
        said = both(*(only(Literal(_kind(k), (SUBJECT,))) for k in kinds if _kind(k)))
        if rest[1:] and rest[0].among(("of",)) and noun and (owner := name(rest[1:])):
            yield noun, only(Literal(f"{joined(words[:end])}_of", (SUBJECT, owner)))
        else:
            yield from ((noun, both(said, more)) for more in modifiers(rest))


def modifiers(words: Words) -> Iterator[Formula]:
    """What narrows a noun down: "that is late", "with 3 seats", "sent to Kim"."""
    if not words:
        yield TRUE
        return
    starts = [n for n, w in enumerate(words) if n and w.among(RELATIVES | {"with", "without"})]
    for end in [*starts, len(words)]:
        for first, more in product(_modifier(words[:end]), modifiers(words[end:])):
            yield both(first, more)


def _modifier(words: Words) -> Sequence[Formula]:
    first, rest = words[0], words[1:]
    if first.among(AUXILIARIES | HAVE):
        return ()
    if first.among(("whose",)):
        owned = [(name(rest[:n]), rest[n:]) for n in range(1, len(rest))]
        return [formula for of, said in owned if of for formula in predicate(said, of)]
    if first.among(RELATIVES):
        return predicate(rest)
    if first.among(("with", "without")):
        return predicate((_HAS, *[Word("no")] * (first.text == "without"), *rest))
    if first.is_plain and first.text.endswith("ing") and rest:
        return predicate(words)
    if (
        first.is_plain
        and rest
        and rest[0].amount
        and not (is_past(first.text) or first.text == "worth")
    ):
        return ()  # In "firms earn 5%", that is the verb.
    linked = any(word.among(PREPOSITIONS) or word.amount for word in words[:2])
    return predicate((_IS, *words)) if linked or first.among(("not",)) else ()


def _kind(words: Words) -> str:
    return joined(words[:-1] if words[-1].among(EMPTY_NOUNS) else words)


def _object(words: Words, phrase: bool = True) -> list[str]:
    if len(words) == 1 and words[0].among(PRONOUNS):
        return [PRONOUN]
    if len(words) == 1 and words[0].among(SPEAKERS):
        return [words[0].text.replace("us", "we")]
    if len(words) == 2 and words[0].among(("that", "this")):
        words = words[1:]
    return list(filter(None, [name(words, phrase)]))
