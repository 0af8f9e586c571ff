"""For tests of your own members and teams."""

from synergy.testing.conformance import check_member
from synergy.testing.scripted import ScriptedModel, placeholder
from synergy.testing.trial import take_turn

__all__ = ["ScriptedModel", "check_member", "placeholder", "take_turn"]
