"""What the comparisons share: running a program, and summing up its steps."""

import json
import os
import shutil
import statistics
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("POLYMATH_BUILD", ROOT / "build/cpu"))
Event = dict[str, Any]


@dataclass
class Timing:
    steps: list[Event]
    peak_mebibytes: float

    def total(self, key: str) -> float:
        return sum(step[key] for step in self.steps)

    @property
    def speed(self) -> float:
        return self.total("tokens") / self.total("seconds")


def run(*words: object) -> tuple[str, float]:
    """The command's output and its peak resident memory in MiB."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen([str(word) for word in words], stdout=out, stderr=log, cwd=ROOT / "bench")
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        log.seek(0)
        if process.returncode != 0:
            raise ChildProcessError(f"{words[0]} failed:\n{log.read()}")
        return out.read(), usage.ru_maxrss / 1024


def spread(values: list[float], digits: int = 2) -> str:
    return f"{statistics.median(values):.{digits}f} ({min(values):.{digits}f} to {max(values):.{digits}f})"


def report_timings(name: str, timings: list[Timing]) -> None:
    print(f"{name} target tokens a second: {spread([timing.speed for timing in timings], 0)}")
    print(f"{name} peak MiB: {max(timing.peak_mebibytes for timing in timings):.0f}")


def time_training(folder: Path, options: list[object], ranks: int, warm_up: int) -> Timing:
    """Of a new run of `polymath train`, which must log every step."""
    shutil.rmtree(folder, ignore_errors=True)
    program = [BUILD / "polymath"] if ranks == 1 else [ROOT / "launch/run", "-n", ranks]
    _, peak = run(*program, "train", "--run", folder, *options)
    events = map(json.loads, (folder / "metrics.jsonl").read_text().splitlines())
    return Timing([event for event in events if event["event"] == "step"][warm_up:], peak)
