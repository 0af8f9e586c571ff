"""Wordings that say the same, brought to one form before a sentence is read."""

import re

from synergy.logic.names import PREPOSITIONS

_PREPOSITION = rf" (?:{'|'.join(sorted(PREPOSITIONS))}|and|or|if|when|unless)\b"
_COUNT = r"(?:\d+|two|three|four|five|six|seven|eight|nine|ten)"
_ENDS = r"(?:,|$|(?= (?:if|unless|when)\b))"
_NOUN = r"((?:[a-z-]+ ){0,2}?[a-z-]+)(?=$|,| (?:who|that|with|and)\b)"
_CONNECTIVE = (
    r"(?:(?:so|thus|hence)(?! (?:long|far|many|much|few|little)\b)|(?:as a result|in addition)(?=,)"
    r"|therefore|consequently|accordingly|moreover|furthermore|additionally)"
)

_REWORDINGS = [
    (r"’", "'"),
    (r" \((?-i:[A-Z]{2,6})\)", ""),
    # A word that only ties the sentence to the one before is no part of its subject's name.
    (rf"^{_CONNECTIVE},? (?!(?:he|she|it|they|his|her|its|their|that)\b)", ""),
    (r"^I\b", "we"),
    (r"'re\b", " are"),
    (r"'ve\b", " have"),
    (r"^\d+(?:\.\d+)+\.? (?=(?-i:[A-Z][a-z ]))", ""),
    (r"\bno one\b", "nobody"),
    (r"\b(?:never|no longer|not yet)\b", "not"),
    # Permission and duty.
    (r"\b(?:is|are) (?:prohibited|barred|banned) from\b", "can not"),
    (r"\bcan(?:no|')t\b", "can not"),
    (r"\bwon't\b", "will not"),
    (r"n't\b", " not"),
    (r"^(?:is|are) (.+?) (?:allowed|permitted|able) to\b", r"Can \1"),
    (r"^(?:is|are) (.+?) required to\b", r"Must \1"),
    (r"\b(?:is|are) (not )?(?:allowed|permitted|able) to\b", r"can \1"),
    (r"\b(?:(?:is|are) required to|(?<!not )(?:has|have|needs?) to)\b", "must"),
    # A rule holds in every case without saying so.
    (
        rf",? (?:regardless|irrespective) of (?:their |its |the )?\w+(?: or \w+)?{_ENDS}",
        "",
    ),
    (r", whether [\w-]+ or [\w-]+(?:,|$)", ""),
    (r"^((?:(?!\bnot\b).)*) (?:at all times|in all cases)\b", r"\1"),
    (r" under any circumstances\b|(?<=\w) (?:either|(?:right )?now)(?=$|,)", ""),
    (r"^((?:(?!\b(?:not?|never|can|may)\b).)*) automatically\b", r"\1"),
    # Conditions.
    (r"\bif,? and only if\b,?", "iff"),
    (r"((?:^no|\bnot)\b.*) without having\b", r"\1 unless it has"),
    (  # In "cannot sell vans without a roof", it may be the vans that lack one.
        r"((?:^no\b.*\b(?:can|may)|\b(?:can|may|must) not)\b.*)(?<![^s]s) without\b",
        r"\1 unless it has",
    ),
    (r"\b(?:whenever|when|as long as|provided that)\b", "if"),
    (r"\b(?:once|provided)(?= (?:an?|the|it|they)\b.* .)(?<!is provided)(?<!are provided)", "if"),
    (r"\bonly ((?:be )?\w+) if\b", r"\1 only if"),
    (r"\b(is|are|can|may) only ((?:be )?\w+) (by|to|for)\b", r"\1 \2 only \3"),
    (r"(\bnot .*) until\b(?= .* .)", r"\1 unless"),
    (r"\b(can|may) only (\w+) with\b", r"\1 \2 only if it has"),
    (r"\bcan not be both\b", "is not both"),
    (r"^none of(?: the)?\b", "no"),
    # Verbs that only link.
    (r"(\b(?:is|are|be)\b[^,]*?) (?:classed|classified|treated|regarded|designated) as\b", r"\1"),
    (
        rf"(\b(?:is|are|be)\b[^,]*?)(?<! a)(?<! the) (?:considered|deemed|designated|rated)"
        rf"(?: to be)?(?= \w)(?!{_PREPOSITION})",
        r"\1",
    ),
    (r"\b(?:falls|drops|rises|goes)(?= (?:below|above|under|over) \W?\d)", "is"),
    (rf"^do(?:es)? (.+) get (?=\w+ed(?:$|{_PREPOSITION}))", r"Is \1 "),
    (rf"(?<!not )\bgets? (?=\w+ed(?:$|{_PREPOSITION}))", "are "),
    # Order.
    (r"\b(?:earlier|sooner) than(?! \W?\d)", "before"),
    (r"(?<!no )\blater than(?! \W?\d)", "after"),
    (r"\b(is|are)((?: the)?[^,]*?) an? (?=\w+er \w+ than\b)", r"\1\2 "),
    (
        rf"(\b(?:\w+est|first|last|(?:most|least) \w+)) of (?:all|the {_COUNT})$",
        r"\1",
    ),
    # Figures.
    (r"^([^,]*) has an? (\w+) that is (?=[^,]*\d)", r"\1's \2 is "),
    (r"\b(with|has|have) (\d+)(?:[-–]| to )(\d+) (\w+s)\b", r"\1 between \2 \4 and \3 \4"),
    (r"\bbetween (\d+) and (\d+) (\w+s)\b", r"between \1 \3 and \2 \3"),
    (r"\bbetween (\S*\d\S*(?: \w+s)?) and (?=\S*\d)", r"at least \1 and at most "),
    (r"\bexactly (?=\W?\d)", ""),
    (r"\baged (\d+)", r"\1 years old"),
    (r"\bis an? (\d+)-(year|month|day)-old\b", r"is \1 \2s old and is a"),
    (rf"\ban? (\d+)-(year|month|day)-old {_NOUN}", r"a \3 that is \1 \2s old"),
    (rf"\bis an? ([$€£]\S+) {_NOUN}", r"is a \2 worth \1"),
    (r"(\d)\+", r"\1 or more"),
    (r"(\d+)( years old)? (?:or|and) (?:older|over|above)\b", r"at least \1\2"),
    (r"(\d%?(?: \w+)?) or (?:higher|greater|longer)\b(?! than)", r"\1 or more"),
    (r"(\d%?(?: \w+)?) or (?:lower|below|under|shorter)\b(?! than| \W?\d)", r"\1 or less"),
    (r"(?<=\w) every (?=(?:day|week|month|quarter|year)\b)", " per "),
    # Emphasis.
    (r"(?<!not )\b(?:always|also|still|currently|already)(?= \w)", ""),
    (r"(\bnot(?: \w+){0,3} both\b)|\bboth(?= \w)", r"\1"),
    (r", including [^,]*,", ""),
]


def reworded(text: str) -> str:
    for pattern, replacement in _REWORDINGS:
        text = re.sub(pattern, replacement, text, flags=re.I)
    return text
