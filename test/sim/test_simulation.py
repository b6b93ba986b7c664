import math
from dataclasses import fields, replace

import numpy as np
import pytest

from social_force_nav import People, Robot, World
from social_force_nav.datatypes.command import Command, Status
from social_force_nav.sim import recording as recording_module
from social_force_nav.sim.episode import Assignment, Episode, Rules, Waypoint
from social_force_nav.sim.hardware.detector import Detector
from social_force_nav.sim.hardware.laser import Laser
from social_force_nav.sim.hardware.legs import LEG_RADIUS, legs_of
from social_force_nav.sim.loop import run_episode
from social_force_nav.sim.recording import Recording
from social_force_nav.sim.simulation import Simulation

DISC = Robot()
CART = Robot(footprint=[(0.6, 0.35), (-0.6, 0.35), (-0.6, -0.35), (0.6, -0.35)])


class Walkers:
    """Walk straight on from the time at which they appear."""

    def __init__(self, starts=(), velocities=(0, 0), appear=0.0):
        self.all = People(
            starts, velocities=velocities, radii=0.3, ids=range(len(starts)), headings=0.0
        )
        self.appear, self.time = appear, 0.0

    @property
    def people(self):
        people = self.all[:] if self.time >= self.appear else self.all[:0]
        people.positions += people.velocities * (self.time - self.appear)
        return people

    def step(self, duration, *, others=None):
        self.time += duration


class FullSpeed:
    command = Command(1.0, 0.0, Status.MOVING, "straight on")

    def __init__(self, robot, **options):
        pass

    def set_goal(self, goal, **options):
        pass

    def step(self, time, pose, twist, **inputs):
        return self.command


class Parked(FullSpeed):
    command = Command(0.0, 0.0, Status.WAITING, "parked")


class Hopeless(FullSpeed):
    command = Command(0.0, 0.0, Status.UNREACHABLE, "no way")


def episode(walkers=None, robot=DISC, **changes):
    own = {
        field.name: changes.pop(field.name) for field in fields(Assignment) if field.name in changes
    }
    task = replace(Assignment(robot, route=[Waypoint((6, 0))], latency=0.0), **own)
    plain = Episode("test", World(), walkers or Walkers(), [task], period=0.25)
    return replace(plain, **{"rules": Rules(must_stop=False), **changes})


def robot_in(episode):
    return Simulation(episode).robots[0]


def speeds(simulation, steps):
    return [(simulation.step(), simulation.robots[0].twist.linear)[1] for _ in range(steps)]


def test_the_base_keeps_its_limits_and_brakes_when_commands_cease():
    simulation = Simulation(episode(period=0.1, latency=0.1, command_timeout=0.7))
    simulation.robots[0].command(9.0, 0.0)
    expected = [0, 0.2, 0.4, 0.6, 0.8, 1, 1, 1, 0.8, 0.6, 0.4, 0.2, 0, 0]
    assert speeds(simulation, 14) == pytest.approx(expected)
    assert simulation.robots[0].pose.x == pytest.approx(0.1 * sum(expected))


def test_latency_need_not_be_a_whole_number_of_steps():
    simulation = Simulation(episode(period=0.1, latency=0.03))
    simulation.robots[0].command(1.0, 0.0)
    assert speeds(simulation, 2) == pytest.approx([0.14, 0.34])


def test_a_command_that_is_not_finite_stops_the_base():
    simulation = Simulation(episode())
    simulation.robots[0].command(1.0, 0.0)
    simulation.step()
    simulation.robots[0].command(math.nan, 0.0)
    assert speeds(simulation, 1) == [0.0]


def test_a_followed_base_ignores_commands():
    simulation = Simulation(episode())
    simulation.robots[0].follow((1, 2, 3), (0.5, 0))
    simulation.robots[0].command(1.0, 1.0)
    simulation.step()
    assert (simulation.robots[0].pose, simulation.robots[0].twist) == ((1, 2, 3), (0.5, 0))


def test_metrics_of_a_pass_worked_out_on_paper():
    metrics = run_episode(episode(Walkers([(3.125, 1.0)])), FullSpeed)
    assert metrics.success
    assert (metrics.time, metrics.path_length) == (6.0, 5.875)
    assert metrics.nearest_approach == pytest.approx(0.4)
    assert metrics.intimate_time == 1.0
    assert metrics.jerk == pytest.approx(math.sqrt(2 * 8**2 / 24))
    assert (metrics.turning, metrics.frozen_time, metrics.intrusion) == (0, 0, 0)


def test_driving_through_the_goal_is_no_arrival_where_the_robot_must_stop():
    metrics = run_episode(episode(rules=Rules(), time_limit=10), FullSpeed)
    assert (metrics.arrived, metrics.timed_out) == (False, True)


@pytest.mark.parametrize(("planner", "by_robot"), [(FullSpeed, 1), (Parked, 0)])
def test_a_contact_counts_once_and_against_whoever_moved(planner, by_robot):
    metrics = run_episode(episode(Walkers([(3, 0.1)], (-1, 0)), time_limit=8), planner)
    assert (metrics.contacts, metrics.contacts_by_robot, metrics.success) == (1, by_robot, False)


@pytest.mark.parametrize(("swept", "contacts"), [(True, 1), (False, 0)])
def test_a_graze_between_two_steps_counts_when_swept(swept, contacts):
    grazer = Walkers([(-0.75, 0.59)], (2, 0))
    metrics = run_episode(episode(grazer, rules=Rules(swept=swept), time_limit=2), Parked)
    assert metrics.contacts == contacts


@pytest.mark.parametrize(("speed", "contacts"), [(1.0, 0), (0.7, 1)])
def test_someone_who_has_just_appeared_does_not_count(speed, contacts):
    sudden = Walkers([(0, 0)], (speed, 0), appear=1.0)
    metrics = run_episode(
        episode(sudden, rules=Rules(swept=False, grace=0.75), time_limit=3), Parked
    )
    assert metrics.contacts == contacts


def test_intrusion_looks_five_steps_ahead_even_past_the_end():
    # Within 0.6 m from step 10, which steps 5 to 8 of the 8 see coming.
    metrics = run_episode(episode(Walkers([(3, 0)], (-1, 0)), time_limit=2), Parked)
    assert metrics.intrusion == 4 / 8


@pytest.mark.parametrize(("robot", "contacts"), [(Robot(), 0), (CART, 1)])
def test_walls_are_touched_by_the_true_outline(robot, contacts):
    post = World(walls=[((3, 0.33), (3, 2))])
    assert run_episode(episode(world=post, robot=robot), FullSpeed).wall_contacts == contacts


def test_contacts_are_recorded_with_their_time_and_place():
    wall, recording = World(walls=[((5, -1), (5, 1))]), Recording()
    run_episode(episode(Walkers([(2.1, 0)]), world=wall), FullSpeed, recording=recording)
    person, wall = recording.robots[0].contacts
    assert (person.start, person.end, person.at, person.by_robot) == (1.75, 3.0, (1.625, 0), True)
    assert (wall.start, wall.other) == (5.0, None)
    assert wall.at == pytest.approx((4.7, 0), abs=0.002)


def test_a_run_ends_when_the_planner_gives_up():
    metrics = run_episode(episode(), Hopeless)
    assert (metrics.time, metrics.reason) == (0.25, "no way")


def test_the_laser_sees_legs_in_front_of_a_wall():
    wall = World(walls=[((-5, -9), (-5, 9))])
    laser = Laser(noise=0, mount=(0.2, 0, 0))
    scan = robot_in(episode(Walkers([(-2, 0.1)]), world=wall, lasers=[laser])).scans()[0]
    assert scan.ranges[0] == pytest.approx(2.2 - LEG_RADIUS)
    assert scan.ranges[-1] == pytest.approx(scan.ranges[1])
    assert scan.ranges[60] == pytest.approx(5.2 / math.cos(math.pi / 6))
    assert scan.ranges[360] == math.inf
    on_legs = scan.points()[scan.points()[:, 0] > -4]
    to_legs = np.linalg.norm(on_legs[:, None] - [(-2, 0), (-2, 0.2)], axis=2)
    assert to_legs.min(axis=1) == pytest.approx(LEG_RADIUS)
    assert set(to_legs.argmin(axis=1)) == {0, 1}


def test_each_leg_rests_once_in_a_stride():
    walker = People([(0, 0)], velocities=(1.3, 0), ids=[7])
    times = np.arange(0, 1.2, 0.01)
    left = np.array([legs_of(walker, time)[0, 0] for time in times]) + 1.3 * times
    leg_speeds = np.diff(left) / 0.01
    assert (leg_speeds.min(), leg_speeds.max()) == pytest.approx((0, 2.6), abs=0.01)


def test_the_detector_limits_blurs_and_drops():
    crowd = Walkers([(1, 0)] * 2000 + [(5.7, 0)])
    detector = Detector(range=5, noise=0.05, dropout=0.1, details=())
    seen = robot_in(episode(crowd, detector=detector)).detect()
    assert len(seen) == pytest.approx(1800, abs=50)
    assert seen.positions.std(axis=0) == pytest.approx(0.05, rel=0.1)
    assert np.isnan(seen.velocities).all()


def test_reading_one_sensor_does_not_change_another():
    noisy = {"lasers": [Laser()], "detector": Detector(noise=0.1)}
    first, second = (robot_in(episode(Walkers([(2, 0)]), **noisy)) for _ in range(2))
    first.scans()
    assert np.array_equal(first.detect().positions, second.detect().positions)


def test_a_long_recording_thins_out_evenly_and_keeps_its_ends_and_nearest_gap(monkeypatch):
    monkeypatch.setattr(recording_module, "MAX_PEOPLE_KEPT", 200)
    recording = Recording()
    metrics = run_episode(episode(Walkers([(2.6, 1)])), FullSpeed, recording=recording)
    assert [frame.time for frame in recording.frames] == [0, 1, 2, 3, 4, 5, 6]
    assert min(frame.gap for frame in recording.frames) == metrics.nearest_approach


def test_a_run_is_scored_for_comfort():
    metrics = run_episode(episode(Walkers([(9, 0)])), FullSpeed)
    assert metrics.time_to_collision == pytest.approx(9 - 0.6 - metrics.path_length)
    assert metrics.social_work > 0
