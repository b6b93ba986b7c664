"""Start a node, and end it in good order on a signal, or when its parent has gone."""

import gc
import os
import signal
from importlib import import_module

from social_force_nav.config.installation import LIBRARY_ERRORS, lack_of_libraries
from social_force_nav.ros.signals import Signals, on_ending

BAD_INPUT = 2
WAKE_PERIOD = 0.1  # s; Python sees a signal only once the executor's wait returns
HOW_TO_LOG = "Set ROS_LOG_DIR to a folder that can be written."
HOW_TO_QUOTE = "In a parameter file, a list of lists (a footprint) needs quotes."


def pedestrian_simulator() -> int:
    return _run("simulator.node", "PedestrianSimulator")


def social_planner() -> int:
    return _run("planner.node", "SocialPlanner")


def leg_tracker() -> int:
    return _run("leg_tracker_node", "LegTrackerNode")


def fleet_layout() -> int | str:
    try:
        module = import_module(f"{__package__}.simulator.fleet_layout")
    except LIBRARY_ERRORS as error:
        return lack_of_libraries(error)
    module.main()
    return 0


def _run(module: str, class_name: str) -> int:
    parent = os.getppid()
    # Importing and compiling cannot be interrupted cleanly, and nothing moves yet.
    on_ending(lambda *_: os._exit(0))
    # Spinning BLAS workers would starve the other nodes.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

    import rclpy
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.logging import get_logger
    from rclpy.signals import SignalHandlerOptions

    logger = get_logger("social_force_nav")
    try:
        # rclpy's own handlers would close the context before the last command is out.
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        cure = HOW_TO_LOG if "initialize logging" in str(error) else HOW_TO_QUOTE
        logger.fatal(f"{error}. {cure}")
        return BAD_INPUT
    try:
        node_module = import_module(f"{__package__}.{module}")
    except LIBRARY_ERRORS as error:
        logger.fatal(lack_of_libraries(error))
        return BAD_INPUT
    try:
        node = getattr(node_module, class_name)()
    except (ValueError, OSError) as error:
        logger.fatal(str(error))
        return BAD_INPUT
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    signals = Signals(node, parent)
    # A full collection over numba's objects would take longer than a control cycle.
    gc.freeze()
    try:
        while node.cause_of_end is None:
            executor.spin_once(WAKE_PERIOD)
            signals.attend()
    finally:
        node.wind_down(executor)
    # A terminal and launch each send a Ctrl-C, and Python's exit restores the fatal default.
    on_ending(signal.SIG_IGN)
    node.destroy_node()
    rclpy.shutdown()
    return 0
