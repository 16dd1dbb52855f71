"""mnthread ab on servers: readiness, load, stopping, and what it refuses to compare."""

import socket
import unittest

from harness import BUILD, HERE, ONCE, SUBJECT, CommandTest, free_port

WRK_REPORT = f"cat '{HERE}/outputs/wrk.txt'"


class Serving(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.port = str(free_port())
        self.options = (*ONCE, "--port", self.port)
        self.server = ("--", SUBJECT, "listen", self.port)

    def test_legacy_server_under_wrk(self) -> None:
        results = self.compare(*self.options, "--load",
                               f"wrk -t1 -c50 -d1 http://127.0.0.1:{self.port}/", "--",
                               str(BUILD / "tests/cli/ab/http_subject"), self.port)
        point = results["points"][0]
        self.assertEqual(results["primary"], "throughput")
        for metric in ("throughput", "latency_p99", "cpu_per_request", "switches_per_request"):
            self.assertGreater(point["comparison"][metric]["baseline"], 0, metric)
        self.assertGreater(point["comparison"]["kernel_threads"]["baseline"], 50)
        self.assertGreater(point["counters"]["threads_created_total"], 50)

    def test_a_daemon_is_measured_and_stopped_and_the_load_is_not(self) -> None:
        load = f"""[ -z "$LD_PRELOAD" ] && '{SUBJECT}' hold 100 64 && {WRK_REPORT}"""
        results = self.compare(*self.options, "--load", load, "--", "setsid", "--fork",
                               *self.server[1:])
        found = results["points"][0]["comparison"]
        self.assertIn(found["kernel_threads"]["baseline"], (2, 3))
        self.assertLess(found["peak_memory"]["baseline"], 32 << 20)

    def test_the_ready_command_is_repeated_until_it_succeeds(self) -> None:
        self.compare(*ONCE, "--aa", "--prepare", ": >tries", "--ready",
                     "echo >>tries; [ $(wc -l <tries) = 3 ]", "--load", "wc -l <tries >>seen",
                     *self.server)
        self.assertEqual((self.folder / "seen").read_text(), "3\n3\n")
        self.assertIn("give --metric", self.report)

    def test_a_port_in_use(self) -> None:
        with socket.create_server(("127.0.0.1", int(self.port))):
            self.assert_refused("already in use", *self.options, "--load", "true", *self.server)

    def test_load_errors(self) -> None:
        load = ("--load", f"{WRK_REPORT}; echo '  Non-2xx or 3xx responses: 7'")
        self.assert_refused("the load had 7 errors", *self.options, *load, *self.server)
        self.compare(*self.options, "--aa", "--allow-errors", *load, *self.server)
        self.assertRegex(self.report, r"load errors +7 +7")

    def test_failures(self) -> None:
        recorded = ("--", "sh", "-c", 'echo $$ >pid; exec "$@"', "sh", *self.server[1:])
        cases = [
            ("server crashed with signal 6",
             ("--load", "kill -ABRT $(cat pid); sleep 99", *recorded)),
            ("server exited before", ("--load", "true", "--", "true")),
            ("not listening on port", ("--timeout", "0.2", "--load", "true", "--", "sleep", "99")),
            ("load exited with status 4", ("--load", "exit 4", *self.server)),
            ("--ready command exited", ("--ready", "./missing", "--load", "true", *self.server)),
        ]
        for reason, arguments in cases:
            with self.subTest(reason):
                self.assert_refused(reason, *self.options, *arguments)


if __name__ == "__main__":
    unittest.main()
