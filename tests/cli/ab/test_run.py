"""mnthread run: the environment that it makes, and the binaries that it warns about."""

import os
import shutil
import unittest

from harness import BUILD, MNTHREAD, STATIC_SUBJECT, SUBJECT, CommandTest


class Running(CommandTest):
    def test_keeps_other_preloads_and_adds_ours_once(self) -> None:
        done = self.execute(MNTHREAD, "run", MNTHREAD, "run", "printenv", "LD_PRELOAD",
                            LD_PRELOAD="libm.so.6 libdl.so.2")
        self.assertEqual(done.stdout, f"libm.so.6:libdl.so.2:{BUILD}/libmnthread.so.0\n")

    def test_options_reach_the_library(self) -> None:
        self.execute(MNTHREAD, "run", "--workers", " 3", "--clock=Coarse", "--strict", "--stats",
                     "stats", "--", "env", "--chdir=/", SUBJECT, "work", "0")
        self.assertIn("\nworkers 3\n", (self.folder / "stats").read_text())

    def test_children_can_stay_native(self) -> None:
        self.execute(MNTHREAD, "run", "--children", "native", "--stats", "%p.stats", "--",
                     "sh", "-c", '"$0" work 0; true', SUBJECT)
        for file in self.folder.glob("*.stats"):
            self.assertIn("\nactive 0\n", file.read_text())

    def test_arguments_and_status_are_the_programs(self) -> None:
        done = self.execute(MNTHREAD, "run", "sh", "-c", 'echo "$@"; exit 7', "sh", "--help", "--",
                            "--workers", status=7)
        self.assertEqual(done.stdout, "--help -- --workers\n")

    def test_static_binary(self) -> None:
        command = ("--", STATIC_SUBJECT, "work", "0")
        self.assertIn("statically linked", self.execute(MNTHREAD, "run", *command).stderr)
        self.execute(MNTHREAD, "run", "--strict", *command, status=1)

    @unittest.skipUnless(os.geteuid() == 0, "only root can give a file away")
    def test_setuid_binary(self) -> None:
        copy = shutil.copy(SUBJECT, self.folder)
        os.chown(copy, 65534, -1)
        os.chmod(copy, 0o4755)
        self.assertIn("set-user-ID", self.execute(MNTHREAD, "run", copy, "work", "0").stderr)

    def test_bad_input(self) -> None:
        (self.folder / "a b.so").symlink_to(BUILD / "libmnthread.so")
        cases = [
            (2, "name the program", ()),
            (2, "--workers takes 1-1024 or auto", ("--workers", "0", "true")),
            (2, "--clock takes precise", ("--clock", "fast", "true")),
            (1, "cannot read the library", ("--library", "missing.so", "true")),
            (1, "not an x86-64 shared library", ("--library", "/dev/null", "true")),
            (1, "holds a space", ("--library", "a b.so", "true")),
            (127, "cannot run ./missing", ("./missing",)),
            (126, "Permission denied", ("./tmp",)),
        ]
        for status, message, arguments in cases:
            with self.subTest(message):
                done = self.execute(MNTHREAD, "run", *arguments, status=status)
                self.assertIn(message, done.stderr)


if __name__ == "__main__":
    unittest.main()
