"""The one error that reading a movie file raises."""


class MovieFileError(ValueError):
    """A file is missing, corrupt, past a limit or of a kind that is not read. One line long."""
