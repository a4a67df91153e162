"""Ranks, resuming and the schedule, under real mpirun, for every model."""

import json
from itertools import pairwise
from types import SimpleNamespace

import h5py
import pytest

from harness import polymath, read_lines, write_lines
from synthetic import MODELS, column, events, pack, responses, tiny_configuration, train, write_corpus

BATCH = 7


@pytest.fixture(scope="module", params=MODELS)
def job(request, tmp_path_factory):
    """A corpus and a model, with an undisturbed run of two epochs on two ranks."""
    folder = write_corpus(tmp_path_factory.mktemp(request.param))
    job = SimpleNamespace(folder=folder, data=pack(folder), straight=folder / "straight")
    configuration = tiny_configuration(folder, request.param)
    job.train = lambda run, changes=None, **options: train(configuration, job.data, run, changes, **options)
    job.train(job.straight, ranks=2)
    return job


def history(run):
    epochs = [(event["valid_perplexity"], event["learning_rate"]) for event in events(run, "epoch")]
    return column(run, "step", "loss") + [number for epoch in epochs for number in epoch]


def weights(run):
    with h5py.File(max((run / "checkpoints").iterdir())) as file:
        return {name: array[:].tobytes() for name, array in file["weights"].items()}


def test_each_sample_counts_once(job):
    training = responses(job.folder, "train")
    whole, rest = divmod(len(training), BATCH)
    assert 0 < rest < 3, "the last step must have fewer samples than three ranks"
    assert column(job.straight, "step", "samples") == ([BATCH] * whole + [rest]) * 2
    assert sum(column(job.straight, "step", "tokens")) == 2 * sum(len(text.split()) + 1 for text in training)
    assert column(job.straight, "epoch", "valid_samples") == [len(responses(job.folder, "valid"))] * 2
    assert events(job.straight, "start")[0].items() >= {"ranks": 2, "device": "cpu"}.items()


@pytest.mark.parametrize(("ranks", "changes"), [(1, {}), (3, {}), (2, {"train.micro_batch": 2, "train.threads": 2})])
def test_ranks_and_micro_batches_change_nothing(job, tmp_path, ranks, changes):
    job.train(tmp_path, changes, ranks=ranks)
    assert history(tmp_path) == pytest.approx(history(job.straight), rel=1e-3)
    for kind, key in (("step", "samples"), ("step", "tokens"), ("epoch", "valid_samples")):
        assert column(tmp_path, kind, key) == column(job.straight, kind, key)


def test_resuming_mid_epoch_on_the_same_ranks_is_exact(job, tmp_path):
    for limit in (3, 9, 0):
        job.train(tmp_path, {"train.max_steps": limit}, ranks=2)
    assert column(tmp_path, "step", "step") == column(job.straight, "step", "step")
    assert history(tmp_path) == history(job.straight)
    assert weights(tmp_path) == weights(job.straight)


def test_resuming_on_other_ranks_agrees(job, tmp_path):
    job.train(tmp_path, {"train.max_steps": 3}, ranks=3)
    job.train(tmp_path)
    assert history(tmp_path) == pytest.approx(history(job.straight), rel=1e-3)


def test_steps_after_the_last_checkpoint_are_logged_once(job, tmp_path):
    job.train(tmp_path, {"train.max_steps": 9, "train.checkpoint_every": 5}, ranks=2)
    for later in sorted((tmp_path / "checkpoints").iterdir())[1:]:
        later.unlink()
    with (tmp_path / "metrics.jsonl").open("a") as metrics:
        metrics.write('{"event": "step", "st')
    job.train(tmp_path, ranks=2)
    assert history(tmp_path) == history(job.straight)


def test_the_schedule_halves_stops_keeps_the_best_and_resumes_after_a_halving(job, tmp_path):
    rate = 0.03
    overfitting = {"train.max_epochs": 200, "train.learning_rate": rate, "data.train_share": 0.1}
    straight = tmp_path / "straight"
    job.train(straight, overfitting, ranks=2)
    epochs = events(straight, "epoch")
    perplexities = [epoch["valid_perplexity"] for epoch in epochs]
    rose = [False] + [after > before for before, after in pairwise(perplexities)]
    assert [a and b for a, b in pairwise(rose)].index(True) == len(epochs) - 2
    assert [epoch["learning_rate"] for epoch in epochs] == [rate / 2 ** sum(rose[: n + 1]) for n in range(len(rose))]
    scores = polymath("evaluate", "--run", straight, "--data", job.data, "--split", "valid").stdout
    assert f"perplexity      {min(perplexities):.2f}" in scores

    halved = {**overfitting, "train.max_epochs": rose.index(True) + 1}
    for name, ranks in (("same", 2), ("other", 3)):
        job.train(tmp_path / name, halved, ranks=2)
        job.train(tmp_path / name, overfitting, ranks=ranks)
    assert history(tmp_path / "same") == history(straight)
    # Had any rank kept another rate, the losses would part.
    assert history(tmp_path / "other") == pytest.approx(history(straight), rel=1e-3)

    job.train(straight, overfitting)
    assert events(straight, "epoch") == epochs, "a run that the schedule stopped stays stopped"


def test_the_best_epoch_may_be_chosen_by_its_answers(job, tmp_path):
    job.train(tmp_path, {"train.best_by": "answers", "train.max_epochs": 6}, ranks=2)
    merits = [epoch["valid_bleu_4"] + epoch["valid_entity_f1"] for epoch in events(tmp_path, "epoch")]
    result = polymath("evaluate", "--run", tmp_path, "--data", job.data, "--split", "valid", "--json")
    scores = json.loads(result.stdout)
    assert scores["bleu_4"] + scores["entity_f1"] == pytest.approx(max(merits))


def test_another_model_setting_or_pack_is_refused_by_name(job, tmp_path):
    before = (job.straight / "metrics.jsonl").read_bytes()
    assert "model.hidden was 16 and is now 32" in job.train(job.straight, {"model.hidden": 32}, status=2).stderr
    assert "train.batch was 7 and is now 8" in job.train(job.straight, {"train.batch": 8}, status=2).stderr
    other = next(model for model in MODELS if not job.folder.name.startswith(model))
    result = train(tiny_configuration(tmp_path, other), job.data, job.straight, ranks=2, status=2)
    assert result.stderr.count("model.name was") == 1
    [configuration] = job.folder.glob("*.toml")
    result = train(configuration, pack(write_corpus(tmp_path, seed=1)), job.straight, status=2)
    assert "the pack's fingerprint was" in result.stderr
    assert (job.straight / "metrics.jsonl").read_bytes() == before


def test_a_new_run_starts_from_an_earlier_ones_weights(job, tmp_path):
    # New words come first in the vocabulary, and so move all the others.
    for split in ("train", "valid", "test"):
        dialogues = read_lines(job.folder / f"{split}.jsonl")
        for dialogue in dialogues:
            dialogue["turns"][0]["text"] = "well " * 9 + dialogue["turns"][0]["text"]
        write_lines(tmp_path / f"{split}.jsonl", dialogues)
    data = pack(tmp_path)
    options = ("--data", data, "--set", "train.learning_rate=0", "--set", "train.max_epochs=1")
    polymath("train", "--from", job.straight, "--run", tmp_path / "run", *options)
    before, after = (
        json.loads(polymath("evaluate", "--run", run, "--data", job.data, "--json").stdout)["perplexity"]
        for run in (job.straight, tmp_path / "run")
    )
    # MSKE-Dialog's and KoK-HAN's softmax has one word more, which was never trained.
    assert after == pytest.approx(before, rel=0.1)
    wider = polymath(
        "train", "--from", job.straight, "--run", tmp_path / "wider", *options, "--set", "model.hidden=40", status=2
    )
    assert "model.hidden was" in wider.stderr
