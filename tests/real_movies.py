"""Finds the public movie files that lie beside the repository, for tests that need real ones."""

import os
from pathlib import Path

import pytest

FOLDER = Path(__file__).resolve().parents[2] / "shared" / "movies"


def real_movie(relative_path=""):
    """A file or folder in ../shared/movies. Call it inside a test: it skips if that is absent."""
    path = FOLDER / relative_path
    if not path.exists():
        if os.environ.get("DIRECTOR_ASYNC_REQUIRE_MOVIES") == "1":
            pytest.fail(f"{path} is missing, and DIRECTOR_ASYNC_REQUIRE_MOVIES=1 forbids skipping")
        pytest.skip(f"{path} is missing")
    return path
