"""Whether a passage answers a query, and how much of it is shown.

The local chat model is not the default grader, as it calls every passage correct.

The grade is correct if the cross-encoder's logit, averaged with and without the headings, reaches
ANSWERS. A lower logit, a near vector or a rare word of the query makes it ambiguous.
"""

from collections.abc import Awaitable, Callable, Sequence
from typing import Literal, Protocol, cast, get_args
from unicodedata import category, east_asian_width

from langchain_core.messages import HumanMessage

from synergy.errors import BadReplyError, PluginError
from synergy.models import embedder, judges
from synergy.models.embedder import chosen_embedder
from synergy.models.gateway import Gateway
from synergy.models.shapes import Shape
from synergy.prompts import render
from synergy.records import Grade
from synergy.retrieval.passages import Passage
from synergy.settings import Settings
from synergy.text.language import is_in_another_script

# The reranker's logits.
ANSWERS = 1.5
_BEARS_ON = -5
# Cosine similarity. The reranker finds no answer to an open task in the passages that serve it.
_ON_TOPIC = 0.45
_RELATED = 0.3
_ENGLISH_ONLY = (
    "The default models read only English, so this query was matched by its spelling alone. "
    "Set SYNERGY_EMBEDDER=multilingual to search by meaning."
)


OwnGrader = Callable[[str, str], Awaitable[object]]
"""A scenario's own, given the query and the passage. It raises PluginError when it fails."""


class PassageTrimmer(Protocol):
    def trimmed(self, query: str, text: str, names: Sequence[str], settings: Settings) -> str:
        """What a model is shown of a passage. The names lead to other passages that it is shown."""


class WholePassages(PassageTrimmer):
    """A strong model has the room, and knows best which sentence is an exception to a rule."""

    def trimmed(self, query: str, text: str, names: Sequence[str], settings: Settings) -> str:
        return text


class Judgement(Shape):
    answers_it: Literal["yes", "partly", "no"]


class Grader:
    def __init__(self, settings: Settings, model: Gateway, own: OwnGrader | None) -> None:
        self._settings, self._model, self._own = settings, model, own
        self.is_by_score = settings.grader != "model" and not own
        self.notes: list[str] = []

    async def grades(self, pairs: Sequence[tuple[str, Passage]], *, broad: bool) -> list[Grade]:
        """For each query and passage. A `broad` task is helped by less than an answer."""
        if self._own:
            try:
                return [_as_grade(await self._own(query, p.headed)) for query, p in pairs]
            except PluginError as error:
                self._own = None
                self._model.account.note(f"The built-in grader stood in. {error}")
        grades = self._scored(pairs, _RELATED if broad else _ON_TOPIC)
        if self._settings.grader == "model":
            most = self._model.profile.graded_passages or len(pairs)
            judged = [
                await self._judged(*pair) or g
                for pair, g in zip(pairs[:most], grades, strict=False)
            ]
            # What the model has not seen cannot be better than the best that it has.
            rest: Grade = "incorrect" if set(judged) == {"incorrect"} else "ambiguous"
            grades = [*judged, *(g if g == "incorrect" else rest for g in grades[most:])]
        return grades

    def trimmed(self, query: str, text: str, names: Sequence[str] = ()) -> str:
        return self._model.part(PassageTrimmer).trimmed(query, text, names, self._settings)

    def _scored(self, pairs: Sequence[tuple[str, Passage]], on_topic: float) -> list[Grade]:
        headed = [(query, passage.headed) for query, passage in pairs]
        # To the English models, any two texts in another script look alike.
        is_foreign = any(is_in_another_script(query) for query, _ in pairs)
        if is_foreign and self._settings.embedder == "local":
            self.notes += [_ENGLISH_ONLY] * (_ENGLISH_ONLY not in self.notes)
            return [_by_spelling(*pair) for pair in headed]
        if is_foreign or not self._settings.reranks:
            return [
                "correct" if close >= 0.5 else "ambiguous" if close >= _RELATED else "incorrect"
                for close in closeness(headed, self._settings)
            ]
        # Headings give the context, but by themselves they make a passage look like an answer.
        bare = judges.relevance((query, passage.text) for query, passage in pairs)
        return [
            "correct"
            if (with_headings + without) / 2 >= ANSWERS
            else "ambiguous"
            if with_headings >= _BEARS_ON or embedder.similarity(*pair) >= on_topic
            else "incorrect"
            for pair, with_headings, without in zip(
                headed, judges.relevance(headed), bare, strict=True
            )
        ]

    async def _judged(self, query: str, passage: Passage) -> Grade | None:
        prompt = render("grade", query=query, passage=passage.headed)
        try:
            reply = await self._model.fill("grade", [HumanMessage(prompt)], Judgement, 20)
        except BadReplyError as error:
            self.notes.append(f"The model did not grade {passage.locator}. {error}")
            return None
        grades: dict[str, Grade] = {"yes": "correct", "partly": "ambiguous", "no": "incorrect"}
        return grades[reply.answers_it]


def closeness(pairs: Sequence[tuple[str, str]], settings: Settings) -> list[float]:
    """The cosine similarity of each query and text, under the index's embedder."""
    texts = list(dict.fromkeys(text for pair in pairs for text in pair))
    vectors = dict(zip(texts, chosen_embedder(settings).embed(texts), strict=True))
    return [float(vectors[query] @ vectors[text]) for query, text in pairs]


def _by_spelling(query: str, text: str) -> Grade:
    wanted = _runs(query)
    share = len(wanted & _runs(text)) / max(len(wanted), 1)
    return "correct" if share >= 0.5 else "ambiguous" if share >= 0.1 else "incorrect"


def _runs(text: str) -> set[str]:
    """Of four letters, or of two where each stands for a syllable. Not all scripts space words."""
    found = set()
    for word in "".join(" " if category(c)[0] in "PS" else c for c in text.casefold()).split():
        for start, letter in enumerate(word):
            length = 2 if east_asian_width(letter) == "W" else 4
            if start + length <= len(word) + (not start):  # A word may be one letter short.
                found.add(word[start : start + length])
    return found


def _as_grade(value: object) -> Grade:
    if not (isinstance(value, str) and value in get_args(Grade)):
        raise PluginError(f"The grader returned {value!r:.60}, not {', '.join(get_args(Grade))}.")
    return cast(Grade, value)
