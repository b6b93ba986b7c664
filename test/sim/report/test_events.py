from types import SimpleNamespace

import pytest
from made_up_runs import with_a_crush, with_a_stop

from social_force_nav.sim.metrics.encounters import Contact
from social_force_nav.sim.metrics.fleet_metrics import FleetMetrics
from social_force_nav.sim.metrics.robot_metrics import Metrics
from social_force_nav.sim.report.activity import activities
from social_force_nav.sim.report.events import Event, Kind, events_of, gravest, shortlist
from social_force_nav.sim.report.robot_history import histories
from social_force_nav.sim.report.verdict import verdict_of
from social_force_nav.sim.simulation import ROBOT_IDS


def verdict(run):
    return verdict_of(run, events_of(run, histories(run)))


def test_a_stop_has_the_reason_that_the_planner_gave_a_moment_later():
    run = with_a_stop()
    assert [(one.time, one.title, one.detail) for one in events_of(run, histories(run))] == [
        (5.0, "stopped for 3.0 s", "waiting for people to make way"),
        (12.3, "came within 0.25 m", "its nearest approach, at 1.00 m/s"),
        (20.0, "reached the goal", ""),
    ]
    assert verdict(run) == ("arrived in 20.0 s", "good")


def test_a_robot_that_stands_or_touches_is_not_said_to_be_on_the_way():
    run = with_a_stop()
    run.robots[0].contacts.append(Contact(15.0, 15.2, (12.0, 0.0), 0, by_robot=True))
    assert [one[:2] for one in activities(run, histories(run)[0])] == [
        (0.0, "moving"),
        (5.0, "standing"),
        (6.0, "waiting"),
        (8.0, "moving"),
        (15.0, "contact"),
        (15.7, "moving"),
    ]


@pytest.mark.parametrize(
    ("other", "by_robot", "words", "tone"),
    [
        (None, False, "touched a wall", "bad"),
        (0, True, "drove into a person", "bad"),
        (0, False, "was walked into", "warn"),
        (ROBOT_IDS, True, "drove into ada", "bad"),
    ],
)
def test_a_contact_is_in_the_heading(other, by_robot, words, tone):
    run = with_a_stop(["ada", "bo"])
    run.robots[1].contacts.append(Contact(15.0, 15.2, (12.0, 3.0), other, by_robot))
    assert verdict(run) == (f"2 of 2 robots arrived, but bo {words}", tone)


@pytest.mark.parametrize(
    ("loops", "words"), [(False, "ran out of time"), (True, "did not finish a lap")]
)
def test_a_robot_that_got_nowhere_has_no_green_heading(loops, words):
    run = with_a_stop()
    run.robots[0].visits, run.robots[0].loops = [], loops
    run.metrics = FleetMetrics.of([Metrics(time=20.0, timed_out=True, has_route=True)], 20.0)
    assert verdict(run) == (words, "bad")


def test_a_benchmarks_fault_overrules_the_arrival():
    run = with_a_stop()
    run.fault = "passed on the wrong side"
    assert verdict(run) == ("failed: passed on the wrong side", "bad")


def test_of_too_many_events_the_longest_stops_and_deliveries_from_all_times_are_kept():
    stops = [Event(time, Kind.STOP, "", duration=time % 3) for time in range(3000)]
    kept = shortlist([*stops, *(Event(time, Kind.ARRIVAL, "") for time in range(3000))])
    assert [event for event in kept if event.kind == Kind.STOP] == stops[2::3]
    assert [event.time for event in kept if event.kind == Kind.ARRIVAL] == list(range(0, 3000, 3))


def test_a_pressure_that_injures_is_a_failure_and_a_dense_crowd_is_none():
    run = with_a_crush()
    [event] = events_of(run, [])
    assert (event.time, event.kind, verdict(run).tone) == (6, Kind.CRUSH, "good")
    assert event.at == pytest.approx((15, 5), abs=0.6)  # the inner people are packed alike
    # Four neighbours overlap a body by 2 cm each: 0.08 m x 120 kN/m over 2 pi x 0.21 m.
    run = with_a_crush(law=SimpleNamespace(body_stiffness=1.2e5))
    assert verdict(run) == ("the pressure reached 7,276 N/m", "bad")
    assert events_of(with_a_crush(spacing=1.0), []) == []


def test_the_gravest_of_a_fleets_nearest_approaches_is_the_nearest():
    first, nearest = Event(1, Kind.NEAREST, "", gap=0.4), Event(2, Kind.NEAREST, "", gap=0.1)
    assert gravest([first, nearest]) == nearest
