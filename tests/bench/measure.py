"""Runs one program once, and turns its output into figures. Whatever goes wrong is a Failure."""
from __future__ import annotations

import contextlib
import os
import re
import select
import shlex
import signal
import socket
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Dict, Iterator

Figures = Dict[str, float]  # by unit; one that ends in "/s" is a rate, any other is a cost
SKIP_STATUS = 77


class Failure(Exception):
    pass


class Skipped(Failure):
    pass


@dataclass
class Command:
    words: list[str]
    env: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        return shlex.join([*(f"{name}={value}" for name, value in self.env.items()), *self.words])


class Process:
    def __init__(self, command: Command, output: int) -> None:
        self.output = output
        self.child = subprocess.Popen(command.words, env={**os.environ, **command.env},
                                      stdin=subprocess.DEVNULL, stdout=output, stderr=output,
                                      start_new_session=True)

    def text(self) -> str:
        return os.pread(self.output, os.fstat(self.output).st_size, 0).decode(errors="replace")

    def check(self) -> None:
        status, text = self.child.poll(), self.text()
        last_line = text.strip().rpartition("\n")[2]
        if status == SKIP_STATUS:
            raise Skipped(last_line)
        if status:
            cause = signal.strsignal(-status) if status < 0 else f"exit {status}"
            raise Failure(f"{cause}: {last_line}")
        if "ERROR: ld.so" in text:  # the loader only warns, and runs the program natively
            raise Failure("the library could not be preloaded")


@contextlib.contextmanager
def started(command: Command) -> Iterator[Process]:
    with tempfile.TemporaryFile() as output:
        process = Process(command, output.fileno())
        try:
            yield process
        finally:
            # SIGTERM first lets an application's script stop the servers that it started.
            for number in signal.SIGTERM, signal.SIGKILL:
                with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
                    os.killpg(process.child.pid, number)
                    process.child.wait(2)


def output_of(command: Command, limit: float) -> str:
    with started(command) as process:
        # Popen.wait would poll, which disturbs the run and notices its end late.
        with open(os.pidfd_open(process.child.pid)) as ending:
            if not select.select([ending], [], [], limit)[0]:
                raise Failure(f"hung for {limit:g} s")
        process.check()
        return process.text()


def find(pattern: str, text: str) -> re.Match[str]:
    match = re.search(pattern, text)
    if not match:
        raise Failure(f"no figure in its output: {text[-200:]!r}")
    return match


def last_line_figure(command: Command, limit: float) -> Figures:
    """For a program that ends with the line NAME VALUE UNIT, perhaps after its latencies."""
    output = output_of(command, limit)
    value, unit = find(r" ([\d.]+) (\S+)\s*$", output).groups()
    if not float(value):
        raise Failure("it reported zero")
    figures = {unit if unit.endswith("/s") else unit.partition("/")[0]: float(value)}
    for p99, longest in re.findall(r"p99 ([\d.]+)ms, longest ([\d.]+)ms", output):
        figures.update({"p99 ms": float(p99), "longest ms": float(longest)})
    return figures


def clock_figures(command: Command, limit: float) -> Figures:
    rows = re.findall(r"(?m)^(\w+) +([\d.]+) +[\d.]+ +[\d.]+$", output_of(command, limit))
    if not rows:
        raise Failure("no figure in its output")
    return {f"ns, {name.replace('_', ' ')}": float(median) for name, median in rows}


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def wait_until_listening(server: Process, port: int) -> None:
    for _ in range(500):
        server.check()
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.01)
    raise Failure(f"nothing listens on port {port}")


def server_figures(path: str, wrk_options: list[str], command: Command, limit: float) -> Figures:
    """Loads a server, which takes its port as the last argument, for two seconds."""
    port = free_port()
    with started(Command([*command.words, str(port)], command.env)) as server:
        wait_until_listening(server, port)
        try:
            report = output_of(Command(["wrk", "-t1", "-d2s", "--timeout=10s", "--latency",
                                        *wrk_options, f"http://127.0.0.1:{port}{path}"]), limit)
        finally:
            server.check()
        fields = Path(f"/proc/{server.child.pid}/stat").read_text().rpartition(")")[2].split()
    errors = re.search("(Socket errors|Non-2xx).*", report)
    requests = int(find(r"(\d+) requests in", report)[1])
    if errors or not requests:
        raise Failure(errors[0] if errors else "it answered no request")
    cpu_seconds = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    p99, scale = find(r"99%\s+([\d.]+)(\w+)", report).groups()
    return {"CPU µs/request": cpu_seconds * 1e6 / requests,
            "requests/s": float(find(r"Requests/sec:\s+(\S+)", report)[1]),
            "p99 ms": float(p99) * {"us": 1e-3, "ms": 1, "s": 1e3}[scale]}
