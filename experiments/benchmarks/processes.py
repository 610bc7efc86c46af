"""Measuring the time and memory of a whole process. Needs GNU time."""

import subprocess
import time
from collections.abc import Sequence
from typing import NamedTuple


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def timed(command: Sequence[str]) -> Run:
    started = time.perf_counter()
    done = subprocess.run(["time", "-f", "%M", *command], capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(done.stderr)
    return Run(time.perf_counter() - started, int(done.stderr.split()[-1]) * 1024 / 1e6, done.stdout)
