"""scripts/plot-ab draws what mnthread ab writes, and explains what it cannot draw."""

import subprocess
import unittest

from harness import ONCE, TOP, CommandTest

PLOT = str(TOP / "scripts/plot-ab")
HAS_MATPLOTLIB = b"needs matplotlib" not in subprocess.run([PLOT], capture_output=True).stderr


@unittest.skipUnless(HAS_MATPLOTLIB, "matplotlib is not installed")
class Plotting(CommandTest):
    def test_draws_a_sweep_whose_names_are_not_mathematics(self) -> None:
        self.compare(*ONCE, "--aa", "--sweep", "n=1,100", "--metric", r"$\bad$=(\d+)",
                     "echo", "{n}")
        self.execute(PLOT, "out.json", "-o", "out.svg", "--metric", r"$\bad$")
        picture = (self.folder / "out.svg").read_text(encoding="utf-8")
        self.assertIn("native again", picture)
        self.assertIn("log scale", picture)

    def test_draws_each_run_of_a_single_comparison(self) -> None:
        self.compare("--runs", "4", "--aa", "--metric", r"n=(\d+)", "echo", "5")
        self.execute(PLOT, "out.json", "-o", "out.svg", "--metric", "n")
        self.assertIn("(1 to 1) no clear difference",
                      (self.folder / "out.svg").read_text(encoding="utf-8"))

    def test_refuses_a_newer_format(self) -> None:
        (self.folder / "new.json").write_text('{"format": "mnthread-ab", "format_version": 2}')
        self.assertIn("newer", self.execute(PLOT, "new.json", status=1).stderr)


if __name__ == "__main__":
    unittest.main()
