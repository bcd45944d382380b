import itertools
import random
import time

import pytest

from director_async import NotDeterministic, explore

from .scenarios import downloads


def test_pythons_random_is_named():
    def on_done(win, seen):
        assert random.random() < 0.5

    with pytest.raises(NotDeterministic, match="Python's `random`"):
        explore(downloads(on_done))


def test_the_wall_clock_is_caught_with_no_failure():
    def on_done(win, seen):
        win.globals["loaded at"] = time.perf_counter_ns()

    with pytest.raises(NotDeterministic, match="global loaded at"):
        explore(downloads(on_done))


@pytest.mark.parametrize("fails", [lambda n: n == 40, lambda n: n >= 40], ids=["once", "for good"])
def test_state_that_outlives_a_run_is_not_reported_as_a_race(fails):
    counter = itertools.count()

    def on_done(win, seen):
        assert not fails(next(counter))

    with pytest.raises(NotDeterministic):
        explore(downloads(on_done))


def test_state_that_only_changes_the_trace_shows_at_the_end():
    counter = itertools.count()
    with pytest.raises(NotDeterministic, match='put "True"'):
        explore(downloads(lambda win, seen: win.put(next(counter) > 20)), runs=30)


def test_addresses_and_cycles_make_no_difference():
    kept = []

    def on_done(win, seen):
        kept.append(thing := object())
        win.put(thing)
        win.globals["things"] = things = [thing, {thing}]
        rooms = [[] for _ in range(30)]
        for room in rooms:
            room += rooms
        things += [things, rooms]

    assert explore(downloads(on_done), runs=10, detect="outcome").failure is None
