import numpy as np

from social_force_nav.planning.progress import Progress


def test_a_route_whose_length_leaps_does_not_hold_up_a_robot_that_drives_on():
    progress, random = Progress(), np.random.default_rng(0)
    for step in range(200):
        along = 0.1 * step + 0.15 * np.arange(random.integers(20, 60))
        progress.update(0.1 * step, np.column_stack([along, 0 * along]), top_speed=1.0)
    assert progress.stuck_for < 1
    assert progress.respect == 1


def test_a_robot_that_stands_grows_impatient():
    progress = Progress()
    for time in range(11):
        progress.update(time, np.array([(0.0, 0.0), (5.0, 0.0)]), top_speed=1.0)
    assert progress.stuck_for == 10
    assert progress.respect < 0.1
