"""Reads Director movie and cast files into plain data."""

from director_async.moviefile.data import (
    CUE_END,
    CUE_NEXT,
    Behavior,
    CastLibrary,
    CuePoint,
    Handler,
    Instruction,
    Label,
    Member,
    MemberRef,
    MemberType,
    MovieFile,
    Rect,
    Run,
    Score,
    Script,
    ScriptKind,
    Span,
    SpriteState,
    Tempo,
    TempoKind,
    Transition,
)
from director_async.moviefile.disassembly import disassemble
from director_async.moviefile.errors import MovieFileError
from director_async.moviefile.folders import CAST_SUFFIXES, MOVIE_SUFFIXES, Folders
from director_async.moviefile.loading import load, read_file
from director_async.moviefile.opcodes import Op, PutMode, VariableKind
from director_async.moviefile.parser import parse

__all__ = [
    "CAST_SUFFIXES",
    "CUE_END",
    "CUE_NEXT",
    "MOVIE_SUFFIXES",
    "Behavior",
    "CastLibrary",
    "CuePoint",
    "Folders",
    "Handler",
    "Instruction",
    "Label",
    "Member",
    "MemberRef",
    "MemberType",
    "MovieFile",
    "MovieFileError",
    "Op",
    "PutMode",
    "Rect",
    "Run",
    "Score",
    "Script",
    "ScriptKind",
    "Span",
    "SpriteState",
    "Tempo",
    "TempoKind",
    "Transition",
    "VariableKind",
    "disassemble",
    "load",
    "parse",
    "read_file",
]
