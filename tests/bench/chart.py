"""Draws the README's chart from the tables of the performance page, so that the two agree."""
from __future__ import annotations

from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from report import BASELINE, OURS, read_section

COLOURS = {OURS: "#0b6bcb", "Go": "#7cc4d6", "epoll loop": "#e0b567", BASELINE: "#8c8c8c"}
THREADS = {"create": "create and join", "fanout": "1,000 threads\nat once",
           "pingpong": "condition variable\nround trip", "yield": "yield",
           "queue": "bounded queue", "barrier": "barrier"}
SERVERS = {"keepalive": "1,000 connections", "c10k": "10,000 connections",
           "close": "a connection\nper request", "pool": "back-end pool",
           "fan": "4 helper threads\nper request"}


def draw_panel(axes: Any, title: str, labels: dict[str, str], rows: list[dict[str, str]]) -> None:
    rows = [row for row in rows if row["Workload"] in labels]
    contenders = [who for who in COLOURS if all(row.get(who) for row in rows)]
    height = 0.84 / len(contenders)
    for place, who in enumerate(contenders):
        gains = [float(row[BASELINE].replace(",", "")) / float(row[who].replace(",", ""))
                 for row in rows]
        offset = (place - (len(contenders) - 1) / 2) * height
        bars = axes.barh([i + offset for i in range(len(rows))], gains, height * 0.92,
                         color=COLOURS[who], label="libmnthread" if who == OURS else who)
        axes.bar_label(bars, [f"{gain:.{0 if gain >= 10 or who == BASELINE else 1}f}x"
                              for gain in gains],
                       padding=3, fontsize=8, fontweight="bold" if who == OURS else "normal")
    axes.set_yticks(range(len(rows)), [labels[row["Workload"]] for row in rows])
    axes.set_xticks([])
    axes.invert_yaxis()
    axes.margins(x=0.12, y=0.02)
    axes.tick_params(length=0, labelsize=9)
    axes.spines[["top", "right", "bottom"]].set_visible(False)
    axes.set_title(title, loc="left", fontsize=10, fontweight="bold")


def draw(page: Path, picture: Path) -> None:
    servers = [row for row in read_section(page, "servers") if row["Unit"].startswith("CPU")]
    figure = Figure(figsize=(10, 4.4), constrained_layout=True)
    left, right = figure.subplots(1, 2)
    draw_panel(left, "Thread operations: speed", THREADS, read_section(page, "threads"))
    draw_panel(right, "Server: requests per CPU second", SERVERS, servers)
    figure.supxlabel("Relative to glibc; longer is better. libmnthread runs the same binary "
                     "as glibc.\nGo and the epoll loop are rewrites, and the loop skips the pool "
                     "and the helpers.", fontsize=9)
    right.legend(loc="upper right", frameon=False, fontsize=9)
    with matplotlib.rc_context({"svg.hashsalt": "headline"}):  # the same figures, the same file
        figure.savefig(picture, metadata={"Date": None} if picture.suffix == ".svg" else None)
