"""The library's own errors. A handler's exception is never wrapped in one of these."""


class InputError(ValueError):
    """Something that a user supplied cannot be used. The message names the cause."""


class ScenarioError(InputError):
    """The description of a run is impossible."""


class NotDeterministic(InputError):
    """One schedule gave two different runs."""


class NotSupported(Exception):
    """A movie needs a feature that its interpreter lacks. It is no fault of the movie."""


class PlaybackError(RuntimeError):
    """A script misused the engine, and the run cannot go on."""


class MovieNotFound(PlaybackError):
    """A script named a movie that no resolver knows."""


class NotAwaited(PlaybackError):
    """A handler called a primitive without `await`."""


class Runaway(PlaybackError):
    """A loop never lets time pass, or nests without end."""


class ReplayDiverged(PlaybackError):
    """A replay did not do what its recording did."""
