"""A run's memo as a chat's reply: without its charts, and with its sources."""

from synergy.journal.history import History
from synergy.report import memo, run_memo
from synergy.report.markup import Citations, escape

_QUOTED = 200


def in_short(history: History) -> str:
    cite, draft = Citations(history.sources, history), run_memo.draft(history)
    draft.charts = []
    text = memo.markdown(draft, cite)
    cited = [(f.id, f.table, f.query) for f in history.findings.values() if f.id in cite.findings]
    numbered = enumerate((history.sources[id] for id in cite.order), 1)
    cited += ((str(n), s.cited, s.query or _opening(s.text)) for n, s in numbered)
    sources = (f"- ⟨{mark}⟩ {escape(place)}: {escape(said)}" for mark, place, said in cited)
    return "\n\n".join([text, "\n".join(sources)]).strip()


def _opening(text: str) -> str:
    return text if len(text) <= _QUOTED else f"{text[:_QUOTED].rsplit(' ', 1)[0]}…"
