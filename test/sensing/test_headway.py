"""Localisation that stands while the odometry drives is a slip; noise and jumps are not."""

import numpy as np
import pytest

from social_force_nav.core.geometry import Pose
from social_force_nav.sensing.scan_motion import Headway

DRIVEN = np.arange(0, 3, 0.01)


def alarms(errors):
    headway, steps = Headway(), zip(DRIVEN, errors, strict=True)
    return [x for x, error in steps if headway.is_none(Pose(x, 0, 0), Pose(error, 0, 0))]


def test_a_slip_is_found_within_half_a_metre():
    assert 1.3 < alarms(-np.maximum(DRIVEN - 1, 0))[0] < 1.5


@pytest.mark.parametrize("jump", [-0.3, -0.1, -0.05, 0.3])
def test_noise_and_a_jump_are_no_slip(jump):
    noise = np.random.default_rng(0).normal(0, 0.02, len(DRIVEN))
    assert not alarms(noise + jump * (DRIVEN > 1))
