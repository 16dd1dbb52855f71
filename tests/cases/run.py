#!/usr/bin/env python3
"""Builds the whole-program cases and runs each on plain glibc and under the library.

A case is any SUBJECT/NAME.c or .cc below this folder. It exits 0 to pass, or 77 after printing
why it cannot run here. It passes if all of its runs do. Preloaded runs have MNTHREAD_STRICT=1,
and fail if the library prints anything. A run that outlasts the time limit has hung, and fails.

A case states its needs in its opening comment, one to a line:
  @env NAME=VALUE ...  environment variables
  @flags FLAG ...      more flags for the compiler and linker
  @library             also compile the file, with -DLIBRARY, to the program's path plus ".so"
  @preloaded-only      it tests the library itself, so there is no plain run
  @fallback            the library cannot serve it: run without MNTHREAD_STRICT, and expect
                       exactly one line from the library
  @long                run only with --long or when selected by name, with 30 times the limit
"""
from __future__ import annotations

import argparse
import contextlib
import fcntl
import fnmatch
import os
import re
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
TOP = HERE.parent.parent
DIRECTIVES = {"env", "flags", "library", "preloaded-only", "fallback", "long"}
LIBRARY_LINE = re.compile(r"^(?:lib)?mnthread: |^ERROR: ld\.so: ", re.MULTILINE)
SKIP_STATUS = 77
LONG_FACTOR = 30


@dataclass
class Case:
    source: Path
    name: str  # SUBJECT/NAME
    needs: dict[str, list[str]]


def load(source: Path) -> Case:
    needs: dict[str, list[str]] = {}
    header = source.read_text().partition("#include")[0].replace("*/", "")
    for key, words in re.findall(r"^[ /*]*@(\S+)(.*)", header, re.MULTILINE):
        if key not in DIRECTIVES:
            sys.exit(f"{source}: unknown directive @{key}")
        needs.setdefault(key, []).extend(words.split())
    return Case(source, str(source.relative_to(HERE).with_suffix("")), needs)


def select(patterns: list[str], long: bool) -> list[Case]:
    cases = [load(path) for path in sorted(HERE.glob("*/*")) if path.suffix in (".c", ".cc")]
    chosen: dict[str, Case] = {}
    for pattern in patterns or ["*"]:
        found = [case for case in cases
                 if Path(pattern).resolve() in (case.source, case.source.parent)
                 or fnmatch.filter([case.name, *case.name.split("/")], pattern)]
        if not found:
            sys.exit(f"no case or subject matches '{pattern}'")
        for case in found:
            if ("long" in case.needs) == long or Path(pattern).stem == case.source.stem:
                chosen[case.name] = case
    if not chosen:
        sys.exit("no case is selected: --long runs the long cases, and only those")
    return list(chosen.values())


def build(cases: list[Case], folder: Path) -> set[str]:
    """Returns the cases that do not build. Ninja compiles only what has changed."""
    lines = ["rule compile",
             f"  command = $cc -O2 -g -Wall -Werror -pthread -D_GNU_SOURCE -I'{TOP}'"
             " -MD -MF $out.d $in -o $out $flags -lm -ldl -lrt -lutil",
             "  description = Compiling $out", "  depfile = $out.d", "  deps = gcc"]
    for case in cases:
        compiler = (os.environ.get("CC", "cc") if case.source.suffix == ".c"
                    else os.environ.get("CXX", "c++"))
        source = re.sub(r"[$ :]", r"$\g<0>", str(case.source))
        outputs = {case.name: " ".join(case.needs.get("flags", []))}
        if "library" in case.needs:
            outputs[case.name + ".so"] = "-DLIBRARY -shared -fPIC"
        for output, flags in outputs.items():
            lines += [f"build {output}: compile {source}", f"  cc = {compiler}",
                      f"  flags = {flags}"]
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        (folder / "build.ninja").write_text("\n".join(lines) + "\n")
        ninja = subprocess.run(["ninja", "-k0", "-C", folder], stdout=subprocess.PIPE, text=True)
    if not ninja.returncode:
        return set()
    print(re.sub(r"(?m)^\[\d+/\d+\].*\n", "", ninja.stdout), end="", flush=True)
    broken = set(re.findall(r"(?m)^FAILED: (?:\[.*?\] )?([^\s.]+)", ninja.stdout))
    return broken or {case.name for case in cases}


def execute(program: Path, env: dict[str, str], limit: float) -> tuple[int | None, str]:
    """Returns the status, None for a hang, and the output. Ends what the program left behind."""
    with tempfile.TemporaryDirectory(prefix="case.") as scratch, tempfile.TemporaryFile() as log:
        os.chmod(scratch, 0o1777)  # some cases give up root
        process = subprocess.Popen([program], env={**env, "TMPDIR": scratch}, cwd=scratch,
                                   stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                                   start_new_session=True)
        status = None
        with contextlib.suppress(subprocess.TimeoutExpired):
            status = process.wait(limit)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        log.seek(0)
        return status, log.read().decode(errors="replace")


def run_once(case: Case, preloaded: bool, options: argparse.Namespace) -> tuple[str, str]:
    """Returns PASS, SKIP, FAIL or HUNG, and the explanation."""
    env = {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}
    fallback = preloaded and "fallback" in case.needs
    if preloaded:
        env["LD_PRELOAD"] = str(options.library)
        env["MNTHREAD_STRICT"] = "0" if fallback else "1"
        if options.workers:
            env["MNTHREAD_WORKERS"] = str(options.workers)
    for setting in case.needs.get("env", []):
        name, _, value = setting.partition("=")
        env[name] = value
    limit = options.timeout * (LONG_FACTOR if "long" in case.needs else 1)
    status, output = execute(options.programs / case.name, env, limit)
    tail = "\n    ".join(output.replace(f"{HERE}/", "").splitlines()[-6:])
    if status is None:
        return "HUNG", f"after {limit:g} s {tail}"
    if status == SKIP_STATUS:
        return "SKIP", tail
    if status:
        return "FAIL", f"{signal.strsignal(-status) if status < 0 else f'exit {status}'}: {tail}"
    printed = len(LIBRARY_LINE.findall(output))
    if printed != int(fallback):
        return "FAIL", f"the library printed {printed} lines, not {int(fallback)}: {tail}"
    return "PASS", tail


def run_case(case: Case, options: argparse.Namespace) -> str:
    plain = [] if options.preloaded_only or "preloaded-only" in case.needs else [False]
    verdict = "SKIP"
    for preloaded in plain + ([] if options.plain_only else [True]):
        verdict, why = run_once(case, preloaded, options)
        if verdict != "PASS" or options.verbose:
            print(f"{verdict} {case.name} ({'preloaded' if preloaded else 'plain'}) {why}\n",
                  end="", flush=True)
        if verdict != "PASS":
            break
    return verdict


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("patterns", nargs="*", metavar="CASE", help="name, subject, glob or path (default: all)")
    add("-b", "--build", type=Path, default=os.environ.get("BUILD_DIR", TOP / "build"),
        help="build folder; the programs go to cases/ in it (default: $BUILD_DIR or build)")
    add("-l", "--library", type=Path, help="default: libmnthread.so in the build folder")
    add("-j", "--jobs", type=positive, default=1, help="cases to run at once")
    add("-r", "--repeat", type=positive, default=1, help="times to run each case")
    add("-w", "--workers", type=positive, help="MNTHREAD_WORKERS")
    add("-t", "--timeout", type=positive, default=20, help="seconds until a run has hung")
    add("-v", "--verbose", action="store_true", help="also list the runs that pass")
    add("--long", action="store_true", help="run the long cases instead of the others")
    only = parser.add_mutually_exclusive_group()
    only.add_argument("-p", "--preloaded-only", action="store_true")
    only.add_argument("--plain-only", action="store_true", help="needs no library")
    options = parser.parse_intermixed_args()
    options.programs = options.build.resolve() / "cases"
    options.library = (options.library or options.build / "libmnthread.so").resolve()
    if not options.plain_only and not options.library.is_file():
        parser.error(f"{options.library} does not exist: build it, or give --library")
    return options


def main() -> int:
    options = parse_options()
    cases = select(options.patterns, options.long)
    if options.plain_only:
        cases = [case for case in cases if "preloaded-only" not in case.needs]
    broken = build(cases, options.programs)
    cases = [case for case in cases if case.name not in broken]
    with ThreadPoolExecutor(options.jobs) as pool:
        verdicts = Counter(pool.map(lambda case: run_case(case, options), cases * options.repeat))
    failed = verdicts["FAIL"] + verdicts["HUNG"] + len(broken)
    print(f"{verdicts['PASS']} passed, {failed} failed, {verdicts['SKIP']} skipped")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
