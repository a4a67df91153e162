"""Trains on the example catalogues under the defaults, and marks the answers to their questions.

The same command resumes, and prints what is finished.
"""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
EXAMPLES = ROOT / "examples"
# A catalogue, and what `pack` and `train` get beside the defaults.
RUNS: dict[str, tuple[str, list[str], list[str]]] = {
    **{name: (name, [], []) for name in sorted({file.parent.name for file in EXAMPLES.glob("*/*.jsonl")})},
    # So many drills take it as long as the default base takes for all.
    "held-out-360m": ("held-out", ["--drills", "5500"], ["--set", "model.base=HuggingFaceTB/SmolLM2-360M-Instruct"]),
    "shop-weave": ("shop", [], ["--config", "weave"]),
}


def sources(folder: Path) -> list[str | Path]:
    """The arguments of `pack`."""
    if (folder / "fetch.py").exists() and not any(folder.glob("*.csv")):
        subprocess.run([sys.executable, folder / "fetch.py"], check=True)
    words: list[str | Path] = list(folder.glob("chats.jsonl"))
    for table in sorted(folder.glob("*.csv")):
        words += ["--tables", table]
    for pages in {page.parent for page in folder.glob("*/*.md")}:
        words += ["--texts", pages]
    return words


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", metavar="RUN", help=f"all by default: {', '.join(RUNS)}")
    parser.add_argument("--out", type=Path, default=Path("runs/questions"), help="for packs, runs and answers")
    parser.add_argument("--program", type=Path, default=ROOT / "launch/run", help="the polymath to run")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)

    def polymath(*words: str | Path) -> str:
        return subprocess.run([options.program, *words], check=True, stdout=subprocess.PIPE, text=True).stdout

    for name in options.runs or RUNS:
        catalogue, packing, setup = RUNS[name]
        pack, run = options.out / f"{name}.h5", options.out / name
        if not pack.exists():
            polymath("pack", *sources(EXAMPLES / catalogue), *packing, "--out", pack)
        start = time.monotonic()
        polymath("train", "--data", pack, "--run", run, *setup)
        print(f"{name}: trained for {(time.monotonic() - start) / 60:.1f} minutes", flush=True)
        for questions in sorted((EXAMPLES / catalogue).glob("[qv]*.jsonl")):
            answers = options.out / f"{name}-{questions.name}"
            marks = json.loads(
                polymath("evaluate", "--run", run, "--questions", questions, "--save-answers", answers, "--json")
            )
            print(
                f"  {questions.name}:", *(f"{marks[key]} {key}" for key in ("right", "wrong", "declined")), flush=True
            )


if __name__ == "__main__":
    main()
