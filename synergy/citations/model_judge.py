"""Claims judged by a strong model, which must quote the words that decide. Code confirms them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple, Protocol

from langchain_core.messages import HumanMessage

from synergy.citations.arithmetic import gives_a_figure_of, unbacked
from synergy.citations.checker import Checker
from synergy.citations.judgement import Judgement, Quote
from synergy.citations.lines import Line, lines_of
from synergy.errors import BadReplyError
from synergy.models.gateway import Gateway
from synergy.models.shapes import Shape
from synergy.prompts import render
from synergy.records import ClaimKind, Source
from synergy.text.words import estimate_tokens, has_phrase

_TOKENS_A_CLAIM = 350
_SOURCE_TOKENS = 4000
_MOST_SOURCES = 16


class Case(NamedTuple):
    """A claim, and all that the judge is shown for it."""

    claim: str
    sources: Sequence[Source]
    before: str = ""
    """The sentence before it, without which its "it" or "that" means nothing."""
    lines: Sequence[Line] = ()
    """If there are any, its sources need not be shown whole."""


class Verdict(Shape):
    kind: ClaimKind
    quotations: list[str]
    reason: str
    facts: Literal["supported", "unsupported", "contradicted", "none stated"]


class Verdicts(Shape):
    verdicts: list[Verdict]


class ClaimJudge(Protocol):
    """A chat model's reading of some claims."""

    can_judge: bool

    async def verdicts(self, cases: Sequence[Case], model: Gateway) -> list[Verdict | None]:
        """None where it gives none, and the encoder must judge."""


class ModelJudge:
    can_judge = True

    async def verdicts(self, cases: Sequence[Case], model: Gateway) -> list[Verdict | None]:
        def check(reply: Verdicts) -> None:
            if len(reply.verdicts) != len(cases):
                raise ValueError(f"give one verdict for each of the {len(cases)} claims.")

        asked = [HumanMessage(render("judge_claims", cases=cases, sources=_shown(cases)))]
        try:
            cap = _TOKENS_A_CLAIM * (len(cases) + 1)
            return [*(await model.fill("claim check", asked, Verdicts, cap, check=check)).verdicts]
        except BadReplyError:
            return [None] * len(cases)


def _shown(cases: Sequence[Case]) -> list[Source]:
    """Each source once: whole, or the lines that are needed, each with the one before it."""
    whole = {source for case in cases if not case.lines for source in case.sources}
    needed = {(line.source, line.place) for case in cases for line in case.lines}

    def cut(source: Source) -> Source:
        kept = (
            line.text
            for line in lines_of(source)
            if (source, line.place) in needed or (source, line.place + 1) in needed
        )
        return source.model_copy(update={"text": "\n".join(kept)})

    sources = dict.fromkeys(source for case in cases for source in case.sources)
    return [source if source in whole else cut(source) for source in sources]


class EncoderOnly:
    """For a model that cannot be given a verdict."""

    can_judge = False

    async def verdicts(self, cases: Sequence[Case], model: Gateway) -> list[Verdict | None]:
        return [None] * len(cases)


async def judged(
    claims: Sequence[tuple[str, str]], checker: Checker, model: Gateway
) -> list[Judgement]:
    """Each claim, given with its context, against the sources nearest to it, in one call."""
    cases = [Case(claim, nearest(claim, checker), context) for claim, context in claims]
    verdicts = await model.part(ClaimJudge).verdicts(cases, model)
    return [
        confirmed(verdict, case, checker) if verdict else checker.judge(case.claim, case.before)
        for case, verdict in zip(cases, verdicts, strict=True)
    ]


def nearest(claim: str, checker: Checker) -> list[Source]:
    """As many as fit, and one at least. A sum has no words to be found by, so those come first."""
    found, tokens = list[Source](), 0
    sums = (s for s in checker.sources if gives_a_figure_of(s, claim))
    for source in dict.fromkeys([*sums, *checker.nearest(claim, _MOST_SOURCES)]):
        if (tokens := tokens + estimate_tokens(source.text)) <= _SOURCE_TOKENS or not found:
            found.append(source)
    return found


def confirmed(verdict: Verdict, case: Case, checker: Checker) -> Judgement:
    """The verdict as far as code can confirm it: its quotations exist, and so do the figures."""
    claim, kind = case.claim, verdict.kind
    if kind == "proposal" and verdict.facts in ("supported", "none stated"):
        return Judgement("assumed", kind=kind)
    if (by_code := checker.cells.judge(claim, case.before)) and by_code.status == "contradicted":
        return by_code
    found = [_found(words, case.sources) for words in verdict.quotations]
    quotes = tuple(quote for quote in found if quote)
    lacking = tuple(unbacked(claim, case.sources, ()))
    unsure = Judgement("assumed", quotes, verdict.reason, lacking)
    if verdict.facts in ("supported", "contradicted") and not (found and all(found)):
        return replace(unsure, reason="The words that were to decide it are not in its sources.")
    if verdict.facts in ("unsupported", "contradicted"):
        return replace(unsure, status="contradicted") if verdict.facts == "contradicted" else unsure
    if lacking:
        return replace(unsure, reason=f"No source gives {' or '.join(f.text for f in lacking)}.")
    if kind == "fact" and verdict.facts == "supported":
        return Judgement("supported", quotes)
    return Judgement("assumed", quotes, kind="inference")


def _found(quotation: str, sources: Sequence[Source]) -> Quote | None:
    """Word for word, whatever the marks and spaces between the words."""
    holders = (source for source in sources if has_phrase(source.headed, quotation))
    return Quote(source, quotation) if (source := next(holders, None)) else None
