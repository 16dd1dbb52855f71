"""mnthread threads."""

import json
import signal
import time
import unittest
from typing import Any, Dict

from inspecting import InspectTest, Subject

SECOND = 10**9


class Threads(InspectTest):
    def by_name(self, subject: Subject) -> Dict[str, Any]:
        listed = json.loads(self.command("threads", "--json", subject.pid))["threads"]
        by_id = {thread["id"]: thread for thread in listed}
        self.assertEqual(set(by_id), {int(subject.pid), *subject.ids.values()})
        return {name: by_id[number] for name, number in subject.ids.items()}

    def test_each_wait_is_told_apart(self) -> None:
        subject = self.start_waits()
        threads = self.by_name(subject)
        holder = subject.ids["holder"]
        expected: Dict[str, Dict[str, Any]] = {
            "reader": {"state": "waiting", "wait": "read", "descriptor": 50, "name": "reader"},
            "events": {"wait": "epoll", "descriptor": 51, "left_ns": None},
            "sleeper": {"wait": "sleep", "descriptor": None},
            "holder": {"wait": "futex", "owner": None, "pinned": []},
            "contender": {"wait": "mutex", "owner": holder},
            "rw-reader": {"wait": "rwlock", "owner": holder},
            "joiner": {"wait": "join", "owner": holder},
            "pinned": {"wait": "futex", "pinned": ["requested"]},
            "flocker": {"state": "syscall", "syscall": "flock"},
            "odd": {"name": '"\\\033[31m\n\ufffd'},
        }
        for name, facts in expected.items():
            self.assertEqual({key: threads[name].get(key) for key in facts}, facts, name)
        self.assertIn(threads["flocker"]["worker"], self.kernel_threads(subject))
        self.finish(subject)

    def test_times(self) -> None:
        began = time.monotonic_ns()
        subject = self.start_waits()
        time.sleep(0.3)
        threads = self.by_name(subject)
        sleeper = threads["sleeper"]
        self.assertTrue(0.29 * SECOND < sleeper["waited_ns"] < time.monotonic_ns() - began)
        self.assertAlmostEqual(sleeper["waited_ns"] + sleeper["left_ns"], 3600 * SECOND,
                               delta=10 * SECOND)
        self.assertAlmostEqual(threads["worked"]["cpu_ns"], 0.22 * SECOND, delta=0.04 * SECOND)
        self.assertLess(threads["flocker"]["cpu_ns"], 0.1 * SECOND)

    def test_text(self) -> None:
        subject = self.start_waits()
        text = self.command("threads", subject.pid)
        self.assertEqual(len(text.splitlines()), 13)
        self.assertNotIn("\033", text)
        self.assertRegex(text, rf"{subject.ids['reader']} +reader +waiting .* read fd 50 \(pipe:")
        self.assertRegex(text, r"contender .* mutex 0x\w+ \(first_lock\), "
                               rf'held by {subject.ids["holder"]} "holder"')
        self.assertRegex(text, r"sleeper .* sleep, 59m\d\ds left")

    def test_a_stopped_process_answers(self) -> None:
        subject = self.start("spin", MNTHREAD_WORKERS="1")

        def one_runs_and_one_is_preempted() -> bool:
            subject.process.send_signal(signal.SIGSTOP)
            threads = self.by_name(subject)
            subject.process.send_signal(signal.SIGCONT)
            return {threads[name]["state"] for name in ("spinner-1", "spinner-2")} == {
                "running", "preempted"}
        self.wait_until(one_runs_and_one_is_preempted)


if __name__ == "__main__":
    unittest.main()
