"""Trains with TRL's SFTTrainer on given sequences, and prints each step's seconds and tokens as a line of JSON."""

import argparse
import json
import sys
import tempfile
import time
from contextlib import redirect_stdout
from itertools import pairwise
from pathlib import Path

import torch
from datasets import Dataset
from peft import LoraConfig
from transformers import TrainerCallback
from trl import SFTConfig, SFTTrainer


class Clock(TrainerCallback):  # type: ignore[misc,unused-ignore]
    def __init__(self) -> None:
        self.marks: list[float] = []

    def on_train_begin(self, *_: object, **__: object) -> None:
        self.marks.append(time.perf_counter())

    on_step_end = on_train_begin


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sequences", type=Path, help="as `polymath-bench sequences` lists them")
    parser.add_argument("--base", required=True)
    parser.add_argument("--tuning", choices=("lora", "full"), required=True)
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--setup", choices=("batched", "unpadded", "compiled"), required=True)
    given = parser.parse_args()
    torch.set_num_threads(given.threads)
    steps = [json.loads(line) for line in given.sequences.read_text().splitlines()]
    rows = [row for step in steps for row in step]
    in_step = len(rows) // len(steps)
    at_once = 1 if given.setup == "unpadded" else in_step

    clock = Clock()
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(sys.stderr):
        settings = SFTConfig(
            folder,
            per_device_train_batch_size=at_once,
            gradient_accumulation_steps=in_step // at_once,
            max_steps=len(steps),
            max_length=None,
            train_sampling_strategy="sequential",
            use_cpu=True,
            bf16=False,
            gradient_checkpointing=False,
            optim="adamw_torch_fused",
            torch_compile=given.setup == "compiled",
            save_strategy="no",
            report_to="none",
            model_init_kwargs={"dtype": torch.float32},
        )
        lora = LoraConfig(r=16, lora_alpha=32, target_modules="all-linear") if given.tuning == "lora" else None
        SFTTrainer(
            given.base, settings, train_dataset=Dataset.from_list(rows), peft_config=lora, callbacks=[clock]
        ).train()
    for step, (start, end) in enumerate(pairwise(clock.marks)):
        targets = sum(label >= 0 for row in rows[step * in_step :][:in_step] for label in row["labels"])
        print(json.dumps({"seconds": end - start, "tokens": targets}))


if __name__ == "__main__":
    main()
