"""Words that belong together as one value, and values that are listed together."""

import re
from collections.abc import Sequence
from dataclasses import replace

from synergy.chat.mentions import Mention, mentions
from synergy.text.words import AUXILIARIES, content_words, words

_BEFORE_A_VERB = frozenset(
    "i we you they he she who will would shall should can could must may might please".split()
)
_ADVERBS = frozenset("just also already never not now still always".split())
_DETERMINERS = frozenset("a an the my our your his her their its some any this these those".split())
_BEFORE_A_NOUN = _DETERMINERS | frozenset("of for with in on at from by about".split())
_NEXT_ITEM = re.compile(r"(?:,|,? and|,? plus| &) (?:(?:an?|the|some) )?")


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
