"""What a run folder tells of its run."""

import json
import socket
import tomllib

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from harness import polymath
from jobs import STEPS_AN_EPOCH


def test_tensorboard_reads_each_step_once_after_a_kill(tiny_run):
    run = tiny_run.start().under_way(STEPS_AN_EPOCH + 5)
    run.process.kill()
    run.ends_with(-9)
    last = run.step() + 3
    run.train(last)

    # Left to itself, the reader would hide a step that stood twice.
    board = EventAccumulator(str(run.folder / "tensorboard"), {"scalars": 0}, purge_orphaned_data=False).Reload()
    steps = run.events("step")
    for step in steps:
        step["tokens_per_second"] = step["tokens"] / step["seconds"]
    for key in ("loss", "learning_rate", "gradient_norm", "tokens_per_second"):
        points = board.Scalars(f"train/{key}")
        assert [point.step for point in points] == list(range(1, last + 1))
        assert [point.value for point in points] == pytest.approx([step[key] for step in steps])
    perplexities = {point.step: point.value for point in board.Scalars("valid/perplexity")}
    assert perplexities == pytest.approx({epoch["step"]: epoch["valid_perplexity"] for epoch in run.events("epoch")})
    assert len(board.Scalars("valid/perplexity")) == len(perplexities) > 0


def test_the_folder_records_the_configuration_the_pack_the_version_and_each_start(tiny_run):
    tiny_run.train(2, "model.dropout=0.25")
    tiny_run.train(4, "model.dropout=0.25", ranks=2)
    resolved = tomllib.loads((tiny_run.folder / "config.toml").read_text())
    assert (resolved["model"]["dropout"], resolved["model"]["heads"], resolved["train"]["max_steps"]) == (0.25, 4, 4)
    record = json.loads((tiny_run.folder / "run.json").read_text())
    assert polymath("--version").stdout == f"polymath {record['version']}\n"
    assert record["pack_fingerprint"].encode() in tiny_run.pack.read_bytes()
    host = socket.gethostname()
    starts = [(start["hosts"], start["resumes_after"]) for start in tiny_run.events("start")]
    assert starts == [([host], 0), ([host, host], 2)]
