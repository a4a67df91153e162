"""The parts of cluster/gpu-check. Each runs in processes of its own, so that one's crash or hang spares the rest."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from timing import BUILD, ROOT

CONFIGURATIONS = {"Weave": "weave", "MSKE-Dialog": "mske-small", "KoK-HAN": "kokhan-crosswoz"}
TIMED = {"MSKE-Dialog": "mske-paper", "KoK-HAN": "kokhan-crosswoz"}
TUNED = "train.kernels=tuned"
GPU_PATHS = (
    "train.kernels=plain",
    TUNED,
    f"{TUNED},train.cuda_graphs=true",
    f"{TUNED},train.cuda_graphs=true,train.precision=bfloat16",
)
STEPS = 12


class CheckFailed(Exception):
    pass


@dataclass
class Outcome:
    name: str
    verdict: str
    seconds: float
    output: str


class Checks:
    def __init__(self, scratch: Path, seconds: float) -> None:
        self.scratch, self.seconds = scratch, seconds
        self.deadline = time.monotonic() + seconds
        self.pack = scratch / "demo.h5"
        self.on_cpu: dict[str, list[float]] = {}

    def run(self, *words: object, limit: float = 120, environment: dict[str, str] | None = None) -> str:
        seconds = max(1, min(limit, self.deadline - time.monotonic()))
        # timeout ends the whole process group, where subprocess would end only its child.
        command = ["timeout", "--kill-after=3", f"{seconds:.0f}", *map(str, words)]
        result = subprocess.run(
            command, env=os.environ | (environment or {}), cwd=ROOT, capture_output=True, text=True, errors="replace"
        )
        if result.returncode != 0:
            cause = (
                f"no end after {seconds:.0f} s" if result.returncode in (124, 137) else f"status {result.returncode}"
            )
            raise CheckFailed(f"{(result.stdout + result.stderr)[-4000:]}\n{cause}")
        return result.stdout

    def build(self) -> str:
        # A slow build must neither be cut short nor use up the checks' time.
        planned, self.deadline = self.deadline, time.monotonic() + 3600
        self.run("bash", "-c", "source launch/setup.sh && use_environment && build_targets all", limit=3600)
        self.deadline = max(planned, time.monotonic() + self.seconds * 0.7)
        self.run(BUILD / "polymath", "import", "demo", "--out", self.scratch / "demo")
        return self.run(BUILD / "polymath", "pack", self.scratch / "demo", "--out", self.pack)

    def unit_tests(self, pattern: str, **environment: str) -> str:
        output = self.run(BUILD / "unit-tests", "--gtest_brief=1", f"--gtest_filter={pattern}", environment=environment)
        if "PASSED  ] 0 tests" in output:
            raise CheckFailed(f"no test matches {pattern}")
        return output.splitlines()[-1]

    def losses(self, model: str, ranks: int, *settings: str, stops: tuple[int, ...] = (STEPS,)) -> list[float]:
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        for steps in stops:
            changes = (
                *settings,
                "train.threads=1",
                "train.log_every=1",
                f"train.max_steps={steps}",
                "train.hang_seconds=30",
            )
            options = ["--config", f"configs/{CONFIGURATIONS[model]}.toml", "--data", self.pack, "--run", folder]
            self.run("launch/run", "-n", ranks, "train", *options, *(f"--set={change}" for change in changes))
        events = map(json.loads, (folder / "metrics.jsonl").read_text().splitlines())
        return [event["loss"] for event in events if event["event"] == "step"]

    def reference(self, model: str) -> str:
        self.on_cpu[model] = self.losses(model, 1, "train.device=cpu")
        return f"losses from {self.on_cpu[model][0]:.4f} to {self.on_cpu[model][-1]:.4f}"

    def like_reference(self, model: str, ranks: int, *settings: str, resumed: bool = False) -> str:
        if model not in self.on_cpu:
            raise CheckFailed("there is no run on the CPU to compare with")
        losses = self.losses(model, ranks, *settings, stops=(STEPS // 2, STEPS) if resumed else (STEPS,))
        error = max(abs(ours / theirs - 1) for ours, theirs in zip(losses, self.on_cpu[model], strict=True))
        if not error < (3e-2 if "train.precision=bfloat16" in settings else 1e-3):
            raise CheckFailed(f"the losses are off by a relative {error:.1e}: {losses}")
        return f"{STEPS} losses within a relative {error:.1e} of one CPU rank's"

    def timing(self, model: str, *options: object) -> str:
        configuration = f"configs/{TIMED[model]}.toml"
        return self.run(
            sys.executable, "bench/compare.py", configuration, "--speed-only", "--rounds", 1, *options, limit=150
        )


Part = tuple[str, Callable[[], str]]


def gpu_parts(checks: Checks, gpus: int) -> list[Part]:
    tests = partial(checks.unit_tests, POLYMATH_TEST_DEVICE="cuda:0")
    parts: list[Part] = [("plain twins on the GPU", partial(tests, "Twins.*:*.TunedAgrees*", POLYMATH_TEST_PLAIN="1"))]
    for test in ("Linear", "Embed", "OutputLayer", "Dropout", "Gru", "Adam"):
        parts.append((f"tuned on the GPU: {test}", partial(tests, f"Twins.{test}*")))
    for test in ("TunedAgrees", "PaddedLoops", "Bfloat16"):
        parts.append((f"models on the GPU: {test}", partial(tests, f"*.{test}*")))
    for model in CONFIGURATIONS:
        compare = partial(checks.like_reference, model, gpus, "train.device=cuda")
        parts += [
            (f"{model} over NCCL on {gpus} GPU(s): {path}", partial(compare, *path.split(","))) for path in GPU_PATHS
        ]
        parts.append((f"{model} resumed on {gpus} GPU(s)", partial(compare, resumed=True)))
    return parts


def gpu_timings(checks: Checks, gpus: int) -> list[Part]:
    options = ("--device", "cuda", "--ranks", gpus, "--threads", 4, *(f"--variant={path}" for path in GPU_PATHS))
    return [
        (
            f"{model} beside its twin, batch {batch}",
            partial(checks.timing, model, *options, "--batch", batch, "--warm-up", steps, "--steps", steps),
        )
        for batch, steps in ((32, 30), (512, 8))
        for model in TIMED
    ]


def attempt(checks: Checks, part: Part) -> Outcome:
    name, check = part
    start = time.monotonic()
    try:
        verdict, output = ("passed", check()) if start < checks.deadline else ("NOT RUN", "the time was used up")
    except (CheckFailed, OSError, ValueError) as error:
        verdict, output = "FAILED", str(error)
    print(f"{verdict:8}{name}", flush=True)
    return Outcome(name, verdict, time.monotonic() - start, output.strip())


def list_gpus() -> list[str]:
    if not shutil.which("nvidia-smi"):
        return []
    listing = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True).stdout
    gpus = [line for line in listing.splitlines() if line.startswith("GPU ")]
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return gpus if visible is None else gpus[: len([number for number in visible.split(",") if number])]


def gpus_can_be_shared() -> bool:
    query = ["nvidia-smi", "--query-gpu=compute_mode", "--format=csv,noheader"]
    return set(subprocess.run(query, capture_output=True, text=True).stdout.split()) == {"Default"}


def write_report(path: Path, gpus: list[str], outcomes: list[Outcome]) -> None:
    lines = ["# GPU check", "", *(gpus or ["No GPU was found, so nothing below ran on one."]), ""]
    lines += ["| Part | Result | Seconds |", "| --- | --- | --- |"]
    lines += [f"| {outcome.name} | {outcome.verdict} | {outcome.seconds:.0f} |" for outcome in outcomes]
    for outcome in outcomes:
        lines += ["", f"## {outcome.name}", "", *(f"    {line}" for line in outcome.output.splitlines())]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description="Checks and times Polymath on this node's GPUs.")
    parser.add_argument("--report", type=Path, default=ROOT / "runs/gpu-check/report.md")
    parser.add_argument("--seconds", type=float, default=570, help="after which the remaining parts are left out")
    arguments = parser.parse_args()
    gpus, outcomes = list_gpus(), list[Outcome]()
    with tempfile.TemporaryDirectory() as scratch:
        checks = Checks(Path(scratch), arguments.seconds)

        def do(parts: list[Part], at_once: int = 1) -> None:
            with ThreadPoolExecutor(at_once) as pool:
                for outcome in pool.map(partial(attempt, checks), parts):
                    outcomes.append(outcome)
                    write_report(arguments.report, gpus, outcomes)

        do([("build", checks.build)])
        if outcomes[0].verdict == "passed":
            at_once = max(1, min(6, len(os.sched_getaffinity(0)) // max(2, len(gpus))))
            do([(f"{model} on the CPU", partial(checks.reference, model)) for model in CONFIGURATIONS], at_once)
            over_mpi = partial(checks.like_reference, resumed=True)
            parts: list[Part] = [
                ("tuned on the CPU", partial(checks.unit_tests, "Twins.*:*.TunedAgrees*:*.PaddedLoops*"))
            ]
            parts += [
                (f"{model} resumed over MPI", partial(over_mpi, model, 2, "train.device=cpu"))
                for model in CONFIGURATIONS
            ]
            do(parts, at_once)
            if gpus:
                do(gpu_parts(checks, len(gpus)), at_once if gpus_can_be_shared() else 1)
            briefly = ("--ranks", 1, "--steps", 2, "--warm-up", 1)
            on_cpu: list[Part] = [
                (f"{model} beside its twin on the CPU", partial(checks.timing, model, *briefly)) for model in TIMED
            ]
            do(gpu_timings(checks, len(gpus)) if gpus else on_cpu)
    print(f"{'' if gpus else 'No GPU was found, so only the CPU half ran. '}The report is {arguments.report}")
    sys.exit(0 if all(outcome.verdict == "passed" for outcome in outcomes) else 1)


if __name__ == "__main__":
    main()
