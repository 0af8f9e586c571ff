"""The statements of a .lp file, built in or the user's own, as claims."""

import re

from synergy.errors import InputError, LogicError
from synergy.files import bundled
from synergy.journal.events import Learned, Program
from synergy.journal.views import EventLog
from synergy.logic.phrases import Phrases, comments_in
from synergy.logic.programs import PREFIX, check_program
from synergy.logic.sandbox import Sandbox
from synergy.records import Claim, Source


def load_library(name: str, history: EventLog, sandbox: Sandbox) -> None:
    """A file of kb/, unless the run has one of that name."""
    if not history.find(Learned, key := f"rules/{name}"):
        history.record(program_claims(library(name), history.run, sandbox), key)


def phrases(history: EventLog) -> Phrases:
    """Those of the files that have been loaded."""
    loaded = (learned.sources for learned in history.all(Learned))
    return Phrases(sources[-1].text for sources in loaded if sources and sources[-1].kind == "rule")


def library(name: str) -> Program:
    return Program(name=name, text=(bundled("kb") / name).read_text("utf-8"), built_in=True)


def program_claims(program: Program, run: str, sandbox: Sandbox) -> Learned:
    """One claim for each statement. The comment on the line above a rule is its wording.

    The comments that word atoms are one more source, the last.
    """
    try:
        rules = check_program(program.text, sandbox)
    except LogicError as error:
        raise InputError(f"{program.name}:{error}") from error
    lines = ["", "", *program.text.splitlines()]
    claims, sources = [], []
    for rule in rules:
        comment = re.fullmatch(r"\s*%(?!\*)\s*(\w.*\.)\s*", lines[rule.line])
        text = comment[1] if comment and ":-" in rule.text else rule.text
        source = Source.of("rule", f"{program.name}:{rule.line}", rule.text, run)
        changes = {"text": text, "logic": (PREFIX + rule.text,), "internal": program.built_in}
        claims.append(Claim.given(source).model_copy(update=changes))
        sources.append(source)
    if comments := comments_in(program.text):
        sources.append(Source.of("rule", program.name, comments, run))
    return Learned(claims=tuple(claims), sources=tuple(sources))
