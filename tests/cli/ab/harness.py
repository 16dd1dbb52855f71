"""What the tests of the mnthread command share. BUILD_DIR names the build under test."""

import json
import os
import socket
import subprocess
import tempfile
import time
import unittest
from pathlib import Path
from typing import Any, Callable, List

HERE = Path(__file__).resolve().parent
TOP = HERE.parents[2]
BUILD = Path(os.environ.get("BUILD_DIR", TOP / "build")).resolve()
MNTHREAD = str(BUILD / "mnthread")
SUBJECT = str(BUILD / "tests/cli/ab/subject")
STATIC_SUBJECT = str(BUILD / "tests/cli/ab/static_subject")
ONCE = ("--runs", "1", "--warmup", "0")
PATIENCE_SECONDS = 60


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


class CommandTest(unittest.TestCase):
    """Each test runs in a folder of its own, and must leave no process or temporary file."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()
        (self.folder / "tmp").mkdir()
        self.env = {**os.environ, "TMPDIR": str(self.folder / "tmp"), "LC_ALL": "C"}

    def tearDown(self) -> None:
        self.assertEqual(self.processes(), [])
        self.assertEqual(os.listdir(self.folder / "tmp"), [])

    def processes(self) -> List[str]:
        found = []
        for pid in filter(str.isdigit, os.listdir("/proc")):
            try:
                if os.readlink(f"/proc/{pid}/cwd") == str(self.folder):
                    found.append(Path(f"/proc/{pid}/cmdline").read_text())
            except OSError:
                continue
        return found

    def execute(self, *argv: str, status: int = 0,
                **env: str) -> "subprocess.CompletedProcess[str]":
        done = subprocess.run(argv, cwd=self.folder, env={**self.env, **env}, capture_output=True,
                              encoding="utf-8", errors="replace", timeout=PATIENCE_SECONDS)
        if done.returncode == 77:
            self.skipTest("this kernel cannot set up the test")
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def results(self) -> Any:
        return json.loads((self.folder / "out.json").read_text(encoding="utf-8"))

    def compare(self, *arguments: str, **env: str) -> Any:
        self.report = self.execute(MNTHREAD, "ab", "--json", "out.json", *arguments,
                                   status=0, **env).stdout
        return self.results()

    def assert_refused(self, reason: str, *arguments: str, status: int = 1) -> None:
        done = self.execute(MNTHREAD, "ab", *arguments, status=status)
        self.assertRegex(done.stderr, reason)
        self.assertNotIn("Verdict", done.stdout)

    def wait_until(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)
