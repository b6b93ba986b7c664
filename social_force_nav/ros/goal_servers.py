"""Goals from `goal_pose` and from Nav2's two actions."""

from collections.abc import Callable, Sequence
from typing import Any

from geometry_msgs.msg import PoseStamped
from rclpy.action import ActionServer, CancelResponse
from rclpy.duration import Duration
from rclpy.task import Future

from social_force_nav.datatypes import checks
from social_force_nav.formats.transform import Transform, xyz
from social_force_nav.ros import outgoing
from social_force_nav.ros.goal_manager import GoalEnd, GoalManager, GoalRequest
from social_force_nav.ros.graph import RELIABLE
from social_force_nav.ros.node import BaseNode
from social_force_nav.ros.subscriptions import Motion

# A finished goal holds on to its path until then, and Nav2 sends one every second.
RESULT_LIFETIME = 10  # s
# FollowPath's TF_ERROR, INVALID_PATH, FAILED_TO_MAKE_PROGRESS (which starts a recovery), UNKNOWN.
ERROR_CODES = {GoalEnd.UNPLACED: 102, GoalEnd.INVALID: 103, GoalEnd.BLOCKED: 105}
OTHER_ERROR = 100
GOAL = "the goal"


class Client:
    """The one who gave a goal. This one, on a topic, learns of a refusal from /diagnostics."""

    def __init__(self, node: BaseNode) -> None:
        self._node = node

    def __call__(self, outcome: GoalEnd, reason: str) -> None:
        if outcome in (GoalEnd.INVALID, GoalEnd.UNPLACED):
            self._node.report_fault(GOAL, f"dropped: {reason}")


class ActionClient(Client):
    def __init__(self, node: BaseNode, handle: Any, action: Any) -> None:
        super().__init__(node)
        self.handle, self.action = handle, action
        self.started = node.now()
        self.result = Future(executor=node.executor)

    def __call__(self, outcome: GoalEnd, reason: str) -> None:
        super().__call__(outcome, reason)
        result = self.action.Result()
        if outcome == GoalEnd.ARRIVED:
            self.handle.succeed()
        elif self.handle.is_cancel_requested:
            self.handle.canceled()
        else:
            self.handle.abort()
            _fill(result, error_code=ERROR_CODES.get(outcome, OTHER_ERROR), error_msg=reason)
        self.result.set_result(result)


class GoalServers:
    def __init__(self, node: BaseNode, goal_manager: GoalManager, beside_nav2: bool) -> None:
        self._node, self._goal_manager = node, goal_manager
        try:
            from nav2_msgs.action import FollowPath, NavigateToPose
        except ImportError:
            if beside_nav2:
                raise ValueError("nav2 is set, but nav2_msgs is not installed") from None
        else:
            if beside_nav2:
                self._serve(FollowPath, "~/follow_path", self._request_path)
            else:
                self._serve(NavigateToPose, "navigate_to_pose", self._request_pose)
        if not beside_nav2:
            node.create_subscription(PoseStamped, "goal_pose", self._hear, RELIABLE)

    def notice_cancellations(self) -> None:
        self._goal_manager.end_where(_is_cancelled, GoalEnd.CANCELLED, "the goal was cancelled")

    def give_feedback(self, motion: Motion, remaining: float, top_speed: float) -> None:
        request = self._goal_manager.active
        if request is None or not isinstance(client := request.on_end, ActionClient):
            return
        now, feedback = self._node.now(), client.action.Feedback()
        _fill(
            feedback,
            current_pose=PoseStamped(
                header=outgoing.header(request.frame, now), pose=outgoing.pose(*motion.pose)
            ),
            navigation_time=Duration(seconds=max(now - client.started, 0.0)).to_msg(),
            estimated_time_remaining=Duration(seconds=remaining / top_speed).to_msg(),
            distance_remaining=float(remaining),
            distance_to_goal=float(remaining),
            speed=abs(motion.twist.linear),
        )
        client.handle.publish_feedback(feedback)

    def _serve(self, action: Any, name: str, request: Callable[[Any, Client], None]) -> None:
        async def execute(handle: Any) -> Any:
            client = ActionClient(self._node, handle, action)
            request(handle.request, client)
            return await client.result

        ActionServer(
            self._node,
            action,
            name,
            execute,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            result_timeout=RESULT_LIFETIME,
        )

    def _hear(self, goal: PoseStamped) -> None:
        self._submit(goal.header.frame_id, [goal], False, Client(self._node))

    def _request_pose(self, request: Any, client: Client) -> None:
        self._submit(request.pose.header.frame_id, [request.pose], False, client)

    def _request_path(self, request: Any, client: Client) -> None:
        self._submit(request.path.header.frame_id, request.path.poses, True, client)

    def _submit(
        self, frame: str, poses: Sequence[PoseStamped], is_path: bool, client: Client
    ) -> None:
        try:
            if not poses:
                raise ValueError("the path has no poses")
            if not frame:
                raise ValueError("its frame is empty")
            points = checks.finite("poses", [xyz(p.pose.position) for p in poses], (-1, 3))
            yaw = Transform.of(poses[-1].pose).planar[2]
        except ValueError as error:
            client(GoalEnd.INVALID, str(error))
        else:
            self._node.report_fault(GOAL, None)
            self._goal_manager.submit(GoalRequest(frame, points, yaw, is_path, client))


def _is_cancelled(request: GoalRequest) -> bool:
    return isinstance(request.on_end, ActionClient) and request.on_end.handle.is_cancel_requested


def _fill(message: Any, **values: Any) -> None:
    """Set those of the fields that it has: they differ between actions and between releases."""
    for name, value in values.items():
        if hasattr(message, name):
            setattr(message, name, value)
