"""What goes wrong in a script, and whose fault it is."""

from director_async.model.errors import InputError, NotSupported


class ScriptError(Exception):
    """A fault of the movie: Director would have shown its "Script error" alert."""

    def __init__(self, problem: str) -> None:
        super().__init__(problem)
        self.problem = problem
        self.handlers: list[str] = []  # where it arose, then the callers

    def __str__(self) -> str:
        return f"{self.problem}, in {self.handlers[0]}" if self.handlers else self.problem


class Exhausted(ScriptError):
    """A runaway. Director would hang or crash, so no alertHook hears of it."""


class TooCostly(Exhausted, InputError):
    """Out of memory or processor time. That would not replay, so the movie is refused instead."""


class Unsupported(ScriptError, NotSupported):
    """No fault of the movie: it uses something that this interpreter lacks."""

    def __str__(self) -> str:
        return f"not supported: {super().__str__()}"
