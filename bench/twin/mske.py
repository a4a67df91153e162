"""MSKE-Dialog in plain PyTorch: our statement of the paper's equations, and the speed to beat.

Equation numbers are the paper's. Sizes that the paper leaves open are the
authors' released ones. Word ids at or above `vocab` are a sample's own dynamic-vocabulary words.
"""

from dataclasses import dataclass
from typing import cast

import torch
import torch.nn.functional as F
from torch import Tensor, nn

PAD, UNK, BOS, EOS = range(4)
MASKED = -1e9


@dataclass
class Sizes:
    vocab: int = 25_000
    entities: int = 27_000
    relations: int = 30
    infobox_keys: int = 2_000
    word: int = 200
    entity: int = 100
    position: int = 10
    hidden: int = 512
    readout: int = 1024
    generator: int = 1302
    dropout: float = 0.5


@dataclass
class Reference:
    """One encoded source: all that the decoder knows of it (section 2.2.1)."""

    states: Tensor  # [batch, entries, width]
    words: Tensor  # [batch, entries]: the word that copying an entry emits; PAD where none

    def attend(self, scores: Tensor) -> Tensor:
        """Log-weights over the entries, for scores of [batch, queries, entries]."""
        return scores.masked_fill((self.words == PAD)[:, None], MASKED).log_softmax(-1)


def transformer(s: Sizes) -> nn.Module:
    layer = nn.TransformerEncoderLayer(s.word, 4, s.word, s.dropout, batch_first=True, norm_first=True)
    return nn.TransformerEncoder(layer, 2, nn.LayerNorm(s.word), enable_nested_tensor=False)


def padding(words: Tensor) -> Tensor:
    """Key mask that leaves position 0 open, so that an absent source yields no NaN."""
    mask = words == PAD
    mask[:, 0] = False
    return mask


def sinusoids(length: int, width: int, device: torch.device) -> Tensor:
    rates = 10_000 ** (-torch.arange(0, width, 2, device=device) / width)
    angles = torch.arange(length, device=device)[:, None] * rates
    return torch.stack([angles.sin(), angles.cos()], -1).flatten(1)


class Reader(nn.Module):
    """The weights through which the decoder gates, reads and copies one reference."""

    def __init__(self, width: int, s: Sizes) -> None:
        super().__init__()
        self.summary_query = nn.Linear(s.hidden, width, bias=False)
        self.summary_value = nn.Linear(width, s.hidden, bias=False)
        self.relevance = nn.Sequential(nn.Linear(2 * s.hidden, s.hidden), nn.ELU(), nn.Linear(s.hidden, 1))
        self.read_query = nn.Linear(s.hidden, width, bias=False)
        self.read_value = nn.Linear(width, s.readout, bias=False)
        self.copy_query = nn.Linear(s.hidden + s.readout + s.word, width, bias=False)

    def log_relevance(self, ref: Reference, last: Tensor, projected_last: Tensor) -> Tensor:
        """Equations 10 and 11. A source without entries is shut out."""
        weights = ref.attend(self.summary_query(last)[:, None] @ ref.states.mT).exp()
        summary = self.summary_value(weights @ ref.states)[:, 0]
        gate = F.logsigmoid(self.relevance(torch.cat([projected_last, summary], -1)))[:, 0]
        return gate.masked_fill(ref.words[:, 0] == PAD, MASKED)

    def read(self, ref: Reference, state: Tensor) -> Tensor:
        """Equations 8 and 9; the key and query matrices of 8 and 11 are folded into one.

        An absent source reads as zero, or its padding would reach the selection gate.
        """
        weights = ref.attend(self.read_query(state)[:, None] @ ref.states.mT).exp()
        return self.read_value((weights @ ref.states)[:, 0] * (ref.words[:, :1] != PAD))


class MskeDialog(nn.Module):
    def __init__(self, s: Sizes) -> None:
        super().__init__()
        self.sizes = s
        self.drop = nn.Dropout(s.dropout)
        self.word = nn.Embedding(s.vocab, s.word)
        self.entity = nn.Embedding(s.entities, s.entity)
        self.relation = nn.Embedding(s.relations, s.entity)
        self.key = nn.Embedding(s.infobox_keys, s.word)
        self.field_position = nn.Embedding(128, s.position)
        self.word_position = nn.Embedding(128, s.position)
        for table in (self.word, self.entity, self.relation, self.key, self.field_position, self.word_position):
            nn.init.normal_(table.weight, std=0.1)
        self.dialogue_gru = nn.GRU(s.word, s.hidden, batch_first=True, bidirectional=True)
        self.dialogue_out = nn.Linear(2 * s.hidden, s.hidden, bias=False)
        self.text_encoder = transformer(s)
        self.infobox_in = nn.Linear(2 * s.word + 2 * s.position, s.word, bias=False)
        self.infobox_encoder = transformer(s)
        self.readers = nn.ModuleList(Reader(w, s) for w in (s.hidden, 3 * s.entity, s.word, s.word))
        self.relevance_query = nn.Linear(s.hidden, s.hidden, bias=False)
        self.selection = nn.Linear(s.hidden + 4 * s.readout + s.word, 4, bias=False)
        self.cell = nn.GRUCell(s.readout + s.word, s.hidden)
        query = s.hidden + s.readout + s.word
        self.generator = nn.Sequential(
            nn.Linear(query, s.generator), nn.ELU(), self.drop, nn.Linear(s.generator, s.vocab, bias=False)
        )
        self.mode = nn.Linear(query, 5, bias=False)

    def embed(self, words: Tensor) -> Tensor:
        return self.word(words.masked_fill(words >= self.sizes.vocab, UNK))

    def encode(self, batch: dict[str, Tensor]) -> tuple[list[Reference], Tensor]:
        """Equations 1 to 5: the four references, and the dialogue's last state."""
        history, text, values = batch["history"], batch["text"], batch["infobox_word"]
        packed = nn.utils.rnn.pack_padded_sequence(
            self.embed(history), (history != PAD).sum(1).cpu(), batch_first=True, enforce_sorted=False
        )
        outputs, ends = self.dialogue_gru(packed)
        dialogue = nn.utils.rnn.pad_packed_sequence(outputs, batch_first=True, total_length=history.size(1))[0]
        triples = [self.entity(batch["head"]), self.relation(batch["relation"]), self.entity(batch["tail"])]
        passage = self.embed(text) * self.sizes.word**0.5 + sinusoids(text.size(1), self.sizes.word, text.device)
        pairs = [
            self.key(batch["infobox_key"]),
            self.embed(values),
            self.field_position(batch["infobox_field"]),
            self.word_position(batch["infobox_offset"]),
        ]
        infobox = self.infobox_in(torch.cat(pairs, -1))
        references = [
            Reference(self.dialogue_out(dialogue).tanh(), history),
            Reference(torch.cat(triples, -1), batch["triple_word"]),
            Reference(self.text_encoder(passage, src_key_padding_mask=padding(text)), text),
            Reference(self.infobox_encoder(infobox, src_key_padding_mask=padding(values)), values),
        ]
        return references, self.dialogue_out(torch.cat([ends[0], ends[1]], -1)).tanh()

    def forward(self, batch: dict[str, Tensor]) -> Tensor:
        """The log-probability of each response word, padding left out (equation 19)."""
        references, state = self.encode(batch)
        sources = list(zip(cast(list[Reader], self.readers), references, strict=True))
        projected = self.relevance_query(state)
        relevance = torch.stack([reader.log_relevance(ref, state, projected) for reader, ref in sources], -1)

        target = batch["response"]  # ends in EOS
        previous = self.drop(self.embed(F.pad(target[:, :-1], (1, 0), value=BOS)))
        steps = []
        for word in previous.unbind(1):
            readouts = torch.stack([reader.read(ref, state) for reader, ref in sources], 1)
            selection = self.selection(torch.cat([state, readouts.flatten(1), word], -1))  # 12
            context = ((selection + relevance).softmax(-1)[:, None] @ readouts)[:, 0]  # 7
            state = self.cell(torch.cat([context, word], -1), state)  # 6
            steps.append(torch.cat([state, context, word], -1))
        query = torch.stack(steps, 1)

        real = target != PAD
        gates = (self.mode(query) + F.pad(relevance, (1, 0))[:, None]).log_softmax(-1)[real]  # 17, 18
        gold = target[real]
        in_vocab = gold < self.sizes.vocab
        generated = -F.cross_entropy(self.generator(query[real]), gold * in_vocab, reduction="none")  # 13
        routes = [generated.masked_fill(~in_vocab, MASKED)]
        for reader, ref in sources:  # 14; only the gold word's row of each matrix in 16 is needed
            weights = ref.attend(reader.copy_query(query) @ ref.states.mT)
            routes.append(weights.masked_fill(ref.words[:, None] != target[..., None], MASKED).logsumexp(-1)[real])
        return (gates + torch.stack(routes, -1)).logsumexp(-1)  # 16
