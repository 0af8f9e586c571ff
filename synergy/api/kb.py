"""A run's knowledge graph: looking into it, correcting it, and moving it."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from synergy.api import many
from synergy.api.ownership import owned, read_history
from synergy.api.run import create
from synergy.api.working import seal_and_report
from synergy.errors import InputError
from synergy.files import write_text
from synergy.journal.history import History
from synergy.journal.opening import open_journal
from synergy.journal.relations import Merged
from synergy.journal.views import ClaimLog
from synergy.knowledge import exchange
from synergy.knowledge.entities import merging
from synergy.knowledge.entities.documents import Documents
from synergy.knowledge.entities.kept import Kept
from synergy.knowledge.entities.network import Network, latest
from synergy.knowledge.graph import ClaimGraph, server_store
from synergy.knowledge.stores import allowed
from synergy.logic.sandbox import Sandbox
from synergy.records import Claim, Table
from synergy.report.explanation import Explanation, explain
from synergy.report.result import ReportedClaim, reported
from synergy.retrieval.shelves import check_paths
from synergy.settings import Settings


@dataclass(frozen=True)
class KnowledgeBase:
    """A claim is named by its id, the start of its id, or words that only it has."""

    run: str
    settings: Settings = field(repr=False)
    docs: tuple[str, ...] = ()

    def why(self, claim: str) -> Explanation:
        """Show what a claim rests on, and what conflicts with it.

        Args:
            claim: Its id, the start of its id, or words that only it has.
        """
        history = read_history(self.run, self.settings)
        return explain(_named(claim, history)[0], history)

    def retract(self, claim: str, reason: str = "") -> list[ReportedClaim]:
        """Withdraw a claim and what rests on it.

        Returns all that was withdrawn. Hypotheses and the recommendation are derived anew.

        Args:
            claim: Its id, the start of its id, or words that only it has.
            reason: Kept in the journal with the retraction.
        """
        from synergy.api.changing import withdraw

        with owned(self.run, self.settings) as (history, _):
            before, named = set(history.withdrawn), _named(claim, history)
            withdraw([found.id for found in named], reason, history, self.settings)
        gone = (history.claims[id] for id in history.withdrawn if id not in before)
        return [reported(c, history) for c in gone if not c.internal or c.id == named[0].id]

    def cypher(self, query: str) -> Table:
        """Query the graph, on this run's nodes and on what has been read of `docs`.

        Args:
            query: One read-only Cypher statement.
        """
        allowed.checked(query)
        history, kept = self._history(), Kept(self.settings.home)
        if self.docs:
            from synergy.retrieval.collection import shared_collections

            found = shared_collections(self.settings, self.docs, library=False)
            Documents(found, history, kept).recall()
        merging.recall(history, Network(history), kept)
        with closing(ClaimGraph(history, self.settings)) as graph:
            return graph.cypher(query)

    def merges(self) -> list[Merged]:
        """The names that were taken for one thing, in this run and in the workspace's documents."""
        return latest([*self._history().all(Merged), *Kept(self.settings.home).merges().merges])

    def unmerge(self, merge: str) -> Merged:
        """Undo a merge. Its two names then stay apart.

        Args:
            merge: Its id, as `merges` or a proof gives it.
        """
        if not (found := [known for known in self.merges() if known.id == merge.strip()]):
            raise InputError(f"There is no merge {merge!r}. `synergy kb merges` lists them.")
        undone = found[0].model_copy(update={"undone": True})
        if any(known.id == undone.id for known in self._history().all(Merged)):
            with owned(self.run, self.settings) as (history, _):
                history.record(undone, undone.key)
                with closing(ClaimGraph(history, self.settings)) as graph:
                    graph.catch_up()
                seal_and_report(history, self.settings)
        if undone.one.file and undone.other.file:
            with Kept(self.settings.home).editing() as kept:
                kept.merges = latest([*kept.merges, undone])
        return undone

    def rebuild(self) -> int:
        """Build the graph again from the journal. Returns the number of claims."""
        with owned(self.run, self.settings) as (history, _):
            if store := server_store(history, self.settings):
                with closing(store.engine):
                    store.clear()
            with closing(ClaimGraph(history, self.settings)) as graph:
                graph.catch_up()
            return len(history.claims)

    def export(self, file: str | Path | None = None) -> str:
        """The claims, their sources and their history as JSON, which `import_kb` reads.

        Args:
            file: Where to write the JSON too. None only returns it.
        """
        text = exchange.exported(read_history(self.run, self.settings)).model_dump_json(indent=1)
        try:
            if file:
                write_text(Path(file).expanduser(), text + "\n")
        except OSError as error:
            raise InputError(f"Cannot write {file}: {error.strerror}.") from error
        return text

    def _history(self) -> History:
        return read_history(self.run, self.settings) if self.run else History("")


def open_kb(
    run: str | None = None, settings: Settings | None = None, *, docs: Sequence[str | Path] = ()
) -> KnowledgeBase:
    """Open a run's knowledge graph, to look into it, correct it or export it.

    Args:
        run: Its id. None means the latest or, with `docs`, no run.
        settings: The workspace and services to use. None means `Settings.load()`.
        docs: Files and folders whose relations, as far as questions have read them, are included.
    """
    settings = settings or Settings.load()
    runs = open_journal(settings).runs()
    paths = check_paths(many(docs))
    if run is None and paths:
        return KnowledgeBase("", settings, paths)
    if run is None and not runs:
        raise InputError(f"There is no run in {settings.home} yet.")
    if run is not None and run not in runs:
        read_history(run, settings)
    return KnowledgeBase(run or runs[-1], settings, paths)


def import_kb(
    file: str | Path, id: str | None = None, settings: Settings | None = None
) -> KnowledgeBase:
    """Make a finished run of an export, and return its knowledge graph.

    Args:
        file: The JSON that `KnowledgeBase.export` wrote.
        id: For the new run. None means the id that it had.
        settings: The workspace and services to use. None means `Settings.load()`.
    """
    settings = settings or Settings.load()
    with closing(Sandbox()) as sandbox:
        export = exchange.read_export(Path(file).expanduser(), sandbox)
    started, entries = exchange.entries(export, id or export.run)
    imported = KnowledgeBase(create(id or export.run, settings, started, *entries).id, settings)
    if settings.neo4j_uri:
        imported.rebuild()
    return imported


def _named(claim: str, history: ClaimLog) -> list[Claim]:
    """The first claim that fits, and any others in the same words."""
    wanted, claims = _folded(claim), list(history.claims.values())
    found = (
        [c for c in claims if len(wanted) >= 4 and c.id.startswith(wanted)]
        or [c for c in claims if wanted in (_folded(c.text), *map(_folded, c.logic))]
        or [c for c in claims if wanted and wanted in _folded(c.text) and not c.internal]
    )
    texts = {_folded(c.text): c for c in reversed(found)}
    if not found:
        raise InputError(f"Run {history.run} has no claim {claim!r}. `show --json` lists them.")
    if len(texts) > 1:
        some = "; ".join(f'{c.id[:8]} "{c.text[:70]}"' for c in list(texts.values())[:-6:-1])
        raise InputError(f"{len(texts)} claims fit {claim!r}. Name one by its id: {some}")
    return found


def _folded(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".")
