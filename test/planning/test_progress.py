import numpy as np

from social_force_nav import Robot
from social_force_nav.planning.progress import Progress
from social_force_nav.planning.trust import trusting_speed

LIMITS = Robot().limits


def test_a_route_whose_length_leaps_does_not_hold_up_a_robot_that_drives_on():
    progress, random = Progress(), np.random.default_rng(0)
    for step in range(200):
        along = 0.1 * step + 0.15 * np.arange(random.integers(20, 60))
        progress.update(0.1 * step, np.column_stack([along, 0 * along]), LIMITS, has_company=True)
    assert progress.stuck_for < 1
    assert progress.respect == 1


def test_a_robot_that_stands_grows_impatient():
    progress = Progress()
    for time in range(11):
        progress.update(time, np.array([(0.0, 0.0), (5.0, 0.0)]), LIMITS, has_company=True)
    assert progress.stuck_for == 10
    assert progress.respect < 0.1


def test_waiting_with_nobody_near_is_no_reason_for_impatience():
    progress = Progress()
    for time in range(21):
        progress.update(time, np.array([(0.0, 0.0), (5.0, 0.0)]), LIMITS, has_company=False)
    assert progress.stuck_for == 20
    assert progress.held_up == 0


def test_a_fast_robot_recovers_from_a_wait_at_the_speed_that_the_wait_left_it():
    progress, limits = Progress(), Robot(max_speed=2).limits
    for time in range(50):
        x = trusting_speed(limits) * max(time - 20, 0)
        progress.update(time, np.array([(x, 0.0), (x + 5, 0.0)]), limits, has_company=True)
    assert progress.held_up == 0
