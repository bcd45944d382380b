"""The one error that reading a movie file raises."""

from collections.abc import Iterator
from contextlib import contextmanager


class MovieFileError(ValueError):
    """A file is missing, corrupt, past a limit or of a kind that is not read. One line long."""


def printable(text: str) -> str:
    """Spells out line breaks and control characters, so that a movie cannot steer a terminal."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


@contextmanager
def about_file(name: str) -> Iterator[None]:
    """Completes the errors raised inside, which are sentences that lack their subject."""
    try:
        yield
    except MovieFileError as error:
        raise MovieFileError(printable(f"{name} {error}")) from error
    except OSError as error:
        raise MovieFileError(printable(f"{name} cannot be read: {error.strerror}")) from error
