"""A sentence read by its words: as a set phrase, as a speech act, or as words for the team."""

import re
from collections.abc import Mapping, Sequence

from synergy.bdi.terms import Term, Variable
from synergy.bdi.wording import name_in_words
from synergy.chat.reading import Intent, Meaning, SentenceReader, Situation, SpeechAct
from synergy.models.entailer import entailment
from synergy.models.gateway import Gateway
from synergy.small.chat.acts import is_request, speech_act
from synergy.small.chat.filling import arguments
from synergy.small.chat.follow_ups import is_a_statement, usual
from synergy.small.chat.nearest import ranked, reranked
from synergy.small.chat.slots import Template, templates
from synergy.text.figures import figures
from synergy.text.sentences import sentences
from synergy.text.words import is_negated, terms

_UNDERSTOOD = 0.25
"""Below this closeness to its entries, an agent does not understand a sentence."""
_MEANT = 0.3
"""The closeness at which a sentence is taken from the team for an agent, or is about a plan."""
_MOOD = 0.1
_RIVALS = 5
_UNSURE = ("There are two alternatives.", "The amount is uncertain.")

_SET_PHRASES: dict[Intent, str] = {
    "who": r"who('s| is| are) (here|there|in the team|on the team|you)",
    "abilities": r"what (can|do) (you|they|the team) do|help",
    "why": r"why(?: is that| so)?|how do you know(?: that)?",
}
_WHY_DECIDED = (
    r"why (?:(?:did|do|have) (?:you|we|they|the team) (?:decide|choo?se|pick|recommend)\w* ?)?"
    r"(?:to |on |for )?(?:that|this|it|so|(?:that|this|the) (?:decision|choice)|{choice})?"
)
_HOW = r"how (?:do|would|does) (?:you|it|the team) (?:do )?(.+)"
_BELIEVES = r"what do you (believe|think|know|intend)\b(.*)"
_ORDER = re.compile(r"(?:please|can you|could you|would you),? ", re.I)

_Agents = Mapping[str, Sequence[Template]]


class WordSentenceReader(SentenceReader):
    async def read(self, sentence: str, situation: Situation, model: Gateway) -> Meaning:
        if known := set_phrase(sentence, situation):
            return known
        agents = {key: templates(entries) for key, entries in situation.agents.items()}
        if found := re.fullmatch(_HOW, _bare(sentence), re.I):
            near = [(n, key, e) for key in agents for n, e in ranked(found[1], agents[key])]
            near.sort(key=lambda triple: -triple[0])
            return Meaning("how", entries=[(key, e) for n, key, e in near if n >= _MEANT])
        if found := re.fullmatch(_BELIEVES, _bare(sentence), re.I):
            return Meaning("beliefs", text=found[1].lower() + found[2])
        key = situation.addressed or _nearest_agent(sentence, agents, situation.asker)
        if key in agents:
            if said := await _read_speech_act(sentence, agents[key], model):
                return Meaning("speech_act", key, said)
            return Meaning(
                "unclear", key, entries=[(key, e) for _, e in ranked(sentence, agents[key])]
            )
        if not situation.is_turn and (known := usual(sentence, situation)):
            return known
        # A person's reply may hold questions too, which are then for the backlog.
        parts = sentences(sentence) if situation.is_turn and not key else [sentence]
        is_plain = figures(sentence) and is_a_statement(sentence)
        if all(speech_act(part) != "tell" for part in parts) and not is_plain:
            return Meaning("question")
        if order := _ORDER.match(sentence):
            return Meaning("task", text=sentence[order.end() :])
        return Meaning("fact")


def set_phrase(sentence: str, situation: Situation) -> Meaning | None:
    """A whole sentence such as "Who is here?" or "Why?", which can mean only one thing."""
    phrases = dict(_SET_PHRASES)
    if situation.choice is not None:
        phrases["follow_up"] = _WHY_DECIDED.format(choice=re.escape(situation.choice))
    said = (intent for intent, form in phrases.items() if re.fullmatch(form, _bare(sentence), re.I))
    return next(map(Meaning, said), None)


def _bare(sentence: str) -> str:
    return sentence.replace("’", "'").strip(" ?.!")


def _nearest_agent(sentence: str, agents: _Agents, asker: str | None) -> str | None:
    """A statement uses up the person's turn, so it is most likely for whoever asked."""
    best = {key: ranked(sentence, _eligible(sentence, agents[key]))[:1] for key in agents}
    near = {key: found[0][0] for key, found in best.items() if found and found[0][0] >= _MEANT}
    if asker in near and speech_act(sentence) == "tell":
        return asker
    return max(near, key=near.__getitem__, default=None)


def _eligible(sentence: str, entries: Sequence[Template]) -> list[Template]:
    """A question is about beliefs."""
    is_question = speech_act(sentence) != "tell"
    return [entry for entry in entries if not (is_question and entry.is_goal)]


async def _read_speech_act(
    sentence: str, entries: Sequence[Template], model: Gateway
) -> SpeechAct | None:
    act, asks_for = speech_act(sentence), is_request(sentence)
    near = ranked(sentence, _eligible(sentence, entries))
    if not near or near[0][0] < _UNDERSTOOD:
        return None
    # Only a goal that is near by itself may be set going.
    near = reranked(
        sentence, [(n, e) for n, e in near[:_RIVALS] if n >= _UNDERSTOOD or not e.is_goal]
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
    numbers = [arg for arg in args if isinstance(arg, int | float)]
    is_spare = 0 < len(numbers) < len(figures(sentence))
    if is_spare and any(entailment(sentence, said) > 0 for said in _UNSURE):
        args = tuple(Variable("_") if arg in numbers else arg for arg in args)
    return SpeechAct(act, Term(entry.name, args, denies and not entry.is_goal))
