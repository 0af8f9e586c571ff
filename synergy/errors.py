"""The exceptions. Each message is one line that a user can act on."""


class SynergyError(Exception):
    """Base of every error that Synergy raises on purpose."""


class InputError(SynergyError):
    """A file, flag or setting is wrong. Nothing was changed."""


class NotFoundError(InputError):
    """There is no run, claim, scenario or comparison of that name."""


class ConflictError(InputError):
    """The request is sound, but the run is in no state for it."""


class RefusedError(InputError):
    """A message from another agent is altered, stale, repeated or not meant for this one."""


class ModelError(SynergyError):
    """A model cannot be fetched or reached, or keeps refusing. The run can be resumed."""


class BadReplyError(ModelError):
    """The model answered, but never in the shape that was asked for."""


class BadRequestError(ModelError):
    """The server refuses this request, and may take others."""


class ContextOverflowError(ModelError):
    """The prompt is longer than the model can read."""


class PluginError(SynergyError):
    """A user's code raised, hung or returned nonsense. It costs one step, never the run."""


class HangError(PluginError):
    """It did not return in time, so what it has done is unknown."""


class NoReplyError(SynergyError):
    """Every member has failed, so there is nothing to conclude from. The run can be resumed."""


class ToolError(SynergyError):
    """A tool is unknown, was given wrong arguments, failed or was refused."""


class WaitingError(SynergyError):
    """The run waits for a person."""


class StoreError(SynergyError):
    """A database or the registry cannot be reached, or refuses. The run can be resumed."""


class DamagedError(SynergyError):
    """A run's events cannot be read."""


class LimitError(SynergyError):
    """A limit on turns, tokens or time was reached."""


class LogicError(SynergyError):
    """A statement is not valid logic, or the solver gave up on a program."""


class QueryError(InputError):
    """SQL or a sum is refused, is wrong, or took too long."""
