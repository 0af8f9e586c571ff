"""A user's tools for the soak. Each call leaves a line in a file that no journal knows of."""

import json
import os
import secrets
import time

import synergy


def quote(reference: str) -> str:
    """Ask the port for a quote."""
    return _noted("quote", reference)


@synergy.side_effects
def book(reference: str) -> str:
    """Book a berth."""
    return _noted("book", reference)


def _noted(tool: str, reference: str) -> str:
    receipt = secrets.token_hex(6)
    line = {"tool": tool, "reference": reference, "receipt": receipt, "pid": os.getpid()}
    with open(os.environ["SOAK_LEDGER"], "a") as ledger:
        ledger.write(json.dumps(line) + "\n")
    time.sleep(0.5)  # It has acted, and a kill can still cut it off.
    return f"Receipt {receipt}."
