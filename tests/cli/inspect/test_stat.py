"""mnthread stat, and the stats file's keys."""

import re
import shutil
import subprocess
import unittest
from typing import Any, Dict

from inspecting import TOP, WAITING_IN_WAITS, InspectTest

KNOWN = {"format_version": 1, "active": 1, "workers": 3, "threads_live": 12,
         "threads_created_total": 11, "threads_exited_total": 0, "threads_running": 0,
         "threads_runnable": 0, "threads_in_syscall": 1, "threads_waiting": WAITING_IN_WAITS,
         "threads_waiting_futex": 7, "threads_waiting_read": 2, "threads_waiting_epoll": 1,
         "threads_waiting_sleep": 1, "threads_pinned": 1, "threads_pinned_requested": 1,
         "run_queue_local": 0}


def known_part(stats: Dict[str, Any]) -> Dict[str, Any]:
    return {key: stats[key] for key in KNOWN}


class Stat(InspectTest):
    def test_a_process_and_its_file_show_the_true_state(self) -> None:
        subject = self.start_waits(MNTHREAD_WORKERS="3", MNTHREAD_STATS="stats")
        stats = self.stats(subject.pid)
        self.assertEqual(known_part(stats), KNOWN)
        self.assertEqual(stats["pid"], int(subject.pid))
        self.assertEqual(stats["switches_total"], stats["preemptions_total"] + sum(
            value for key, value in stats.items() if re.match(r"switches_\w+_total", key)))
        self.assertEqual(stats["switches_total"], sum(
            value for key, value in stats.items() if re.match(r"worker_\d+_switches", key)))
        self.assertGreaterEqual(stats["run_queue_delay_le_inf"], 11)
        self.assertIn(stats["stacks"], (10, 11))  # the first may predate the pool
        self.wait_until(lambda: known_part(self.stats("stats")) == KNOWN)
        self.wait_until(lambda: self.kernel_threads(subject) == sorted(
            map(int, re.findall(r"worker_(\d+)_role", self.command("stat", subject.pid)))))
        self.finish(subject)
        self.assertEqual(self.stats("stats")["threads_running"], 1)

    def test_text_and_json_agree(self) -> None:
        self.finish(self.start("rally", MNTHREAD_STATS="stats"))
        text = dict(line.split(None, 1) for line in self.command("stat", "stats").splitlines())
        self.assertEqual(text, {key: str(value) for key, value in self.stats("stats").items()})

    def test_a_file_named_by_a_pid_outlives_the_process(self) -> None:
        subject = self.start("spin", MNTHREAD_STATS="%p")
        self.finish(subject)
        self.assertEqual(self.stats(subject.pid)["threads_created_total"], 3)

    def test_it_says_why_a_process_is_not_active(self) -> None:
        for subject, reason in [(self.start(), "has not started a thread"),
                                (self.start("spin", MNTHREAD_DISABLE="1"), "MNTHREAD_DISABLE")]:
            stats = self.stats(subject.pid)
            self.assertEqual((stats["pid"], stats["active"]), (int(subject.pid), 0))
            self.assertIn(reason, stats["inactive_reason"])

    def test_a_fallback_writes_its_reason(self) -> None:
        self.finish(self.start("deadlock", MNTHREAD_DISABLE="1", MNTHREAD_STATS="stats"))
        stats = self.stats("stats")
        self.assertEqual(stats["active"], 0)
        self.assertIn("MNTHREAD_DISABLE", stats["inactive_reason"])

    def test_prometheus(self) -> None:
        lines = self.command("stat", "--prometheus", self.start_waits().pid).splitlines()
        for line in ["mnthread_threads_live 12", "# TYPE mnthread_steals_total counter",
                     'mnthread_threads_waiting_by_reason{reason="read"} 2',
                     'mnthread_threads_pinned_by_cause{cause="requested"} 1']:
            self.assertIn(line, lines)
        counts = [int(line.split()[1]) for line in lines if line.startswith("mnthread_run_queue_d")]
        self.assertEqual((counts, counts[-1]), (sorted(counts), counts[-2]))

    def test_a_reason_stays_text(self) -> None:
        (self.folder / "stats").write_bytes(b'format_version 1\ninactive_reason a"}\\\033\xff\n')
        self.assertIn('{reason="a\\"}\\\\\\\\x1b\ufffd"} 1',
                      self.command("stat", "--prometheus", "stats"))
        self.assertNotIn("\033", self.command("stat", "stats"))

    @unittest.skipUnless(shutil.which("promtool"), "promtool is not installed")
    def test_promtool_accepts_it(self) -> None:
        for subject in (self.start_waits(), self.start()):
            subprocess.run(["promtool", "check", "metrics"], check=True, text=True,
                           input=self.command("stat", "--prometheus", subject.pid))

    def test_the_manual_has_every_key_with_its_declared_meaning(self) -> None:
        subject = self.start("rally")
        manual = (TOP / "docs/observing.md").read_text()
        rows = dict(re.findall(r"(?m)^\| `(\w+)` \| (.*) \|$",
                               manual.partition("## The stats file")[2].partition("\n## ")[0]))
        keys = set(self.stats(subject.pid)) | {"inactive_reason"}
        shapes = {re.sub(r"^worker_\d+", "worker_TID", re.sub(
            r"^(threads_waiting|threads_pinned|run_queue_delay_le)_.*", r"\1_X", key))
            for key in keys}
        self.assertEqual({re.sub("REASON|CAUSE|BOUND", "X", row) for row in rows}, shapes)
        for variant in re.findall(r"(?:_waiting|_pinned|_le)_(\w+)", " ".join(keys)):
            self.assertIn(f"`{variant}`", manual)
        for key, meaning in re.findall(r"# HELP mnthread_(\w+) (.*)",
                                       self.command("stat", "--prometheus", subject.pid)):
            self.assertEqual(rows.get(key, meaning), meaning)


if __name__ == "__main__":
    unittest.main()
