"""One system at one size, in a process of its own, and the checks that the run was whole."""

import os
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from urllib.request import getproxies

from actor import Actor
from call import Json
from cast import MEMBERS
from loopback import Session, StandIn
from outcome import Outcome

_SEED = 1
_SETTINGS = ("SYNERGY_", "OPENAI_", "NEO4J_", "TAVILY_", "LANGCHAIN_", "LANGSMITH_", "OTEL_")
_FIXED = {
    "ANONYMIZED_TELEMETRY": "false",
    "AUTOGEN_DISABLE_RUNTIME_TRACING": "true",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "LANGCHAIN_TRACING_V2": "false",
    "LANGSMITH_TRACING": "false",
    "OTEL_SDK_DISABLED": "true",
    "OPENAI_API_KEY": "none",
    "SYNERGY_CACHE": "off",
    "SYNERGY_MODEL": "openai:stand-in",
}


@dataclass(frozen=True)
class System:
    script: str
    setup: str
    options: tuple[str, ...] = ()


@dataclass(frozen=True)
class Trial:
    session: Session
    outcome: Outcome

    def figures(self) -> Json:
        session, outcome, turns = self.session, self.outcome, len(self.outcome.speakers)
        replies = session.actor.member_replies
        figures: Json = {
            "calls": session.calls.total(),
            "prompt_characters": session.characters.total(),
            "largest_prompt": session.largest,
            "member_replies": len(replies),
            "characters_per_reply": round(sum(map(len, replies)) / len(replies)),
            "stored_bytes": outcome.stored_bytes,
            "cpu_ms_per_turn": round(1000 * outcome.cpu_seconds / turns, 1),
        }
        if outcome.encoder_seconds is None:
            return figures
        rest = outcome.cpu_seconds - outcome.encoder_seconds
        return figures | {
            "cpu_ms_per_turn_without_encoders": round(1000 * rest / turns, 1),
            "calls_by_purpose": dict(session.calls.most_common()),
            "characters_by_purpose": dict(session.characters.most_common()),
            **outcome.counts,
        }


def run_trial(
    server: StandIn, python: str, system: System, turns: int, latency: float = 0
) -> Trial:
    label = " ".join([system.script, str(turns), *system.options])
    print(label, file=sys.stderr)
    server.session = session = Session(Actor(turns, _SEED), latency)
    with tempfile.TemporaryDirectory() as folder:
        script = Path(__file__).with_name(system.script)
        status = subprocess.run(
            [python, script, folder, str(turns), *system.options],
            env=environment(server.url, Path(folder) / "home"),
            stdout=sys.stderr,
        ).returncode
        if session.faults:
            raise SystemExit(f"{label}: the stand-in failed with {session.faults[0]}")
        if status:
            raise SystemExit(f"{label}: it exited with status {status}.")
        outcome = Outcome.load(Path(folder))
    spoke, replies = Counter(outcome.speakers), len(session.actor.member_replies)
    if spoke.total() != turns or replies < turns:
        raise SystemExit(f"{label}: {spoke.total()} turns and {replies} replies, not {turns}.")
    shares = [spoke[member.name] for member in MEMBERS]
    if max(shares) - min(shares) > 1:
        raise SystemExit(f"{label}: the turns did not go round: {dict(spoke)}.")
    return Trial(session, outcome)


def environment(url: str, home: Path) -> dict[str, str]:
    """The user's own settings are dropped, save where the model files are."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if name == "SYNERGY_MODEL_DIR" or not name.startswith(_SETTINGS)
    }
    if proxies := getproxies():
        kept["no_proxy"] = f"127.0.0.1,{proxies.get('no', 'localhost')}"
    return kept | _FIXED | {"OPENAI_BASE_URL": url, "SYNERGY_HOME": str(home)}
