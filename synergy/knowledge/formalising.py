"""Claims put into logic: a reply's key claims at once, and others when a question needs them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import islice

from synergy.journal.events import Formalised, Learned
from synergy.journal.views import ClaimLog
from synergy.knowledge.rule_index import RuleIndex
from synergy.logic import meanings, ordering, translate
from synergy.logic.names import key
from synergy.logic.notation import written
from synergy.logic.statements import OPPOSITE, Literal
from synergy.logic.translate import Translator
from synergy.models.gateway import Gateway
from synergy.records import Claim, content_id
from synergy.text.words import terms

TRANSLATOR = "the model"

_IN_REACH = 1000
_LISTED = 30


class Formaliser:
    def __init__(self, history: ClaimLog, index: RuleIndex) -> None:
        self._history = history
        self._index = index
        self._terms: dict[str, frozenset[str]] = {}
        self._by_term: dict[str, dict[str, None]] = defaultdict(dict)
        self._sourced_by_term: dict[str, dict[str, None]] = defaultdict(dict)
        self._done: dict[str, Formalised] = {}
        self._seen = 0

    async def formalise(self, claims: Sequence[Claim], model: Gateway) -> None:
        """A sentence that was translated before is not translated again."""
        history = self._history
        self._catch_up()
        waiting = [claim for claim in claims if self._is_untried(claim)]
        texts = list(dict.fromkeys(c.text for c in waiting if c.text not in self._done))
        found = await model.part(Translator).passages(texts, model, self._index.vocabulary)
        for text, (parts, reason) in zip(texts, found, strict=True):
            lines = tuple(map(written, parts))
            self._done[text] = Formalised(claim="", logic=lines, reason=reason or None)
        for claim in waiting:
            done = self._done[claim.text].model_copy(update={"claim": claim.id})
            history.record(done, f"logic/{claim.id}")

    async def formalise_around(
        self,
        text: str,
        model: Gateway,
        viewer: str,
        most: int,
        wanted: Callable[[Claim], bool] = lambda claim: True,
    ) -> list[str]:
        """Up to `most` of the claims near the text. The notes say which stay as text."""
        near = sorted(
            filter(wanted, self._around(text, viewer)), key=lambda claim: claim.status != "given"
        )
        untried = list(filter(self._is_untried, near))
        await self.formalise(untried[:most], model)
        tried = ((c, self._history.find(Formalised, f"logic/{c.id}")) for c in near)
        notes = [
            f'Not formalised: "{c.text}" {done.reason}' for c, done in tried if done and done.reason
        ]
        notes = list(dict.fromkeys(notes))
        if left := len(untried[most:]) + len(notes[_LISTED:]):
            notes[_LISTED:] = [f"{left} less related claims were not formalised."]
        return notes

    async def relate_scales(self, literals: Iterable[Literal], model: Gateway) -> None:
        """Ask which scales are opposites, as "cheap" and "expensive" are."""
        history, claims = self._history, []
        scales = ordering.scales(list(literals))
        names = sorted(name for scale in scales for name in scale.names.values())
        for name in names if len(scales) > 1 else ():
            if history.find(Learned, f"opposite/{name}"):
                continue
            said = key(await translate.opposite(name, model) or name)
            for other in (other for other in names if other != name and key(other) == said):
                a, b = sorted((name, other))
                if not meanings.are_opposites(a.replace("_", " "), b.replace("_", " ")):
                    continue
                claims.append(
                    Claim(
                        id=content_id(history.run, OPPOSITE, a, b),
                        run=history.run,
                        text=f'"{a}" is the opposite of "{b}".'.replace("_", " "),
                        by=TRANSLATOR,
                        turn=0,
                        status="assumed",
                        logic=(str(Literal(OPPOSITE, (a, b))),),
                        internal=True,
                    )
                )
            history.record(Learned(claims=tuple(claims)), f"opposite/{name}")

    def _around(self, text: str, viewer: str) -> list[Claim]:
        """Claims that a chain of shared words reaches, nearest first.

        Rules are links in that chain. Facts in logic need not be: they lead to no new predicate.
        """
        self._catch_up()
        history = self._history
        # In a run, a guess that was no key claim of its reply is not worth a call.
        by_term = self._sourced_by_term if viewer else self._by_term
        found: dict[str, None] = {}
        seen: set[str] = set()
        wanted = set(terms(text))
        while wanted and len(found) < _IN_REACH:
            fresh = []
            seen |= wanted
            for term in sorted(wanted, key=lambda term: (len(by_term.get(term, ())), term)):
                for id in islice(by_term.get(term, ()), _IN_REACH - len(found)):
                    claim, own = history.claims[id], self._terms[id]
                    # One word would lead to all the talk of a run, and to every private fact.
                    is_near = claim.turn == 0 and not claim.audience
                    is_near = is_near or 2 * len(own & seen) >= len(own) - 1
                    is_open = is_near and claim.is_open_to(viewer) and id not in history.withdrawn
                    if is_open and id not in found:
                        found[id] = None
                        fresh.append(id)
            wanted = {term for id in fresh for term in self._terms[id]} - seen
        return [history.claims[id] for id in found]

    def _is_untried(self, claim: Claim) -> bool:
        return not claim.logic and not self._history.find(Formalised, f"logic/{claim.id}")

    def _catch_up(self) -> None:
        history = self._history
        for claim in (history.claims[id] for id in history.changes[self._seen :]):
            if done := history.find(Formalised, f"logic/{claim.id}"):
                self._done.setdefault(claim.text, done)
            has_text = not claim.logic or bool(done and done.reason)
            is_link = has_text or any(
                sign in line for line in claim.logic for sign in ("->", ":-", "|", "^")
            )
            if is_link and not claim.internal and claim.id not in self._terms:
                self._terms[claim.id] = terms(" ".join([claim.text, *claim.logic]))
                for term in self._terms[claim.id]:
                    self._by_term[term][claim.id] = None
                    if history.is_sourced(claim.id):
                        self._sourced_by_term[term][claim.id] = None
        self._seen = len(history.changes)
