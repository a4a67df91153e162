"""Trains and scores the runs in docs/results.md, from the corpora as their authors publish them.

CORPORA holds crosswoz/ and kdconv/ (their repositories' data folders), camrest/ (GLMP's text files) and smd/
(ConvLab's data.zip, and GLMP's text files in glmp/). The same command resumes, and prints what is finished.
"""

import argparse
import json
import os
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path

LAUNCH = Path(__file__).resolve().parents[1] / "launch/run"
KEYS = ("perplexity", "bleu_4", "entity_f1", "strict_entity_f1", "fact_f1", "unsupported", "claims", "minutes")

Splits = dict[str, list[str]]


def crosswoz_splits(folder: Path) -> Splits:
    """Held out are the KoK-HAN paper's kind of dialogue: all in `test`, and every fourth in `val`."""
    splits: Splits = {"train": []}
    for name, split, step in (("val", "valid", 4), ("test", "test", 1)):
        dialogues = json.loads(zipfile.ZipFile(folder / f"{name}.json.zip").read(f"{name}.json"))
        ids = sorted(dialogues, key=int)
        splits[split] = [key for key in ids if dialogues[key]["type"].startswith("不独立多领域")][::step]
        splits["train"] += [key for key in ids if key not in splits[split]]
    return splits


def kdconv_splits(*domains: str) -> Splits:
    parts = {"train": [("dev", 0, 150), ("test", 0, 90)], "valid": [("test", 90, 105)], "test": [("test", 105, 150)]}
    return {
        split: [f"{domain}/{name}/{n}" for domain in domains for name, first, end in own for n in range(first, end)]
        for split, own in parts.items()
    }


@dataclass(frozen=True)
class Corpus:
    format: str
    source: str
    tokenizer: str = "icu"


CORPORA = {
    "crosswoz": Corpus("crosswoz", "crosswoz"),
    "crosswoz-open": Corpus("crosswoz-open", "crosswoz"),
    "camrest": Corpus("glmp", "camrest", "whitespace"),
    "smd": Corpus("smd", "smd/data.zip", "whitespace"),
    "smd-glmp": Corpus("glmp", "smd/glmp"),
    "smd-raw": Corpus("convlab", "smd/data.zip"),
    "kdconv": Corpus("kdconv", "kdconv"),
    "travel": Corpus("kdconv", "kdconv"),
}


@dataclass(frozen=True)
class Run:
    corpus: str
    config: str
    changes: tuple[str, ...] = ()
    baseline: str | None = None


NO_KNOWLEDGE = ("model.triples=false", "model.texts=false", "model.infoboxes=false")
# Every run is listed here, with its seed, before it is trained.
RUNS = {
    "weave-crosswoz": Run("crosswoz", "weave-crosswoz"),
    "weave-crosswoz-open": Run("crosswoz-open", "weave"),
    "kokhan-crosswoz": Run("crosswoz", "kokhan-crosswoz"),
    **{f"weave-camrest-{seed}": Run("camrest", "weave-camrest", (f"train.seed={seed}",)) for seed in (1, 2, 3)},
    "weave-smd": Run("smd", "weave-smd"),
    "lm-camrest": Run("camrest", "lm-camrest"),
    "lm-smd": Run("smd", "lm-smd"),
    "kokhan-camrest": Run("camrest", "kokhan-camrest"),
    "kokhan-smd": Run("smd-raw", "kokhan-smd"),
    "weave-kdconv": Run("kdconv", "weave"),
    "mske-kdconv": Run("kdconv", "mske-small"),
    "base-travel": Run("travel", "mske-small", NO_KNOWLEDGE),
    "mske-travel": Run("travel", "mske-small", baseline="base-travel"),
}


def processor_minutes() -> float:
    return (os.times().children_user + os.times().children_system) / 60


class Results:
    def __init__(self, corpora: Path, out: Path, program: Path) -> None:
        self.corpora, self.out, self.program = corpora, out, program

    def polymath(self, *words: str | Path) -> str:
        return subprocess.run([self.program, *words], check=True, stdout=subprocess.PIPE, text=True).stdout

    def imported(self, name: str) -> Path:
        corpus, folder = CORPORA[name], self.out / name
        source = self.corpora / corpus.source
        options: list[str | Path] = []
        if corpus.source in ("crosswoz", "kdconv"):
            domains = ("travel",) if name == "travel" else ("film", "music", "travel")
            splits = crosswoz_splits(source) if corpus.source == "crosswoz" else kdconv_splits(*domains)
            options = ["--splits", self.out / f"{name}-splits.json"]
            Path(options[1]).write_text(json.dumps(splits))
        self.polymath("import", corpus.format, source, "--out", folder, *options)
        return folder

    def packed(self, name: str) -> Path:
        pack = self.out / f"{name}.h5"
        if not pack.exists():
            tokenizer = CORPORA[name].tokenizer
            print(self.polymath("pack", self.imported(name), "--tokenizer", tokenizer, "--out", pack), file=sys.stderr)
        return pack

    def scores(self, name: str) -> dict[str, float]:
        run, file = RUNS[name], self.out / f"{name}.json"
        if not file.exists():
            common: list[str | Path] = ["--run", self.out / "runs" / name, "--set", "train.threads=1"]
            data = self.packed(run.corpus)
            start = processor_minutes()
            self.polymath(
                "train", "--config", run.config, "--data", data, *common, *(f"--set={c}" for c in run.changes)
            )
            minutes = processor_minutes() - start  # of this start alone
            if run.corpus == "smd":
                data = self.imported("smd-glmp") / "test.jsonl"
            if run.baseline:
                self.scores(run.baseline)
                common += ["--baseline", self.out / "runs" / run.baseline]
            measured = json.loads(self.polymath("evaluate", "--data", data, "--json", *common))
            file.write_text(json.dumps(measured | {"minutes": minutes}))
        scores: dict[str, float] = json.loads(file.read_text())
        return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("runs", nargs="*", metavar="RUN", help=f"all by default: {', '.join(RUNS)}")
    parser.add_argument("--out", type=Path, default=Path("runs/results"), help="for packs, runs and RUN.json")
    parser.add_argument("--program", type=Path, default=LAUNCH, help="the polymath to run")
    options = parser.parse_intermixed_args()
    if unknown := set(options.runs) - set(RUNS):
        parser.error(f"there is no run {', '.join(sorted(unknown))}")
    options.out.mkdir(parents=True, exist_ok=True)
    results = Results(options.corpora, options.out, options.program)
    print("| run | " + " | ".join(KEYS) + " |\n" + "| --- " * (len(KEYS) + 1) + "|")
    for name in options.runs or RUNS:
        scores = results.scores(name)
        print(
            f"| {name} | " + " | ".join(str(round(scores[k], 2)) if k in scores else "" for k in KEYS) + " |",
            flush=True,
        )


if __name__ == "__main__":
    main()
