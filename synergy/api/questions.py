"""Asking and searching outside a run, by the same paths that members use."""

from collections.abc import Sequence
from contextlib import aclosing, closing
from pathlib import Path

from synergy.api.blocking import finish
from synergy.api.run import many, read_history
from synergy.errors import InputError
from synergy.files import as_typed
from synergy.journal.events import Learned
from synergy.journal.history import History
from synergy.knowledge.given import program_claims
from synergy.knowledge.questions import Knowledge
from synergy.knowledge.support import Support
from synergy.logic.sandbox import Sandbox
from synergy.models.gateway import Gateway
from synergy.prompts import render
from synergy.records import Answer, Claim, Evidence, Limits
from synergy.retrieval import corrective
from synergy.retrieval.documents import check_paths
from synergy.retrieval.index import Collection
from synergy.settings import Settings
from synergy.team.facts import Facts
from synergy.team.loading import built_in, load_scenario
from synergy.team.located import suggest

_TRANSLATIONS = 200


def ask(
    question: str,
    *,
    run: str | None = None,
    facts: Sequence[str | Path] = (),
    docs: Sequence[str | Path] = (),
    settings: Settings | None = None,
) -> Answer:
    """Answer from a run's claims and from files of facts, or failing that from documents."""
    settings = settings or Settings.load()
    question = _checked(question)
    if not (run or facts or docs):
        raise InputError("There is nothing to answer from. Give --run, --facts or --docs.")
    # This history has no listener, so the run's journal and its limits stay untouched.
    history = read_history(run, settings) if run else History("")
    history.limits = Limits()
    stated = Facts()
    for file in many(facts):
        stated.add_file(Path(file).expanduser())
    sources = [source.model_copy(update={"run": history.run}) for source in stated.sources]
    history.record(Learned(claims=tuple(map(Claim.given, sources)), sources=tuple(sources)))
    with closing(Sandbox()) as sandbox:
        for program in stated.programs:
            history.record(program_claims(program, history.run, sandbox))
    paths = tuple(dict.fromkeys(history.docs + check_paths(many(docs))))
    model = Gateway(settings.model or history.model or "local", settings, history)
    return finish(_answer(question, history, paths, model, settings))


def search(
    query: str,
    *,
    docs: Sequence[str | Path] = (),
    role: str | None = None,
    scenario: str | Path | None = None,
    k: int = 5,
    settings: Settings | None = None,
) -> Evidence:
    """Search documents and a role's notes. The role is from `scenario`, or a built-in one."""
    settings = settings or Settings.load()
    query = _checked(query)
    if k < 1:
        raise InputError("The number of passages must be at least 1.")
    if not (docs or role):
        raise InputError("There is nothing to search. Give --docs or --role.")
    model = Gateway(settings.model or "local", settings, History(""))
    collections = (
        [Collection(settings.home, "team", check_paths(many(docs)), "document")] if docs else []
    )
    collections += [_notes(role, scenario, settings)] if role else []

    async def work() -> Evidence:
        async with aclosing(model):
            return await corrective.search(query, collections, k, model, settings)

    evidence = finish(work())
    skipped = [note for collection in collections for note in collection.notes]
    return evidence.model_copy(update={"notes": (*skipped, *evidence.notes)})


async def _answer(
    question: str, history: History, docs: Sequence[str], model: Gateway, settings: Settings
) -> Answer:
    async with aclosing(model):
        known = None
        if history.claims or not docs:
            with closing(Knowledge(history, settings)) as knowledge:
                known = await knowledge.ask(question, model, "", _TRANSLATIONS)
            if known.verdict not in (None, "unknown") or not docs:
                return known
        collection = Collection(settings.home, "team", docs, "document")
        evidence = await corrective.search(
            question, [collection], model.profile.passages, model, settings
        )
        notes = (*(known.notes if known else ()), *collection.notes, *evidence.notes)
        if known and known.verdict is None and evidence.grade != "correct":
            return known
        if not evidence.passages:
            text = "No evidence was found."
            return Answer(
                question=question, answer=text, verdict="unknown", route="documents", notes=notes
            )
        prompt = render("answer", question=question, passages=evidence.passages)
        reply = await model.write("answer", [("user", prompt)], 45 * model.profile.reply_sentences)
        return Answer(
            question=question,
            answer=Support(evidence.passages).mark(reply),
            verdict=None,
            route="web"
            if all(passage.kind == "web" for passage in evidence.passages)
            else "documents",
            sources=evidence.passages,
            notes=notes,
        )


def _notes(name: str, scenario: str | Path | None, settings: Settings) -> Collection:
    scenarios = map(load_scenario, [scenario] if scenario else built_in())
    roles = {key: role for loaded in scenarios for key, role in loaded.roles.items()}
    for key, role in roles.items():
        if name.lower() in (key.lower(), role.name.lower()):
            return Collection(settings.home, key, role.documents, "note")
    raise InputError(
        f"There is no role {name!r}. {suggest(name, [*roles, *(r.name for r in roles.values())])}"
    )


def _checked(text: str) -> str:
    if not text.strip() or len(text) > 2000:
        raise InputError("A question or query needs 1 to 2,000 characters.")
    return " ".join(as_typed(text).split())
