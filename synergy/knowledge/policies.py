"""A run's compiled policies: a question put to them, and their rules shared with its claims."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from synergy.errors import BadReplyError, LogicError
from synergy.journal.events import Formalised, Learned
from synergy.journal.policies import Compiled, Policy
from synergy.journal.views import ClaimLog
from synergy.knowledge.graph import ClaimGraph
from synergy.knowledge.rule_index import RuleIndex
from synergy.models.gateway import Gateway
from synergy.records import SUPPOSED, USER, Answer, Claim, ProofStep, Source, content_id
from synergy.rulebook import answers, files
from synergy.rulebook.book import Book, checked
from synergy.rulebook.cases import Case, CaseReader, Said, in_notation
from synergy.rulebook.lowering import lowered
from synergy.rulebook.shelf import Shelf
from synergy.rulebook.written import Passage, Rulebook, Untranslated
from synergy.settings import Settings
from synergy.text.sentences import sentences
from synergy.text.words import terms, words

_READ = 100
"""Sentences beside the policy that are put into its terms for one question."""
_RELATED = 20
_LISTED = 10
_QUESTION = "your question"


class Policies:
    def __init__(
        self, history: ClaimLog, graph: ClaimGraph, index: RuleIndex, settings: Settings
    ) -> None:
        self._history, self._graph, self._index = history, graph, index
        self._shelf = Shelf(settings.home)
        self._read: dict[str, Rulebook] = {}
        self._claims: dict[tuple[str, str], list[str]] = {}

    @property
    def has_rules(self) -> bool:
        compiled = self._history.last(Compiled)
        return bool(compiled) and not all(c.is_fact for c in Book(self._rulebook()).clauses)

    async def load(self, policies: Sequence[Policy], model: Gateway) -> list[str]:
        """Those that have a rulebook, or get one. The notes are on those that a model gave none."""
        history = self._history
        waiting = [policy for policy in policies if not history.find(Compiled, _key(policy))]
        in_use = [*self._index.vocabulary.predicates.values()][:100] if waiting else []
        found = await self._shelf.rulebooks(waiting, self._rulebook(), model, in_use)
        for policy, text, _, _ in (shelved for shelved in found if shelved.text):
            compiled = Compiled(name=policy.name, sources=policy.sources, rulebook=text)
            history.record(compiled, _key(policy))
        if history.last(Compiled):
            self._share()
        return [
            f"{policy.name} was not compiled, and is read a sentence at a time. {reason}"
            for policy, _, _, reason in found
            if reason
        ]

    async def ask(self, question: str, model: Gateway, viewer: str) -> Answer | None:
        """None if there is no rulebook, or the question is not about what it covers."""
        if not self._history.last(Compiled):
            return None
        rulebook, query = self._rulebook(), ""
        with suppress(LogicError):
            answers.question(question, Book(rulebook))
            query = question
        known = {self._passage(claim): claim for claim in self._beside(question, viewer)}
        said = [Said("supposed" if c.by == SUPPOSED else "known", p) for p, c in known.items()]
        facts, said = in_notation(said, rulebook)
        facts += _beyond_reach(said[_READ:], rulebook)
        said = sorted(said[:_READ], key=lambda own: self._history.place(known[own.passage].id))
        if query:  # Then no member's words are worth a call.
            said = [own for own in said if known[own.passage].status == "given"]
        else:
            said += (Said("question", Passage(text=s, at=_QUESTION)) for s in sentences(question))
        try:
            reader = model.part(CaseReader)
            case = await reader.read(said, query, rulebook + facts, model) if said else Case(query)
            if not case.query:
                return None
            book = checked(rulebook + facts + case.facts)
            asking = answers.question(case.query, book)
            result = await asyncio.to_thread(answers.answer, book, asking)
        except (LogicError, BadReplyError) as error:
            return Answer(
                question=question, answer=f"Unknown. {error}", verdict="unknown", route="solver"
            )
        notes = [*result.notes, *_left_out(book.written.untranslated)]
        return self._answer(question, case.query, result, known, notes)

    def has_claims_beside(self, question: str, viewer: str) -> bool:
        """Whether the logic of claims knows more of this than the rulebooks."""
        return bool(self._beside(question, viewer, unbacked_too=True))

    def _rulebook(self) -> Rulebook:
        """All of them as one, without the rules that rest on a withdrawn claim."""
        whole, history = Rulebook(), self._history
        for compiled in history.all(Compiled):
            if compiled.rulebook not in self._read:
                own = self._read[compiled.rulebook] = files.loaded(compiled.rulebook, compiled.name)
                self._claims |= _claims_by_passage(
                    own, [history.claims.get(id) for id in compiled.sources]
                )
            whole += self._read[compiled.rulebook]

        def stands(quotes: Sequence[Passage]) -> bool:
            return history.withdrawn.keys().isdisjoint(self._cited(quotes))

        ids = {rule.id for rule in whole.rules if stands(rule.quotes)}
        rules = tuple(
            rule.model_copy(update={"overrides": tuple(id for id in rule.overrides if id in ids)})
            for rule in whole.rules
            if rule.id in ids
        )
        left_out = tuple(left for left in whole.untranslated if stands(left.quotes))
        return whole.model_copy(update={"rules": rules, "untranslated": left_out})

    def _cited(self, quotes: Sequence[Passage]) -> list[str]:
        found = (id for quote in quotes for id in self._claims.get((quote.at, quote.text), ()))
        return list(dict.fromkeys(found))

    def _share(self) -> None:
        """A policy's sentences get their logic from its rulebook, and are not translated."""
        history, logic = self._history, defaultdict[tuple[str, ...], dict[str, None]](dict)
        for rule, text in lowered(Book(self._rulebook())):
            logic[tuple(self._cited(rule.quotes))][text] = None
        for id in (id for compiled in history.all(Compiled) for id in compiled.sources):
            if id in history.claims and not history.claims[id].logic:
                history.record(Formalised(claim=id, logic=tuple(logic[id,])), f"logic/{id}")
        joint = tuple(
            history.as_made(ids[0]).model_copy(
                update={
                    "id": content_id(ids, *lines),
                    "text": " ".join(history.claims[id].text for id in ids),
                    "logic": tuple(lines),
                    "sources": ids,
                    "premises": ids,
                    "internal": True,
                }
            )
            for ids, lines in logic.items()
            if ids[1:]
        )
        if joint:
            history.record(Learned(claims=joint), f"lowered/{content_id([c.id for c in joint])}")

    def _beside(self, question: str, viewer: str, unbacked_too: bool = False) -> list[Claim]:
        """What was given outside the rulebooks, the nearest first, then what has been found."""
        history = self._history
        covered = {id for compiled in history.all(Compiled) for id in compiled.sources}

        def counts(claim: Claim) -> bool:
            is_own = claim.id in covered or claim.internal or claim.id in history.withdrawn
            is_stated = claim.status != "derived" and claim.kind in (None, "fact")
            is_sound = unbacked_too or (history.is_sourced(claim.id) and is_stated)
            return is_sound and not is_own and claim.is_open_to(viewer)

        others = list(filter(counts, history.claims.values()))
        given = [
            c for c in others if c.status == "given" and history.sources[c.id].kind != "problem"
        ]
        wanted = terms(question)
        given.sort(key=lambda c: (c.by != SUPPOSED, -len(wanted & terms(c.text))))
        related = (
            self._graph.mentioning(wanted, viewer, 5 * _RELATED) if others[len(given) :] else []
        )
        found = {c.id: c for c in (*given, *list(filter(counts, related))[:_RELATED])}
        return list(found.values())

    def _passage(self, claim: Claim) -> Passage:
        source = self._history.sources.get(claim.id)
        return Passage(text=claim.text, at=source.source if source else claim.by)

    def _answer(
        self,
        question: str,
        query: str,
        result: answers.Result,
        known: dict[Passage, Claim],
        notes: Sequence[str],
    ) -> Answer:
        """Each passage of the proof with the claim that it is, and its source."""
        history, steps, sources = self._history, list[ProofStep](result.steps), list[Source]()
        for place, passage in result.quoted.items():
            cited = [history.claims[id] for id in self._cited([passage])]
            if claim := known.get(passage) or next(iter(cited), None):
                own = {"claim": claim.id, "by": claim.by, "status": claim.status}
                steps[place] = steps[place].model_copy(update=own)
                sources += (history.sources[id] for id in claim.sources)
            elif passage.at != _QUESTION:
                sources.append(Source.of("rule", passage.at, passage.text, history.run))
        said = (
            f"“{s.text}” ({s.by}, {s.status})" for s in steps if s.by not in (None, USER, SUPPOSED)
        )
        return Answer(
            question=question,
            answer=" ".join([result.text, *said]),
            verdict=result.verdict,
            route="solver",
            logic=query,
            names=result.names,
            missing=result.missing,
            proof=tuple(steps),
            sources=tuple(dict.fromkeys(sources)),
            notes=tuple(notes),
        )


def _beyond_reach(unread: Sequence[Said], rulebook: Rulebook) -> Rulebook:
    """A fact that is not read can only undo what holds `otherwise`."""
    if not unread:
        return Rulebook()
    assumed = {c.subject.term: None for c in Book(rulebook).clauses if c.is_fallback and c.subject}
    why = f"It is one of {len(unread)} sentences past the {_READ} that are read for a question."
    left = Untranslated(quotes=(unread[0].passage,), why=why, affects=tuple(assumed))
    return Rulebook(untranslated=(left,))


def _left_out(untranslated: Sequence[Untranslated]) -> list[str]:
    notes = [
        f"Not translated: “{' '.join(quote.text for quote in left.quotes)}” {left.why}"
        for left in untranslated
    ]
    if more := len(notes[_LISTED:]):
        notes[_LISTED:] = [f"{more} more were not translated. `synergy check` lists them."]
    return notes


def _claims_by_passage(
    rulebook: Rulebook, claims: Sequence[Claim | None]
) -> dict[tuple[str, str], list[str]]:
    """A claim may be several passages, or an item with its lead-in, so words are compared."""
    texts = {claim.id: f" {' '.join(words(claim.text))} " for claim in claims if claim}
    found = {}
    for passage in rulebook.passages:
        wanted = f" {' '.join(words(passage.text))} "
        holding = [id for id, text in texts.items() if wanted in text]
        found[passage.at, passage.text] = sorted(holding, key=lambda id: len(texts[id]))[:1]
    return found


def _key(policy: Policy) -> str:
    return f"compiled/{content_id(policy.text)}"
