"""Times the language model and TRL's SFTTrainer in turns, in float32 with the same threads, and prints the ratios.

Polymath's times are those of whole steps of `polymath train`, which include reading, prompting and tokenizing. TRL gets
the token ids ready. It runs in each of its --setups.
"""

import argparse
import json
import random
import re
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from timing import BUILD, ROOT, Timing, report_timings, run, spread, time_training

# Turns of a dialogue, words of a question and of an answer, and dialogues in a step. A third of the tokens are targets.
SHAPES = {"short": (1, 118, 63, 4), "long": (4, 330, 170, 1)}
WORKLOADS = {
    "short": "the same tokens, four sequences of about 192 to a step",
    "long": "the same tokens, one sequence of about 2,048 to a step",
    "turns": "the same dialogues, of which TRL gets a prompt for each turn",
}
# As Polymath sets itself: otherwise each step asks the kernel for its memory again.
KEEP_MEMORY = ("MALLOC_MMAP_MAX_=0", f"MALLOC_TRIM_THRESHOLD_={1 << 40}")


def write_random_talk(file: Path, turns: int, question: int, answer: int) -> None:
    """Of short, common words, which are a token each."""
    counts = Counter(re.findall(r"(?<= )[a-z]{2,5}(?= )", (ROOT / "docs/data.md").read_text()))
    words, rng = [word for word, _ in counts.most_common(100)], random.Random(1)
    with file.open("w") as out:
        for _ in range(400):
            messages = [
                {"role": role, "content": " ".join(rng.choices(words, k=size))}
                for role, size in (("user", question), ("assistant", answer)) * turns
            ]
            print(json.dumps({"messages": messages}), file=out)


class Comparison:
    def __init__(self, given: argparse.Namespace, workload: str, tuning: str, scratch: Path) -> None:
        self.given, self.tuning, self.scratch = given, tuning, scratch
        self.steps = given.warm_up + given.steps
        self.pack, self.batch = scratch / "pack.h5", 16
        if workload in SHAPES:
            turns, question, answer, dialogues = SHAPES[workload]
            write_random_talk(scratch / "talk.jsonl", turns, question, answer)
            run(BUILD / "polymath", "pack", scratch / "talk.jsonl", "--out", self.pack)
            self.batch = turns * dialogues
        elif given.data:
            self.pack = given.data.resolve()
        else:
            shop = ROOT / "examples/shop"
            knowledge = ("--tables", shop / "products.csv", "--texts", shop / "makers")
            run(BUILD / "polymath", "pack", shop / "chats.jsonl", *knowledge, "--out", self.pack)
        self.sequences = scratch / "sequences.jsonl"
        self.sequences.write_text(self.listed(*(["--by-turn"] if workload == "turns" else [])))

    def options(self, ranks: int = 1) -> list[object]:
        settings = [
            *(f"model.base={self.given.base}", f"model.tuning={self.tuning}", "train.average=0", "train.device=cpu"),
            *(f"train.threads={self.given.threads}", f"train.batch={ranks * self.batch}"),
            *(f"train.max_steps={self.steps}", "train.log_every=1", *self.given.set),
        ]
        return ["--config", ROOT / "configs/lm.toml", "--data", self.pack, *(f"--set={each}" for each in settings)]

    def listed(self, *flags: str) -> str:
        return run(BUILD / "polymath-bench", "sequences", *self.options(), "--steps", self.steps, *flags)[0]

    def polymath(self, ranks: int = 1, name: str = "run") -> Timing:
        return time_training(self.scratch / name, self.options(ranks), ranks, self.given.warm_up)

    def trl(self, setup: str) -> Timing:
        given = self.given
        variables = [*KEEP_MEMORY, f"OMP_NUM_THREADS={given.threads}"]
        if not setup.endswith("-mkl"):
            variables.append(f"LD_PRELOAD={given.openblas}")
            if "avx512f" in Path("/proc/cpuinfo").read_text():  # which it may not find in a virtual machine
                variables.append("OPENBLAS_CORETYPE=SkylakeX")
        setup = setup.removesuffix("-mkl")
        options = ("--base", given.base, "--tuning", self.tuning, "--threads", given.threads, "--setup", setup)
        out, peak = run("env", *variables, sys.executable, "trl_run.py", self.sequences, *options)
        return Timing([json.loads(line) for line in out.splitlines()][given.warm_up :], peak)

    def report_tokens(self) -> None:
        for name, listing in (("Polymath", self.listed()), ("TRL", self.sequences.read_text())):
            rows = [row for line in listing.splitlines() for row in json.loads(line)]
            targets = sum(label >= 0 for row in rows for label in row["labels"])
            print(f"{name}: {len(rows)} sequences, {sum(len(row['labels']) for row in rows)} tokens, {targets} targets")

    def report_speed(self) -> None:
        ours = list[Timing]()
        theirs: dict[str, list[Timing]] = {setup: [] for setup in self.given.setups}
        for _ in range(self.given.rounds):
            ours.append(self.polymath())
            for setup, timings in theirs.items():
                timings.append(self.trl(setup))
        report_timings("Polymath", ours)
        for setup, timings in theirs.items():
            report_timings(f"TRL {setup}", timings)
            print(f"times TRL {setup}: {spread([a.speed / b.speed for a, b in zip(ours, timings, strict=True)])}")
            print(f"share of its memory: {ours[0].peak_mebibytes / timings[0].peak_mebibytes:.2f}", flush=True)

    def report_scaling(self) -> None:
        """Cores may share caches or arithmetic units, so it also times runs that are merely side by side."""
        ranks = self.given.ranks
        of_linear, of_apart = [], []
        for _ in range(self.given.rounds):
            alone, together = self.polymath().speed, self.polymath(ranks).speed
            with ThreadPoolExecutor(ranks) as pool:
                apart = sum(pool.map(lambda rank: self.polymath(name=f"run{rank}").speed, range(ranks)))
            of_linear.append(100 * together / alone / ranks)
            of_apart.append(100 * together / apart)
        print(f"% of linear on {ranks} ranks: {spread(of_linear, 0)}")
        print(f"% of {ranks} separate runs at once: {spread(of_apart, 0)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--base", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument("--tunings", nargs="+", choices=("lora", "full"), default=["lora", "full"])
    parser.add_argument(
        "--setups",
        nargs="*",
        choices=[setup + blas for setup in ("batched", "unpadded", "compiled") for blas in ("", "-mkl")],
        default=["batched", "unpadded", "batched-mkl"],
        help="a step as one padded batch; a sequence at a time; or the first under torch.compile. "
        "Each runs on OpenBLAS, or with -mkl on PyTorch's own BLAS",
    )
    parser.add_argument("--openblas", required=True, metavar="LIBRARY.so", help="bench/run gives it")
    parser.add_argument("--data", type=Path, help="a pack for the workload `turns`; otherwise the example shop")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="for Polymath")
    parser.add_argument("--steps", type=int, default=4, help="timed in each round")
    parser.add_argument("--warm-up", type=int, default=2, help="steps before those")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--ranks", type=int, default=2, help="for the scaling figure; 1 leaves it out")
    given = parser.parse_args()
    for workload in given.workloads:
        for tuning in given.tunings:
            print(f"\n{tuning}, {WORKLOADS[workload]}: median (range) of {given.rounds} round(s)")
            with tempfile.TemporaryDirectory() as scratch:
                comparison = Comparison(given, workload, tuning, Path(scratch))
                comparison.report_tokens()
                if given.setups:
                    comparison.report_speed()
                if given.ranks > 1:
                    comparison.report_scaling()


if __name__ == "__main__":
    main()
