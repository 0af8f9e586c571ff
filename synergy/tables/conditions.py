"""The conditions on rows that a question states."""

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
        negations = [n for n in between if sentence.word(n) in v.NEGATING]
        if (
            last
            and _are_choices(sentence, last, stated)
            and {sentence.word(n) for n in negations} <= {"nor"}
        ):
            sentence.taken.update(n for n in between if sentence.word(n) in ("or", "nor"))
            values = tuple(dict.fromkeys(last.condition.values + stated.condition.values))
            joined[-1] = Stated(replace(last.condition, values=values), last.start, stated.end)
        elif negations:
            sentence.taken.add(negations[-1])
            joined.append(Stated(stated.condition.negated(), negations[-1], stated.end))
        else:
            joined.append(stated)
    if any(word == "or" for _, word in sentence.free()):
        raise UnclearError('"Or" can join values of one column only.')
    wanted = [stated.condition.field for stated in joined if stated.condition.op == "="]
    for field in (field for field in wanted if wanted.count(field) > 1):
        if len({s.condition for s in joined if s.condition.field == field}) > 1:
            raise UnclearError(
                f"It gives {field.name} two values. Ask for one, or by {field.name}."
            )
    return joined


def _are_choices(sentence: Sentence, first: Stated, second: Stated) -> bool:
    one, other = first.condition, second.condition
    is_near = second.start - first.end < REACH or sentence.has(*v.CONTRASTING)
    return (
        is_near
        and one.field == other.field
        and one.op in ("=", "!=")
        and other.op == "="
        and not first.is_flag
    )


def _values(sentence: Sentence) -> list[Stated]:
    found = []
    for mention in (mention for mention in sentence.mentions if mention.values):
        name = sentence.column_near(mention.start, mention.end, [mention.field])
        name = None if name and sentence.before(name) in ("which", "by") else name
        condition = Condition(mention.field, "=", mention.values)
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


def _flag(sentence: Sentence, mention: Mention) -> Condition | None:
    field, start, end = mention.field, mention.start, mention.end
    if sentence.take(_BLANK, before=start) or sentence.take(f"(is |are )?({_BLANK})", after=end):
        return Condition(field, "blank")
    if field.yes is not None:
        present = Condition(field, "=", (field.yes,))
    elif field.no is not None:
        present = Condition(field, "!=", (field.no,))
    else:
        return None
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
