"""Synergy's figures over the peers', and each system's growth, for the sizes that were run."""

from call import Json

Figures = dict[str, dict[int, Json]]
"""By system, then by number of turns."""


def ratios(figures: Figures) -> Json:
    return {
        "characters_for_ten_times_the_turns": {
            name: {
                f"{turns}_to_{10 * turns}": _over(sizes[10 * turns], fewer, "prompt_characters")
                for turns, fewer in sizes.items()
                if 10 * turns in sizes
            }
            for name, sizes in figures.items()
        },
        "synergy_over": {
            name: {
                turns: _against(ours, sizes[turns])
                for turns, ours in figures.get("synergy", {}).items()
                if turns in sizes
            }
            for name, sizes in figures.items()
            if name != "synergy"
        },
    }


def _against(ours: Json, theirs: Json) -> Json:
    without = ours["cpu_ms_per_turn_without_encoders"] / theirs["cpu_ms_per_turn"]
    return {
        "prompt_characters": _over(ours, theirs, "prompt_characters"),
        "cpu": _over(ours, theirs, "cpu_ms_per_turn"),
        "cpu_without_encoders": round(without, 3),
    }


def _over(first: Json, second: Json, key: str) -> float:
    return round(float(first[key] / second[key]), 3)
