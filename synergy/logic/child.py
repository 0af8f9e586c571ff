"""The solver's process: one JSON request a line in, one JSON reply a line out."""

import contextlib
import json
import sys
import time
from collections.abc import Sequence

import clingo

from synergy.errors import LogicError
from synergy.logic.circuits import search


def _plain(symbol: clingo.Symbol, seen: dict[clingo.Symbol, object]) -> object:
    """Each look into a symbol is a call into C, so what was seen is kept."""
    if (known := seen.get(symbol)) is not None:
        return known
    kind = symbol.type
    if kind == clingo.SymbolType.Function:
        name = "-" * symbol.negative + symbol.name
        found: object = [name, *(_plain(part, seen) for part in symbol.arguments)]
    elif kind == clingo.SymbolType.Number:
        found = symbol.number
    else:
        found = symbol.string if kind == clingo.SymbolType.String else str(symbol)
    seen[symbol] = found
    return found


def _grounded(program: str) -> clingo.Control:
    errors: list[str] = []

    def log(code: clingo.MessageCode, message: str) -> None:
        if code == clingo.MessageCode.RuntimeError:
            errors.append(message)

    control = clingo.Control(["0", "--opt-strategy=usc", "--warn=none"], logger=log)
    try:
        control.add(program)
        control.ground()
    except RuntimeError as error:
        raise LogicError(" ".join((errors[0] if errors else str(error)).split())) from error
    return control


def _solve(program: str) -> dict[str, object]:
    """What holds in all the best answer sets, and the contradictions that any of them has."""
    control = _grounded(program)
    options = control.configuration.solve

    def last(mode: str, optimum: str) -> tuple[Sequence[clingo.Symbol], list[int]] | None:
        options.enum_mode, options.opt_mode = mode, optimum  # type: ignore[union-attr]
        with control.solve(yield_=True) as models:
            for model in models:
                if optimum == "opt" and not any(model.cost):
                    return (), model.cost
            best = models.last()
            return (list(best.symbols(shown=True)), best.cost) if best else None

    if (best := last("auto", "opt")) is None:
        return {"certain": None}
    bound = ",".join(["enum", *map(str, best[1])])
    certain = last("cautious", bound)
    possible = last("brave", bound) if any(best[1]) else None
    clashes = [atom for atom in possible[0] if atom.match("_clash", 1)] if possible else []
    seen: dict[clingo.Symbol, object] = {}
    return {
        "certain": [_plain(atom, seen) for atom in sorted(certain[0] if certain else ())],
        "clashes": [_plain(atom.arguments[0], seen) for atom in sorted(clashes)],
    }


def _reply(task: str, text: str) -> dict[str, object]:
    try:
        if task == "solve":
            return _solve(text)
        if task == "search":
            return {"found": search(*json.loads(text))}
        from synergy.logic.tracing import read

        if task == "check":
            _grounded(text)
        return {"rules": read(text) if task == "read" else []}
    except LogicError as error:
        return {"error": str(error)}


def _limit(name: str, amount: int) -> None:
    """Where the system lacks a limit, the parent's timer still holds."""
    with contextlib.suppress(ImportError, ValueError, OSError):
        import resource

        kind = getattr(resource, name)
        resource.setrlimit(kind, (amount, resource.getrlimit(kind)[1]))


def _serve(seconds: float, megabytes: int) -> None:
    _limit("RLIMIT_AS", megabytes * 2**20)
    _limit("RLIMIT_CORE", 0)
    for line in sys.stdin:
        # This ends a runaway program even if the parent was killed.
        _limit("RLIMIT_CPU", int(time.process_time() + seconds) + 2)
        print(json.dumps(_reply(*json.loads(line))), flush=True)


if __name__ == "__main__":
    _serve(float(sys.argv[1]), int(sys.argv[2]))
