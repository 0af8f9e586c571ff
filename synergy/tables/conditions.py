"""The conditions on rows that a question states."""

import re
from dataclasses import replace

from synergy.tables import vocabulary as v
from synergy.tables.amounts import amounts
from synergy.tables.mentions import Mention
from synergy.tables.periods import periods
from synergy.tables.query import Condition, UnclearError
from synergy.tables.sentence import REACH, Sentence, Stated

_BLANK = "blanks?|missing|empty|null"
_HAVING = ("with", "without", "no", "have", "has", "use", "any")


def conditions(sentence: Sentence) -> list[Stated]:
    for mention in (mention for mention in sentence.mentions if mention.rivals):
        said = " ".join(sentence.words[mention.start : mention.end])
        names = " or ".join(field.name for field in (mention.field, *mention.rivals))
        raise UnclearError(f'"{said}" could mean {names}. Name the column.')
    found = [*_values(sentence), *periods(sentence), *amounts(sentence), *_flags(sentence)]
    joined: list[Stated] = []
    for stated in sorted(found, key=lambda stated: stated.start):
        last = joined[-1] if joined else None
        between = range(max(last.end if last else 0, stated.start - REACH), stated.start)
        gap = [sentence.word(n) for n in between]
        if negations := [n for n in between if sentence.word(n) in v.NEGATING]:
            if [other.start for other in found].count(stated.start) > 1:
                raise UnclearError("Ask for the rows inside the range, or on one side of it.")
            sentence.taken.add(negations[-1])
            stated = Stated(stated.condition.negated(), negations[-1], stated.end)
        if last and (both := _choice(sentence, last, stated, gap)):
            sentence.taken.update(n for n in between if sentence.word(n) == "or")
            joined[-1] = Stated(both, last.start, stated.end)
        elif last and sentence.words[last.start] in v.NEGATING and gap in (["and"], [","]):
            raise UnclearError('Repeat "not" or "with" before each condition.')
        else:
            joined.append(stated)
    _check(sentence, [stated.condition for stated in joined])
    return joined


def _choice(sentence: Sentence, first: Stated, second: Stated, gap: list[str]) -> Condition | None:
    """One condition for two values of a column, as in "York or Hull"."""
    one, other = first.condition, second.condition
    compares = sentence.has(*v.CONTRASTING) or "than" in gap
    is_listed = second.start - first.end < REACH and not first.is_flag
    if one.field.kind == "number" and not first.is_flag:
        is_listed &= "or" in gap
    is_alike = (one.op, other.op) in (("=", "="), ("!=", "!=")) or (one.op, other.op, compares) == (
        "!=",
        "=",
        False,
    )
    if one.field != other.field or not is_alike or not (compares or is_listed):
        return None
    if one.op != other.op and not {*gap} <= {"or", "and", ",", "in", "on"}:
        return None
    return replace(one, values=tuple(dict.fromkeys(one.values + other.values)))


def _check(sentence: Sentence, found: list[Condition]) -> None:
    if any(word == "or" for _, word in sentence.free()):
        raise UnclearError('"Or" can join values of one column only.')
    wanted = {condition for condition in found if condition.op == "="}
    for field in (condition.field for condition in wanted):
        if sum(other.field == field for other in wanted) > 1:
            raise UnclearError(f"It gives {field.name} two values. Ask for one, or for each.")
    for condition in wanted:
        field = condition.field
        if condition.values == (field.no,) and field.yes is not None and field.distinct > 2:
            others = ", ".join(str(w) for w in field.values if w not in (field.yes, field.no))
            sentence.notes.append(f"{field.name} is {field.no} leaves out: {others}.")


def _values(sentence: Sentence) -> list[Stated]:
    found = []
    for mention in (mention for mention in sentence.mentions if mention.values):
        name = sentence.column_near(mention.start, mention.end, [mention.field])
        name = None if name and sentence.before(name) in ("which", "by") else name
        condition = Condition(mention.field, "=", mention.values)
        condition = condition.negated() if mention.opposite else condition
        found.append(sentence.stated(condition, mention.start, mention.end, name))
    return found


def _flags(sentence: Sentence) -> list[Stated]:
    """Columns whose name is a condition by itself, as in "with a partner", and blanks."""
    found = []
    for mention in list(sentence.columns):
        if condition := _flag(sentence, mention):
            sentence.columns.remove(mention)
            found.append(Stated(condition, mention.start, mention.end))
    return found


def _any_at_all(sentence: Sentence, mention: Mention) -> Condition | None:
    """To "have a discount" is to have more than 0 or, in a column with no 0, to have a value."""
    field, before = mention.field, " ".join(sentence.words[: mention.start])
    counts = {v.MEASURES[word] for word in sentence.words if word in v.MEASURES} in (
        {"count"},
        {"share"},
    )
    if not counts or not re.search(r"\b(ha(ve|s|d)|with|without) (a|an|any|no)$", before):
        return None
    if field.low == 0:
        return None if field.blank else Condition(field, ">", (0,))
    return Condition(field, "filled") if field.blank else None


def _flag(sentence: Sentence, mention: Mention) -> Condition | None:
    field, start, end = mention.field, mention.start, mention.end
    if sentence.take(_BLANK, before=start) or sentence.take(f"(is |are )?({_BLANK})", after=end):
        return Condition(field, "blank")
    if field.yes is not None:
        present = Condition(field, "=", (field.yes,))
    elif field.no is not None:
        present = Condition(field, "!=", (field.no,))
    else:
        return _any_at_all(sentence, mention)
    if sentence.take("((is|=|equals|of) )?(yes|true|1)", after=end):
        return present
    if sentence.take("(is|=|equals|of) (no|false|0)", after=end):
        return present.negated()
    # A column of kinds and "None" is a condition only in "with internet" or "internet users".
    is_had = {*sentence.words[max(start - 2, 0) : start]} & {*_HAVING} or sentence.is_noun(end)
    is_grouped = sentence.before(mention) in v.GROUPING - {"what"} and sentence.words[0] != "which"
    if is_grouped or (field.yes is None and not is_had):
        return None
    return present.negated() if mention.opposite else present
