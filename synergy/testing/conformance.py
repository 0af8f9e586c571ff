"""Whether a member can take every kind of turn that a run may give it."""

from contextlib import ExitStack
from typing import Any

from synergy.api.blocking import finish
from synergy.journal import events as ev
from synergy.prompts import render
from synergy.records.turns import Message, TurnKind
from synergy.settings import Settings
from synergy.testing.scripted import ScriptedModel, placeholder
from synergy.testing.trial import PROBLEM, opened

_ODD_TASK = 'Qu\'en pense Zoë de "{budget}" & <b>100%</b>? \\ 価格'
_TOLD = Message("member", "tell", 'notice("The plan has changed.")')


def check_member(
    member: object,
    task: str = "What should we do first, and why?",
    *,
    problem: str = PROBLEM,
    model: ScriptedModel | None = None,
    **role: Any,
) -> None:
    """Give a member every kind of turn, each twice, and raise AssertionError at the first fault.

    Calls with side effects are refused, not made.

    Args:
        member: Its code, or the name of that as in a scenario.
        task: The task of its first turn.
        problem: The team's problem.
        model: Its model. By default, one that gives placeholders.
        **role: More fields of its role, such as `tools` and `options`.
    """
    turns: list[tuple[TurnKind, str]] = [
        ("task", task),
        ("task", _ODD_TASK),
        ("share", render("boss/share")),
        ("dispute", "Your claim is in dispute. Give your evidence."),
        ("message", "Deal with a message from Colleague."),
    ]

    async def work(settings: Settings) -> None:
        async with opened(member, problem, role, settings) as trial:
            history, roster = trial.run.history, trial.run.roster
            for kind, text in turns:
                about = (history.turns()[0][1].stance.id,) if kind == "dispute" else ()
                assigned = trial.assign(text, kind, about)
                given = [_TOLD] * (kind == "message"), roster.state(assigned.member), False
                said = await trial.reply(assigned, *given)
                asked = history.all(ev.Paused)
                await trial.reply(assigned, *given)
                if again := history.all(ev.Paused)[len(asked) :]:
                    raise AssertionError(
                        "When its turn is done again, as after a resume, it makes a new call. "
                        f"{again[0].pause.text}"
                    )
                trial.take_in(assigned, said)

    with ExitStack() as stack:
        finish(work((model or stack.enter_context(ScriptedModel(otherwise=placeholder))).settings))
