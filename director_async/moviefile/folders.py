"""Finds the files that a movie names, without ever leaving the folders it may read."""

import os
import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from unicodedata import normalize

MOVIE_SUFFIXES = (".dir", ".dxr", ".dcr")
CAST_SUFFIXES = (".cst", ".cxt", ".cct")

_DEEPEST = 32  # how many of a path's last components are looked at


def _key(name: str) -> str:
    return normalize("NFC", name).casefold()


class Folders:
    """The folders, with everything below them, that a movie may read.

    A movie's text is only ever compared with names listed from these folders; it never becomes
    part of a path. Links that lead outside count as absent.
    """

    def __init__(self, *allowed: Path) -> None:
        self._allowed = [Path(os.path.realpath(folder)) for folder in allowed]

    def allows(self, path: Path) -> bool:
        real = Path(os.path.realpath(path))
        return any(real.is_relative_to(folder) for folder in self._allowed)

    def names_in(self, folder: Path) -> list[str]:
        """Sorted whatever their case. Empty for a folder that is missing or may not be read."""
        return [name for name in self._listing(folder) if self.allows(folder / name)]

    def find(self, written: str, beside: Path, suffixes: Sequence[str] = ()) -> Path | None:
        """The file that `written` means to a movie in the folder `beside`.

        Authors' paths are often absolute and from another machine, so leading folders are dropped
        one by one until the rest is found. The name as written goes first, then with each of
        `suffixes` in place of, or after, its own.
        """
        *folders, name = _components(written) or [""]
        has_known_suffix = PurePosixPath(_key(name)).suffix in (*MOVIE_SUFFIXES, *CAST_SUFFIXES)
        stem = name.rpartition(".")[0] if has_known_suffix else name
        names = [name, *(stem + suffix for suffix in suffixes), *([stem] if suffixes else [])]
        for start in range(len(folders) + 1):
            if folder := self._descend(beside, folders[start:]):
                for candidate in names:
                    if found := self._child(folder, candidate, is_folder=False):
                        return found
        return None

    def find_folder(self, written: str, beside: Path) -> Path | None:
        """The folder that `written` means: relative to `beside`, or absolute and allowed."""
        components = _components(written)
        for root in (Path(os.path.abspath(beside)), *self._allowed):
            prefix = [_key(part) for part in _components(str(root))]
            if [_key(part) for part in components[: len(prefix)]] == prefix:
                return self._descend(root, components[len(prefix) :])
        return None if written.startswith(("/", "\\")) else self._descend(beside, components)

    def _descend(self, folder: Path, components: Sequence[str]) -> Path | None:
        for name in components:
            if name == "..":
                folder = Path(os.path.realpath(folder)).parent
            elif child := self._child(folder, name, is_folder=True):
                folder = child
            else:
                return None
        return folder if self.allows(folder) else None

    def _child(self, folder: Path, name: str, *, is_folder: bool) -> Path | None:
        key = _key(name)
        matches = [each for each in self._listing(folder) if _key(each) == key]
        for match in sorted(matches, key=lambda each: each != name):
            path = folder / match
            if self.allows(path) and (os.path.isdir(path) if is_folder else os.path.isfile(path)):
                return path
        return None

    def _listing(self, folder: Path) -> list[str]:
        try:
            names = os.listdir(folder) if self.allows(folder) else []
        except OSError:
            return []
        return sorted(names, key=lambda name: (_key(name), name))


def _components(written: str) -> list[str]:
    """Splits at any platform's separator. After `@` or a Mac name, each extra colon goes up."""
    written = written.removeprefix("@")
    written = re.sub(r"::+", lambda colons: "/" + "../" * (len(colons[0]) - 1), written)
    return [part for part in re.split(r"[:\\/]", written) if part not in ("", ".")][-_DEEPEST:]
