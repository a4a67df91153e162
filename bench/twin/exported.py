"""Reads what `polymath-bench export` writes, and builds the twin of the model in it."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from twin import kokhan, mske


class Exported:
    def __init__(self, path: Path) -> None:
        self.groups = defaultdict[str, dict[str, Tensor]](dict)
        with path.open("rb") as file:
            self.settings: dict[str, Any] = json.loads(file.readline())
            while line := file.readline():
                header = json.loads(line)
                tensor = torch.empty(header["shape"], dtype=getattr(torch, header["type"]))
                if tensor.numel() > 0:
                    stored = torch.frombuffer(bytearray(file.read(tensor.nbytes)), dtype=tensor.dtype)
                    tensor.copy_(stored.view(tensor.shape))
                group, _, name = header["name"].rpartition("/")
                self.groups[group][name] = tensor

    def batches(self) -> list[dict[str, Tensor]]:
        return [tensors for group, tensors in self.groups.items() if group.startswith("batches/")]

    def model(self) -> nn.Module:
        """Once only: the stored weights are let go, so that they do not count in the twin's memory."""
        settings = {key.removeprefix("model."): value for key, value in self.settings.items()}
        weights = self.groups.pop("weights")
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
