"""Whether a sentence states, asks or requests something, by English grammar words."""

import re
from itertools import dropwhile, takewhile

from synergy.logic.names import ends_in_s
from synergy.records.turns import Act
from synergy.text.words import AUXILIARIES, content_words, words

_COURTESY = re.compile(
    r"^((hi|hello|hey|ok|okay|so|now|and|just|please|kindly|sorry|excuse me|by the way|well|also"
    r"|(can|could|would|will) you"
    r"|you (should|must|need to|have to)|i (want|need|would like|d like) you to) )+"
)
_WANTS_TO_KNOW = re.compile(
    r"^(tell|show|list|display|give (me|us)|send (me|us)|let me know|remind me|do you know"
    r"|find out|check (if|whether)|look up|i (am |was |m )?(wonder\w*|curious)"
    r"|name (all|every|each|the|an?)|enumerate|describe|retrieve)\b"
    r"|\b(want|need|like|wish) to (know|see|find out)\b"
    r"|\b(want|need|like|get|provide)( \w+){1,2} (name|list|overview|summary|details|info\w*)"
    r" (of|on|about|for)\b"
)
_QUESTION_WORDS = frozenset("what which who whom whose when where why how".split())
# "When it rains, it floods." and "Will Smith owns it." only open as questions do.
_STATES = re.compile(r"((When|Where) .+, |(Will|May) (?!I )[A-Z]).+\.")
_EVERY = re.compile(r"\b(all|every\w*|each|both|list)\b|\b(what|which|who)( \w+)? (are|were)\b")


def speech_act(sentence: str) -> Act:
    """A statement and a request both come out as `tell`. The nearest entry tells them apart."""
    said = " ".join(words(sentence))
    plain = _COURTESY.sub("", said)
    opener = plain.partition(" ")[0]
    is_polite = bool(re.match(r"(please )?(can|could|would|will) you ", said))
    is_question = sentence.rstrip().endswith("?") and not is_polite
    opens_as_one = opener in _QUESTION_WORDS | AUXILIARIES - {"do", "have", "be", "being"}
    is_question |= opens_as_one and not _STATES.fullmatch(sentence.strip())
    if not (is_question or _WANTS_TO_KNOW.search(plain)):
        return "tell"
    if _EVERY.search(plain):
        return "askAll"
    return "askAll" if _wants_several(plain) else "askOne"


def _wants_several(plain: str) -> bool:
    """So "Which rooms are free?" and "Show me Ann's rooms" want each, and "Is it free?" one."""
    wanted = re.search(
        r"(?:\b(?:which|what)|^(?:(?:tell|show|give|send) (?:me|us)|display|show|are there|any)"
        r"|\bto see) (.*)",
        plain,
    )
    said = wanted[1].split() if wanted else []
    if not said or said[0] in {"if", "whether", "s", *AUXILIARIES} - {"are", "were"}:
        return False
    if said[0] in _QUESTION_WORDS:
        return said[0] in ("which", "what") and _wants_several(" ".join(said))
    rest = list(dropwhile(lambda word: not content_words(word), said))
    phrase = list(takewhile(lambda word: word == "s" or content_words(word), rest))
    if plain.startswith("what") and AUXILIARIES.isdisjoint(said) and len(phrase) == 1:
        return False  # It is the verb, as in "What lies north?"
    is_subject = bool(wanted and wanted[0].startswith(("which", "what"))) and "s" not in phrase
    if is_subject and AUXILIARIES.isdisjoint(said):
        phrase = phrase[:1]  # A verb follows, as in "Which ship leaves?"
    return any(
        ends_in_s(noun) for noun in (phrase[-1:] if "s" in phrase else phrase[:1] + phrase[-1:])
    )


def is_request(sentence: str) -> bool:
    """It has no subject of its own, or is put politely."""
    said = " ".join(words(sentence))
    return said != _COURTESY.sub("", said) or content_words(said)[:1] == words(said)[:1]
