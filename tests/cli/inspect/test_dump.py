"""mnthread dump."""

import contextlib
import os
import re
import shutil
import signal
import socket
import subprocess
import time
import unittest
from pathlib import Path

from inspecting import BUILD, LIBRARY, MNTHREAD, SUBJECT, InspectTest, Subject

FUNCTIONS = {"reader": "read_a_pipe", "events": "wait_for_events", "sleeper": "sleep_an_hour",
             "holder": "hold_the_locks", "contender": "want_the_mutex", "pinned": "wait_pinned",
             "joiner": "join_the_holder", "flocker": "lock_a_file"}


class Dump(InspectTest):
    def group_of(self, dump: str, thread: int) -> str:
        groups = [group for group in dump.split("\n\n")
                  if f"\n  {thread} " in group and not group.startswith("Deadlock")]
        self.assertEqual(len(groups), 1, dump)
        return groups[0]

    def assert_in_function(self, dump: str, thread: int, function: str) -> None:
        self.assertRegex(self.group_of(dump, thread),
                         rf"(?s)#\d+ +{function} at known_state\.c:\d+ .*#\d+ +play_role ")

    def states(self, subject: Subject) -> str:
        return "".join(Path(f"/proc/{subject.pid}/task/{tid}/stat").read_text().split(") ")[1][0]
                       for tid in self.kernel_threads(subject)[:3])

    def test_parked_and_blocked_threads(self) -> None:
        subject = self.start_waits()
        dump = self.command("dump", subject.pid)
        for name, function in FUNCTIONS.items():
            self.assert_in_function(dump, subject.ids[name], function)
        self.assertRegex(self.group_of(dump, int(subject.pid)), r"#\d+ +main at")
        self.assertIn(f'(first_lock), held by {subject.ids["holder"]} "holder"', dump)
        for absent in ("Deadlock", "libmnthread", "\033"):
            self.assertNotIn(absent, dump)
        self.assertIn("libmnthread", self.command("dump", "--runtime", subject.pid))
        self.finish(subject)

    def test_running_and_preempted_threads(self) -> None:
        subject = self.start("spin", MNTHREAD_WORKERS="1")
        seen = set()

        def both_states_were_seen() -> bool:
            dump = self.command("dump", subject.pid)
            for name in ("spinner-1", "spinner-2"):
                self.assert_in_function(dump, subject.ids[name], "spin_for_ever")
            seen.update(re.findall(r"\[(running|preempted)\]", dump))
            return len(seen) == 2
        self.wait_until(both_states_were_seen)
        self.finish(subject)

    def test_threads_that_never_keep_still(self) -> None:
        subject = self.start("busy")
        for _ in range(10):
            dump = self.command("dump", subject.pid)
            for name, function in [("server", "serve_ball"), ("returner", "return_ball"),
                                   ("writer", "write_in_full"), ("spinner", "spin_for_ever")]:
                self.assert_in_function(dump, subject.ids[name], function)
        self.finish(subject)

    def test_a_deadlock_is_pointed_out(self) -> None:
        subject = self.start("deadlock")
        self.settle(subject, 4)
        cycles = [part for part in self.command("dump", subject.pid).split("\n\n")
                  if part.startswith("Deadlock")]
        self.assertEqual(len(cycles), 1)
        self.assertEqual(
            set(re.findall(r'"(\w+)" for .*\((\w+)\), held by \d+ "(\w+)"', cycles[0])),
            {("forwards", "second_lock", "backwards"), ("backwards", "first_lock", "forwards")})

    def test_equal_stacks_are_counted(self) -> None:
        subject = self.start("none", "10000")
        self.settle(subject, 10001)
        dump = self.command("dump", subject.pid)
        self.assertIn("10001 threads, 2 distinct stacks", dump)
        self.assertRegex(dump, r"(?s)\n10000 threads \[waiting\].*and 9995 more.*join_the_crowd")
        self.assertEqual(self.command("dump", "--all", subject.pid).count("(never)"), 10000)

    def test_a_stripped_binary_gives_module_and_offset(self) -> None:
        self.execute("strip", "-o", "stripped", SUBJECT)
        subject = self.start("deadlock", program="./stripped")
        self.settle(subject, 4)
        group = self.group_of(self.command("dump", subject.pid), subject.ids["bystander"])
        offset = int(re.findall(r"\?\? \(stripped\+(0x\w+)\)", group)[0], 16)
        self.assertIn("want_the_mutex",
                      self.execute("addr2line", "-fe", SUBJECT, hex(offset - 1)).stdout)

    def test_a_library_deleted_by_an_upgrade(self) -> None:
        copy = shutil.copy(LIBRARY, self.folder / "renamed.so")
        subject = self.start_waits(LD_PRELOAD=str(copy))
        os.unlink(copy)
        self.assert_in_function(self.command("dump", subject.pid), subject.ids["reader"],
                                "read_a_pipe")

    def test_a_process_in_namespaces_of_its_own(self) -> None:
        unshare = ["unshare", "--pid", "--mount", "--kill-child"]
        if subprocess.run([*unshare, "true"], capture_output=True).returncode:
            self.skipTest("namespaces cannot be made here")
        outer = self.await_ready(self.launch(*unshare, MNTHREAD, "run", SUBJECT, "spin"))
        pid = self.execute("pgrep", "-P", outer.pid).stdout.strip()
        self.assert_in_function(self.command("dump", pid), outer.ids["spinner-1"], "spin_for_ever")
        self.finish(outer)

    def test_a_stopped_process_stays_stopped(self) -> None:
        subject = self.start("spin")
        subject.process.send_signal(signal.SIGSTOP)
        self.wait_until(lambda: self.states(subject) == "TTT")
        self.assert_in_function(self.command("dump", subject.pid), subject.ids["spinner-1"],
                                "spin_for_ever")
        self.wait_until(lambda: self.states(subject) == "TTT")
        subject.process.send_signal(signal.SIGCONT)
        self.finish(subject)

    def test_killing_the_command_harms_nothing(self) -> None:
        subject = self.start("busy")
        for step in range(60):
            with subprocess.Popen([MNTHREAD, "dump", subject.pid],
                                  stdout=subprocess.DEVNULL) as dump:
                time.sleep(step / 2000)
                dump.kill()
        switches = self.stats(subject.pid)["switches_total"]
        self.wait_until(lambda: self.stats(subject.pid)["switches_total"] > switches + 1000)
        self.finish(subject)

    @unittest.skipUnless(shutil.which("wrk"), "wrk is not installed")
    def test_a_server_under_load(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        server = self.launch(str(BUILD / "tests/bench/legacy_server"), str(port),
                             LD_PRELOAD=LIBRARY)

        def listens() -> bool:
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                return True
            return False
        self.wait_until(listens)
        load = self.launch("wrk", "-t1", "-c100", "-d60", f"http://127.0.0.1:{port}/pool")
        self.wait_until(lambda: self.stats(str(server.pid)).get("threads_live", 0) > 100)
        dump = self.command("dump", str(server.pid))
        self.assertRegex(dump, r"#\d+ +serve ")
        self.assertRegex(dump, r"#\d+ +back_end ")
        self.assertNotIn("no backtrace", dump)
        load.send_signal(signal.SIGINT)
        self.assertNotRegex(load.communicate()[0], r"Non-2xx|(read|write) [1-9]")


if __name__ == "__main__":
    unittest.main()
