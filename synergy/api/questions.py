"""Asking and searching outside a run, by the same paths that members use."""

from collections.abc import Sequence
from contextlib import aclosing, closing
from pathlib import Path
from typing import TypeVar

from langchain_core.messages import HumanMessage

from synergy.analysis.questions import TableReader
from synergy.api import many
from synergy.api.blocking import finish
from synergy.api.ownership import read_history
from synergy.api.profiles import open_gateway, part_for
from synergy.api.supposing import ONLY_RULES, add_suppositions, answer_supposing
from synergy.citations.checking import ReplyChecker
from synergy.errors import InputError
from synergy.files import as_typed
from synergy.journal.events import Learned
from synergy.journal.history import History
from synergy.knowledge.beliefs import questions as beliefs
from synergy.knowledge.questions import Knowledge, is_on_a_topic
from synergy.knowledge.rule_files import program_claims
from synergy.knowledge.supposing import supposed
from synergy.logic.sandbox import Sandbox
from synergy.models.gateway import Gateway
from synergy.prompts import render
from synergy.records import Answer, Claim, Evidence, Limits
from synergy.retrieval import corrective
from synergy.retrieval.collection import Collection, shared_collections, tables_in
from synergy.retrieval.passages import is_row
from synergy.retrieval.shelves import check_paths
from synergy.scenario.facts import Facts, FactSplitter
from synergy.scenario.loading import find_role
from synergy.settings import Settings
from synergy.team.roster import role_collections

_TRANSLATIONS = 200

Noted = TypeVar("Noted", Answer, Evidence)


def ask(
    question: str,
    *,
    run: str | None = None,
    facts: Sequence[str | Path] = (),
    docs: Sequence[str | Path] = (),
    suppose: Sequence[str] = (),
    settings: Settings | None = None,
) -> Answer:
    """Answer from tables, from a run's claims and files of facts, or else from documents.

    Args:
        question: In plain words, of up to 2,000 characters.
        run: The id of a run whose claims and documents are used. The run is not changed.
        facts: Policies and facts: files of sentences, rulebooks or .lp.
        docs: Files and folders of documents and tables, beside what was ingested.
        suppose: Facts that hold for this question only, as sentences or in the logic's notation.
            Each replaces what it contradicts. Nothing is stored.
        settings: The workspace and services to use. None means `Settings.load()`.
    """
    settings = settings or Settings.load()
    question = _checked(question)
    # This history has no listener, so the run's journal and its limits stay untouched.
    history = read_history(run, settings) if run else History("")
    history.limits = Limits()
    stated = Facts(part_for(FactSplitter, settings))
    for file in many(facts):
        stated.add_file(Path(file).expanduser())
    sources = [source.model_copy(update={"run": history.run}) for source in stated.sources]
    history.record(Learned(claims=tuple(map(Claim.given, sources)), sources=tuple(sources)))
    add_suppositions(many(suppose), history)
    with closing(Sandbox()) as sandbox:
        for program in stated.programs:
            history.record(program_claims(program, history.run, sandbox))
        if not supposed(history) and (believed := beliefs.answer(question, history, sandbox)):
            return believed
    paths = tuple(dict.fromkeys(history.docs + check_paths(many(docs))))
    model = open_gateway(settings.model or history.model or "local", settings, history)
    found = shared_collections(settings, paths, library=True)
    if not (run or facts or found):
        raise InputError(
            "There is nothing to answer from. Give --run, --facts or --docs, or ingest."
        )
    skipped = [note for c in found for note in c.notes] if run or facts else _skipped(found)
    policies = [] if is_on_a_topic(question) else stated.policies

    async def work() -> Answer:
        async with aclosing(model):
            with closing(Knowledge(history, settings)) as knowledge:
                notes = await knowledge.policies.load(policies, model)
            return _noted(await _answer(question, history, found, model, settings), notes)

    return _noted(finish(work()), skipped)


def search(
    query: str,
    *,
    docs: Sequence[str | Path] = (),
    role: str | None = None,
    scenario: str | Path | None = None,
    k: int = 5,
    settings: Settings | None = None,
) -> Evidence:
    """Find and grade passages in documents and, if they are poor and web search is on, the web.

    Args:
        query: In plain words, of up to 2,000 characters.
        docs: Files and folders to search, beside what was ingested.
        role: The key or name of a role whose own notes and documents are searched too.
        scenario: Where that role is defined. None means the built-in scenarios.
        k: The most passages to return.
        settings: The workspace and services to use. None means `Settings.load()`.
    """
    settings = settings or Settings.load()
    query = _checked(query)
    if k < 1:
        raise InputError("The number of passages must be at least 1.")
    model = open_gateway(None, settings)
    collections = (
        role_collections(*find_role(role, scenario), settings, library=True) if role else []
    )
    collections[:0] = shared_collections(settings, check_paths(many(docs)), library=True)
    if not (collections or role):
        raise InputError("There is nothing to search. Give --docs or --role, or ingest.")
    skipped = _skipped(collections)

    async def work() -> Evidence:
        async with aclosing(model):
            return await corrective.search(query, collections, k, model, settings)

    evidence = finish(work())
    if not evidence.passages and (files := [f for c in collections for f in c.table_files]):
        names = ", ".join(file.name for file in files[:5])
        skipped.append(f"Questions on tables are for `ask`, which computes the answer: {names}.")
    return _noted(evidence, skipped)


async def _answer(
    question: str, history: History, found: list[Collection], model: Gateway, settings: Settings
) -> Answer:
    if supposed(history):
        answer = await answer_supposing(question, history, model, settings, _TRANSLATIONS)
        is_open = answer.verdict == "unknown" and not answer.rederived
        is_unsaid = found and is_open and ONLY_RULES not in answer.answer
        return _noted(answer, [ONLY_RULES] if is_unsaid else [])
    db, reader = tables_in(found), model.part(TableReader)
    if db and (plain := reader.answer_if_plain(question, db)):
        return plain
    known = None
    if history.claims or not found:
        with closing(Knowledge(history, settings)) as knowledge:
            known = await knowledge.ask(question, model, "", _TRANSLATIONS)
        if known.verdict not in (None, "unknown"):
            return known
    computed = await reader.answer(question, db, model) if db else None
    if computed and computed.sources:
        return computed
    with closing(Knowledge(history, settings)) as knowledge:
        followed = await knowledge.follow(question, model, "", _TRANSLATIONS, found)
    if followed:
        return followed
    if known and not found:
        return known
    fallback = computed or (known if known and known.verdict is None else None)
    evidence = await corrective.search(
        question, found, model.profile.passages, model, settings, web=None if fallback else str
    )
    if computed:  # A model that is shown a few rows would add them up.
        prose = tuple(passage for passage in evidence.passages if not is_row(passage.source))
        is_prose = prose and prose[0] == evidence.passages[0]
        evidence = evidence.model_copy(update={"passages": prose if is_prose else ()})
    if fallback and (evidence.grade != "correct" or not evidence.passages):
        return fallback
    if known and not evidence.passages:
        return _noted(known, evidence.notes)
    return _noted(await _from_passages(evidence, model), known.notes if known else ())


async def _from_passages(evidence: Evidence, model: Gateway) -> Answer:
    question, passages = evidence.query, evidence.passages
    notes = [f"Sent to the web: {evidence.web_query}"] * bool(evidence.web_query)
    notes += evidence.notes
    text = "No evidence was found."
    if passages:
        prompt = render("answer", question=question, passages=passages)
        reply = await model.write(
            "answer", [HumanMessage(prompt)], 45 * model.profile.reply_sentences
        )
        finding = ReplyChecker(passages).check(reply)
        text = finding.marked
        notes += [
            f"No passage says this in so many words: {claim.marked}"
            for claim in finding.claims
            if not claim.is_backed
        ]
    return Answer(
        question=question,
        answer=text,
        verdict=None if passages else "unknown",
        route="web" if passages and all(p.kind == "web" for p in passages) else "documents",
        sources=passages,
        notes=tuple(notes),
    )


def _noted(result: Noted, notes: Sequence[str]) -> Noted:
    return result.model_copy(update={"notes": tuple(dict.fromkeys([*notes, *result.notes]))})


def _skipped(found: Sequence[Collection]) -> list[str]:
    """Notes on what was not read. If nothing could be, they are the error."""
    notes = [note for collection in found for note in collection.notes]
    if found and all(collection.is_unreadable for collection in found):
        raise InputError(" ".join(notes))
    return notes


def _checked(text: str) -> str:
    if not text.strip() or len(text) > 2000:
        raise InputError("A question or query needs 1 to 2,000 characters.")
    return " ".join(as_typed(text).split())
