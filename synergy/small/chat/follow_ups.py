"""The usual questions on a run, matched by meaning and answered from its record."""

from synergy.chat.follow_ups import Answered, Asking, FollowUps, from_answers, from_record
from synergy.chat.reading import Meaning, Situation, Topic
from synergy.models.embedder import similarity
from synergy.models.entailer import entailment
from synergy.small.chat.acts import speech_act
from synergy.team.answers import stated
from synergy.text.figures import figures
from synergy.text.words import has_phrase

_OPTION = "the other option"
_USUAL: dict[Topic, tuple[str, ...]] = {
    "decided": (
        "What was the decision?",
        "What have you decided?",
        "What do you recommend?",
        "What is your conclusion?",
        "What should we do?",
        "What is the verdict?",
        "What is the bottom line?",
    ),
    "why": (
        "Why did you go for that?",
        "What is the reason for the decision?",
        "Explain your recommendation.",
        "What is the verdict based on?",
    ),
    "why_not": (
        f"Why not {_OPTION}?",
        f"Why did you reject {_OPTION}?",
        f"Should we not {_OPTION} instead?",
        "What speaks against the alternatives?",
        f"What is wrong with {_OPTION}?",
    ),
    "would_change": (
        "What would make you change the decision?",
        "What would it take to change your mind?",
        "Under what conditions would you decide differently?",
        "What would overturn the verdict?",
    ),
    "risks": (
        "What are the main risks?",
        "What could go wrong?",
        "What should we worry about?",
        "What are the caveats?",
        "How sure are you?",
    ),
    "open": (
        "What is still open?",
        "What do we not know yet?",
        "Which questions are unanswered?",
        "What is left to do?",
        "What is unresolved?",
        "What are the next steps?",
    ),
    "disputes": (
        "Are there any disputes?",
        "Where does the team disagree?",
        "Which claims conflict?",
    ),
    "hypotheses": (
        "Which hypotheses were refuted?",
        "How did the hypotheses do?",
        "Which assumptions held up?",
        "Which targets did we miss?",
    ),
    "summary": (
        "Summarise this.",
        "Summarize it for someone else.",
        "Give me the short version.",
        "Write a summary for my manager.",
        "Explain this to the board.",
    ),
}
_SMALL_TALK = (
    "Thank you!",
    "Hello there.",
    "Yes.",
    "No.",
    "Okay, got it.",
    "Goodbye.",
    "Nice work!",
    "Good morning, how are you?",
    "That is helpful.",
    "That makes sense.",
    "Great.",
    "Cool.",
    "Haha.",
)
_SUPPOSING = (
    "What if",
    "Suppose",
    "Suppose that",
    "Imagine",
    "And if",
    "What happens if",
    "What would happen if",
)
# Cosine similarity under MiniLM.
_IS_USUAL = 0.5
_IS_USUAL_WITH_A_FIGURE = 0.6
_IS_SMALL_TALK = 0.5
_OPENS_SO = 0.85
_ASKS = "Someone asks for something."
_STATES = -2.5
"""Log odds."""


def usual(sentence: str, situation: Situation) -> Meaning | None:
    """None for a sentence with a subject of its own."""
    said = sentence.split()
    for size in (4, 3, 2, 1):
        opening, rest = " ".join(said[:size]), " ".join(said[size:]).rstrip("?")
        near = (similarity(opening, own) for own in _SUPPOSING if len(own.split()) == size)
        if rest and max(near) >= _OPENS_SO:
            return Meaning("what_if", text=f"{rest[0].upper()}{rest[1:]}")
    option = next((own for own in situation.options if has_phrase(sentence, own)), "")
    plain = sentence.lower().replace(option.lower(), _OPTION) if option else sentence
    near_to = {topic: max(similarity(plain, own) for own in _USUAL[topic]) for topic in _USUAL}
    topic = max(near_to, key=near_to.__getitem__)
    parts = filter(str.strip, sentence.split(","))
    chatter = min((max(similarity(p, own) for own in _SMALL_TALK) for p in parts), default=1)
    if figures(sentence) and near_to[topic] < _IS_USUAL_WITH_A_FIGURE:
        return None
    if chatter >= max(_IS_SMALL_TALK, near_to[topic]):
        return Meaning("unclear")
    if near_to[topic] < _IS_USUAL or (speech_act(sentence) == "tell" and is_a_statement(sentence)):
        return None
    if option and topic in ("why", "why_not"):
        topic = "why" if option == situation.choice else "why_not"
    return Meaning("follow_up", topic=topic, text=option)


def is_a_statement(sentence: str) -> bool:
    """Though it may open as a request does, as "List price is $9." does."""
    return not sentence.rstrip().endswith("?") and entailment(sentence, _ASKS) < _STATES


class RecordFollowUps(FollowUps):
    takes_requests = False

    async def answer(self, asking: Asking) -> Answered:
        meaning, history = asking.meaning, asking.history
        if meaning.intent == "question":
            return from_answers(await asking.ask(asking.sentence, ()))
        if meaning.intent == "what_if":
            return await self._supposing(asking)
        return from_record(meaning.topic, meaning.text, history)

    async def _supposing(self, asking: Asking) -> Answered:
        """In the words of the fact that it would replace, which the answer shows."""
        history, said = asking.history, asking.meaning.text.rstrip(".") + "."
        supposed = [rival.restated for rival in stated(said, "", "", history).unsure] or [said]
        answer = from_answers(await asking.ask("What is the verdict?", supposed))
        return answer._replace(text=f"Supposing: {' '.join(supposed)}\n{answer.text}")
