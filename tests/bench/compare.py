#!/usr/bin/python3
"""Times each workload on glibc, under the library and on its peers, interleaved in one run.

sections: threads, servers, clocks and wide by default; apps only by name
examples: scripts/bench                       all but the applications
          scripts/bench wide --rounds 1       a quick search for the slowest workload
          scripts/bench pingpong 'tcp-*/200'  workloads, by name or glob
          scripts/bench servers --update      rewrite one table of docs/performance.md

A ratio above 1 means that the library is ahead; brackets give its range over the rounds.
A workload that hangs, crashes or computes a wrong result is reported, and the rest go on.
"""
from __future__ import annotations

import argparse
import fnmatch
import os
import resource
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Callable, Iterator

import measure
import report
from measure import Command, Failure, Figures, Skipped
from report import BASELINE, OURS, Row

HERE = Path(__file__).resolve().parent
TOP = HERE.parent.parent
PAGE = TOP / "docs/performance.md"
IN_GO = ["create", "fanout", "pingpong", "yield", "queue", "barrier"]
LOADS = {"keepalive": ("/", ["-c1000"]),
         "c10k": ("/", ["-c10000"]),
         "close": ("/", ["-c100", "-H", "Connection: close"]),
         "pool": ("/pool", ["-c1000"]),
         "fan": ("/fan", ["-c1000"])}
APP_VARIANTS = {"mariadb": {
    "mariadb-1500": {"THREADS": "1500"},
    "mariadb-updates": {"THREADS": "512", "WORKLOAD": "oltp_update_non_index"}}}


@dataclass
class Workload:
    section: str
    name: str
    run: Callable[[Command, float], Figures]
    contenders: dict[str, Command]
    limit: float  # seconds until it has hung


def catalogue(options: argparse.Namespace) -> Iterator[Workload]:
    programs = options.build / "tests/bench"
    settings = {"MNTHREAD_STRICT": "1"}  # never time a fallback to native threads
    if options.workers:
        settings["MNTHREAD_WORKERS"] = str(options.workers)

    def plain(program: str, *arguments: str) -> Command:
        return Command([str(programs / program), *arguments])

    def both(program: str, *arguments: str, **env: str) -> dict[str, Command]:
        command = plain(program, *arguments)
        preload = {"LD_PRELOAD": str(options.library), **settings, **env}
        return {BASELINE: command, OURS: Command(command.words, preload)}

    def go(program: str, *arguments: str) -> dict[str, Command]:
        return {"Go": plain(f"{program}-go", *arguments)} if options.go else {}

    last_line = measure.last_line_figure
    for name in [*IN_GO, "pipe", "compute", "wake", "idle"]:
        peers = go("micro", name) if name in IN_GO else {}
        yield Workload("threads", name, last_line, {**both("micro", name), **peers}, 60)
    for name, load in LOADS.items():
        yield Workload("servers", name, partial(measure.server_figures, *load),
                       {**both("legacy_server"), **go("server"),
                        "epoll loop": plain("event_server")}, 30)
    for name in "clock", "coarse":
        yield Workload("clocks", name, last_line, both("micro", name), 30)
    yield Workload("clocks", "clock-made-coarse", last_line,
                   both("micro", "clock", MNTHREAD_CLOCK="coarse"), 30)
    yield Workload("clocks", "reads", measure.clock_figures, both("clocks", "200000"), 30)
    for line in subprocess.check_output([programs / "wide", "--list"], text=True).splitlines():
        name, threads = line.split()
        yield Workload("wide", f"{name}/{threads}", last_line, both("wide", name, threads),
                       30 if int(threads) > 200 else 10)
    for script in sorted(TOP.glob("tests/apps/*.sh")):
        if script.stem == "common":
            continue
        variants: dict[str, dict[str, str]] = {script.stem: {}}
        for name, env in {**variants, **APP_VARIANTS.get(script.stem, {})}.items():
            words, preload = ["bash", str(script)], {"PRELOAD": str(options.library), **settings}
            yield Workload("apps", name, last_line, {
                BASELINE: Command(words, env), OURS: Command(words, {**env, **preload})}, 180)


def select(workloads: list[Workload], patterns: list[str]) -> list[Workload]:
    def matches(workload: Workload, pattern: str) -> bool:
        names = [workload.section, workload.name, workload.name.partition("/")[0]]
        return bool(fnmatch.filter(names, pattern.strip().lower()))

    for pattern in patterns:
        if not any(matches(workload, pattern) for workload in workloads):
            sys.exit(f"no section or workload matches '{pattern}'; --list shows them")
    return [workload for workload in workloads if any(matches(workload, p) for p in patterns)]


def run_section(workloads: list[Workload],
                options: argparse.Namespace) -> tuple[list[Row], dict[str, Failure]]:
    """Each round visits every workload, so that a disturbance spoils one sample of each at most."""
    rows: dict[tuple[str, str], Row] = {}
    failures: dict[str, Failure] = {}
    for turn in range(options.rounds):
        for workload in workloads:
            if sys.stderr.isatty():
                print(f"round {turn + 1} of {options.rounds}: {workload.name}\033[K", end="\r",
                      file=sys.stderr)
            for who, command in list(workload.contenders.items())[::-1 if turn % 2 else 1]:
                if workload.name in failures:
                    break
                try:
                    figures = workload.run(command, options.timeout or workload.limit)
                except Failure as failure:
                    failures[workload.name] = failure
                    print(f"{'SKIP' if isinstance(failure, Skipped) else 'FAIL'} {workload.name} "
                          f"on {who}: {failure}\n    {command}", file=sys.stderr, flush=True)
                    break
                for unit, value in figures.items():
                    row = rows.setdefault((workload.name, unit), Row(workload.name, unit, {}))
                    row.samples.setdefault(who, []).append(value)
    if sys.stderr.isatty():
        print("\033[K", end="", file=sys.stderr, flush=True)
    return [row for row in rows.values() if row.name not in failures], failures


def describe(section: str, rows: list[Row], failures: dict[str, Failure],
             options: argparse.Namespace) -> str:
    conditions = [report.machine()]
    if any("Go" in row.samples for row in rows):
        version = subprocess.check_output([options.go, "env", "GOVERSION"], text=True)
        conditions.append(f"Go {version.strip()[2:]}")
    if options.workers:
        conditions.append(f"MNTHREAD_WORKERS={options.workers}")
    parts = [f"{', '.join(conditions)}; rounds: {options.rounds}."]
    if rows and section == "wide":
        parts += [report.summary(rows), report.table(sorted(rows, key=Row.ratio))]
    elif rows:
        parts.append(report.table(rows))
    for title, kind in ("Failed", Failure), ("Skipped", Skipped):
        names = [name for name, failure in failures.items() if type(failure) is kind]
        if names:
            parts.append(f"{title}: {', '.join(names)}.")
    return "\n\n".join(parts)


def build(options: argparse.Namespace) -> None:
    def run(*words: str | Path) -> None:
        step = subprocess.run(words, stdout=subprocess.PIPE, text=True)
        if step.returncode:
            sys.exit(f"{step.stdout}{words[0]} failed")

    run(TOP / "scripts/install-deps", "build", "bench")
    if not (options.build / "build.ninja").exists():
        run("meson", "setup", options.build, TOP)
    targets = [f"tests/bench/{name}"
               for name in ["micro", "wide", "clocks", "legacy_server", "event_server"]]
    run("ninja", "-C", options.build, *(targets if options.library else []))
    options.library = (options.library or options.build / "libmnthread.so").resolve()
    for name in ["micro", "server"] if options.go else []:
        run(options.go, "build", "-o", options.build / f"tests/bench/{name}-go",
            HERE / f"go/{name}.go")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("patterns", nargs="*", metavar="SECTION|WORKLOAD",
        default=["threads", "servers", "clocks", "wide"])
    add("-b", "--build", type=Path, default=os.environ.get("BUILD_DIR", TOP / "build"),
        help="build folder (default: $BUILD_DIR or build)")
    add("-l", "--library", type=Path, help="time this file instead of building the library")
    add("-r", "--rounds", type=int, default=3, help="default: 3")
    add("-w", "--workers", type=int, help="MNTHREAD_WORKERS")
    add("-t", "--timeout", type=int, help="seconds until a run has hung (default: 10 to 180)")
    add("--no-go", action="store_true", help="leave Go out even if it is on PATH")
    add("--list", action="store_true", help="name the selected workloads, and run none")
    add("--update", action="store_true",
        help="rewrite the selected sections of docs/performance.md, and docs/headline.svg")
    options = parser.parse_intermixed_args()
    for name in "rounds", "workers", "timeout":
        if getattr(options, name) is not None and getattr(options, name) < 1:
            parser.error(f"--{name} must be at least 1")
    if options.library and not options.library.is_file():
        parser.error(f"{options.library} does not exist")
    options.build = options.build.resolve()
    options.go = None if options.no_go else shutil.which("go")
    return options


def main() -> int:
    options = parse_options()
    build(options)
    everything = list(catalogue(options))
    chosen = select(everything, options.patterns)
    sections = list(dict.fromkeys(workload.section for workload in chosen))
    if options.list:
        print("\n".join(f"{workload.section} {workload.name}" for workload in chosen))
        return 0
    if options.update and chosen != select(everything, sections):
        sys.exit("--update rewrites whole tables: name sections, not workloads")
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))

    failed = False
    for section in sections:
        rows, failures = run_section([w for w in chosen if w.section == section], options)
        failed |= not all(isinstance(failure, Skipped) for failure in failures.values())
        text = describe(section, rows, failures, options)
        print(f"## {section}\n\n{text}\n", flush=True)
        if options.update:
            report.write_section(PAGE, section, text)
    if options.update and all(report.read_section(PAGE, name) for name in ["threads", "servers"]):
        import chart  # only this needs matplotlib
        chart.draw(PAGE, TOP / "docs/headline.svg")
    return int(failed)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
