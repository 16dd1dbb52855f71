#!/usr/bin/env python3
"""Checks docs/compatibility.md against the syscall table and the causes of pinning.

With --update, rewrites the page's lists of syscalls first.
"""
import re
import sys
import textwrap
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
PAGE = TOP / "docs/compatibility.md"
LISTS = re.compile(r"^### Served\n.*?(?=^## )", re.MULTILINE | re.DOTALL)
TREATMENTS = [
    ("Served", ["SERVED"], "The runtime answers or translates these. A wait parks only the caller,"
     " or is handed off."),
    ("Handed off", ["HANDED", "WAITS"], "Real calls. While one blocks, another worker takes over"
     " the other threads."),
    ("Pins", ["PINS"], "Real calls that tie the caller to a kernel thread."),
    ("Passes through", ["PASSES"], "Real calls that never block."),
]


def lists() -> str:
    table = (TOP / "preload/syscalls.def").read_text()
    rows = re.findall(r"^([A-Z]+)\(\d+, (\w+),", table, re.MULTILINE)
    unknown = {kind for kind, _ in rows}.difference(*(kinds for _, kinds, _ in TREATMENTS))
    if unknown or not rows:
        sys.exit(f"syscalls.def is not understood: {sorted(unknown)}")
    text = ""
    for title, kinds, meaning in TREATMENTS:
        names = " ".join(sorted(name for kind, name in rows if kind in kinds))
        text += f"### {title}\n\n{meaning}\n\n```\n{textwrap.fill(names, 96)}\n```\n\n"
    return text


def main() -> None:
    if sys.argv[1:] == ["--update"]:
        PAGE.write_text(LISTS.sub(lists(), PAGE.read_text()))
    page = PAGE.read_text()
    if LISTS.findall(page) != [lists()]:
        sys.exit(f"{PAGE} disagrees with syscalls.def: run {sys.argv[0]} --update")
    declared = (TOP / "core/thread.h").read_text().split("#define PIN_CAUSES")[1].split("\n\n")[0]
    causes = re.findall(r'X\(\w+, "(\w+)"\)', declared)
    if causes != re.findall(r"^\| `(\w+)` \|", page, re.MULTILINE):
        sys.exit(f"{PAGE} should list these causes of pinning: {causes}")


if __name__ == "__main__":
    main()
