"""The pieces of a sentence that could be a term's arguments: values, phrases and lists."""

import calendar
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from synergy.text.figures import figures
from synergy.text.words import AUXILIARIES, content_words, words

Kind = Literal["number", "date", "time", "name", "word"]

_MONTHS = [name.lower()[:3] for name in calendar.month_name[1:]]
_MONTH = rf"(?P<month>(?:{'|'.join(_MONTHS)})[a-z]*)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_DATES = (
    rf"\b{_DAY} (?:of )?{_MONTH},? (?P<year>\d{{4}})",
    rf"\b{_MONTH} {_DAY},? (?P<year>\d{{4}})",
)
_NUMERIC_DATE = r"\b\d{4}-\d\d?-\d\d?\b|\b\d\d?[/.]\d\d?[/.]\d{2,4}\b"
_TIME = r"\b(?P<hour>\d\d?)(?::(?P<minute>\d\d))? ?(?P<half>[ap]m)\b|\b\d\d?:\d\d\b"
_QUOTED = r"[\"“]([^\"”]+)[\"”]|(?<!\w)'([^']+)'(?!\w)"
_ADDRESS = r"[\w.+-]+@[\w.-]+\w|\bhttps?://\S*[\w/]|\+\d[\d -]{6,}\d|\b\d{3}-\d{3}-\d{4}\b"
# 5K and 5M are figures.
_CODE = r"\b[^\W\d]+\d\w*|\b[A-Z]+-\d\w*|\b\d+[A-JLN-Z]\b"
_CAPITALS = (
    r"\b(?:(?:Mrs?|Ms|Dr|Prof|St)\. )?[A-Z]\w+"
    r"(?:(?: of the | of | de | van | von | & |[ -])[A-Z]\w+| [A-HJ-Z]\b)*"
)
_NAME = f"{_ADDRESS}|{_CODE}|{_CAPITALS}"
# Verbs that open a request, where a capital does not make them names.
_COMMANDS = frozenset(
    """add assign book bring build buy call cancel change check clean clear close confirm create
    delete display drop enter fetch fill find finish fix get give go insert keep leave let list
    make move note open order pay pick place prepare put record register remember remove report
    reserve save schedule sell send set show start stop store switch take tell turn
    update use""".split()
)
_BEFORE_A_VERB = frozenset(
    "i we you they he she who will would shall should can could must may might please".split()
)
_ADVERBS = frozenset("just also already never not now still always".split())
_DETERMINERS = frozenset("a an the my our your his her their its some any this these those".split())
_BEFORE_A_NOUN = _DETERMINERS | frozenset("of for with in on at from by about".split())
_NEXT_ITEM = re.compile(r"(?:,|,? and|,? plus| &) (?:(?:an?|the|some) )?")


@dataclass(frozen=True)
class Mention:
    kind: Kind
    value: Any
    """For a date that was written in words: its year, month and day."""
    start: int
    end: int
    is_verb: bool = False

    @property
    def is_text(self) -> bool:
        return self.kind in ("name", "word")


def mentions(sentence: str) -> list[Mention]:
    """In their order. What is a part of one is no other."""
    found: list[Mention] = []

    def add(kind: Kind, value: Any, start: int, end: int, is_verb: bool = False) -> None:
        if all(end <= other.start or other.end <= start for other in found):
            found.append(Mention(kind, value, start, end, is_verb))

    for match in (m for pattern in _DATES for m in re.finditer(pattern, sentence, re.I)):
        month = _MONTHS.index(match["month"].lower()[:3]) + 1
        add("date", (int(match["year"]), month, int(match["day"])), *match.span())
    for match in re.finditer(_NUMERIC_DATE, sentence):
        add("date", match[0], *match.span())
    for match in re.finditer(_TIME, sentence, re.I):
        hour = match["half"] and int(match["hour"]) % 12 + 12 * (match["half"].lower() == "pm")
        add(
            "time",
            f"{hour:02}:{match['minute'] or '00'}" if match["half"] else match[0],
            *match.span(),
        )
    for match in re.finditer(_QUOTED, sentence):
        add("name", match[1] or match[2], *match.span())
    for match in re.finditer(_NAME, sentence):
        first, _, rest = match[0].partition(" ")
        # Within a sentence, the capital of "The" makes it a part of the name.
        is_command = first.lower() in _COMMANDS and not match.start()
        may_open = (content_words(first) and not is_command) or not first.isalpha()
        if may_open or (rest and match.start()):
            add("name", match[0], *match.span())
        elif rest:
            add("name", rest, match.end() - len(rest), match.end())
    for figure in figures(sentence):
        value = int(figure.value) if figure.value == int(figure.value) else float(figure.value)
        add("number", value, figure.start, figure.end)
    for match in re.finditer(r"(?<!\w['’])(?<![^\W\d_])[^\W\d_]+", sentence):
        if content_words(match[0]):
            is_command = match[0].lower() in _COMMANDS and not match.start()
            add("word", match[0].lower() if is_command else match[0], *match.span(), is_command)
    return sorted(found, key=lambda mention: mention.start)


def kind_of(value: Any) -> Kind:
    if isinstance(value, int | float):
        return "number"
    if re.fullmatch(_NUMERIC_DATE, str(value)):
        return "date"
    return "time" if re.fullmatch(_TIME, str(value)) else "word"


def with_verbs(sentence: str) -> list[Mention]:
    """Its mentions. A verb is guessed from its ending and its neighbours."""
    found: list[Mention] = []
    for mention in mentions(sentence):
        last = found[-1] if found and _touch(sentence, found[-1], mention) else None
        is_verb = mention.is_verb or (mention.kind == "word" and _is_verb(sentence, mention, last))
        found.append(replace(mention, is_verb=is_verb))
    return found


def _is_verb(sentence: str, word: Mention, last: Mention | None) -> bool:
    before = [w for w in words(sentence[: word.start]) if w not in _ADVERBS]
    following = re.match(r" (\w+)", sentence[word.end :])
    after, previous = following[1] if following else "", "".join(before[-1:])
    if previous in _BEFORE_A_VERB:
        return True
    if previous in _BEFORE_A_NOUN or (last and (last.is_verb or last.kind == "number")):
        return False
    if last and not after and {"do", "does", "did"} & set(before) and "have" not in before:
        return True  # As in "What does the lamp cost?"
    if re.search(r"\w\w[^e]ed$", word.value):
        return previous not in ("and", "") or not content_words(after)
    if last and last.kind == "name":
        return "".join(words(sentence[: last.start])[-1:]) not in _BEFORE_A_NOUN
    if word.value.endswith("ing") and previous in AUXILIARIES:
        return True
    has_object = bool(content_words(after) or after.isdigit()) or after in _DETERMINERS
    is_third_person = bool(re.search(r"[^su]s$", word.value)) and after not in AUXILIARIES
    return is_third_person and (previous == "what" or bool(last and has_object))


def joined(sentence: str, found: Sequence[Mention]) -> list[Mention]:
    """Each run of words without a verb becomes one mention."""
    phrases: list[Mention] = []
    for mention in found:
        pair = [*phrases[-1:], mention]
        are_words = all(m.kind == "word" and not m.is_verb for m in pair)
        if phrases and are_words and _touch(sentence, *pair):
            start = phrases.pop().start
            mention = replace(mention, value=sentence[start : mention.end], start=start)
        phrases.append(mention)
    return phrases


def longest_list(sentence: str, found: Sequence[Mention]) -> list[Mention]:
    """The items of "a, b and c". Empty if nothing is listed."""
    lists: list[list[Mention]] = []
    for mention in found:
        if lists and _NEXT_ITEM.fullmatch(sentence[lists[-1][-1].end : mention.start]):
            lists[-1].append(mention)
        else:
            lists.append([mention])
    return max((items for items in lists if items[1:]), key=len, default=[])


def _touch(sentence: str, first: Mention, second: Mention) -> bool:
    return sentence[first.end : second.start] in (" ", "-", "_")
