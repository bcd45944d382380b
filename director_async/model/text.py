"""Text from a movie or a script, made safe to show."""


def printable(text: str, keep: str = "") -> str:
    """Spell out control characters, but for those in `keep`, so that none can steer a terminal."""
    if text.isprintable():
        return text
    return "".join(
        char if char.isprintable() or char in keep else repr(char)[1:-1] for char in text
    )
