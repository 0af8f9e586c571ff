"""What the commands share: common options, and errors turned into one line and an exit status."""

import functools
import json
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from typing import Any, NoReturn

import click

import synergy
from synergy.cli.terminal import log_to_terminal, say
from synergy.errors import InputError, SynergyError
from synergy.files import explained
from synergy.libraries import load_fault

Command = Callable[..., None]

model_option = click.option(
    "--model",
    metavar="MODEL",
    help="local (the default), local:PATH_OR_HUB_NAME, or PROVIDER:NAME for openai, anthropic, "
    "gemini, ollama, azure or bedrock.",
)
host_option = click.option(
    "--host", default="127.0.0.1", metavar="ADDRESS", help="Any but loopback needs SYNERGY_TOKEN."
)
docs_option = click.option(
    "--docs",
    multiple=True,
    metavar="PATH",
    help="A document, a table or a folder of them. Repeatable.",
)
facts_option = click.option(
    "--facts",
    multiple=True,
    metavar="FILE",
    help="A policy or facts: sentences, a rulebook or a .lp file. Repeatable.",
)


def problem_options(command: Command) -> Command:
    for option in (
        click.option(
            "--cycles", type=int, default=1, metavar="N", help="Go through the phases N times."
        ),
        click.option("--phase", metavar="NAME", help="Run this phase alone."),
        click.option(
            "--hypothesis",
            "hypotheses",
            multiple=True,
            metavar="TEXT",
            help="With a threshold, or on a difference between the arms. Repeatable.",
        ),
        docs_option,
        click.option(
            "--problem", metavar="TEXT_OR_FILE", help="Your problem, in place of the scenario's."
        ),
    ):
        command = option(command)
    return command


profile_option = click.option(
    "--profile",
    metavar="small|strong",
    help="What the model can do. By default small for a local one, else strong.",
)
_DESIGN = {
    "by": ("COLUMN", "The column with the arms or groups."),
    "control": ("VALUE", "The control arm. It says that the arms were randomised."),
    "metric": ("MEASURE", "A primary measure: COLUMN, COLUMN=VALUE, A/B, median(X) or sum(X)."),
    "guardrail": ("MEASURE", "A measure that must not get worse."),
    "lower-is-better": ("MEASURE", "A measure that should go down."),
    "higher-is-better": ("MEASURE", "One that should go up, though it sounds like a harm."),
    "split": ("SHARES", "The planned split, as 90/10 with the control first, or a=90,b=10."),
    "margin": ("AMOUNT", "The loss that is acceptable, as 2%, 0.5pt or 3."),
    "min-gain": ("AMOUNT", "The least gain that matters. By default 2%."),
    "weight": ("COLUMN", "How often each row came, or how much it counts."),
    "pre": ("COLUMN", "The measure from before the test, for CUPED."),
    "unit": ("COLUMN", "The id of what was assigned."),
    "within": ("COLUMN", "Check the result within these groups only."),
    "table": ("NAME", "The table, if there are several."),
}
_REPEATABLE = ("metric", "guardrail", "lower-is-better", "higher-is-better", "within")


def design_options(command: Command) -> Command:
    """The command gets them as one dict, `experiment`."""

    @functools.wraps(command)
    def gathered(**options: Any) -> None:
        names = [name.replace("-", "_") for name in (*_DESIGN, "totals")]
        design = {name: options.pop(name) for name in names}
        command(experiment=design, **options)

    about = "Whether each row is a total, such as a day's counts."
    made = click.option("--totals/--no-totals", default=None, help=about)(gathered)
    for name, (value, about) in reversed(_DESIGN.items()):
        many = name in _REPEATABLE
        about += " Repeatable." * many
        made = click.option(f"--{name}", multiple=many, metavar=value, help=about)(made)
    return made


def limit_options(command: Command) -> Command:
    for option in (
        click.option("--max-cost", type=float, metavar="USD", help="Stop before spending more."),
        click.option("--max-seconds", type=float, metavar="N", help="Stop after this much work."),
        click.option("--max-tokens", type=int, metavar="N", help="Stop before using more tokens."),
        click.option("--max-turns", type=int, metavar="N", help="Stop after this many turns."),
    ):
        command = option(command)
    return command


def model_options(command: Command) -> Command:
    return model_option(profile_option(command))


def guarded(command: Command) -> Command:
    """Adds --json and --debug. A command with --model gets `settings` in place of its flags."""

    @click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
    @click.option("--debug", is_flag=True, help="Show the traceback of an error.")
    @functools.wraps(command)
    def guard(*, debug: bool, as_json: bool, **options: Any) -> None:
        try:
            if "model" in options:
                model, profile = options.pop("model"), options.pop("profile", None)
                options["settings"] = synergy.Settings.load(model=model, profile=profile)
            command(as_json=as_json, **options)
        except BrokenPipeError:
            sys.exit(1)
        except (Exception, KeyboardInterrupt) as error:
            if debug or click.get_current_context().find_root().params.get("debug"):
                raise
            _fail(error, as_json)

    return guard


def _fail(error: BaseException, as_json: bool) -> NoReturn:
    if isinstance(error, KeyboardInterrupt):
        message = "Interrupted."
    elif isinstance(error, SynergyError | OSError):
        message = " ".join(explained(error).splitlines())
    elif isinstance(error, ImportError):
        message = load_fault(error.name or "a library", error)
    else:
        message = f"Unexpected {type(error).__name__}: {error}. --debug shows where."
    say(f"Error: {message}", err=True)
    if as_json:
        print_json({"error": message})
    sys.exit(2 if isinstance(error, InputError) else 1)


def print_json(value: object) -> None:
    """The value may be a record, or hold some."""
    click.echo(json.dumps(value, indent=2, default=lambda record: record.model_dump(mode="json")))


@contextmanager
def serving(as_json: bool) -> Iterator[Callable[[dict[str, str], str], None]]:
    """Around work that Ctrl-C or SIGTERM ends. It gives the function that says it is ready."""
    out = sys.stdout

    def ready(value: dict[str, str], text: str) -> None:
        if as_json:  # One line, as a script waits for it.
            click.echo(json.dumps(value), out)
        say(text, err=True)

    log_to_terminal()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), redirect_stdout(sys.stderr):  # A user's code may print.
        yield ready


def _inputs(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, str]:
    found: dict[str, str] = {}
    for name, sign, value in (pair.partition("=") for pair in given):
        if not sign or name.strip() in found:
            raise click.BadParameter(f"{name} is given twice." if sign else f"write {name}=VALUE.")
        found[name.strip()] = value
    return found


input_option = click.option(
    "--input",
    "inputs",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_inputs,
    help="The value of {NAME} in the scenario's text. Repeatable.",
)
