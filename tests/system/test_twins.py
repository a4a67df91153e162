"""With the same weights and no dropout, Polymath computes what the PyTorch twins compute."""

import subprocess

import pytest
import torch

from harness import BUILD
from synthetic import column, mixed_dialogue, pack, settings, tiny_configuration, train, write_corpus
from twin.exported import Exported


def with_a_rare_table(draw, identifier):
    dialogue = mixed_dialogue(draw, identifier)
    if identifier.endswith("/3"):
        dialogue["knowledge"]["tables"] = {"rare": [{"name": "town", "size": "river"}], "empty": []}
    return dialogue


def export(configuration, data, out, changes):
    options = ["--config", configuration, "--data", data, "--out", out, "--steps", "99", "--results"]
    subprocess.run([BUILD / "polymath-bench", "export", *options, *settings(changes)], check=True)
    return Exported(out)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return pack(write_corpus(tmp_path_factory.mktemp("corpus"), make=with_a_rare_table))


# With a batch of one, many batches lack a source altogether.
@pytest.mark.parametrize("batch", [1, 16])
@pytest.mark.parametrize("model", ["mske", "kokhan"])
def test_log_probabilities_and_gradients_match(tmp_path, data, model, batch):
    changes = {"train.batch": batch, "model.dropout": 0}
    exported = export(tiny_configuration(tmp_path, model), data, tmp_path / "exported", changes)
    twin, ours = exported.model(), exported.groups["log_probabilities"]
    assert len(ours) > 2
    for step, tensors in enumerate(exported.batches()):
        twin.zero_grad()
        log_probabilities = twin(tensors)
        (-log_probabilities.mean()).backward()
        torch.testing.assert_close(ours[str(step)], log_probabilities, atol=1e-4, rtol=0)
        gradients = exported.groups[f"gradients/{step}"]
        for name, parameter in twin.named_parameters():
            expected = torch.zeros_like(parameter) if parameter.grad is None else parameter.grad
            # Relative to each tensor's own size, or a wrong gradient could hide by being small.
            assert (gradients[name] - expected).abs().max() <= 1e-4 * expected.abs().max() + 1e-7, (step, name)


@pytest.mark.parametrize(("model", "own"), [("mske", {"model.transe_epochs": 0}), ("kokhan", {})])
def test_an_epoch_of_training_matches_adamw_with_clipping(tmp_path, data, model, own):
    changes = {"model.dropout": 0, "train.clip": 0.5, "train.weight_decay": 0.1, "train.max_epochs": 1, **own}
    configuration = tiny_configuration(tmp_path, model)
    train(configuration, data, tmp_path / "run", changes)
    exported = export(configuration, data, tmp_path / "exported", changes)
    twin = exported.model()
    optimizer = torch.optim.AdamW(twin.parameters(), 0.01, weight_decay=0.1)
    losses = []
    for tensors in exported.batches():
        optimizer.zero_grad(set_to_none=False)
        loss = -twin(tensors).mean()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(twin.parameters(), 0.5)
        optimizer.step()
        losses.append(loss.item())
    assert column(tmp_path / "run", "step", "loss") == pytest.approx(losses, rel=1e-3)
