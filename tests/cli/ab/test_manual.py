"""The man pages and docs/ab.md name everything that the command and the library offer."""

import re
import unittest
from typing import Set

from harness import MNTHREAD, TOP, CommandTest

OPTION = r"--[a-z][a-z-]+"


def page(name: str) -> str:
    return (TOP / "docs/man" / name).read_text().replace(r"\-", "-")


class Documenting(CommandTest):
    def options_of(self, command: str) -> Set[str]:
        text = self.execute(MNTHREAD, "help", command).stdout
        return set(re.findall(rf"^  (?:-\w, )?({OPTION})", text, re.M)) - {"--help"}

    def test_each_command_has_a_section_with_exactly_its_options(self) -> None:
        commands = re.findall(r"^  ([a-z]+)  ", self.execute(MNTHREAD, "--help").stdout, re.M)
        sections = dict(re.findall(r"(?ms)^\.SS (\w+)\n(.*?)(?=^\.S[SH])", page("mnthread.1")))
        self.assertEqual(set(sections), set(commands) - {"help"})
        for command, section in sections.items():
            tags = " ".join(re.findall(r"^\.TP\n(.*)", section, re.M))
            self.assertEqual(set(re.findall(OPTION, tags)), self.options_of(command), command)

    def test_the_guide_has_every_option_of_ab(self) -> None:
        guide = set(re.findall(OPTION, (TOP / "docs/ab.md").read_text()))
        self.assertEqual(self.options_of("ab") - guide, set())

    def test_every_variable_of_the_library(self) -> None:
        offered = {f"MNTHREAD_{option[2:].upper().replace('-', '_')}"
                   for option in self.options_of("run") - {"--library"}}
        self.assertEqual(set(re.findall(r"(MNTHREAD_\w+)=", page("libmnthread.7"))), offered)

    def test_every_function_of_the_header(self) -> None:
        header = (TOP / "preload/mnthread.h").read_text()
        self.assertEqual(set(re.findall(r"mnthread_(\w+)\(void\)", page("mnthread.3"))),
                         set(re.findall(r"mnthread_runtime_(\w+)\(", header)))


if __name__ == "__main__":
    unittest.main()
