"""Runs Polymath and its PyTorch twin in turns, on the same batches with the same threads, and prints the ratios.

Polymath's times are those of whole steps of `polymath train`, from its metrics.jsonl.
"""

import argparse
import json
import os
import sys
import tempfile
from itertools import pairwise
from pathlib import Path

import paper_corpus
from timing import BUILD, Timing, report_timings, run, spread, time_training

TWIN_PYTHON = (
    "env",
    f"PYTHONPATH={os.environ.get('POLYMATH_TWIN_PYTHONPATH', os.environ.get('PYTHONPATH', ''))}",
    os.environ.get("POLYMATH_TWIN_PYTHON") or sys.executable,
)


class Comparison:
    def __init__(self, arguments: argparse.Namespace, scratch: Path) -> None:
        self.arguments, self.scratch = arguments, scratch
        self.steps = arguments.warm_up + arguments.steps
        self.batch = arguments.batch
        self.pack = arguments.data.resolve() if arguments.data else self.pack_paper_corpus()
        self.twins: list[Timing] = []
        self.failures: list[str] = []
        self.exported = scratch / "exported"
        run(BUILD / "polymath-bench", "export", *self.options(), "--steps", self.steps, "--out", self.exported)

    def pack_paper_corpus(self) -> Path:
        corpus, pack = self.scratch / "corpus", self.scratch / "paper.h5"
        samples = max(10_000, self.arguments.ranks * self.batch * self.steps)
        paper_corpus.write(corpus, samples, tables='"kokhan"' in self.arguments.config.read_text())
        run(BUILD / "polymath", "pack", corpus, "--out", pack, "--tokenizer", "whitespace")
        return pack

    def options(self, *settings: str) -> list[object]:
        given = self.arguments
        fixed = (f"train.threads={given.threads}", f"train.device={given.device}", f"train.batch={self.batch}")
        changes = [word for setting in (*fixed, *settings) for word in ("--set", setting)]
        return ["--config", given.config.resolve(), "--data", self.pack, *changes]

    def polymath(self, *settings: str, ranks: int = 1) -> Timing:
        limits = ("train.log_every=1", f"train.max_steps={self.steps}", f"train.batch={ranks * self.batch}")
        return time_training(self.scratch / "run", self.options(*limits, *settings), ranks, self.arguments.warm_up)

    def twin(self) -> Timing:
        given = self.arguments
        out, peak = run(*TWIN_PYTHON, "-m", "twin", self.exported, "--threads", given.threads, "--device", given.device)
        return Timing([json.loads(line) for line in out.splitlines()][given.warm_up :], peak)

    def report_speed(self, variant: list[str]) -> None:
        ours, wide = list[Timing](), list[Timing]()
        for turn in range(self.arguments.rounds):
            ours.append(self.polymath(*variant))
            if self.arguments.ranks > 1:
                wide.append(self.polymath(*variant, ranks=self.arguments.ranks))
            if turn == len(self.twins):
                try:
                    self.twins.append(self.twin())
                except ChildProcessError as error:
                    self.failures.append(str(error))

        report_timings("Polymath", ours)
        print(f"Polymath samples a second: {spread([a.total('samples') / a.total('seconds') for a in ours], 0)}")
        waiting = [100 * timing.total("data_seconds") / timing.total("seconds") for timing in ours]
        print(f"% of a step waiting for data: {spread(waiting)}")
        if wide:
            shares = [100 * b.speed / a.speed / self.arguments.ranks for a, b in zip(ours, wide, strict=True)]
            print(f"% of linear on {self.arguments.ranks} ranks: {spread(shares, 0)}")
        if len(self.twins) < len(ours):
            return
        if [step["tokens"] for step in ours[0].steps] != [step["tokens"] for step in self.twins[0].steps]:
            sys.exit("the two did not get the same batches: is the first epoch shorter than --steps?")
        report_timings("twin", self.twins)
        print(f"times the twin: {spread([a.speed / b.speed for a, b in zip(ours, self.twins, strict=True)])}")

    def report_checkpoint(self) -> None:
        timing = self.polymath(f"train.checkpoint_every={self.arguments.warm_up + 1}")
        gaps = [after["time"] - after["seconds"] - before["time"] for before, after in pairwise(timing.steps)]
        print(f"seconds that a checkpoint delays training: {max(gaps) + timing.total('checkpoint_seconds'):.3f}")
        print(f"Polymath peak MiB with one in the background: {timing.peak_mebibytes:.0f}")

    def report_search(self) -> None:
        out, _ = run(BUILD / "polymath-bench", "search", *self.options("search.beam=10", "search.max_words=16"))
        search = json.loads(out)
        print(f"% that search adds to the model: {100 * (search['seconds'] / search['model_seconds'] - 1):.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", type=Path)
    parser.add_argument(
        "--data", type=Path, help="a pack; otherwise a synthetic one of the shape that the model's paper used"
    )
    parser.add_argument("--steps", type=int, default=6, help="timed in each round")
    parser.add_argument("--warm-up", type=int, default=2, help="steps before those")
    parser.add_argument("--variant", action="append", metavar="KEY=VALUE,...", help="settings to time in turn")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--batch", type=int, default=32, help="samples a rank")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--ranks", type=int, default=2, help="for the scaling figure; 1 leaves it out")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--speed-only", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        comparison = Comparison(arguments, Path(scratch))
        for variant in arguments.variant or [""]:
            print(f"{arguments.config.name} {variant}: median (range) of {arguments.rounds} round(s)", flush=True)
            try:
                comparison.report_speed(variant.split(",") if variant else [])
            except ChildProcessError as error:
                comparison.failures.append(str(error))
        if not arguments.speed_only:
            comparison.report_checkpoint()
            comparison.report_search()
    sys.exit("\n".join(comparison.failures) or None)


if __name__ == "__main__":
    main()
