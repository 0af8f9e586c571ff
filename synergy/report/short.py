"""A run's answer in a few paragraphs of Markdown, with its sources."""

from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.report.document import Citations, escape

_QUOTED = 200


def in_short(history: History) -> str:
    cite, parts = Citations(history), []
    for assigned, done in history.turns():
        if assigned.question in history.started.questions and done.claims:
            parts.append(f"**{escape(assigned.question)}** {escape(cite.prose(done.claims))}")
    if decided := history.last(ev.Decided):
        reason = escape(cite.prose(decided.reason.claims))
        parts.append(f"**Decision: {escape(decided.choice)}.** {reason}")
    if concluded := history.last(ev.Concluded):
        parts.append(escape(cite.prose(concluded.synthesis.claims)))
        listed = enumerate(concluded.priorities, 1)
        parts.append("\n".join(f"{n}. {escape(cite.prose(p.claims))}" for n, p in listed))
    cited = enumerate((history.sources[id] for id in cite.order), 1)
    parts.append(
        "\n".join(f"- ⟨{n}⟩ {escape(s.cited)}: {escape(_opening(s.text))}" for n, s in cited)
    )
    parts.append("† marks an assumption." * any("†" in part for part in parts))
    return "\n\n".join(filter(None, parts))


def _opening(text: str) -> str:
    return text if len(text) <= _QUOTED else f"{text[:_QUOTED].rsplit(' ', 1)[0]}…"
