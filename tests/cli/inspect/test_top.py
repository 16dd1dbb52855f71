"""mnthread top, as plain text and on a terminal."""

import os
import pty
import re
import select
import subprocess
import termios
import unittest

from inspecting import MNTHREAD, InspectTest


class Top(InspectTest):
    def test_the_busiest_threads_come_first(self) -> None:
        subject = self.start("spin", "20", MNTHREAD_WORKERS="1")
        self.settle(subject, 22)
        screen = self.command("top", "--count", "1", "--interval", "500 MS", subject.pid)
        self.assertIn("24 threads on 1 worker", screen)
        self.assertIn("21 futex, 1 read", screen)
        self.assertRegex(screen, r"[1-9]\d* preemptions")
        self.assertRegex(screen, r"median [\d.]+m?s")
        self.assertRegex(screen, r"RUNNING\n +\d+ pool +\[.*\] +[1-9]\d*%")
        rows = re.findall(r"(?m)^ *([\d.]+)% +(\d+) +(\d+)  (.*)$", screen)
        self.assertEqual({row[1:] for row in rows[:2]},
                         {("1", "1", "spinner-1"), ("1", "1", "spinner-2")})
        self.assertIn(("0.0", "21", "0", "known_state"), rows[2:])

    def test_a_terminal_is_restored(self) -> None:
        for ending in ("key", "exit"):
            subject = self.start_waits()
            keyboard, terminal = pty.openpty()
            self.addCleanup(os.close, keyboard)
            self.addCleanup(os.close, terminal)
            modes = termios.tcgetattr(terminal)
            top = subprocess.Popen([MNTHREAD, "top", "--interval", "50ms", subject.pid], text=True,
                                   stdin=terminal, stdout=terminal, stderr=subprocess.PIPE,
                                   env={**self.env, "TERM": "xterm", "LINES": "40"})
            self.started.append(top)
            shown = bytearray()

            def has_drawn() -> bool:
                while select.select([keyboard], [], [], 0)[0]:
                    shown.extend(os.read(keyboard, 4096))
                return b"contender" in shown
            self.wait_until(has_drawn)
            self.assertNotIn(b"\033[31m", shown)
            if ending == "key":
                os.write(keyboard, b"q")
            else:
                self.finish(subject)
            self.wait_until(lambda: has_drawn() and top.poll() is not None)
            self.assertEqual((top.returncode, "has exited" in top.communicate()[1]),
                             (0, False) if ending == "key" else (1, True))
            self.assertEqual(termios.tcgetattr(terminal), modes)


if __name__ == "__main__":
    unittest.main()
