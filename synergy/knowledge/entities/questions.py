"""A question over several hops: read what it needs, walk the path, escalate if it is sparse."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence

from synergy.concurrency import together
from synergy.errors import BadReplyError, ContextOverflowError, LogicError
from synergy.journal.events import Noted
from synergy.journal.history import History
from synergy.journal.relations import Related
from synergy.knowledge import supposing
from synergy.knowledge.entities import merging, paths, solving
from synergy.knowledge.entities.answers import Answers
from synergy.knowledge.entities.documents import Documents, Part, Searchable
from synergy.knowledge.entities.kept import Kept
from synergy.knowledge.entities.network import Network
from synergy.knowledge.entities.reader import PathFinder, RelationReader, RuleWords
from synergy.knowledge.formalising import Formaliser
from synergy.knowledge.graph import ClaimGraph
from synergy.knowledge.reasoning import Reasoner
from synergy.knowledge.rule_index import RuleIndex
from synergy.logic.notation import parse
from synergy.logic.statements import Literal, Query
from synergy.logic.translate import Translator
from synergy.models.gateway import Gateway
from synergy.records import Answer, Claim, Source
from synergy.settings import Settings
from synergy.text.words import terms

_ROUNDS = 3
_PARTS = 8
_CLAIMS = 60
_MATCHED = 40


class PathQuestion:
    """One question, for one viewer."""

    def __init__(
        self,
        question: str,
        viewer: str,
        model: Gateway,
        collections: Sequence[Searchable],
        history: History,
        settings: Settings,
        known: tuple[ClaimGraph, RuleIndex, Formaliser, Reasoner],
    ) -> None:
        self._question, self._viewer, self._model = question, viewer, model
        self._history, self._enough = history, settings.graph_rows
        self._graph, self._index, self._formaliser, self._reasoner = known
        self._finder, self._reader = model.part(PathFinder), model.part(RelationReader)
        self._kept = Kept(settings.home)
        self._documents = Documents(collections, history, self._kept)
        self._tried: list[Part] = []

    async def answer(self, translations: int, reading: asyncio.Lock) -> Answer | None:
        """None if it is not such a question, or if no path answers it."""
        history, noted = self._history, len(self._history.all(Noted))
        if said := paths.in_notation(self._question):
            return await self._written(said, translations)
        if not (history.claims or self._documents.collections):
            return None
        try:
            names = await self._finder.starts(self._question, self._model)
        except BadReplyError:
            return None
        if not names:
            return None
        try:
            async with reading:  # Else two members would have one document read twice.
                answer = await self._explored(names, translations)
        except (BadReplyError, ContextOverflowError, LogicError) as error:
            history.note(f"The graph's relations were not used. {error}")
            return None
        notes = [note.text for note in history.all(Noted)[noted:] if not self._viewer]
        if answer and (
            unread := sum(not self._documents.is_read(p) for p in self._documents.parts)
        ):
            notes.append(f"{unread} parts of the documents have not been read for relations.")
        return answer and answer.model_copy(update={"notes": (*answer.notes, *notes)})

    async def _written(self, said: Sequence[Literal], translations: int) -> Answer | None:
        """No model reads it, or any document for it."""
        has_several = paths.has_several_unknowns(self._question)
        if has_several:
            await self._formalise(translations)
        self._documents.recall()
        supposed, is_read = supposing.supposed(self._history), self._history.last(Related)
        if not (has_several or is_read):
            return None  # The solver has seen all that there is.
        if supposed and is_read:
            return None  # Its names need not be those that a model has read.
        await self._formaliser.formalise(supposed, self._model)
        if reason := supposing.unusable(self._history, self._index, Query(tuple(said))):
            return supposing.not_applied(self._question, reason)
        try:
            network = self._network(by_spelling=True)
            answer = await self._follow(paths.of_literals(said, network), network)
            reason = "Nothing known makes such a path."
        except LogicError as error:
            answer, reason = None, str(error)
        if answer or not has_several:
            return answer
        text = f"Unknown. {reason}"
        unknown = Answer(question=self._question, answer=text, verdict="unknown", route="graph")
        return supposing.not_applied(self._question, reason) if supposed else unknown

    async def _explored(self, names: Sequence[str], translations: int) -> Answer | None:
        """Each round reads about what the last one reached or missed, until nothing is new."""
        self._documents.recall()
        answer, wanted = None, [*names, self._question]
        can_read = self._reader is not None
        given = (claim.text for claim in self._history.claims.values() if claim.status == "given")
        may_have_rules = any(map(self._model.part(Translator).looks_like_rule, given))
        if not self._viewer and (may_have_rules or not can_read):
            await self._formalise(translations)
        for round in range(_ROUNDS if can_read else 1):
            if not (can_read and await self._read(wanted)) and round:
                break
            network = await self._matched(names) if can_read else self._network(by_spelling=True)
            plan = await self._finder.plan(
                self._question, names, network, self._rule_words(), self._model
            )
            answer = await self._follow(plan.path, network) if plan.path else None
            # Another text may lead on, add to the answers, or say that a link has ended.
            rows = self._graph.walk(plan.path, network)[:3] if plan.path else []
            edges = [edge for row in rows for edge in row]
            edges = edges or network.around(network.like(names), self._question, 3)[:3]
            reached = (end.name for edge in edges for end in (edge.tail, edge.head))
            wanted = list(dict.fromkeys([*plan.look_up, *reached]))
        return answer

    async def _follow(self, path: paths.Path, network: Network) -> Answer | None:
        answers = Answers(self._question, path, network, self._history)
        needs_solver = supposing.supposed(self._history) or any(hop.properties for hop in path.hops)
        rows = [] if needs_solver else self._graph.walk(path, network)
        is_ruled = any(self._index.decides(goal, self._viewer) for goal in solving.goals(path))
        is_timeless = all(hop.state == "holds" and not hop.on for hop in path.hops)
        if (len(rows) < self._enough or is_ruled) and is_timeless and not path.is_guess:
            return await solving.solve(path, network, self._reasoner, self._viewer, answers)
        return answers.walked(rows) if rows else None

    def _network(self, *, by_spelling: bool = False) -> Network:
        def now() -> Network:
            return Network(self._history, self._viewer, self._documents.changed())

        merging.recall(self._history, now(), self._kept)
        if by_spelling:
            merging.Merger(self._history, now(), self._kept).by_spelling()
        return now()

    async def _matched(self, names: Sequence[str]) -> Network:
        """A merge brings other things near, which may have other names too."""
        network = self._network()
        for _ in range(_ROUNDS):
            starts = network.like(names)
            edges = network.around(starts, self._question, _MATCHED // 2)
            near = list(dict.fromkeys([*starts, *(end for e in edges for end in (e.tail, e.head))]))
            merger = merging.Merger(self._history, network, self._kept)
            if not await merger.by_meaning(near[:_MATCHED], self._model):
                break
            network = self._network()
        return network

    async def _read(self, wanted: Sequence[str]) -> bool:
        """The claims and parts of documents that speak of these. Returns whether any was new."""
        documents, model = self._documents, self._model

        async def read(part: Part) -> None:
            try:
                documents.keep(part, await self._reader.read(part.passages, (), model))
            except (BadReplyError, ContextOverflowError) as error:
                self._history.note(f"No relations were read in {part.file}. {error}")

        near = documents.about(wanted)[:_PARTS]
        parts = [part for part in near if not (documents.is_read(part) or part in self._tried)]
        self._tried += parts
        await together(map(read, parts), model.profile.parallel)
        groups = self._unread_claims(wanted)
        await together(map(self._read_claims, groups), model.profile.parallel)
        return bool(parts or groups)

    def _unread_claims(self, wanted: Sequence[str]) -> list[list[Claim]]:
        """By audience, so that nothing private colours what is read for all."""
        history, groups = self._history, defaultdict(list)
        done = {id for reading in history.all(Related) for id in reading.claims}
        done |= {finding.key for finding in history.findings.values()}
        given = [c for c in history.claims.values() if c.status == "given" and not c.internal]
        near = self._graph.mentioning(terms(" ".join(wanted)), self._viewer, _CLAIMS)
        for claim in dict.fromkeys([*near, *given * (len(given) <= _CLAIMS)]):
            if claim.id not in done and claim.is_open_to(self._viewer) and _is_prose(claim):
                groups[claim.audience].append(claim)
        return [sorted(group, key=lambda c: history.place(c.id)) for group in groups.values()]

    async def _read_claims(self, claims: Sequence[Claim]) -> None:
        passages = [Source.of("fact", "the claims", claim.text) for claim in claims]
        types = () if self._viewer else self._rule_words().relations
        reading, relations = await self._reader.read(passages, types, self._model), []
        for relation in reading.relations:
            claim = claims[int(relation.source)]
            is_plan = claim.kind == "proposal"
            state = "planned" if is_plan else relation.state
            own = {"claim": claim.id, "source": "", "state": state}
            relations += [relation.model_copy(update=own)] * (
                not is_plan or relation.state != "denied"
            )
        read = {"claims": tuple(claim.id for claim in claims), "audience": claims[0].audience}
        self._history.record(reading.model_copy(update={"relations": tuple(relations), **read}))

    async def _formalise(self, most: int) -> None:
        """The user's own facts and rules. In a run, they are in logic from its start."""
        sources = self._history.sources
        facts = (c for c in self._history.claims.values() if c.id in sources and not c.logic)
        own = [c for c in facts if sources[c.id].kind == "fact" and c.status == "given"]
        await self._formaliser.formalise(
            [c for c in own if c.is_open_to(self._viewer)][:most], self._model
        )

    def _rule_words(self) -> RuleWords:
        claims = self._history.claims.values()
        open = (c.id for c in claims if c.logic and not c.internal and c.is_open_to(self._viewer))
        said = solving.literals_in(
            [self._index.premise(id) for id in open if id not in self._history.withdrawn]
        )
        plain = dict.fromkeys((lit.predicate, len(lit.args)) for lit in said if not lit.comparison)
        return RuleWords(*([name for name, n in plain if n == size][:_CLAIMS] for size in (2, 1)))


def _is_prose(claim: Claim) -> bool:
    """It is no rule, and was not written in logic."""
    if claim.internal or any("->" in line or line.startswith("asp: ") for line in claim.logic):
        return False
    try:
        return not parse(claim.text.rstrip("."))
    except LogicError:
        return True
