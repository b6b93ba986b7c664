import math

from social_force_nav.planning.trust import Trust

PERIOD = 0.1
# The gap to the nearest person now, and along the plan.
CORNERED, COLLIDING, FREE = (0.3, -0.2), (-0.2, -0.2), (math.inf, math.inf)


def after(*spells, parked=0.0):
    trust, time = Trust(PERIOD), 0.0
    for gaps, duration in spells:
        for _ in range(round(duration / PERIOD)):
            trust.pass_time(time := time + PERIOD)
            trust.learn(*gaps)
    trust.pass_time(time + parked)
    return trust.wariness(held_up=0.0, crowding=0.0, by_walls=False)


def test_one_lucky_escape_proves_nothing_but_many_do_for_a_while():
    assert after((CORNERED, 0.7), (FREE, 2)) == 1
    assert after((CORNERED, 3), (FREE, 2)) < 0.05
    assert after((CORNERED, 60), (FREE, 25)) == 1


def test_a_threat_is_no_escape_while_it_lasts():
    assert after((CORNERED, 1.3)) == 1


def test_a_collision_or_a_false_track_on_the_robot_is_no_escape():
    assert after((COLLIDING, 5), (FREE, 1)) == 1
    assert after((CORNERED, 5), (COLLIDING, 0.1), (FREE, 1)) == 1


def test_trust_fades_while_the_robot_is_parked():
    assert after((CORNERED, 60), parked=25) == 1


def test_a_wait_counts_sooner_between_walls_and_a_throng_there_needs_none():
    trust = Trust(PERIOD)
    assert trust.wariness(held_up=12.0, crowding=3.0, by_walls=False) == 1
    assert trust.wariness(held_up=5.0, crowding=0.5, by_walls=True) == 1
    assert trust.wariness(held_up=15.0, crowding=0.2, by_walls=True) < 0.05
    assert trust.wariness(held_up=0.0, crowding=2.5, by_walls=True) < 0.05
