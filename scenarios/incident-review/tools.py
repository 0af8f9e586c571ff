"""The operations team's tools. Point them at your own monitoring and deployment systems."""

import csv
import json
from pathlib import Path
from typing import Literal

HERE = Path(__file__).parent
SLOW = 1.5


def check_health() -> str:
    """Say which parts of the system were healthy, by their metrics during the incident."""
    with (HERE / "metrics.csv").open(encoding="utf-8") as file:
        slowed = {
            r["part"]: int(r["incident_ms"]) / int(r["usual_ms"]) for r in csv.DictReader(file)
        }
    return "\n".join(
        f"The {part} is healthy."
        if times < SLOW
        else f"The {part} is {times:.0f} times slower than usual."
        for part, times in slowed.items()
    )


def config_changes(service: Literal["checkout", "search"]) -> str:
    """Show what the last release of a service changed in its configuration."""
    configs = json.loads((HERE / "configs.json").read_text("utf-8"))
    *_, (_, old), (release, new) = configs[service].items()
    changes = [
        f"Release {release} changed the {setting} from {old.get(setting)} to {value}."
        for setting, value in new.items()
        if old.get(setting) != value
    ]
    return "\n".join(changes) or f"Release {release} changed no setting."
