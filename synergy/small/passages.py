"""Text cut into passages that stand alone.

A sentence that refers back, or may be an exception, stays with the one before it. A list is joined
to its lead-in, since a rule's conditions would otherwise read as facts.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from synergy.logic import meanings
from synergy.text.markdown import Block, blocks, unwrap
from synergy.text.sentences import is_finished, sentences
from synergy.text.words import AUXILIARIES, terms, words

SUCH = re.compile(
    r"^(?P<lead>(?:if |when )?)(?:such (?P<one>an? )?|these )(?P<noun>(?!are\b)[a-z]+)\b", re.I
)
CONTRAST = re.compile(r"^(?:However|But|Nevertheless)\b,? ")

_PRONOUN = re.compile(r"(?:(?:If|When) (?:they|he|she)|They|It|He|She|Their|Its|His|Her)\b", re.I)
_EXCEPTION = re.compile(
    r"^(?:Except|Unless)\b|^Th(?:is|at)\b.*\b(?:not|only|unless|except|excludes|requires)\b"
    r"|\bexceptions?\b|, however,|\b(?:it|this|rule|policy) does not apply\b|\bto qualify\W*$"
    r"|\bdo not\W*$",
    re.I,
)
_LEFT_OUT = re.compile(
    r"(?!.*\b(?:if|when|unless|who|that)\b).* are "
    r"(?:not (?=eligible|included|required))?(excluded|exempt|(?<=not )\w+)(?: from this\b.*)?\W*$"
)
_RELEASED = re.compile(r"\b(?:exempt from|not required to|not (?:have|need) to)\b.*?(\w+)\W*$")
_ITEM = re.compile(r"(\s*)(?:[-*+•]|\(?(?:\d{1,2}|[a-z])[.)])(?:\s+(.*)|$)")
_CASES = re.compile(
    r"\bin (?:any of )?(?:these|the following) (?:cases|situations|circumstances):$"
)
_CONDITION = re.compile(r"\b(?:if|when|unless)\b", re.I)
_SCOPE = re.compile(
    r"^(?:for|to|in|on|at|during|after|before|under|with|without|while)\b"
    r"|\b(?:not|no|cannot|never|only|except|exceptions?|(?:apply|applies) to)\b",
    re.I,
)
_THING_WORDS = 4
_LABEL_WORDS = 3
_INLINE_LABEL = re.compile(r"((?:[\w-]+ ){0,2}[\w-]+): ")


def refers_back(sentence: str) -> bool:
    is_pronoun = _PRONOUN.match(sentence) and not sentence.startswith("IT ")
    return bool(is_pronoun or SUCH.match(sentence))


def has_unread_sign(sentence: str) -> bool:
    """An empty box, a cross, a "<" or a remark in square brackets changes what its words say."""
    kinds = {unicodedata.category(sign) for sign in sentence if sign not in "°©®™+="}
    return "[" in sentence or "!=" in sentence or bool(kinds & {"So", "Sm"})


def may_be_exception(sentence: str, before: str) -> bool:
    released = _RELEASED.search(sentence)
    is_release = released and released[1].lower() in words(before)
    # After a rule on who is eligible, "interns are not eligible" is a rule like any other.
    left_out = _LEFT_OUT.match(sentence)
    is_left_out = left_out and left_out[1] not in words(before)
    return bool(
        is_release or is_left_out or CONTRAST.match(sentence) or _EXCEPTION.search(sentence)
    )


def with_such(sentence: str, before: str) -> str:
    """After "if a van is late", "the van" is such a van."""
    noun = re.match(r"The ([a-z]+)\b", sentence)
    if noun and re.search(rf"\b(?:if|when) an? {noun[1]}\b", before, re.I):
        return f"Such a {sentence[4:]}"
    return sentence


def passages(text: str) -> list[str]:
    """Each sentence, with those after it that refer back to it or may narrow it."""
    found: list[str] = []
    for sentence in sentences(text):
        before = found[-1] if found else ""
        if found and (
            refers_back(with_such(sentence, before)) or may_be_exception(sentence, before)
        ):
            found[-1] = continued(before, sentence)
        else:
            found.append(sentence)
    return found


def continued(before: str, sentence: str) -> str:
    return f"{before}{'' if before[-1] in '.!?' else '.'} {sentence}"


def with_lead_ins(text: str) -> str:
    """Each list is made into whole sentences. The lines around it keep their numbers."""
    lines = text.splitlines()
    for n, line in enumerate(lines):
        stated = line.rstrip(" *_")
        if re.fullmatch(r"\s*[-*] (?:If|When) [^,.:]*", stated):
            stated += ":"
        if not stated.endswith(":") or stated.lstrip().startswith("#") or not sentences(stated):
            continue
        items, end = _items(lines, n)
        lead = sentences(stated)[-1]
        if made := _completed(lead.lstrip("*_"), list(items.values())) if items else []:
            lines[n + 1 : end] = [""] * (end - n - 1)
            opening = stated.removesuffix(lead)
            if len(made) == 1:
                lines[n] = opening + made[0]
                continue
            lines[n] = opening if sentences(opening) else ""
            for place, sentence in zip(items, made, strict=True):
                lines[place] = f"- {sentence}"
    return "\n".join(lines)


def _items(lines: list[str], lead: int) -> tuple[dict[int, str], int]:
    """Each item by its first line, and the line after the last."""
    parent, items, depth, end = _ITEM.match(lines[lead]), dict[int, str](), 0, lead + 1
    for n, line in enumerate(lines[lead + 1 :], lead + 1):
        if not line.strip():
            continue
        indent, marked = len(line) - len(line.lstrip()), _ITEM.match(line)
        if not items:
            depth = indent
        if marked and indent == depth and (not parent or indent > len(parent[1])):
            items[n] = marked[2] or ""
        elif items and (indent > depth or (n == end and not marked and line.lstrip()[0].islower())):
            # Brackets keep a list within a list from being read as part of the outer one.
            items[max(items)] += f" ({marked[2]})" if marked else f" {line.strip()}"
        else:
            break
        end = n + 1
    return {n: _lowered(item.strip()) for n, item in items.items() if item.strip()}, end


def _completed(lead: str, items: list[str]) -> list[str]:
    """One sentence for the list, one for each item, or none if the items stand by themselves."""
    lead = _CASES.sub("if any of the following apply:", lead)
    lead = re.sub(r"^(?:If|When) ((?:any|all) of [^,]*), (.*):$", r"\2 if \1:", lead)
    bare = [re.sub(r"[.,;]*(?: and)?$", "", item) for item in items]
    listed = ", ".join(item.rstrip(".,;") for item in items)
    whole = [f"{lead} " + re.sub(r"[,;]? (and|or),(?= )", r", \1", listed) + "."]
    are_short = all(len(item.split()) <= _THING_WORDS and item[-1] != "." for item in items[:-1])
    are_choices = lead.endswith(("either:", " of:")) or any(i.endswith(" or") for i in items)
    if _CONDITION.match(lead) and not are_choices:
        return [f"{lead[:-1]}, {item}." for item in bare]
    if _CONDITION.search(lead) or are_choices:
        return whole
    if "the following" in lead.lower() and are_short and items[1:]:
        return whole
    if re.search(r"\b(?:must|may|can|cannot|not)(?: \w+)?:$", lead):
        return [f"{lead[:-1]} {item[:1].lower()}{item[1:]}." for item in bare]
    # With its colon it has no reading, so it stays as text and does not hold for everyone.
    return [f"{lead} {item}." for item in bare] if _SCOPE.search(lead) else []


def _lowered(item: str) -> str:
    return re.sub(r"^(The|An?|It|Its|They|Their|Has|Have|Is|Are)\b", lambda m: m[0].lower(), item)


@dataclass(frozen=True)
class WordFactSplitter:
    """A passage opens with each heading or label above it that may narrow it."""

    shows_sections: bool = False
    """For a translator that can tell for itself whether a section's heading narrows."""

    def passages(self, text: str) -> list[str]:
        if ":" in text or not all(map(is_finished, sentences(text)[:-1])):
            return [passage for passage, _ in self.passages_in_blocks(text)]
        return passages(with_lead_ins(text))

    def passages_in_blocks(self, markdown: str) -> list[tuple[str, Block]]:
        found: list[tuple[str, Block]] = []
        parts = list(_under_labels(with_lead_ins(markdown)))
        titles = {block.headings[:1] for _, block, _ in parts}
        title = titles.pop() if len(titles) == 1 else ()
        for passage, block, labels in parts:
            if found and re.match(r"This|Except", passage) and may_be_exception(passage, ""):
                rule, place = found.pop()  # It has a bullet of its own.
                found.append((continued(rule, passage), place))
            else:
                above = (heading.rstrip(":") for heading in (*block.headings, *labels))
                kept = [h for h in above if self._may_narrow(h, passage, h in title)]
                found.append((": ".join([*kept, passage]), block))
        return found

    def _may_narrow(self, heading: str, passage: str, is_title: bool) -> bool:
        if terms(heading) <= terms(passage):
            return False
        if is_title or (not self.shows_sections and meanings.names_a_document(heading)):
            return meanings.names_a_scope(heading)
        return True


def _under_labels(markdown: str) -> Iterator[tuple[str, Block, list[str]]]:
    """A label holds until the next one, the next heading, or the end of its list."""
    lines, parts, labels = markdown.splitlines(), blocks(markdown), dict[int, str]()
    has_stops = any(is_finished(block.text) for block in parts)
    for before, block in zip([*parts[:1], *parts], parts, strict=False):
        line = "".join(lines[block.line - 1 : block.line])
        depth = block.listed + len(line) - len(line.lstrip())
        if before.headings != block.headings or before.listed:
            is_within = before.headings == block.headings
            labels = {n: label for n, label in labels.items() if n < depth and is_within}
        opened: list[str] = []
        for passage in passages(unwrap(block.text)):
            is_bare = not is_finished(passage) and (
                has_stops or len(words(passage)) <= _LABEL_WORDS
            )
            if passage.endswith(":") or (is_bare and AUXILIARIES.isdisjoint(words(passage))):
                labels[depth] = passage
                yield passage, block, []
            elif inline := _INLINE_LABEL.match(passage):
                opened = [inline[1]]
                yield passage, block, list(labels.values())
            else:
                yield passage, block, [*labels.values(), *opened]
