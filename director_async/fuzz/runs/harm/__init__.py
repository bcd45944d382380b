"""Harm that raises nothing, and that no movie means. docs/harm.md defines each kind.

Each detector first takes a cheap look at the finished run, and plays again only if that is suspect.
"""

from collections.abc import Iterable

from director_async.model.verdicts import Detected

from .case import Case
from .early import early
from .storm import storm, upheld
from .stranded import stranded
from .timers import watch_timers

__all__ = ["Case", "harm_in", "upheld", "watch_timers"]

_DETECTORS = {"stranded": stranded, "storm": storm, "early": early}


async def harm_in(case: Case, kinds: Iterable[str]) -> list[Detected]:
    return [found for kind in kinds for found in await _DETECTORS[kind](case)]
