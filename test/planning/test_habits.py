import numpy as np
import pytest

from social_force_nav import People
from social_force_nav.planning.habits import Habits

PERIOD = 0.1


def watch(velocity_at, duration, count=1):
    habits = Habits()
    for time in np.arange(0, duration, PERIOD):
        people = People(np.zeros((count, 2)), velocities=velocity_at(time), ids=range(count))
        habits.learn(time, people)
    return habits, habits.outlook(people)


def test_a_place_is_as_fickle_as_usual_until_its_people_show_otherwise():
    assert Habits().fickleness == 1
    assert watch(lambda time: (1, 0), 10, count=10)[0].fickleness < 0.4
    assert watch(lambda time: (1 - 2 * (time // 4 % 2), 0), 10, count=10)[0].fickleness > 1.3


def test_those_who_stand_say_nothing_of_how_steadily_people_walk():
    assert watch(lambda time: (0, 0), 30, count=20)[0].fickleness == 1


def test_what_was_learnt_of_a_place_fades_while_nobody_is_there():
    habits, _ = watch(lambda time: (1, 0), 30, count=10)
    habits.learn(630.0, People(np.zeros((5, 2)), velocities=(1, 0), ids=range(20, 25)))
    assert habits.fickleness > 0.9


def test_a_curve_is_expected_to_go_on_and_widens_the_margin():
    steady = watch(lambda time: (1, 0), 3)[1]
    curving = watch(lambda time: (1, 0.15 * max(time - 2, 0)), 3)[1]
    assert steady.velocities[0] == pytest.approx((1, 0))
    assert curving.velocities[0, 1] > 0.15
    assert curving.drift > 1.5 * steady.drift


def test_someone_who_has_turned_back_is_expected_to_keep_their_new_velocity():
    outlook = watch(lambda time: (1, 0) if time < 2.85 else (-1, 0), 3)[1]
    assert outlook.velocities[0] == pytest.approx((-1, 0), abs=0.02)


def test_records_follow_ids_when_people_come_and_go():
    habits, _ = watch(lambda time: (0, 0), 2, count=2)
    habits.learn(2.0, People(np.zeros((2, 2)), velocities=(0, 0), ids=[7, 0]))
    assert habits.standing_for == pytest.approx([0.1, 2.0], abs=1e-3)
