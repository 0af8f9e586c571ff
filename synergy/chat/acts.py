"""Whether a sentence states, asks or requests something, by English grammar words."""

import re

from synergy.language.words import AUXILIARIES, content_words, words
from synergy.logic.names import ends_in_s
from synergy.records import Act

_COURTESY = re.compile(
    r"^((hi|hello|hey|ok|okay|so|now|and|just|please|kindly|sorry|(can|could|would|will) you"
    r"|you (should|must|need to|have to)|i (want|need|would like|d like) you to) )+"
)
_WANTS_TO_KNOW = re.compile(
    r"^(tell|show|list|display|give (me|us)|send (me|us)|let me know|remind me|do you know"
    r"|find out|check (if|whether)|look up|i wonder|i am curious)\b"
    r"|\b(want|need|like|wish) to (know|see|find out)\b"
)
_QUESTION_WORDS = frozenset("what which who whom whose when where why how".split())
_EVERY = re.compile(r"\b(all|every\w*|each|both|list)\b|\b(what|which|who)( \w+)? (are|were)\b")


def speech_act(sentence: str) -> Act:
    """A statement and a request both come out as `tell`. The nearest entry tells them apart."""
    said = " ".join(words(sentence))
    plain = _COURTESY.sub("", said)
    opener = plain.partition(" ")[0]
    is_request = bool(re.match(r"(please )?(can|could|would|will) you ", said))
    is_question = sentence.rstrip().endswith("?") and not is_request
    is_question |= opener in _QUESTION_WORDS or (
        opener in AUXILIARIES - {"do", "have", "be", "being"}
    )
    if not (is_question or _WANTS_TO_KNOW.search(plain)):
        return "tell"
    if _EVERY.search(plain):
        return "askAll"
    # "Which rooms are free?" and "Show me the rooms" want each, and "Is it free?" one.
    wanted = re.match(
        r"(?:which|what|(?:tell|show|give|send) (?:me|us)|display|are there) (.*)", plain
    )
    noun = "".join(content_words(wanted[1])[:1]) if wanted else ""
    is_whether = bool(
        wanted and words(wanted[1])[0] in {"if", "whether", "is", "was", *_QUESTION_WORDS}
    )
    return "askAll" if ends_in_s(noun) and not is_whether else "askOne"


def is_request(sentence: str) -> bool:
    """It has no subject of its own, or is put politely."""
    said = " ".join(words(sentence))
    return said != _COURTESY.sub("", said) or content_words(said)[:1] == words(said)[:1]
