"""What the tests of the inspecting commands share. BUILD_DIR names the build under test."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any, Dict, List, NamedTuple

sys.path.append(str(Path(__file__).resolve().parent.parent / "ab"))
import harness  # noqa: E402

BUILD: Path = harness.BUILD
TOP: Path = harness.TOP
MNTHREAD: str = harness.MNTHREAD
LIBRARY = str(BUILD / "libmnthread.so")
SUBJECT = str(BUILD / "tests/cli/inspect/known_state")
WAITING_IN_WAITS = 11  # the main thread too, but not the one in flock


class Subject(NamedTuple):
    process: "subprocess.Popen[str]"
    pid: str
    ids: Dict[str, int]


class InspectTest(harness.CommandTest):  # type: ignore[misc]
    def setUp(self) -> None:
        super().setUp()
        self.started: List["subprocess.Popen[str]"] = []

    def tearDown(self) -> None:
        for process in self.started:
            with process:
                process.kill()
        super().tearDown()

    def launch(self, *argv: str, **env: str) -> "subprocess.Popen[str]":
        process = subprocess.Popen(argv, cwd=self.folder, env={**self.env, **env}, text=True,
                                   stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.started.append(process)
        return process

    def start(self, *arguments: str, program: str = SUBJECT, **env: str) -> Subject:
        return self.await_ready(self.launch(program, *arguments, **{"LD_PRELOAD": LIBRARY, **env}))

    def await_ready(self, process: "subprocess.Popen[str]") -> Subject:
        ids = {}
        assert process.stdout
        while (line := process.stdout.readline()) != "ready\n":
            name, number = line.split()
            ids[name] = int(number)
        return Subject(process, str(process.pid), ids)

    def start_waits(self, **env: str) -> Subject:
        subject = self.start("waits", **env)
        self.settle(subject, WAITING_IN_WAITS, in_syscall=1)
        self.wait_until(lambda: self.stats(subject.pid)["handoffs_total"] > 0)
        return subject

    def settle(self, subject: Subject, waiting: int, in_syscall: int = 0) -> None:
        def settled() -> bool:
            stats = self.stats(subject.pid)
            return (stats["threads_waiting"], stats["threads_in_syscall"]) == (waiting, in_syscall)
        self.wait_until(settled)

    def finish(self, subject: Subject) -> None:
        """The subject fails if any of its calls has been disturbed."""
        subject.process.communicate(timeout=harness.PATIENCE_SECONDS)
        self.assertEqual(subject.process.returncode, 0)

    def command(self, *arguments: str) -> str:
        done = self.execute(MNTHREAD, *arguments)
        self.assertEqual(done.stderr, "")
        return str(done.stdout)

    def refusal(self, *arguments: str, status: int = 1) -> str:
        # A failing command exits without freeing anything.
        done = self.execute(MNTHREAD, *arguments, status=status, ASAN_OPTIONS="detect_leaks=0")
        self.assertEqual((done.stdout, done.stderr.count("\n")), ("", 1), done.stderr)
        return str(done.stderr)

    def stats(self, source: str) -> Any:
        return json.loads(self.command("stat", "--json", source))

    def kernel_threads(self, subject: Subject) -> List[int]:
        return sorted(map(int, os.listdir(f"/proc/{subject.pid}/task")))
