"""Playing a saved schedule as the fuzzer did, with its detectors."""

from functools import partial

from director_async import InputError, Scenario, ScenarioError, Sink, run_virtual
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
    if run.error is not None and is_bad_input(run.error) and not run.departures:
        raise run.error
    return subject, run, chooser.unused()


def is_bad_input(error: BaseException) -> bool:
    """As opposed to a script's misuse of the engine, to which the engine adds a note."""
    is_scripts = isinstance(error, ScenarioError) and hasattr(error, "__notes__")
    return isinstance(error, InputError) and not is_scripts
