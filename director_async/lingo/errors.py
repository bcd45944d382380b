"""What goes wrong in a script, and whose fault it is."""

from director_async.model.errors import NotSupported


class ScriptError(Exception):
    """A fault of the movie: Director would have shown its "Script error" alert."""

    def __init__(self, problem: str) -> None:
        super().__init__(problem)
        self.problem = problem
        self.handlers: list[str] = []  # where it arose, then the callers

    def __str__(self) -> str:
        return f"{self.problem}, in {self.handlers[0]}" if self.handlers else self.problem


class Exhausted(ScriptError):
    """Out of time or memory. Director would hang or crash, so no alertHook hears of it."""


class Unsupported(ScriptError, NotSupported):
    """No fault of the movie: it uses something that this interpreter lacks."""

    def __str__(self) -> str:
        return f"not supported: {super().__str__()}"
