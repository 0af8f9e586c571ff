"""The solver's process: one JSON program a line in, one JSON reply a line out."""

import contextlib
import json
import sys
import time

import clingo


def _plain(symbol: clingo.Symbol) -> object:
    if symbol.type == clingo.SymbolType.Number:
        return symbol.number
    if symbol.type == clingo.SymbolType.String:
        return symbol.string
    return [symbol.name, *map(_plain, symbol.arguments)]


def _solve(program: str) -> dict[str, object]:
    messages: list[str] = []
    control = clingo.Control(logger=lambda _, message: messages.append(message))
    try:
        control.add(program)
        control.ground()
    except RuntimeError as error:
        return {"error": " ".join((messages[0] if messages else str(error)).split())}
    with control.solve(yield_=True) as models:
        for model in models:
            return {"atoms": [_plain(atom) for atom in sorted(model.symbols(shown=True))]}
    return {"error": "it has no answer set."}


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
        print(json.dumps(_solve(json.loads(line))), flush=True)


if __name__ == "__main__":
    _serve(float(sys.argv[1]), int(sys.argv[2]))
