"""Everything that a scenario's movies may read. Each file is parsed once, for all runs."""

from __future__ import annotations

import codecs
import os
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from urllib.parse import quote, unquote

from director_async import Movie, OneOf, Reply, Request, Stall, Window, moviefile
from director_async.lingo.context import Context, context_of
from director_async.lingo.settings import Settings
from director_async.lingo.stage.score import to_movie
from director_async.lingo.vm.linker import Program
from director_async.moviefile import CAST_SUFFIXES, MOVIE_SUFFIXES, Folders, MovieFile

# Scripts see this in place of the real folder, so that a run is the same on every machine.
LOCAL_ROOT = "C:\\Movie\\"
_LONGEST_NAME = 65_536  # with a URL's query; names are cached for longer than a run lasts
_PARTS = 4  # a served file arrives in this many, so that progress bars move


def is_url(name: str) -> bool:
    return name.lower().startswith(("http://", "https://", "ftp://"))


class MovieFiles:
    def __init__(self, home: Path, settings: Settings) -> None:
        self.settings = settings
        self.home = home
        self.folders = Folders(self.home, *settings.serve.values())
        self._programs: dict[int, Program] = {}
        self._read = cache(moviefile.read_file)
        self.text = cache(self._decode)
        self._parse = lru_cache(maxsize=256)(moviefile.parse)
        self._find = lru_cache(maxsize=4096)(self._search)
        self.movie_at = cache(self._load)

    def __reduce__(self) -> tuple[type, tuple[Path, Settings]]:
        """Another process starts with empty caches."""
        return MovieFiles, (self.home, self.settings)

    def linker(self, version: int) -> Callable[[moviefile.Script], Program]:
        def link(script: moviefile.Script) -> Program:
            if id(script) not in self._programs:  # the program keeps its script, and so its id
                self._programs[id(script)] = Program(script, version)
            return self._programs[id(script)]

        return link

    def address_of(self, folder: Path) -> str:
        """What scripts see as `the moviePath`: a URL if the folder is served."""
        for prefix, root in self.settings.serve.items():
            if folder.is_relative_to(root):
                return prefix + "".join(
                    quote(part) + "/" for part in folder.relative_to(root).parts
                )
        below = folder.relative_to(self.home).parts if folder.is_relative_to(self.home) else ()
        return LOCAL_ROOT + "".join(part + "\\" for part in below)

    def find(self, name: str, beside: Path, suffixes: tuple[str, ...] = ()) -> Path | None:
        return self._find(name, beside, suffixes) if len(name) <= _LONGEST_NAME else None

    def names_in(self, name: str, beside: Path) -> list[str]:
        rest, start = self._rooted(name, beside)
        folder = start and self.folders.find_folder(rest, start)
        return self.folders.names_in(folder) if folder else []

    def find_movie(self, name: str, win: Window) -> Movie | None:
        ctx = context_of(win)
        if path := self.find(ctx.movie.locate(name), ctx.movie.folder, MOVIE_SUFFIXES):
            return self.movie_at(path)
        file = self._downloaded(name, ctx)
        return to_movie(file, ctx.movie.folder, self, ctx.movie.locate(name)) if file else None

    def cast(self, name: str, ctx: Context) -> MovieFile | None:
        if file := self._downloaded(name, ctx):
            return file
        path = self.find(ctx.movie.locate(name), ctx.movie.folder, CAST_SUFFIXES)
        return self._parse(self._read(path), path.name) if path else None

    def answer(self, request: Request) -> Reply | OneOf | None:
        """The simulated network's answer from a served folder, or from beside the movie."""
        suffixes = {"movie": MOVIE_SUFFIXES, "preload": CAST_SUFFIXES}.get(request.kind, ())
        path = self.find(request.url.partition("#")[0], self.home, suffixes)
        if path is None:
            return None
        body, settings = self._read(path), self.settings
        usual = Reply(body, after=settings.latency, chunks=_PARTS)
        if settings.stall is None:
            return usual
        stall = Stall(settings.stall)
        return OneOf(usual, Reply(body, after=settings.latency, chunks=_PARTS, stall=stall))

    def _decode(self, path: Path) -> str:
        return self._read(path).removeprefix(codecs.BOM_UTF8).decode("cp1252", "replace")

    def _load(self, path: Path) -> Movie:
        return to_movie(
            moviefile.load(path, self.folders), Path(os.path.abspath(path)).parent, self
        )

    def _downloaded(self, name: str, ctx: Context) -> MovieFile | None:
        url = ctx.movie.locate(name)
        for operation in reversed(ctx.operations.values()):
            if operation.url.partition("#")[0] == url and operation.state == "Complete":
                return self._parse(operation.body, unquote(url.partition("?")[0].split("/")[-1]))
        return None

    def _rooted(self, name: str, beside: Path) -> tuple[str, Path | None]:
        """The rest of a name, and the folder that it starts from."""
        if name.lower().startswith(LOCAL_ROOT.lower()):
            return name[len(LOCAL_ROOT) :], self.home
        if not is_url(name):
            return name, beside
        url = name.partition("?")[0]
        for prefix in sorted(self.settings.serve, key=len, reverse=True):
            if (url + "/").lower().startswith(prefix.lower()):
                return unquote(url[len(prefix) :]), self.settings.serve[prefix]
        return name, None

    def _search(self, name: str, beside: Path, suffixes: tuple[str, ...]) -> Path | None:
        rest, start = self._rooted(name, beside)
        # A server knows no author's paths: a URL's folders must all be there.
        return start and self.folders.find(rest, start, suffixes, exact=is_url(name))
