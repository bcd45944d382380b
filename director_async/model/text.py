"""Text for people to read, and that of a movie or a script made safe to show."""

import re

_ADDRESS = re.compile(r"\b0x[0-9a-f]{6,}", re.IGNORECASE)


def without_addresses(text: str) -> str:
    """An object's address differs from run to run."""
    return _ADDRESS.sub("0x...", text)


def printable(text: str, keep: str = "") -> str:
    """Spell out control characters, but for those in `keep`, so that none can steer a terminal."""
    if text.isprintable():
        return text
    return "".join(
        char if char.isprintable() or char in keep else repr(char)[1:-1] for char in text
    )


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
