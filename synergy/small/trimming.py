"""A passage cut down to the sentences that bear on a query, as a small model has little room."""

import re
from collections.abc import Sequence

from synergy.models import judges
from synergy.retrieval.grading import ANSWERS, PassageTrimmer, closeness
from synergy.settings import Settings
from synergy.small.passages import refers_back
from synergy.text.sentences import paragraph, sentences
from synergy.text.words import has_phrase

_NEAR_THE_BEST = 4
"""In the reranker's logits."""
_NARROWS = re.compile(
    r"\b(except\w*|exclu\w+|exempt|unless|instead|however|only|not apply)\b", re.I
)


class SentenceTrimmer(PassageTrimmer):
    def trimmed(self, query: str, text: str, names: Sequence[str], settings: Settings) -> str:
        """The sentences near the best one or with one of the names, and what completes them."""
        said = sentences(text)
        if len(said) < 2:
            return text
        pairs = [(query, sentence) for sentence in said]
        scores = (
            judges.relevance(pairs)
            if settings.reranks
            else [20 * close - 10 for close in closeness(pairs, settings)]
        )
        enough = min(max(scores) - _NEAR_THE_BEST, ANSWERS)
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
