"""Members for hosting. They leave what happens to them in the file `diary`."""

import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path


def diary():
    return Path("diary").read_text().splitlines() if Path("diary").exists() else []


@dataclass
class Firm:
    name: str
    price: int = 0
    seconds: float = 60
    fault: str = ""

    def bid(self, task):
        if self.fault == "slow bid":
            time.sleep(6)
        if self.fault == "busy":
            return "We are fully booked."
        return {"price": self.price, "seconds": self.seconds}

    def on_verdict(self, task, won):
        self._note("won" if won else "lost")

    def contribute(self, assignment, desk):
        self._note("works")
        if self.fault == "dies":
            os.kill(os.getpid(), signal.SIGKILL)
        if self.fault == "raises":
            raise ValueError("no van")
        if self.fault == "slow":
            time.sleep(6)
        return "word " * 300_000 if self.fault == "huge" else f"{self.name} says Oban is cheap."

    def _note(self, what):
        with Path("diary").open("a") as file:
            print(self.name, what, file=file)


class Lively(Firm):
    interval = 0.05

    def on_startup(self):
        self._note("starts")

    def on_interval(self):
        self._note("ticks")

    def on_mail(self, sender, text):
        self._note(f"reads {text} from {sender}")

    def on_shutdown(self):
        self._note("stops")


def counter(assignment, desk):
    count = (assignment.state or 0) + 1
    return {"response": f"This is my turn number {count}.", "state": count}
