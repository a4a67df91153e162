"""Reads what `polymath-bench export` writes, and builds the twin of the model in it."""

import tomllib
from pathlib import Path
from typing import Any

import h5py
import torch
from torch import Tensor, nn

from twin import kokhan, mske


class Exported:
    def __init__(self, path: Path) -> None:
        self.file = h5py.File(path)
        self.configuration: dict[str, Any] = tomllib.loads(self.file["configuration"][:].tobytes().decode())

    def tensors(self, group: str) -> dict[str, Tensor]:
        return {
            name: torch.from_numpy(stored["values"][:]).view(stored["shape"][:].tolist())
            for name, stored in self.file[group].items()
        }

    def batches(self) -> list[dict[str, Tensor]]:
        return [self.tensors(f"batches/{step}") for step in range(len(self.file["batches"]))]

    def model(self) -> nn.Module:
        settings, weights = self.configuration["model"], self.tensors("weights")
        vocab = len(weights["word.weight"])
        model: nn.Module
        if settings["name"] == "mske":
            widths = ("word", "entity", "position", "hidden", "readout", "generator", "dropout")
            counts = (len(weights[f"{table}.weight"]) for table in ("entity", "relation", "key"))
            model = mske.MskeDialog(mske.Sizes(vocab, *counts, **{key: settings[key] for key in widths}))
        else:
            tables = sum(name.startswith("table_nodes.") for name in weights) // 2
            sizes = {key: settings[key] for key in ("hidden", "heads", "layers", "dropout")}
            model = kokhan.KokHan(kokhan.Sizes(vocab, tables, **sizes))
        model.load_state_dict(weights)
        return model
