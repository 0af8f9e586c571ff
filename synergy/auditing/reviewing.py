"""The claims of a document, judged again by a strong model."""

from collections.abc import Sequence
from contextlib import aclosing

from synergy.auditing.claims import Judged, progress
from synergy.citations import model_judge
from synergy.citations.checker import Checker
from synergy.concurrency import together
from synergy.models.gateway import Gateway

_BATCH = 8


async def reviewed(found: Sequence[Judged], checker: Checker, model: Gateway) -> list[Judged]:
    places = [place for place, one in enumerate(found) if _is_for_the_model(one)]
    batches = [places[start : start + _BATCH] for start in range(0, len(places), _BATCH)]
    result = list(found)

    async def review(batch: Sequence[int]) -> None:
        claims = [(found[n].text, found[n].sentence.context) for n in batch]
        judgements = await model_judge.judged(claims, checker, model)
        for place, judgement in zip(batch, judgements, strict=True):
            result[place] = found[place]._replace(judgement=judgement)
        bar.update(len(batch))

    async with aclosing(model):
        with progress(len(places), "Judging") as bar:
            await together(map(review, batches), model.profile.parallel)
    return result


def _is_for_the_model(one: Judged) -> bool:
    """A figure that code has settled stands. The model tells the kinds apart better."""
    said = one.judgement
    is_computed = said.status != "assumed" and any(q.source.is_computed for q in said.evidence)
    return not (is_computed or one.sentence.is_label)
