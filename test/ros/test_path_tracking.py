import math

import numpy as np
import pytest

from social_force_nav.core.geometry import Pose
from social_force_nav.ros.nav2.path_tracking import tracking_errors

CORNER = np.array([(0, 0), (0, 0), (2, 0), (2, 2)], float)


@pytest.mark.parametrize(
    ("pose", "errors"),
    [(Pose(1, 0.3, -0.2), (0.3, 0.2, 1)), (Pose(2.4, 1, math.pi), (-0.4, -math.pi / 2, 2))],
)
def test_the_signs_are_nav2s(pose, errors):
    assert tuple(tracking_errors(CORNER, pose).values()) == pytest.approx(errors)


def test_a_path_of_one_place_has_no_side():
    assert tracking_errors(CORNER[:2], Pose(1, 1, 0)) == {}
