"""Sentences that announce a list: of conditions, of things, or of all that there are."""

import re
from collections.abc import Iterator

from synergy.logic.statements import GROUP, Literal, Statement
from synergy.small.grammar.tokens import Words, name, split

_HOLD = r"(?:apply|applies|holds?|(?:is|are) (?:true|met|satisfied))"
_CONDITIONS = re.compile(
    r"(?:(?P<one>any|either|(?:at least )?one)|all|both|each)(?: of)?(?: these| the following)?"
    rf"(?: conditions?| criteria| requirements?)?(?: {_HOLD})?: |(?<=\bif): |(?<=\bwhen): "
    r"|(?<=\bunless): ",
    re.I,
)
_SUBJECTS = re.compile(r"the following \w+ ([^:]+): (.*?)\.?$", re.I)
_OBJECTS = re.compile(
    r"(?:(?P<one>any|one) of |all of )?the following(?: \w+)?: (?P<items>.*)", re.I
)


def spelled_out(sentence: str) -> str:
    """The list in the place of the words that announce it."""
    lead = re.search(r"\b(?:if|when|unless)\b ?", sentence, re.I)
    if lead and (
        found := _CONDITIONS.match(sentence, lead.end())
        or _CONDITIONS.match(sentence, lead.end() - 1)
    ):
        opening = sentence[: found.start()].rstrip()
        items = sentence[found.end() :]
        # Where nothing says whether one item is enough, the rule that claims less is taken.
        is_open = found[0] == ": " and not re.search(r"\b(and|or)\b", items)
        claims_less = is_open and opening.lower().endswith(("unless", "only if", "only when"))
        return f"{opening} {_joined(items, bool(found['one']) or claims_less)}"
    if found := _SUBJECTS.match(sentence):
        return f"{_joined(found[2], False)} {found[1]}"
    if found := _OBJECTS.search(sentence):
        return sentence[: found.start()] + _joined(found["items"], bool(found["one"]))
    return sentence


def groups(words: Words) -> Iterator[Statement]:
    """A count, and as many names in apposition or across "are": these are all there are."""
    if any(word.among(("not", "no", "if", "or")) for word in words):
        return
    for n in (n for n, word in enumerate(words) if word.among((":", "namely", "are"))):
        sides = [(words[:n], words[n + 1 :])]
        sides += [(words[n + 1 :], words[:n])] if words[n].text == "are" else []
        for counting, listed in sides:
            members = tuple(map(name, split(listed, (",", "and"))))
            counts = [
                place
                for place, word in enumerate(counting)
                if word.amount and word.amount.op == "=" and word.amount.number == len(members)
            ]
            # "Ann and Bo are two admins" leaves room for others.
            is_whole = words[n].text != "are" or any(w.among(("the", "our")) for w in counting[:1])
            if counts and members[1:] and all(members) and is_whole:
                noun = name(tuple(w for w in counting[counts[-1] + 1 :] if not w.among((",",))))
                kinds = [Literal(noun, (member,)) for member in members if noun]
                yield Statement((Literal(GROUP, members), *kinds))


def _joined(items: str, any_one: bool) -> str:
    """With a word before its last item, which a list after a colon may leave out."""
    *others, last = re.split(r"[,;] ", items)
    if any_one:
        last = re.sub(r"^and ", "or ", last) if others else re.sub(r" and ", " or ", last)
    if others and not re.match(r"(and|or) ", last) and not re.search(r" (and|or) ", last):
        last = f"{'or' if any_one else 'and'} {last}"
    elif others and any_one and not re.search(r"\bor ", last):
        last = f"or {last}"
    return ", ".join([*others, last])
