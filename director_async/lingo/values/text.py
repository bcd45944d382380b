"""Text as Lingo compares it."""

from unicodedata import normalize

from director_async.lingo import limits

_PLAIN_LETTERS = {code: normalize("NFD", chr(code))[0] for code in range(0xC0, 0x250)}


def folded(text: str) -> str:
    """Without letter case."""
    if len(text) > limits.LONG_TEXT:
        limits.check_resources()
    return text.lower()


def searchable(text: str) -> str:
    """Without letter case or diacritical marks, and as long as it was."""
    return folded(text if text.isascii() else text.translate(_PLAIN_LETTERS))
