"""A sentence as words, with each figure whole."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from synergy.errors import LogicError
from synergy.logic.names import PREPOSITIONS
from synergy.logic.statements import Comparison
from synergy.logic.units import is_unit
from synergy.records import ASSUMED
from synergy.small.grammar.rewording import reworded
from synergy.text.figures import figures

ARTICLES = frozenset("the a an".split())
COPULAS = frozenset("is are was were am be been".split())
DO = frozenset("do does did will".split())
HAVE = frozenset("has have had".split())
MODALS = frozenset("can may must shall".split())
AUXILIARIES = COPULAS | DO | MODALS
RELATIVES = frozenset("that who which whose".split())
PRONOUNS = frozenset("it they he she them him her".split())
SPEAKERS = frozenset("we us you".split())
POSSESSIVES = frozenset("its their his her our your".split())
QUANTIFIERS = frozenset("every each all any no only".split())
ANYONE = frozenset(
    """something someone somebody anything anyone anybody everything everyone everybody
    whoever""".split()
)
NO_ONE = frozenset("nobody nothing".split())
EMPTY_NOUNS = frozenset("thing things person people one".split())
CONNECTIVES = frozenset("and but or nor , either neither if iff then unless not both : ;".split())
ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()
# Leaving one of these out would claim more than the sentence does.
UNSAYABLE = frozenset(
    """except some might could would should many several few usually often sometimes generally
    typically normally probably likely perhaps possibly rarely because although though whether
    otherwise instead excluding even regardless irrespective""".split()
)
COMPARING = {
    ">=": r"at least|or more|no less than|no fewer than|not less than|a minimum of",
    "<=": r"at most|or less|or fewer|no more than|not more than|up to|a maximum of",
    ">": r"more than|greater than|higher than|over|above|exceeds?|exceeding",
    "<": r"less than|fewer than|lower than|under|below",
}
FUNCTION_WORDS = (
    ARTICLES | AUXILIARIES | HAVE | RELATIVES | PRONOUNS | POSSESSIVES | QUANTIFIERS | ANYONE
    | NO_ONE | CONNECTIVES | PREPOSITIONS | SPEAKERS | {"'s", "there", "this", "these", "those"}
)  # fmt: skip

_OPS = {None: "", ">=": "at least", "<=": "at most", ">": "over", "<": "under"}
_UNSAYABLE_PHRASES = re.compile(
    r"(?:^|\b(?:if|then|and|but|that|by|for|of|to|with) )(most)\b"
    r"|\b(not (?:have|need|required) to|need not|not (?:always|automatically|necessarily))\b"
    r"|, (subject to|pending|depending|where|upon)\b"
    r"|\b(not) (?:be )?at least \S+(?: \w+)? and at most\b"
    r"|\b(other than|any other|apart from)\b"
    # In an open world, nothing shows that there is no other test.
    r"|\b(?:iff?|unless) (?:[^,]*? (?:and|or) )?(all|every\w*|each|no|nobody|nothing)\b",
    re.I,
)
_TOKEN = re.compile(r"""["“][^"“”]+["”]|'s\b|[,:;]|[^\s,:;"“”?!]+?(?='s\b|[\s,:;"“”?!]|$)""")


@dataclass(frozen=True)
class Word:
    text: str
    proper: bool = False
    """It is written as a name, which a capital at the start of a sentence does not show."""
    amount: Comparison | None = None

    @property
    def is_content(self) -> bool:
        return self.proper or self.text not in FUNCTION_WORDS

    @property
    def is_plain(self) -> bool:
        return self.is_content and not self.proper and not self.amount

    def among(self, words: frozenset[str] | Sequence[str]) -> bool:
        return not self.proper and self.text in words


Words = tuple[Word, ...]


@lru_cache(maxsize=256)
def tokens(sentence: str) -> Words:
    text = reworded(sentence.replace(ASSUMED, "").strip().rstrip(".?!"))
    found: list[Word] = []
    done = 0
    for figure in figures(text):
        if figure.spelled and figure.value == 1 and re.match(r" of\b", text[figure.end :]):
            continue
        op, before = comparison_in(text[done : figure.start] + "0")
        found += _words(before[:-1], opening=not found)
        done, unit = figure.end, figure.unit
        following = re.match(r"[ -]([A-Za-z]+)\b", text[done:])
        if not unit and following and is_unit(following[1].lower()):
            done, unit = done + following.end(), following[1].lower()
        tail = re.match(r"( \w+)? (or more|or less|or fewer)\b", text[done:])
        if tail and not op:
            op = ">=" if tail[2] == "or more" else "<="
            text = text[: done + len(tail[1] or "")] + text[done + tail.end() :]
        amount = Comparison(op or "=", figure.value, unit)
        spelled = re.sub(r"[^\w.%$€£]+", "_", f"{_OPS[op]} {amount.quantity}".strip())
        found.append(Word(spelled, amount=amount))
    found += _words(text[done:], opening=not found)
    if phrase := _UNSAYABLE_PHRASES.search(text):
        raise LogicError(f"The logic cannot express '{phrase[phrase.lastindex or 0]}' here.")
    if unsayable := [word.text for word in found if word.among(UNSAYABLE)]:
        raise LogicError(f"The logic cannot express '{unsayable[0]}'.")
    if len(found) > 1 and found[0].is_content and found[1].proper and found[1].text.isalpha():
        found[0] = replace(found[0], proper=sentence[0].isupper())  # "Dana Smith"
    return tuple(found)


def comparison_in(text: str) -> tuple[str | None, str]:
    """The first comparison that the text makes with a number, and the text without its words."""
    found = []
    for op, phrases in COMPARING.items():
        pattern = rf"\b({phrases})\s+(?=[$€£-]?\d)|(?<=[\d%])\s+(?=or)({phrases})\b"
        if match := re.search(pattern, text, re.I):
            found.append((match.start(), op, match.re.sub(" ", text)))
    return min(found, key=lambda one: one[0])[1:] if found else (None, text)


def _words(text: str, opening: bool) -> list[Word]:
    found = []
    for position, token in enumerate(_TOKEN.findall(text)):
        quoted = token[0] in '"“'
        name = re.sub(r"""[\s(),&|^;"“”<>=]+""", "_", token).strip("_.-") if token[1:] else token
        if not quoted and re.search(r"[()]", token):
            raise LogicError("The logic cannot express a remark in brackets.")
        first = opening and position == 0
        proper = quoted or bool(re.search(r".[A-Z\d]" if first else r"^[A-Z]|.[A-Z\d]", token))
        if re.fullmatch(r"\d+(st|nd|rd|th)", token):
            proper = False
        if name in (",", ":", ";") or re.search(r"\w", name):
            is_place = re.match(
                rf"(?:{'|'.join(ORDINALS)}|\d+\w\w)-(to-|\w+[eao]st$|most|last)", name
            )
            parts = name.split("-") if is_place else [name.replace("-", "_")]
            found += [Word(part.lower(), proper) for part in parts if part]
    return found


def split(words: Words, separators: Sequence[str]) -> list[Words]:
    """The stretches between separators, without the empty ones."""
    parts: list[list[Word]] = [[]]
    for word in words:
        parts.append([]) if word.among(separators) else parts[-1].append(word)
    return [tuple(part) for part in parts if part]


def joined(words: Sequence[Word]) -> str:
    """The words as one symbol. Articles and the like do not tell names apart."""
    skipped = ARTICLES | POSSESSIVES | {"'s", "any"}
    return "_".join(word.text for word in words if not word.among(skipped))


def name(words: Words, phrase: bool = False) -> str:
    """The words as a name, or nothing. A phrase may go on with prepositions."""
    openers = ARTICLES | POSSESSIVES | ({"any"} if phrase else set())
    for position, word in enumerate(words):
        opens = position == 0 or (phrase and words[position - 1].among(PREPOSITIONS))
        inner = 0 < position < len(words) - 1
        fits = (
            (
                word.is_content
                and (phrase or not word.amount or (position and word.amount.op == "="))
            )
            or (opens and word.among(openers) and position < len(words) - 1)
            or (inner and (word.among(("of", "'s")) or (phrase and word.among(PREPOSITIONS))))
        )
        if not fits:
            return ""
    return joined(words)
