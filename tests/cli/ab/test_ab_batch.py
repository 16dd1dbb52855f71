"""mnthread ab on batch programs. Verdicts here rest on printed numbers, never on timing."""

import os
import signal
import subprocess
import unittest
from typing import Tuple

from harness import MNTHREAD, ONCE, STATIC_SUBJECT, SUBJECT, CommandTest


def threaded(script: str) -> Tuple[str, ...]:
    """A command that runs threads and then the script, in which $side is native or mnthread."""
    return ("--", "sh", "-c", f'"$0" work 0; side=native; [ -z "$LD_PRELOAD" ] || side=mnthread; '
            f"{script}", SUBJECT)


class Comparing(CommandTest):
    def test_runs_are_interleaved_between_prepare_and_cleanup(self) -> None:
        results = self.compare("--runs", "2", "--prepare", 'echo "<$LD_PRELOAD" >>log',
                               "--cleanup", 'echo ">" >>log', *threaded("echo $side >>log"))
        order = ["native", "mnthread", "mnthread", "native", "native", "mnthread"]
        self.assertEqual((self.folder / "log").read_text(), "".join(f"<\n{s}\n>\n" for s in order))
        self.assertEqual([run["side"] for run in results["points"][0]["runs"]],
                         ["candidate", "baseline", "baseline", "candidate"])
        self.assertEqual(results["points"][0]["verdict"], "too few runs")
        self.assertEqual(results["points"][0]["counters"]["threads_created_total"], 1)

    def test_sweep_gives_a_verdict_at_each_value(self) -> None:
        results = self.compare("--runs", "4", "--warmup", "0", "--sweep", "rate=80, 100,150",
                               "--metric", r"throughput=rate (\d+)",
                               *threaded("[ $side = native ] && echo rate 100 || echo rate {rate}"))
        self.assertEqual([(point["value"], point["comparison"]["throughput"]["ratio"],
                           point["verdict"]) for point in results["points"]],
                         [("80", 0.8, "worse"), ("100", 1, "no clear difference"),
                          ("150", 1.5, "better")])
        self.assertRegex(self.report, r"\n150 +100/s +150/s +1.50 +1.50 to 1.50 +better\n")

    def test_sweep_of_a_runtime_option(self) -> None:
        results = self.compare(*ONCE, "--sweep", "Workers=1,3", "--", SUBJECT, "work", "0")
        self.assertEqual([point["counters"]["workers"] for point in results["points"]], [1, 3])

    def test_usage_covers_the_whole_tree(self) -> None:
        results = self.compare(*ONCE, "--", "sh", "-c", '"$0" hold 200 32 & "$0" hold 200 32; wait',
                               SUBJECT)
        found = results["points"][0]["comparison"]
        self.assertEqual(found["kernel_threads"]["baseline"], 403)
        self.assertGreater(found["context_switches"]["baseline"], 400)
        self.assertGreater(found["peak_memory"]["baseline"], (64 << 20) + 400 * (16 << 10))

    def test_an_inherited_preload_stays_off_the_native_side(self) -> None:
        self.execute(MNTHREAD, "run", "--", MNTHREAD, "ab", *ONCE, *threaded("echo $side >>log"))
        self.assertEqual((self.folder / "log").read_text(), "native\nmnthread\n")

    def test_the_librarys_complaints_are_passed_on(self) -> None:
        self.compare(*ONCE, *threaded(":"), MNTHREAD_WROKERS="2")
        self.assertRegex(self.report, "Warning: .*MNTHREAD_WROKERS")

    def test_text_stays_text(self) -> None:
        nasty = "a|b <i>\x1b[2J\n" + os.fsdecode(b"\xff")
        results = self.compare(*ONCE, "--markdown", "out.md", "--metric", r"x|*y*=(\d)",
                               *threaded("echo 1"), nasty)
        markdown = (self.folder / "out.md").read_text(encoding="utf-8")
        self.assertIn(nasty[:-1] + "\ufffd", results["setup"]["command"])
        self.assertNotIn("\x1b", self.report + markdown)
        self.assertIn(r"a\|b \<i\>", markdown)
        self.assertIn(r"| x\|\*y\* | 1 | 1 |", markdown)

    def test_output_through_a_link_keeps_the_link(self) -> None:
        (self.folder / "out.json").symlink_to("real.json")
        self.assertEqual(self.compare(*ONCE, *threaded(":"))["format_version"], 1)
        self.assertTrue((self.folder / "out.json").is_symlink())


class Refusing(CommandTest):
    def test_unfair_runs(self) -> None:
        cases = [
            ("started no thread", ("--", "true")),
            ("statically linked", ("--", STATIC_SUBJECT, "work", "0")),
            ("could not be started", ("--", "./missing")),
            (r"\(mnthread\).*crashed with signal 11",
             threaded("[ $side = native ] || kill -SEGV $$")),
            (r"status 3\n  \| oops", threaded("echo oops >&2; exit 3")),
            ("hung", ("--timeout", "200 MS", "--", "sh", "-c", "setsid sleep 99 & sleep 99")),
            ("--prepare command exited", ("--prepare", "false", "true")),
            ("nothing that matches", ("--metric", "n=(x)", "true")),
            ("no figure for throughput", ("--primary", "Throughput", "true")),
            ("remove them with --prepare", ("mkdir", "made")),
        ]
        for reason, arguments in cases:
            with self.subTest(reason):
                self.assert_refused(reason, *ONCE, *arguments)

    def test_fallback_to_native_threads(self) -> None:
        self.assert_refused("fell back to native threads: .+", *ONCE, "--",
                            SUBJECT, "forbid-jit", SUBJECT, "work", "0")

    def test_bad_command_lines(self) -> None:
        cases = {
            "--runs takes a whole number from 1 to 1000": ("--runs", "1001"),
            "--timeout takes a duration": ("--timeout", "soon"),
            "Unknown option --rnus": ("--rnus", "3"),
            "needs --port or --ready": ("--load", "true"),
            "needs --load": ("--port", "1"),
            "exactly one group": ("--metric", "n=x"),
            "--primary takes throughput": ("--primary", "speed"),
            "no command contains {n}": ("--sweep", "n=1,2"),
            "--workers takes": ("--sweep", "workers=1,many"),
            "cannot write nowhere/out.json": ("--json", "nowhere/out.json"),
        }
        for reason, arguments in cases.items():
            with self.subTest(reason):
                self.assert_refused(reason, *arguments, "--", "touch", "ran", status=2)
        self.assertFalse((self.folder / "ran").exists())

    def test_an_early_failure_keeps_old_results(self) -> None:
        (self.folder / "out.json").write_text("[1]")
        self.assert_refused("status 1", "--json", "out.json", "false")
        self.assertEqual(self.results(), [1])

    def test_a_late_failure_keeps_the_runs_but_gives_no_verdict(self) -> None:
        self.assert_refused("run 6 of 10", "--json", "out.json", "--warmup", "0",
                            *threaded("echo >>log; [ $(wc -l <log) -le 10 ]"))
        point = self.results()["points"][0]
        self.assertEqual((len(point["runs"]), point["verdict"]), (10, "failed"))


class Interrupting(CommandTest):
    def interrupt_the_ninth_run(self, number: int, *options: str) -> None:
        script = "echo >>log; [ $(wc -l <log) -le 8 ] || { setsid sleep 99 & : >stuck; sleep 99; }"
        command = ["env", "--default-signal=INT", MNTHREAD, "ab", "--json", "out.json",
                   "--warmup", "0", *options, *threaded(script)]
        with subprocess.Popen(command, cwd=self.folder, env=self.env,
                              stdout=subprocess.DEVNULL) as ab:
            self.wait_until((self.folder / "stuck").exists)
            ab.send_signal(number)
        self.assertEqual(ab.returncode, -number)

    def test_ctrl_c_keeps_finished_runs_and_cleans_up(self) -> None:
        self.interrupt_the_ninth_run(signal.SIGINT, "--cleanup", "echo >>cleaned")
        self.assertEqual(self.results()["status"], "interrupted")
        self.assertEqual(len(self.results()["points"][0]["runs"]), 8)
        self.assertIn("wall_time", self.results()["points"][0]["comparison"])
        self.assertEqual((self.folder / "cleaned").read_text(), "\n" * 9)

    def test_even_sigkill_leaves_no_process(self) -> None:
        self.interrupt_the_ninth_run(signal.SIGKILL)
        self.wait_until(lambda: not self.processes())


if __name__ == "__main__":
    unittest.main()
