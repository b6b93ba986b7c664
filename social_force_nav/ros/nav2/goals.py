"""Whether Nav2 still has the goal that a path was planned for."""

import math
from functools import partial

from action_msgs.msg import GoalStatus, GoalStatusArray

from social_force_nav.ros.graph import LATCHED
from social_force_nav.ros.node import BaseNode

ACTIONS = "navigate_to_pose", "navigate_through_poses"
# While a goal is being cancelled, the tree is about to cancel its path and expects to find it open.
OPEN = GoalStatus.STATUS_ACCEPTED, GoalStatus.STATUS_EXECUTING, GoalStatus.STATUS_CANCELING


class Nav2Goals:
    """Nav2's tree never cancels a path that was acknowledged too late, even as its goal fails."""

    def __init__(self, node: BaseNode) -> None:
        self._node = node
        self._goals: dict[str, list[GoalStatus]] = {}
        self._first, self._last = math.inf, -math.inf  # the span of the goals that are over
        self._has_just_ended = False
        for action in ACTIONS:
            topic = f"{action}/_action/status"
            node.create_subscription(GoalStatusArray, topic, partial(self._hear, action), LATCHED)

    def is_over(self, planned_at: float | None) -> bool:
        """Whether a path with this stamp was for a goal that has ended."""
        return planned_at is not None and self._first <= planned_at < self._last

    def update(self) -> None:
        """Call it in each cycle: after a stall, the news may come before the clock does."""
        if self._has_just_ended:
            self._last, self._has_just_ended = self._node.now(), False

    def _hear(self, action: str, array: GoalStatusArray) -> None:
        self._goals[action] = array.status_list
        goals = [goal for listed in self._goals.values() for goal in listed]
        starts = [_start(goal) for goal in goals if goal.status in OPEN]
        self._has_just_ended = bool(goals) and not starts
        self._first = min([self._first, *map(_start, goals)])
        self._last = min([self._last, *starts])


def _start(goal: GoalStatus) -> float:
    return goal.goal_info.stamp.sec + 1e-9 * goal.goal_info.stamp.nanosec
