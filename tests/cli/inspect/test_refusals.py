"""Whatever cannot be inspected gets one line that says why, and a failing status."""

import os
import shutil
import subprocess
import time
import unittest

from inspecting import BUILD, MNTHREAD, InspectTest

COMMANDS = ("stat", "threads", "dump", "top")


class Refusals(InspectTest):
    def assert_all_refuse(self, pid: str, reason: str) -> None:
        for command in COMMANDS:
            self.assertIn(reason, self.refusal(command, pid))

    def test_no_such_process(self) -> None:
        self.assert_all_refuse("4194305", "there is no process 4194305")

    def test_a_process_without_the_library(self) -> None:
        self.assert_all_refuse(self.start("deadlock", LD_PRELOAD="").pid, "has not loaded")

    def test_another_version(self) -> None:
        subject = self.start(LD_PRELOAD=str(BUILD / "tests/cli/inspect/libother_version.so"))
        self.assert_all_refuse(subject.pid, "another version of libmnthread (99.0.0")

    def test_a_process_that_has_exited(self) -> None:
        subject = self.start("deadlock")
        subject.process.kill()
        os.waitid(os.P_PID, int(subject.pid), os.WEXITED | os.WNOWAIT)
        self.assert_all_refuse(subject.pid, "has exited")

    def test_a_process_that_exits_meanwhile(self) -> None:
        for delay in range(8):
            subject = self.start("spin", "2000")
            with subprocess.Popen([MNTHREAD, "dump", subject.pid], text=True,
                                  stdout=subprocess.PIPE, stderr=subprocess.PIPE) as dump:
                time.sleep(delay / 200)
                subject.process.kill()
                output, errors = dump.communicate()
            if dump.returncode == 0:
                self.assertIn("2004 threads", output)
            else:
                self.assertEqual((dump.returncode, output), (1, ""))
                self.assertIn("has exited", errors)

    def test_a_process_that_is_not_active(self) -> None:
        subject = self.start("deadlock", MNTHREAD_DISABLE="1")
        for command in COMMANDS[1:]:
            self.assertRegex(self.refusal(command, subject.pid), "not running M:N.*_DISABLE")

    @unittest.skipUnless(os.geteuid() == 0, "only root can become another user")
    def test_no_permission(self) -> None:
        subject = self.start("deadlock")
        self.folder.chmod(0o755)
        shutil.copy(MNTHREAD, self.folder)
        for command in COMMANDS:
            self.assertIn("no permission", self.execute(
                "setpriv", "--reuid=65534", "./mnthread", command, subject.pid, status=1).stderr)

    def test_bad_command_lines(self) -> None:
        for arguments, reason in [(["dump"], "give one PID"), (["top", "1", "2"], "give one PID"),
                                  (["threads", "self"], "whole number"),
                                  (["top", "--interval", "soon", "1"], "duration"),
                                  (["stat", "--json", "--prometheus", "1"], "not both")]:
            self.assertIn(reason, self.refusal(*arguments, status=2))

    def test_bad_files(self) -> None:
        os.mkfifo(self.folder / "fifo")
        (self.folder / "cut").write_text("format_version 1\nworkers")
        for command in ("stat", "trace"):
            self.assertIn("No such file", self.refusal(command, "absent"))
            self.assertIn("not a regular file", self.refusal(command, "fifo"))
        self.assertIn("damaged", self.refusal("stat", "cut"))


if __name__ == "__main__":
    unittest.main()
