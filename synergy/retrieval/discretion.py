"""What of a member's query may go to the web."""

from collections.abc import Sequence

from synergy.journal.history import History
from synergy.tables.storage import Table
from synergy.text.words import spaced, terms

_PUBLIC = ("web", "note", "rule")


def public_words(query: str, history: History, tables: Sequence[Table]) -> str:
    """Without any figure, and without any word of the user's files, facts or tools' results.

    The title, the agenda's questions and the names of columns are no facts, so their words stay.
    """
    started, runs = history.started, dict.fromkeys([history, history.payer])
    stock = (question for phase in history.scenario.phases for question in phase.questions)
    own = () if started.is_member else started.questions  # A team's task is a model's words.
    columns = (spaced(field.name) for table in tables for field in table.profile.fields)
    public = terms(" ".join([started.title, *own, *stock, *columns]))
    sources = (s for run in runs for s in run.sources.values() if s.kind not in _PUBLIC)
    private = frozenset[str]().union(*(terms(source.text) for source in sources)) - public
    kept = (
        w for w in query.split() if terms(w).isdisjoint(private) and not any(map(str.isdigit, w))
    )
    return text if terms(text := " ".join(kept)) else ""
