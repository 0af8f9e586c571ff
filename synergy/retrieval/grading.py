"""Whether a passage answers a query, and which of its sentences do."""

import re
from collections.abc import Sequence
from typing import Literal, cast, get_args

from langchain_core.messages import HumanMessage

from synergy.errors import BadReplyError, PluginError
from synergy.models import embedder, judges
from synergy.models.embedder import chosen_embedder
from synergy.models.gateway import Gateway
from synergy.models.shapes import Shape
from synergy.prompts import render
from synergy.records import Grade
from synergy.retrieval.passages import Passage
from synergy.retrieval.replacements import NONE, Replacements
from synergy.settings import Settings
from synergy.text.passages import refers_back
from synergy.text.sentences import paragraph, sentences
from synergy.text.words import has_phrase

# The reranker's logits.
_ANSWERS = 1.5
_BEARS_ON = -5
_NEAR_THE_BEST = 4
# Cosine similarity. The reranker finds no answer to an open task in the passages that serve it.
_ON_TOPIC = 0.45
_RELATED = 0.3

_NARROWS = re.compile(
    r"\b(except\w*|exclu\w+|exempt|unless|instead|however|only|not apply)\b", re.I
)


class Judgement(Shape):
    answers_it: Literal["yes", "partly", "no"]


class Grader:
    def __init__(self, settings: Settings, model: Gateway, own: Replacements = NONE) -> None:
        self._settings, self._model, self._own = settings, model, own.grade
        self.is_by_score = settings.grader != "model" and not own.grade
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

    def refined(self, query: str, text: str, names: Sequence[str] = ()) -> str:
        """The sentences near the best one or with one of the names, and what completes them."""
        said = sentences(text)
        if len(said) < 2:
            return text
        pairs = [(query, sentence) for sentence in said]
        scores = (
            judges.relevance(pairs)
            if self._settings.reranks
            else [20 * close - 10 for close in self._closeness(pairs)]
        )
        enough = min(max(scores) - _NEAR_THE_BEST, _ANSWERS)
        kept = [
            score >= enough or any(has_phrase(sentence, name) for name in names)
            for sentence, score in zip(said, scores, strict=True)
        ]
        listing = False
        for n, sentence in enumerate(said):
            before = said[n - 1] if n and kept[n - 1] else ""
            # A question or a label leads into the next line. A table's row does not.
            is_label = before.endswith("?") or bool(re.fullmatch(r"[^;:]*[^.!;]", before))
            follows = is_label or bool(before and refers_back(sentence))
            kept[n] |= listing or follows or (any(kept[:n]) and bool(_NARROWS.search(sentence)))
            listing |= kept[n] and sentence.endswith(":")
        for n in range(len(said) - 1, 0, -1):
            kept[n - 1] |= kept[n] and (refers_back(said[n]) or said[n - 1][-1] in ":?")
        return (
            text if all(kept) else paragraph(s for s, keep in zip(said, kept, strict=True) if keep)
        )

    def _scored(self, pairs: Sequence[tuple[str, Passage]], on_topic: float) -> list[Grade]:
        headed = [(query, passage.headed) for query, passage in pairs]
        if not self._settings.reranks:
            return [
                "correct" if close >= 0.5 else "ambiguous" if close >= _RELATED else "incorrect"
                for close in self._closeness(headed)
            ]
        # Headings give the context, but by themselves they make a passage look like an answer.
        bare = judges.relevance((query, passage.text) for query, passage in pairs)
        return [
            "correct"
            if (with_headings + without) / 2 >= _ANSWERS
            else "ambiguous"
            if with_headings >= _BEARS_ON or embedder.similarity(*pair) >= on_topic
            else "incorrect"
            for pair, with_headings, without in zip(
                headed, judges.relevance(headed), bare, strict=True
            )
        ]

    def _closeness(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        texts = list(dict.fromkeys(text for pair in pairs for text in pair))
        vectors = dict(zip(texts, chosen_embedder(self._settings).embed(texts), strict=True))
        return [float(vectors[query] @ vectors[text]) for query, text in pairs]

    async def _judged(self, query: str, passage: Passage) -> Grade | None:
        prompt = render("grade", query=query, passage=passage.headed)
        try:
            reply = await self._model.fill("grade", [HumanMessage(prompt)], Judgement, 20)
        except BadReplyError as error:
            self.notes.append(f"The model did not grade {passage.locator}. {error}")
            return None
        grades: dict[str, Grade] = {"yes": "correct", "partly": "ambiguous", "no": "incorrect"}
        return grades[reply.answers_it]


def _as_grade(value: object) -> Grade:
    if not (isinstance(value, str) and value in get_args(Grade)):
        raise PluginError(f"The grader returned {value!r:.60}, not {', '.join(get_args(Grade))}.")
    return cast(Grade, value)
