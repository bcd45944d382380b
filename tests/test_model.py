"""An impossible scenario is refused when it is built."""

import functools

import pytest

import director_async
from director_async import (
    RULE_SETS,
    Between,
    Click,
    Key,
    Movie,
    Reply,
    Rules,
    Scenario,
    ScenarioError,
    Sound,
    Span,
    simulate,
)


class Fine:
    def timeout(self, win, timeout): ...
    def exit_frame(self, win): ...


class Misspelt(Fine):
    def exitFrame(self, win): ...


class Prefixed:
    async def on_exit_frame(self, win): ...


class Yields:
    def enter_frame(self, win):
        yield


def movie(**options):
    return Movie("m", **{"frames": 5, **options})


def span(first, last, *behaviors, channel=2, **options):
    return Span(*behaviors, channel=channel, first=first, last=last, **options)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: span(9, 4), "span 9-4 in channel 2 ends before it starts"),
        (lambda: span(0, 4), "first frame of a span in channel 2 must be a whole number"),
        (lambda: span(1, 1, rect=(5, 0, 1, 9)), "must be (left, top, right, bottom)"),
        (lambda: movie(sprites=[span(3, 4), span(1, 3)]), "spans 1-3 and 3-4 overlap in channel 2"),
        (lambda: movie(sprites=[span(1, 6)]), "span 1-6 in channel 2 runs past the last frame, 5"),
        (lambda: movie(sprites=[span(1, 1, channel=0)]), "a sprite's channel must be"),
        (lambda: movie(frame_scripts={(1, 2): Fine, 2: Fine}), "overlap in the frame script"),
        (lambda: movie(frame_scripts={"intro": Fine}), "a frame or (first, last), not 'intro'"),
        (lambda: movie(labels={"end": 6}), "label 'end' is on frame 6, past the last frame, 5"),
        (lambda: movie(labels={"a": 1, "A": 2}), "given twice"),
        (lambda: movie(tempo=0), "movie 'm': the tempo must be more than 0 frames per second"),
        (lambda: movie(tempos={2: -1}), "the tempo in frame 2"),
        (lambda: movie(frames=0), "frames must be a whole number, 1 or more, not 0"),
        (lambda: movie(scripts=Fine), "put it in [brackets]"),
        (lambda: movie(scripts=[Fine()]), "give a class"),
        (
            lambda: movie(scripts=[Misspelt]),
            "Misspelt.exitFrame would never run: name it exit_frame",
        ),
        (lambda: span(1, 1, functools.partial(Misspelt)), "name it exit_frame"),
        (lambda: movie(frame_scripts={1: Yields}), "remove its `yield`"),
        (lambda: simulate(Scenario(movie(scripts=[lambda: Misspelt()]))), "name it exit_frame"),
        (lambda: movie(scripts=[Prefixed]), "on_exit_frame would never run: name it exit_frame"),
        (lambda: movie(scripts=[Prefixed.on_exit_frame]), "put it in a class"),
        (lambda: Scenario(), "needs a Movie"),
        (lambda: Scenario(movie(), movie()), "two movies are named 'm'"),
        (lambda: Scenario(movie(), rules="d3"), "unknown rule set 'd3': choose from standard"),
        (lambda: Scenario(movie(), seconds=0), "seconds must be more than 0"),
        (lambda: Scenario(movie(), seconds=float("nan")), "not nan"),
        (lambda: Scenario(movie(), net={"u": "text"}), "'u' must be answered by a Reply"),
        (lambda: Scenario(movie(), inputs=[Key("a", after="x")]), "label 'x', which no movie has"),
        (lambda: Between(9, 4), "Between(9, 4) ends before it starts"),
        (lambda: Between(1, 2, usually=3), "usually=3 lies outside"),
        (lambda: Reply(after=-1), "from 0 to 1e12, not -1"),
        (lambda: Reply(error="404"), "a Director code"),
        (lambda: Click(1, 1, at="soon"), "not 'soon'"),
        (lambda: Click(1, 1, modifiers=["meta"]), "unknown modifier 'meta'"),
        (lambda: Click(1, 1, window=5), "are names, not 5"),
        (lambda: Key("ab"), "unknown key 'ab'"),
        (lambda: Sound("s", 5, {"c": 6}), "past the end"),
        (lambda: Rules().replace(goo="defer"), "unknown rule 'goo'"),
        (lambda: Rules(go="later"), "go must be one of ('suspend', 'defer')"),
        (lambda: Rules(step_movie="no"), "True or False"),
        (lambda: Rules(navigation_restricted_in={"idle"}), "not ['idle']"),
    ],
)
def test_refusals_name_the_cause(build, message):
    with pytest.raises(ScenarioError) as caught:
        build()
    assert message in str(caught.value)


def test_a_scenario_is_immutable_and_copies_what_it_is_given():
    scripts, labels, net = [Fine], {"a": 1}, {"u": Reply()}
    scenario = Scenario(movie(scripts=scripts, labels=labels), net=net)
    for given in (scripts, labels, net):
        given.clear()
    first = scenario.movies[0]
    assert (first.scripts, first.labels, list(scenario.net)) == ((Fine,), {"a": 1}, ["u"])
    with pytest.raises(AttributeError):
        scenario.seconds = 1


def test_rules_come_from_the_scenario_or_else_from_its_first_movie():
    assert Scenario(movie()).rules.name == "standard"
    assert Scenario(movie(rules="d4")).rules.name == "d4"
    assert Scenario(movie(rules="d4"), rules="MX").rules is RULE_SETS["mx"]
    assert Rules.named("mx").replace(go="defer").name == "custom"


def test_every_public_name_loads():
    assert all(hasattr(director_async, name) for name in director_async.__all__)
    assert not hasattr(director_async, "Engine")
