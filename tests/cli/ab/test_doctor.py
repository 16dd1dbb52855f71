"""mnthread doctor, on this machine as it is and with things taken away."""

import unittest

from harness import MNTHREAD, SUBJECT, CommandTest


class Diagnosing(CommandTest):
    def test_a_healthy_machine(self) -> None:
        report = self.execute(MNTHREAD, "doctor", MNTHREAD_WORKERS="3").stdout
        self.assertRegex(report, r"ok +trial +16 threads ran M:N\nok +workers +3 ")
        self.assertNotIn("FAIL", report)

    def test_forbidden_code_rewriting(self) -> None:
        report = self.execute(SUBJECT, "forbid-jit", MNTHREAD, "doctor", status=1).stdout
        self.assertRegex(report, r"FAIL +code rewriting .*\n.*MemoryDenyWriteExecute")
        self.assertRegex(report, r"FAIL +trial")

    def test_a_low_descriptor_limit_is_only_a_note(self) -> None:
        report = self.execute("sh", "-c", 'ulimit -Sn 256; exec "$0" doctor', MNTHREAD).stdout
        self.assertRegex(report, r"note +descriptors +256 .*\n.*LimitNOFILE")

    def test_a_disabled_or_missing_library(self) -> None:
        self.assertIn("cannot run M:N",
                      self.execute(MNTHREAD, "doctor", status=1, MNTHREAD_DISABLE="1").stdout)
        self.assertRegex(self.execute(MNTHREAD, "doctor", "--library", "none.so", status=1).stdout,
                         r"FAIL +library")


if __name__ == "__main__":
    unittest.main()
