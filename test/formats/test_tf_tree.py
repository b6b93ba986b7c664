import math
from types import SimpleNamespace as Message

import pytest

from social_force_nav.formats.tf_tree import TfTree


def link(parent, child, second=1, x=0.0, yaw=0.0):
    header = Message(frame_id=parent, stamp=Message(sec=second, nanosec=0))
    transform = Message(
        translation=Message(x=x, y=0.0, z=0.0),
        rotation=Message(x=0.0, y=0.0, z=math.sin(yaw / 2), w=math.cos(yaw / 2)),
    )
    return Message(transforms=[Message(header=header, child_frame_id=child, transform=transform)])


def test_poses_are_interpolated_the_short_way_round_in_any_order_of_arrival():
    tree = TfTree()
    tree.add(link("odom", "base", 2, x=2.0, yaw=-3.0), static=False)
    tree.add(link("odom", "base", 1, x=1.0, yaw=3.0), static=False)
    x, _, yaw = tree.pose("base", "odom", 1.5).planar
    assert (x, abs(yaw)) == pytest.approx((1.5, math.pi))


def test_siblings_are_joined_without_the_links_above_them():
    tree = TfTree()
    tree.add(link("odom", "base"), static=False)
    tree.add(link("/base", "front", x=0.5), static=True)
    tree.add(link("base", "/rear", x=-0.5, yaw=math.pi), static=True)
    assert tree.pose("front", "rear", 99.0).planar[:2] == pytest.approx((-1, 0))
    with pytest.raises(ValueError, match="does not cover"):
        tree.pose("front", "odom", 99.0)


def test_a_loop_is_never_closed():
    tree = TfTree()
    for parent, child in ["ab", "bc", "ca", "aa"]:
        tree.add(link(parent, child), static=True)
    assert tree.lineage("c") == ["c", "b", "a"]
