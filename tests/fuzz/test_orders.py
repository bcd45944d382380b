import itertools

import pytest

from director_async import Between, Reply, explore, simulate, survey_orders

from .scenarios import forbidding, harmless

SMALL = {"a": Reply(after=Between(10, 30)), "b": Reply(after=Between(15, 30))}


def test_an_exhaustive_search_plays_each_combination_once():
    played = []

    def check(result):
        played.append(tuple((it.name, it.t) for it in result.trace if it.event == "netDone"))

    report = explore(harmless(net=SMALL, check=check), strategy="exhaustive")
    pairs = [(("a", a), ("b", b)) for a in (10, 20, 30) for b in (15, 20, 30)]
    orders = [order for pair in pairs for order in itertools.permutations(pair)]
    expected = {order for order in orders if order[0][1] <= order[1][1]}
    assert set(played) == expected
    assert (report.runs, report.stopped) == (len(expected), "finished")
    assert "finished" in str(report) and "multiple of 10 ms" in str(report)


@pytest.mark.parametrize(("runs", "covered"), [(3, 0), (10, 2)])
def test_an_unfinished_search_says_what_it_covered(runs, covered):
    report = explore(harmless(net=SMALL), strategy="exhaustive", runs=runs)
    assert report.stopped == "runs"
    assert "did NOT finish" in str(report)
    assert f"at most {covered} departures" in report.coverage


def test_an_exhaustive_search_finds_a_failure():
    assert explore(forbidding("cba"), strategy="exhaustive", step=200).failure is not None


def test_each_order_comes_with_a_schedule_that_produces_it():
    scenario = harmless("abc")
    survey = survey_orders(scenario, runs=150)
    assert {order.arrivals for order in survey.orders} == set(itertools.permutations("abc"))
    assert sum(order.frequency for order in survey.orders) == pytest.approx(1)
    for order in survey.orders:
        assert simulate(scenario, schedule=order.schedule).messages[-1] == "".join(order.arrivals)


def test_frequencies_are_those_of_uniform_sampling():
    net = {"a": Reply(after=Between(0, 100)), "b": Reply(after=75)}
    usual, other = survey_orders(harmless(net=net, seconds=0.11), runs=600).orders
    assert usual.arrivals == ("a", "b") and other.frequency == pytest.approx(0.25, abs=0.07)


def test_an_order_that_only_a_tie_allows_is_listed_as_rare():
    net = {"a": Reply(after=Between(0, 100)), "b": Reply(after=100)}
    survey = survey_orders(forbidding("ba", net=net, seconds=0.11), runs=400)
    assert [order.frequency for order in survey.orders] == [1, 0]
    assert "rare  b -> a" in str(survey) and "FAILS with AssertionError" in str(survey)


def test_a_failure_is_listed_however_rare():
    net = {"a": Reply(after=Between(0, 100)), "b": Reply(after=90)}
    usual, failing = survey_orders(forbidding("ba", net=net, seconds=0.11), runs=60, most=1).orders
    assert usual.error is None and isinstance(failing.error, AssertionError)


def test_ctrl_c_while_shrinking_keeps_every_order():
    calls = itertools.count()

    def progress(runs):
        if next(calls) == 30:
            raise KeyboardInterrupt

    survey = survey_orders(harmless(), runs=30, progress=progress)
    assert len(survey.orders) == survey.distinct == 2
