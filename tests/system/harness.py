"""Runs the built program as a user would."""

import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("POLYMATH_BUILD", ROOT / "build/cpu"))
SPLITS = ("train", "valid", "test")


def command(*arguments, ranks=None):
    """The command line: the program itself, or with `ranks` the launcher and so mpirun."""
    start = [BUILD / "polymath"] if ranks is None else [ROOT / "launch/run", "-n", ranks]
    return [str(word) for word in (*start, *arguments)]


def polymath(*arguments, ranks=None, status=0, **options):
    result = subprocess.run(
        command(*arguments, ranks=ranks), capture_output=True, text=True, errors="replace", timeout=300, **options
    )
    assert result.returncode == status, result.stderr
    return result


def ask(*questions, options=()):
    """The answers of the run in the working folder, each to a new dialogue."""
    lines = "".join(json.dumps({"reset": True, "text": question}) + "\n" for question in questions)
    return [json.loads(line) for line in polymath("chat", "--run", "run", *options, input=lines).stdout.splitlines()]


def read_lines(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def write_lines(path, records):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records))
