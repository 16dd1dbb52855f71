"""gdb with the script, perf and strace, on a preloaded program."""

import re
import shutil
import signal
import subprocess
import unittest

from inspecting import LIBRARY, MNTHREAD, SUBJECT, TOP, InspectTest

SCRIPT = str(TOP / "cli/inspect/libmnthread-gdb.py")


@unittest.skipUnless(shutil.which("gdb"), "gdb is not installed")
class Gdb(InspectTest):
    def gdb(self, target: str, *commands: str) -> str:
        options = [word for command in commands for word in ("-ex", command)]
        done = self.execute("gdb", "-nx", "-batch", "-iex", f"source {SCRIPT}", *options, SUBJECT,
                            *target.split(), DEBUGINFOD_URLS="")
        self.assertNotIn("Python Exception", done.stderr)
        return str(done.stdout)

    def assert_in_function(self, output: str, name: str, function: str) -> None:
        (part,) = [part for part in output.split("\nThread ")
                   if re.match(rf'\d+ "{name}" \(', part)]
        self.assertRegex(part, rf"(?s)\b{function} \(.*play_role \(")

    def test_live_and_from_a_core(self) -> None:
        subject = self.start("busy", MNTHREAD_WORKERS="1")
        self.wait_until(lambda: self.stats(subject.pid)["threads_in_syscall"] >= 1)
        commands = ("mnthread threads", "mnthread bt all",
                    "mnthread apply reader frame apply all -q -s print &byte")
        live = self.gdb(subject.pid, *commands, "gcore core")
        for output in (live, self.gdb("core", *commands)):
            self.assertRegex(output, rf"{subject.ids['reader']} +reader +waiting: read fd 50")
            self.assertRegex(output, r"\$1 = 0x\w+")
            output = output.rpartition("\nThread ")[0]
            for name, function in [("reader", "read_a_pipe"), ("contender", "want_the_mutex"),
                                   ("flocker", "lock_a_file"), ("spinner", "spin_for_ever"),
                                   ("pinned", "wait_pinned")]:
                self.assert_in_function(output, name, function)
        self.finish(subject)

    def test_a_breakpoint_is_the_only_stop(self) -> None:
        output = self.gdb("", f"set exec-wrapper {MNTHREAD} run --strict --workers 1 --",
                          "break reach_breakpoint", "run breakpoint </dev/null", "bt",
                          "mnthread bt idler", "continue")
        self.assertRegex(output, r"(?s)#0 +reach_breakpoint .*play_role .*passed the breakpoint"
                                 r".*exited normally")
        self.assert_in_function(output, "idler", "wait_for_ever")


class Others(InspectTest):
    @unittest.skipUnless(shutil.which("strace"), "strace is not installed")
    def test_strace(self) -> None:
        subject = self.await_ready(self.launch("strace", "-fo", "log", MNTHREAD, "run", "--strict",
                                               SUBJECT, "waits"))
        self.finish(subject)
        self.assertIn(f'"reader {subject.ids["reader"]}\\n"',
                      (self.folder / "log").read_text())

    @unittest.skipUnless(shutil.which("perf"), "perf is not installed")
    def test_perf_sees_callers(self) -> None:
        subject = self.start("spin")
        record = ["perf", "record", "-N", "-e", "cpu-clock", "-F", "200", "--call-graph", "dwarf"]
        if subprocess.run([*record, "-operf.data", "-p", subject.pid, "sleep", "0.5"],
                          cwd=self.folder, capture_output=True).returncode:
            self.skipTest("perf may not record here")
        self.assertRegex(self.execute("perf", "script", "-iperf.data", "--no-inline").stdout,
                         r"spin_for_ever.*\n.*play_role")
        self.finish(subject)

    def test_a_stack_overflow_is_a_segmentation_fault(self) -> None:
        for preload in ("", LIBRARY):
            self.execute(SUBJECT, "overflow", status=-signal.SIGSEGV, LD_PRELOAD=preload)


if __name__ == "__main__":
    unittest.main()
