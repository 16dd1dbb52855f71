"""Turns samples into Markdown tables, and keeps them between the markers of a page."""
from __future__ import annotations

import os
import platform
import re
from dataclasses import dataclass
from pathlib import Path
from statistics import median

OURS, BASELINE = "mnthread", "glibc"
LOSS = 0.9


@dataclass
class Row:
    name: str
    unit: str
    samples: dict[str, list[float]]  # by contender, one to a round

    def advantage(self, ours: float, theirs: float) -> float:
        return ours / theirs if self.unit.endswith("/s") else theirs / ours

    def ratio(self, other: str = BASELINE) -> float:
        """Above 1 when the library is ahead."""
        return self.advantage(median(self.samples[OURS]), median(self.samples[other]))

    def comparison(self, other: str) -> str:
        rounds = list(map(self.advantage, self.samples[OURS], self.samples[other]))
        spread = f" ({number(min(rounds))}–{number(max(rounds))})" if len(rounds) > 1 else ""
        return f"{number(self.ratio(other))}x{spread}"


def number(value: float) -> str:
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def table(rows: list[Row]) -> str:
    """Padded, so that it reads as well in a terminal as rendered."""
    contenders = list(dict.fromkeys(who for row in rows for who in row.samples))
    others = [who for who in contenders if who != OURS]
    lines = [["Workload", "Unit", *contenders, *(f"vs {who}" for who in others)]]
    for row in rows:
        lines.append([
            row.name, row.unit,
            *(number(median(row.samples[who])) if who in row.samples else "" for who in contenders),
            *(row.comparison(who) if who in row.samples else "" for who in others)])
    widths = [max(map(len, column)) for column in zip(*lines)]
    lines.insert(1, ["-" * (width - 1) + ("-" if i < 2 else ":") for i, width in enumerate(widths)])
    return "\n".join("| " + " | ".join(cell.ljust(width) if i < 2 else cell.rjust(width)
                                       for i, (cell, width) in enumerate(zip(line, widths))) + " |"
                     for line in lines)


def summary(rows: list[Row]) -> str:
    losses = sum(row.ratio() < LOSS for row in rows)
    middle = median(row.ratio() for row in rows)
    return (f"Against glibc, the median of these {len(rows)} rows is {number(middle)}x; "
            f"rows under {LOSS}x: {losses}.")


def machine() -> str:
    model = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    kernel = platform.release().partition("-")[0]
    cpus = len(os.sched_getaffinity(0))
    return f"{cpus} CPUs of {model}, Linux {kernel}, {os.confstr('CS_GNU_LIBC_VERSION')}"


def split_page(page: Path, section: str) -> tuple[str, str, str]:
    match = re.fullmatch(rf"(.*<!-- begin {section} -->\n)(.*)(<!-- end {section} -->.*)",
                         page.read_text(), re.DOTALL)
    if not match:
        raise SystemExit(f"{page} lacks the markers <!-- begin {section} --> and <!-- end ... -->")
    return match[1], match[2], match[3]


def write_section(page: Path, section: str, text: str) -> None:
    before, _, after = split_page(page, section)
    page.write_text(f"{before}\n{text}\n\n{after}")


def read_section(page: Path, section: str) -> list[dict[str, str]]:
    """The rows of a section's table, each by column name."""
    lines = [[cell.strip() for cell in line.strip("|").split("|")]
             for line in split_page(page, section)[1].splitlines() if line.startswith("|")]
    return [dict(zip(lines[0], line)) for line in lines[2:]]
