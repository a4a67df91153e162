"""KoK-HAN in plain PyTorch: our statement of the paper's equations, and the speed to beat.

Equation numbers are the paper's. A batch's graphs are one disjoint graph whose
nodes are every sample's history words, then every sample's KB nodes (global nodes and cells).
"""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

PAD, UNK, BOS, EOS = range(4)
MASKED = -1e9
EDGE_TYPES = ("intra_kb", "inter_kb", "dialogue_kb")


@dataclass
class Sizes:
    vocab: int = 12_000
    tables: int = 5
    hidden: int = 128
    heads: int = 8
    layers: int = 2
    dropout: float = 0.2


class BiGru(nn.Module):
    """Reverses each row in place of packing, whose backward pass is slow on a CPU."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.ahead = nn.GRU(width, hidden, batch_first=True)
        self.back = nn.GRU(width, hidden, batch_first=True)

    def forward(self, inputs: Tensor, real: Tensor) -> Tensor:
        positions = torch.arange(inputs.size(1), device=inputs.device)
        mirror = torch.where(real, real.sum(1, keepdim=True) - 1 - positions, positions)[..., None]
        back = self.back(inputs.take_along_dim(mirror, 1))[0].take_along_dim(mirror, 1)
        return torch.cat([self.ahead(inputs)[0], back], -1)


class EdgeAttention(nn.Module):
    """One edge type's term of equation 5. The softmax is the mean over the neighbours."""

    def __init__(self, s: Sizes) -> None:
        super().__init__()
        self.heads = s.heads
        self.message = nn.Linear(s.hidden, s.hidden, bias=False)
        self.score = nn.Linear(s.hidden, 2 * s.heads, bias=False)
        self.out = nn.Linear(s.hidden, s.hidden, bias=False)

    def forward(self, nodes: Tensor, edges: Tensor) -> Tensor:
        source, target = edges
        sent, received = self.score(nodes).chunk(2, -1)
        scores = F.leaky_relu(sent.index_select(0, source) + received.index_select(0, target), 0.2)
        peak = torch.zeros_like(sent).index_reduce(0, target, scores.detach(), "amax", include_self=False)
        weights = (scores - peak.index_select(0, target)).exp()
        weights = weights / torch.zeros_like(sent).index_add(0, target, weights).index_select(0, target)
        messages = self.message(nodes).unflatten(1, (self.heads, -1))
        summed = torch.zeros_like(messages).index_add(0, target, weights[..., None] * messages.index_select(0, source))
        return self.out(F.elu(summed.flatten(1)))


class GraphLayer(nn.Module):
    """Equation 5, added to the node's own state."""

    def __init__(self, s: Sizes) -> None:
        super().__init__()
        self.drop = nn.Dropout(s.dropout)
        self.types = nn.ModuleDict({name: EdgeAttention(s) for name in EDGE_TYPES})

    def forward(self, nodes: Tensor, batch: dict[str, Tensor]) -> Tensor:
        dropped = self.drop(nodes)
        return nodes + sum(attention(dropped, batch[name]) for name, attention in self.types.items())


class KokHan(nn.Module):
    def __init__(self, s: Sizes) -> None:
        super().__init__()
        self.drop = nn.Dropout(s.dropout)
        self.word = nn.Embedding(s.vocab, s.hidden)
        nn.init.normal_(self.word.weight, std=0.1)
        self.history_gru = BiGru(s.hidden, s.hidden)
        self.self_attention = nn.Linear(s.hidden, 3 * s.hidden)
        self.history_out = nn.Linear(3 * s.hidden, s.hidden)
        self.history_node = nn.Linear(s.hidden, s.hidden)
        self.table_nodes = nn.ModuleList(nn.Linear(s.hidden, s.hidden) for _ in range(s.tables))
        self.graph = nn.ModuleList(GraphLayer(s) for _ in range(s.layers))
        self.summary = nn.Linear(s.hidden, 1)
        self.decoder = nn.GRU(s.hidden, s.hidden, batch_first=True)
        self.generator = nn.Linear(s.hidden, s.vocab)

    def encode(self, batch: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        """Each sample's nodes after the graph, [batch, nodes, hidden], and the decoder's first state."""
        history = batch["history"]  # [batch, words, (word, speaker, turn, position)]
        real = history[..., 0] != PAD
        embedded = self.drop(self.word(history).sum(2))
        query, key, value = self.self_attention(embedded)[:, None].chunk(3, -1)
        attended = F.scaled_dot_product_attention(query, key, value, real[:, None, None])[:, 0]
        context = self.history_out(torch.cat([self.history_gru(embedded, real), attended], -1))  # 2
        weights = self.summary(context).masked_fill(~real[..., None], MASKED).softmax(1)  # 6

        cells = self.drop(self.word(batch["cells"]).sum(1))  # [KB nodes, (subject, relation, object)]
        tables = torch.zeros_like(cells)
        for index, linear in enumerate(self.table_nodes):  # 4
            own = batch["cell_table"] == index
            tables[own] = linear(cells[own])
        if (unseen := batch["cell_table"] < 0).any():
            tables[unseen] = torch.stack([linear(cells[unseen]) for linear in self.table_nodes]).mean(0)
        nodes = torch.cat([self.history_node((context + embedded)[real]), tables])  # 3
        for layer in self.graph:
            nodes = layer(nodes, batch)
        return F.embedding(batch["nodes"], nodes), (weights * context).sum(1).tanh()  # 7

    def forward(self, batch: dict[str, Tensor]) -> Tensor:
        """The log-probability of each sketch word and, at a tag, of its entity; padding left out."""
        nodes, state = self.encode(batch)
        sketch = batch["sketch"]  # ends in EOS
        real = sketch != PAD
        previous = self.drop(self.word(F.pad(sketch[:, :-1], (1, 0), value=BOS)))
        states = self.decoder(previous, state[None])[0]  # 8
        words = -F.cross_entropy(self.generator(self.drop(states[real])), sketch[real], reduction="none")  # 9

        values = batch["node_value"][:, None]  # the entity that a node spells; PAD where none
        pointer = (states @ nodes.mT).masked_fill(values == PAD, MASKED).log_softmax(-1)  # 10
        spells = (values == batch["entity"][..., None]) & (values != PAD)
        entities = pointer.masked_fill(~spells, MASKED).logsumexp(-1)
        return words + entities.masked_fill(~spells.any(-1), 0)[real]
