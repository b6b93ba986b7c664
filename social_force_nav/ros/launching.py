"""What the launch files share. They run under ROS's own Python, which may lack our libraries."""

from typing import Any

from launch.actions import DeclareLaunchArgument, Shutdown

BOOLEAN = ["true", "false", "True", "False"]


def switch(name: str, default: bool, description: str) -> DeclareLaunchArgument:
    return DeclareLaunchArgument(
        name, default_value=str(default).lower(), description=description, choices=BOOLEAN
    )


def is_on(context: Any, name: str) -> bool:
    return context.launch_configurations[name].lower() == "true"


def end_the_launch(event: Any, context: Any) -> Shutdown | None:
    """The `on_exit` of a node that the others are no use without; its failure is the launch's."""
    if context.is_shutdown:
        return None
    if event.returncode > 0:
        raise RuntimeError(f"{event.process_name} failed; its message is above")
    return Shutdown(reason=f"{event.process_name} has ended")
