"""Playing a saved schedule as the fuzzer did, with its detectors."""

from functools import partial

from director_async import InputError, Scenario, Sink, run_virtual
from director_async.engine.simulate import Replayer
from director_async.model.schedule import Schedule

from .detectors import Detectors
from .runs import Run, Subject


def replay_schedule(
    scenario: Scenario, schedule: Schedule, sink: Sink | None = None
) -> tuple[Subject, Run, list[str]]:
    """What was played, the run, and the saved choices that no longer apply."""
    detectors = Detectors.named(schedule.detectors)
    subject = Subject(schedule.apply(scenario), schedule.frames, detectors).calibrated()
    chooser = Replayer(schedule)
    run = run_virtual(partial(subject.play, chooser.choose, sink))
    if isinstance(run.error, InputError) and not run.departures:
        raise run.error  # At the usual timing, it is the scenario that is wrong.
    return subject, run, chooser.unused()
