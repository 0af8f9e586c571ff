"""Worked examples. Without them, a small model gives the same answer to every brief."""

import json
from collections.abc import Sequence

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from synergy.prompts import render

UNCHANGED = "The group that kept things as they were is"
_CONTROLS = {
    "Members of our gym were split at random. One half kept the paper card, and the other got the "
    "wristband.\nGroups: band, card": "card",
    "Lamp trial. Team k2 is the baseline and worked as usual, while team k1 got daylight lamps."
    "\nGroups: k2, k1": "k2",
    "Should we adopt the short form? We tested it and a video against the long form that we use "
    "now.\nGroups: short, long, video": "long",
    "Does a free sample bring people back? Some shoppers got one, and the rest got nothing."
    "\nGroups: plain, sample": "plain",
}
_DIRECTIONS = {
    "orders": "high",
    "defect rate": "low",
    "wait mins": "low",
    "renewed": "high",
    "lapsed 60d": "low",
    "survey score": "high",
    "spend per visitor": "high",
    "unit cost": "low",
    "returned item": "low",
    "came back": "high",
    "minutes read": "high",
    "escalated": "low",
}
_NAMES = {
    "sales_12: what the shop sold in the 12 weeks after opening": "12-week sales",
    "avg_basket_eur: the value of a basket in euros": "basket value",
    "renewal_2: did the member renew 2 years after joining": "2-year renewal",
}


def on_the_control(brief: str, groups: Sequence[str]) -> list[BaseMessage]:
    return _shown(
        "unchanged",
        {q: f'{UNCHANGED} "{a}".' for q, a in _CONTROLS.items()},
        f"{brief}\nGroups: {', '.join(groups)}",
    )


def on_a_direction(measure: str) -> list[BaseMessage]:
    return _shown("direction", {q: f'"{a}"' for q, a in _DIRECTIONS.items()}, measure)


def on_a_name(line: str) -> list[BaseMessage]:
    return _shown("naming", {q: json.dumps({"answer": a}) for q, a in _NAMES.items()}, line)


def _shown(task: str, examples: dict[str, str], asked: str) -> list[BaseMessage]:
    pairs = ((HumanMessage(q), AIMessage(a)) for q, a in examples.items())
    shown = (message for pair in pairs for message in pair)
    return [SystemMessage(render(f"small/{task}")), *shown, HumanMessage(asked)]
