"""Events and results shown in a terminal."""

from __future__ import annotations

import logging
import re
import sys
import textwrap
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from collections.abc import Sequence

    from synergy import Event, RunResult
    from synergy.journal.events import Contributed
    from synergy.records import ProofStep
    from synergy.records.turns import Pause
    from synergy.report.memo import Memo

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str, *, err: bool) -> str:
    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    return _CONTROL.sub("", text).encode(encoding, "replace").decode(encoding)


def say(text: str, *, err: bool = False, label: str = "", **style: Any) -> None:
    """Print text as text: a model or a document cannot send the terminal an escape sequence."""
    label, text = printable(label, err=err), printable(text, err=err)
    gap = " " if text[:1].strip("\n") else ""
    head = click.style(label + gap, bold=True) if label else ""
    click.echo(head + click.style(text, **style), err=err)


class Narrator:
    """Tells a run event by event, with the tokens used so far."""

    def __init__(self, *, err: bool, earlier: list[Event]) -> None:
        self._err = err
        self._tokens = sum(map(_cost, earlier))
        self._heading, self._has_verdict = 0, False

    def tell(self, event: Event) -> None:
        self._tokens += _cost(event)
        if event.type == "tested":
            from synergy.decisions.results import result

            self._say(result(event), label=f"Solver on {event.hypothesis.name}:")
        elif event.type == "studied":
            self._has_verdict = bool(event.study.design or event.study.doubt)
            found = (f"  {finding.id}. {finding.text}" for finding in event.study.findings)
            self._say(
                "\n".join(filter(None, [event.study.reading, event.study.doubt, *found])), dim=True
            )
        elif event.type == "judged" and event.verdict:
            self._say(event.verdict.name, label="The rules' verdict:")
        elif event.type == "recommended" and not self._has_verdict:
            self._say(", ".join(event.answer.names) or "nothing", label="The rules recommend:")
        elif event.type == "disputed":
            self._say(
                f"{len(event.claims)} claims on {event.about}.", label="Disputed:", fg="yellow"
            )
        elif event.type == "phase_opened":
            self._say(
                f"\n== {event.stage.phase} (cycle {event.stage.cycle}) ==", bold=True, fg="cyan"
            )
        elif event.type == "ruled":
            said = event.reason.text if event.reason else "The round is over."
            self._say(said, label=f"\n{event.by} on {event.dispute.about}:")
        elif event.type == "retracted":
            self._say(f"  A claim was retracted: {event.reason}.", dim=True)
        elif event.type == "weighed":
            self._say(f"  {event.option}: {event.verdict}", dim=True)
        elif event.type == "nested" and event.event.type == "contributed":
            self._say(f"  {event.event.member}: {event.event.contribution.response}", dim=True)
        elif event.type == "assigned":
            self._heading = event.turn
            self._say(event.topic, label=f"\nTurn {event.turn}, {event.member}:")
            if event.question not in (None, event.task):
                self._say(event.task, label="  Task:")
        elif event.type == "asked":
            self._say(f"  asked the {event.answer.route}: {event.answer.question}", dim=True)
        elif event.type == "web_searched":
            self._say(f"  searched the web: {event.query}", dim=True)
        elif event.type == "answered" or event.type == "spoke":
            for sentence in dict.fromkeys(event.corrects.values()):
                self._say(sentence, label="Taken as a correction:", fg="yellow")
        elif event.type == "tool_started":
            self._say(f"  {event.call.member} calls {event.call.written}", dim=True)
        elif event.type == "tool_finished" and event.status != "done":
            self._say(f"  {event.call.tool} gave no result. {event.text}", fg="yellow")
        elif event.type == "profiled":
            for table in event.tables:
                self._say(table.text, dim=True)
        elif event.type == "contributed":
            self._reply(event)
        elif event.type == "phase_closed" and event.skipped:
            self._say(f"\n{event.stage.phase} is skipped, as {event.skipped}.", dim=True)
        elif event.type == "phase_closed" and event.summary.claims:
            self._say(event.summary.marked, label=f"\n{event.by} closes {event.stage.phase}:")
        elif event.type == "turn_failed":
            self._say(f"  Turn {event.turn} failed. {event.reason}", fg="red")
        elif event.type == "noted":
            self._say(f"Note: {event.text}", fg="yellow")
        elif event.type in ("auctioned", "awarded", "settled"):
            from synergy.report.deals import told

            if deal := told(event):
                self._say("".join(f"\n  {line}" for line in deal[1]), label=f"\n{deal[0]}")

    def _reply(self, event: Contributed) -> None:
        said = event.contribution
        if event.turn != self._heading:  # Other turns ran beside it.
            self._say("", label=f"\nTurn {event.turn}, {event.member} replies:")
        self._heading = event.turn
        if event.stance.internal:  # A draft or its review.
            return self._say(textwrap.indent(said.response, "  "), dim=True)
        self._say(event.stance.marked, label="  My Beliefs:")
        for name, view in said.beliefs.colleagues.items():
            self._say(f"    about {name}: {view}", dim=True)
        self._say(event.marked, label="  Response:")
        self._say(" ".join(said.future_work) or "None.", label="  Future Work:")
        self._say(f"  {self._tokens:,} tokens so far", dim=True)

    def _say(self, text: str, **style: Any) -> None:
        say(text, err=self._err, **style)


def _cost(event: Event) -> int:
    if event.type == "called" and not event.cached:
        return event.prompt_tokens + event.completion_tokens
    return 0


def show_proof(steps: Sequence[ProofStep], **style: Any) -> None:
    for number, step in enumerate(steps, 1):
        earlier = ", ".join(str(premise + 1) for premise in step.premises)
        origin = ", ".join(filter(None, (step.by, earlier and f"from {earlier}")))
        is_shown = step.logic.rstrip(".") != step.text.rstrip(".") and len(step.logic) <= 60
        logic = step.logic * is_shown
        say(f"  {number}. {step.text}{origin and f' ({origin})'}  {logic}".rstrip(), **style)


def show_pause(pause: Pause, run: str, *, err: bool) -> None:
    how = {
        "turn": '--answer "..."`, or pass with `--refuse`.',
        **dict.fromkeys(("tool", "award", "work"), "--approve`, or `--refuse`."),
        "replace": "--approve` to replace it, or `--refuse` to keep both.",
    }.get(pause.kind, '--approve`, or `--refuse`. Add what you know with `--answer "..."`.')
    options = f"To favour an option, open your answer with it: {', '.join(pause.options)}."
    if pause.kind == "decision":
        options = f"To decide yourself, give --choose with one of: {', '.join(pause.options)}."
    if pause.kind == "award":
        options = 'To hire none of the bidders, answer "nobody", without --approve.'
    lines = [pause.text, pause.details, options * bool(pause.options)]
    say("\n".join(filter(None, lines)), label="\nWaiting:", err=err)
    say(f"Answer with `synergy resume {run} {how}", err=err)


def show_memo(memo: Memo) -> None:
    """Its Markdown, without the charts and without what only escapes a character."""
    text = re.sub(r"(?m)^!\[.*\n\n?", "", memo.text)
    say("")
    for line in re.sub(r"\\([!-/:-@\[-`{-~])", r"\1", text).splitlines():
        say(line, bold=line.startswith("#"))


def show_result(result: RunResult) -> None:
    """What a team has made is alone on stdout, so that it can be piped."""
    usage, err = result.usage, result.output is not None and not result.choice
    if err:
        from synergy.journal.outputs import as_text

        say("", err=True)
        say(as_text(result.model_dump(mode="json", include={"output"})["output"]))
        doubted = [
            claim
            for claim in result.output_claims
            if claim.reason or claim.unsourced or claim.status == "contradicted"
        ]
        doubted.sort(key=lambda claim: (claim.status != "contradicted", not claim.unsourced))
        for claim in doubted[:5]:
            lack = claim.unsourced and f"No source gives {' or '.join(claim.unsourced)}."
            why = claim.reason or lack or "A source contradicts it."
            say(f"{claim.text} {why}", label="Not backed:", fg="yellow", err=True)
        if doubted[5:]:
            say(f"{len(doubted) - 5} more are not backed. The report has them.", err=True)
    else:
        show_memo(result.memo)
    turns = len(result.turns)
    say(
        f"\nRun {result.id} {result.status}: {turns} turn{'s' * (turns != 1)}, "
        f"{usage.calls} call{'s' * (usage.calls != 1)}, {usage.tokens:,} tokens, {usage.price}.",
        err=err,
    )
    for file in result.output_files:
        say(f"Output: {file}", err=err)
    say(f"Report: {result.report}\n        {result.report_html}", err=err)


class _Terminal(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(self.format(record), err=True)


def log_to_terminal() -> None:
    log, handler = logging.getLogger("synergy"), _Terminal()
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    log.handlers, log.level = [handler], logging.INFO
