"""Real processes, and a node that watches them. Waits end on events, so load only slows them."""

import fcntl
import os
import re
import signal
import subprocess
import tempfile
import termios
import time
from collections import defaultdict
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest

rclpy = pytest.importorskip("rclpy", reason="ROS 2 is not sourced")

from ament_index_python.packages import get_package_prefix  # noqa: E402
from diagnostic_msgs.msg import DiagnosticArray  # noqa: E402
from rclpy.executors import SingleThreadedExecutor  # noqa: E402

PATIENCE = 240  # s of wall time; a first start compiles, perhaps on a busy machine
GLOBAL_TOPICS = ("/tf", "/tf_static", "/clock", "/diagnostics")
_namespaces = (f"/robot{number}" for number in count())


def flagged(flag, words):
    return [part for word in words for part in (flag, word)]


class Process:
    def __init__(self, *command, terminal=None):
        """Its output goes to the `terminal`, which then controls it, if that is given."""

        def prepare():
            # A shell's background jobs inherit an ignored Ctrl-C, and `nohup`'s an ignored SIGHUP.
            for number in (signal.SIGINT, signal.SIGHUP):
                signal.signal(number, signal.SIG_DFL)
            if terminal:
                fcntl.ioctl(terminal, termios.TIOCSCTTY)

        self._log = tempfile.NamedTemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            command,
            stdout=terminal or self._log,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            preexec_fn=prepare,
        )
        self.pid = self._process.pid
        self.poll, self.send_signal = self._process.poll, self._process.send_signal

    @property
    def output(self):
        return Path(self._log.name).read_text()

    def launched(self, executable):
        """The id of the latest process that this launch has started for it."""
        pattern = rf"{executable}-\d+\]: process started with pid \[(\d+)"
        return int(re.findall(pattern, self.output)[-1])

    def wait(self):
        return self._process.wait(2 * PATIENCE)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGKILL)
        self.wait()
        print(self.output)
        self._log.close()


def launch(*words, terminal=None):
    return Process("ros2", "launch", "social_force_nav", *words, terminal=terminal)


class ActionGoal:
    """One that the server has accepted. `wait` lets time pass until a condition holds."""

    def __init__(self, probe, client, request, wait):
        self.feedback, self._wait = [], wait
        sent = client.send_goal_async(request, lambda m: self.feedback.append(m.feedback))
        probe.wait_until(sent.done)
        self.handle = sent.result()
        self.answer = self.handle.get_result_async()

    def outcome(self):
        self._wait(self.answer.done)
        self.result = self.answer.result().result
        return self.answer.result().status


class Probe:
    """A node and the processes that it starts, with even tf and the clock in their namespace."""

    def __init__(self, namespace=None, shares=()):
        self.namespace = namespace or next(_namespaces)
        own = [f"{topic}:={topic[1:]}" for topic in GLOBAL_TOPICS if topic not in shares]
        self._arguments = ["--ros-args", *flagged("-r", [f"__ns:={self.namespace}", *own])]
        self.node = rclpy.create_node("probe", cli_args=self._arguments)
        self.heard = defaultdict(list)
        self.reports = {}
        self._processes = []
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self.node)
        self.node.create_subscription(DiagnosticArray, "/diagnostics", self._hear_reports, 50)

    def start(self, executable, parameters=None, *, command=None, remaps=(), terminal=None):
        folder = Path(get_package_prefix("social_force_nav"), "lib", "social_force_nav")
        values = [f"{name}:={value}" for name, value in (parameters or {}).items()]
        words = [*self._arguments, *flagged("-p", values), *flagged("-r", remaps)]
        process = Process(*(command or [folder / executable]), *words, terminal=terminal)
        self._processes.append(process)
        return process

    def listen(self, kind, topic, qos=1000):
        """The list that the topic's messages go into."""
        self.node.create_subscription(kind, topic, self.heard[topic].append, qos)
        return self.heard[topic]

    def spin(self, seconds, until=lambda: False):
        deadline = time.monotonic() + seconds
        while not until() and (left := deadline - time.monotonic()) > 0:
            self._executor.spin_once(min(left, 0.1))
        return until()

    def wait_until(self, condition):
        def ended():
            return any(process.poll() for process in self._processes)

        self.spin(PATIENCE, lambda: condition() or ended())
        assert condition(), f"waited in vain; the last reports were {self.reports}"

    def call(self, kind, name, **request):
        client = self.node.create_client(kind, name)
        self.wait_until(client.service_is_ready)
        # The server may not have found our end yet, and then its answer is lost.
        self.spin(0.5)
        answer = client.call_async(kind.Request(**request))
        self.wait_until(answer.done)
        return answer.result()

    def says(self, words):
        return any(words in message for message in self.reports.values())

    def _hear_reports(self, array):
        self.reports.update({status.name: status.message for status in array.status})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        # First, since a publisher waits a second for a killed subscriber's acknowledgement.
        self._executor.shutdown()
        self.node.destroy_node()
        for process in self._processes:
            process.__exit__()
