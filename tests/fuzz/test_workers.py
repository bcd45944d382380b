import os
import signal
import sys
import threading

import pytest

from benchmarks.races.downloads import late_reply
from director_async import InputError, explore, survey_orders

from .scenarios import downloads, harmless


def finding(report):
    return report.runs, report.orders, report.failure and report.failure.schedule


def test_a_seed_gives_the_same_finding_with_any_number_of_jobs():
    alone = explore(late_reply(repaired=False), seed=2)
    assert alone.runs > 30, "the search must be long enough to learn from earlier runs"
    assert finding(explore(late_reply(repaired=False), seed=2, jobs=3)) == finding(alone)


def test_surveys_and_enumeration_are_the_same_with_jobs():
    settings = {"strategy": "exhaustive", "step": 100}
    assert survey_orders(harmless(), jobs=2, **settings) == survey_orders(harmless(), **settings)


def test_a_worker_that_dies_is_a_clear_error():
    parent = os.getpid()
    scenario = downloads(lambda win, seen: os.getpid() == parent or os._exit(1))
    with pytest.raises(InputError, match="a worker process died"):
        explore(scenario, jobs=2)


def test_without_fork_a_scenario_travels_by_value_or_is_refused(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    assert explore(harmless(), runs=3, jobs=2).runs == 3
    lock = threading.Lock()
    with pytest.raises(InputError, match=r"cannot be sent to other processes: .*lock"):
        explore(downloads(lambda win, seen: lock.locked()), jobs=2)


def test_a_dask_campaign_survives_the_loss_of_a_worker():
    distributed = pytest.importorskip("distributed")
    scenario = late_reply(repaired=False)
    cluster = distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster:
        victim = cluster.workers[0].pid

        def progress(runs):
            if runs == 15:
                os.kill(victim, signal.SIGKILL)

        report = explore(scenario, seed=2, scheduler=cluster.scheduler_address, progress=progress)
    assert report.runs > 30
    assert finding(report) == finding(explore(scenario, seed=2))


def test_a_malformed_scheduler_address_is_refused():
    pytest.importorskip("distributed")
    with pytest.raises(InputError, match="cannot use the Dask scheduler at 'nonsense://x'"):
        explore(harmless(), scheduler="nonsense://x")
