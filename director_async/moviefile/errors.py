"""The one error that reading a movie file raises."""

from collections.abc import Iterator
from contextlib import contextmanager

from director_async.model.errors import InputError
from director_async.model.text import printable


class MovieFileError(InputError):
    """A file is missing, corrupt, past a limit or of a kind that is not read. One line long."""


@contextmanager
def about_file(name: str) -> Iterator[None]:
    """Completes the errors raised inside, which are sentences that lack their subject."""
    try:
        yield
    except MovieFileError as error:
        raise MovieFileError(printable(f"{name} {error}")) from error
    except OSError as error:
        raise MovieFileError(printable(f"{name} cannot be read: {error.strerror}")) from error
