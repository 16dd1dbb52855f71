"""MNTHREAD_TRACE and mnthread trace."""

import json
import unittest
from collections import defaultdict
from typing import Any, Dict, List, Tuple

from inspecting import MNTHREAD, InspectTest

WORKERS, THREADS = 1, 2
ROUNDS = 100
HEADER_SIZE, RECORD_SIZE, EVENT_AT = 544, 32, 15


def spans(events: List[Any], group: int, track: int) -> List[Any]:
    return [event for event in events
            if (event["ph"], event["pid"], event["tid"]) == ("X", group, track)]


class Trace(InspectTest):
    def events(self, *options: str) -> List[Any]:
        return list(json.loads(self.command("trace", *options, "trace"))["traceEvents"])

    def test_who_ran_where_and_who_woke_whom(self) -> None:
        subject = self.start("short-rally", MNTHREAD_TRACE="trace", MNTHREAD_WORKERS="1")
        workers = self.kernel_threads(subject)
        self.finish(subject)
        events = self.events()
        server, returner = subject.ids["server"], subject.ids["returner"]
        woken = [span for span in spans(events, THREADS, returner)
                 if span["name"] == "wait futex" and span["args"].get("woken_by") == server]
        self.assertAlmostEqual(len(woken), ROUNDS, delta=ROUNDS / 4)
        self.assertEqual(len({span["args"]["address"] for span in woken}), 1)
        runs = [event for event in events if event["pid"] == WORKERS and event["name"] == "server"]
        self.assertLessEqual({run["tid"] for run in runs}, set(workers))
        self.assertEqual(runs[-1]["args"], {"thread": server, "ended_by": "exit"})
        arrows: Dict[int, List[Any]] = defaultdict(list)
        for event in events:
            if event["ph"] in "sf":
                arrows[event["id"]].append(event)
        links = [(start["name"], start["tid"], end["tid"]) for start, end in arrows.values()]
        self.assertEqual(links.count(("wake", server, returner)), len(woken))
        self.assertEqual(links.count(("create", int(subject.pid), server)), 1)
        names = {event["tid"]: event["args"]["name"] for event in events if event["ph"] == "M"}
        self.assertEqual(names[subject.ids["odd"]], '"\\\033[31m\n\ufffd')

    def test_why_each_waited_and_no_spans_overlap(self) -> None:
        subject = self.start_waits(MNTHREAD_TRACE="trace")
        self.finish(subject)
        events = self.events()
        last = {name: spans(events, THREADS, number)[-1] for name, number in subject.ids.items()}
        self.assertEqual((last["reader"]["name"], last["reader"]["args"]["descriptor"]),
                         ("wait read", 50))
        self.assertEqual(last["sleeper"]["name"], "wait sleep")
        self.assertIn({"thread": subject.ids["flocker"], "syscall": "flock"},
                      [event["args"] for event in events if event["name"] == "hand-off"])
        worked = spans(events, THREADS, subject.ids["worked"])
        self.assertGreater(sum(span["dur"] for span in worked if span["name"] == "running"), 190e3)
        free_at: Dict[Tuple[int, int], float] = defaultdict(float)
        for span in (event for event in events if event["ph"] == "X"):
            self.assertGreater(span["ts"] + 0.0005, free_at[span["pid"], span["tid"]])
            free_at[span["pid"], span["tid"]] = span["ts"] + span["dur"]

    def test_a_killed_process_leaves_its_trace(self) -> None:
        subject = self.start("deadlock", MNTHREAD_TRACE="trace")
        self.wait_until(lambda: b"bystander" in (self.folder / "trace").read_bytes())
        subject.process.kill()
        subject.process.wait()
        self.assertTrue(spans(self.events(), THREADS, subject.ids["forwards"]))

    def test_a_part_of_it(self) -> None:
        subject = self.start("spin", MNTHREAD_TRACE="trace", MNTHREAD_WORKERS="1")
        self.wait_until(lambda: self.stats(subject.pid)["preemptions_total"] > 40)
        self.finish(subject)
        runs = [run for run in self.events() if run["ph"] == "X" and run["pid"] == WORKERS]
        begin, end = runs[-20]["ts"] - 1, runs[-10]["ts"] + 1
        part = self.events(f"--skip={begin}us", f"--length={end - begin}us")
        self.assertEqual([run for run in part if run["ph"] == "X" and run["pid"] == WORKERS
                          and run["ts"] >= runs[-20]["ts"]][:10], runs[-20:-10])
        self.assertTrue(all(begin <= event["ts"] <= end for event in part if event["ph"] == "X"))

    def test_a_storm_is_bounded_and_its_gaps_are_counted(self) -> None:
        subject = self.start("rally", MNTHREAD_TRACE="trace")
        self.wait_until(lambda: self.stats(subject.pid)["switches_total"] > 4_000_000)
        self.finish(subject)
        self.assertLessEqual((self.folder / "trace").stat().st_size, 256 << 20)
        done = self.execute(MNTHREAD, "trace", "--length=50ms", "trace")
        trace = json.loads(done.stdout)
        lost = sum(event["args"]["count"] for event in trace["traceEvents"]
                   if event["name"] == "events lost")
        self.assertEqual((trace["otherData"]["events_lost"], "warning" in done.stderr),
                         (lost, lost > 0))

    def test_damage(self) -> None:
        self.finish(self.start("short-rally", MNTHREAD_TRACE="trace"))
        good = (self.folder / "trace").read_bytes()
        at = HEADER_SIZE + 200 * RECORD_SIZE + EVENT_AT
        for content, message in [(b"", "not a trace"), (b"pid 1\n", "not a trace"),
                                 (good[:100], "header is cut short"),
                                 (good[:8] + b"\2" + good[9:], "format 2 is newer")]:
            (self.folder / "bad").write_bytes(content)
            self.assertIn(message, self.refusal("trace", "bad"))
        for content, message in [(good[:-5], "cut short"),
                                 (good[:at] + b"\xff" + good[at + 1:], "not valid")]:
            (self.folder / "bad").write_bytes(content)
            done = self.execute(MNTHREAD, "trace", "bad", status=1)
            self.assertIn(message, done.stderr)
            self.assertGreater(len(json.loads(done.stdout)["traceEvents"]), 100)


if __name__ == "__main__":
    unittest.main()
