"""A sentence read as a speech act on one of an agent's own terms."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from synergy.bdi.terms import Term
from synergy.bdi.wording import name_in_words
from synergy.chat.acts import is_request, speech_act
from synergy.chat.arguments import arguments
from synergy.chat.lexicon import Entry
from synergy.chat.nearest import ranked, reranked
from synergy.models.gateway import Gateway
from synergy.records import Act
from synergy.text.words import is_negated, terms

THRESHOLD = 0.25
"""Below this closeness, the sentence is not understood."""
_MOOD = 0.1
_RIVALS = 5


@dataclass(frozen=True)
class Reading:
    act: Act
    term: Term


def eligible(sentence: str, entries: Sequence[Entry]) -> list[Entry]:
    """A question is about beliefs."""
    is_question = speech_act(sentence) != "tell"
    return [entry for entry in entries if not (is_question and entry.is_goal)]


async def read(sentence: str, entries: Sequence[Entry], model: Gateway) -> Reading | None:
    act, asks_for = speech_act(sentence), is_request(sentence)
    near = ranked(sentence, eligible(sentence, entries))
    if not near or near[0][0] < THRESHOLD:
        return None
    # Only a goal that is near by itself may be set going.
    near = reranked(
        sentence, [(n, e) for n, e in near[:_RIVALS] if n >= THRESHOLD or not e.is_goal]
    )
    # A request leans to a goal, and a statement to a belief.
    _, entry = max(near, key=lambda p: p[0] + _MOOD * (p[1].is_goal == asks_for))
    # "No rooms are left" may well be fully_booked, so only a denial of the name itself counts.
    after = re.search(r"(?:\bnot|n['’]t|\bno longer|\bnever)((?: \w+){1,3})", sentence, re.I)
    denies = bool(after and terms(after[1]) & terms(name_in_words(entry.name)))
    denies &= act == "tell" and not is_negated(name_in_words(entry.name))
    if entry.is_goal:
        act = "unachieve" if denies else "achieve"
    args = await arguments(sentence, entry, model)
    return Reading(act, Term(entry.name, args, denies and not entry.is_goal))
