"""Trains the twin on exported batches, and prints a JSON line for each step as Polymath's metrics do."""

import argparse
import json
import time
from pathlib import Path

import torch

from twin.exported import Exported


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("exported", type=Path)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--device", default="cpu")
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    torch.manual_seed(0)

    exported = Exported(arguments.exported)
    train = {key.removeprefix("train."): value for key, value in exported.settings.items()}
    model = exported.model().to(arguments.device)
    optimizer = torch.optim.AdamW(
        model.parameters(), train["learning_rate"], weight_decay=train["weight_decay"], fused=True
    )
    # Reading and collating are left out of the twin's time, though they are in Polymath's.
    for step, host_batch in enumerate(exported.batches(), 1):
        start = time.perf_counter()
        optimizer.zero_grad()
        log_probabilities = model({name: tensor.to(arguments.device) for name, tensor in host_batch.items()})
        loss = -log_probabilities.mean()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), train["clip"])
        optimizer.step()
        event = {"step": step, "loss": loss.item(), "tokens": len(log_probabilities)}
        print(json.dumps({**event, "seconds": time.perf_counter() - start}))


if __name__ == "__main__":
    main()
