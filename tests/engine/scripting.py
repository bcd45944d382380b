"""Scripts that narrate, so that a test can compare one whole log.

A handler logs as `A.enter2`: its script, its event and the frame. One that acts logs `A.enter2(`
before and `)A.enter2` after.
"""

import inspect

from director_async import Movie, Scenario, simulate

SHORT = {
    "prepare_movie": "prepareMovie",
    "start_movie": "start",
    "stop_movie": "stop",
    "begin_sprite": "begin",
    "end_sprite": "end",
    "step_frame": "stepFrame",
    "step_movie": "step",
    "prepare_frame": "prepare",
    "enter_frame": "enter",
    "exit_frame": "exit",
    "mouse_down": "down",
    "mouse_up": "up",
}
FRAME = "enter_frame exit_frame"
MOVIE = "start_movie stop_movie"
SPAN = "begin_sprite end_sprite"
EVERYTHING = f"prepare_movie prepare_frame {MOVIE} {SPAN} {FRAME}"
BOX = (0, 0, 50, 50)


def script(label="", events="", **actions):
    """An action is a function of the window, a list of them, or a dict of those by frame."""
    names = {*events.split(), *actions}
    return type(label or "Main", (), {it: _handler(label, it, actions.get(it)) for it in names})


def _handler(label, event, action):
    async def handler(self, win, *args):
        word = f"{label}{'.' * bool(label)}{SHORT.get(event, event)}{win.frame}"
        steps = action.get(win.frame) if isinstance(action, dict) else action
        if steps is None:
            win.put(word)
            return
        win.put(f"{word}(")
        await do(steps)(win)
        win.put(f"){word}")

    return handler


def do(*steps):
    """A silent handler that takes these steps."""

    async def handler(win, *_):
        for group in steps:
            for step in group if isinstance(group, list) else [group]:
                if inspect.isawaitable(result := step(win)):
                    await result

    return handler


def silent(**actions):
    return type("Silent", (), {name: staticmethod(do(steps)) for name, steps in actions.items()})


def go(*args):
    return lambda win: win.go(*args)


def play(*args):
    return lambda win: win.play(*args)


def busy(ms):
    return lambda win: win.busy(ms)


def say(word):
    return lambda win, *_: win.put(word)


def stamp(word):
    return lambda win, *_: win.put(f"{word}@{win.now:g}")


def first(count, step):
    """Take a step only the first few times in a run."""
    key = object()

    def limited(win):
        win.extras[key] = win.extras.get(key, 0) + 1
        return step(win) if win.extras[key] <= count else None

    return limited


def hold(win):
    return win.go(win.frame)


def play_done(win):
    return win.play_done()


def update_stage(win):
    return win.update_stage()


def pass_on(win):
    win.pass_event()


Hold = silent(exit_frame=hold)


def movie(*scripts, frames=1, name="m", **options):
    return Movie(name, frames=frames, scripts=scripts, **options)


def run(*movies, **options):
    return simulate(Scenario(*movies, **options))


def log(*movies, **options):
    return " ".join(run(*movies, **options).messages)


def events(result, *wanted):
    return " ".join(record.event for record in result.trace if record.event in wanted)


def reasons(result, event="ignored"):
    return [f"{record.name}: {record.reason}" for record in result.trace if record.event == event]
