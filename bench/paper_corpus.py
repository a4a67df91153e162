"""Writes synthetic dialogues shaped like the MSKE-Dialog paper's corpus, or like CrossWOZ, for timing.

Each source is present as often as in the paper's Table 1; the lengths are our assumption. Words are random
Chinese ones, spaced for `--tokenizer whitespace`; an empty gap leaves the cutting to ICU.
"""

import json
import random
from pathlib import Path

WORDS, ENTITIES, RELATIONS, KEYS = 26_000, 26_996, 26, 1_996
EXCHANGES = 8


class Corpus:
    def __init__(self, seed: int, gap: str) -> None:
        self.random = random.Random(seed)
        self.gap = gap
        spellings = [chr(0x4E00 + n % 2000) + chr(0x5600 + n // 2000) for n in range(ENTITIES)]
        self.words, self.entities = spellings[:WORDS], spellings
        self.relations = [f"relation{n}" for n in range(RELATIONS)]
        self.keys = [f"key{n}" for n in range(KEYS)]

    def phrase(self, shortest: int, longest: int) -> list[str]:
        return self.random.choices(self.words, k=self.random.randint(shortest, longest))

    def knowledge(self, topic: str) -> dict[str, object]:
        draw, knowledge = self.random, dict[str, object]()
        if draw.random() < 0.486:
            count = draw.randint(10, 200)
            ends = zip(draw.choices(self.relations, k=count), draw.choices(self.entities, k=count), strict=True)
            knowledge["triples"] = [(topic, relation, tail) for relation, tail in ends]
        if draw.random() < 0.247:
            knowledge["texts"] = {topic: self.gap.join(self.phrase(20, 100))}
        if draw.random() < 0.269:
            keys = draw.sample(self.keys, draw.randint(4, 22))
            knowledge["infoboxes"] = {topic: {key: self.gap.join(self.phrase(1, 5)) for key in keys}}
        return knowledge

    def dialogue(self, name: str) -> str:
        query = self.phrase(3, 23)
        # A word that no other dialogue has, as real corpora are full of.
        response = [*self.phrase(3, 19), f"{self.random.getrandbits(40):x}"]
        turns = [{"text": self.gap.join(words)} for words in (query, response)]
        return json.dumps({"id": name, "turns": turns, "knowledge": self.knowledge(query[0])}, ensure_ascii=False)

    def task_dialogue(self, name: str) -> str:
        draw = self.random
        tables = {
            table: [{key: f"v{draw.getrandbits(24)}" for key in self.keys[:7]} for _ in range(draw.randint(1, 3))]
            for table in draw.sample(self.relations[:5], 3)
        }
        values = [value for rows in tables.values() for row in rows for value in row.values()]
        turns = []
        for speaker in ("user", "system") * EXCHANGES:
            words = draw.choices(self.words[:2000], k=draw.randint(4, 24)) + draw.sample(values, draw.randint(0, 3))
            turns.append({"speaker": speaker, "text": self.gap.join(words)})
        return json.dumps({"id": name, "turns": turns, "knowledge": {"tables": tables}}, ensure_ascii=False)


def write(folder: Path, samples: int, gap: str = " ", tables: bool = False) -> None:
    corpus = Corpus(0, gap)
    folder.mkdir(parents=True, exist_ok=True)
    make, dialogues = (corpus.task_dialogue, samples // EXCHANGES + 1) if tables else (corpus.dialogue, samples)
    for split, count in (("train", dialogues), ("valid", 64), ("test", 64)):
        with (folder / f"{split}.jsonl").open("w", encoding="utf-8") as file:
            file.writelines(make(f"{split}/{number}") + "\n" for number in range(count))
