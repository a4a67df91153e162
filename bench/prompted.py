"""Marks the untrained base model, prompted with retrieved rows and paragraphs, on an example's questions.

It needs bench/requirements.txt, and polymath-bench for the marking.
"""

import argparse
import csv
import json
import re
import subprocess
from collections import Counter
from pathlib import Path

import transformers

ROOT = Path(__file__).resolve().parents[1]
ROWS, PARAGRAPHS, BATCH = 6, 2, 16
INSTRUCTION = (
    "Answer in one sentence, from these facts alone. If they do not hold the answer, say: Sorry, I do not know."
)


def words_of(text: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"\w+", text.lower())}


def best(texts: list[str], asked: str, most: int) -> list[str]:
    """By the rarity of the words that they share with the dialogue."""
    counts = Counter(word for text in texts for word in words_of(text))
    return sorted(texts, key=lambda text: -sum(1 / counts[word] for word in words_of(text) & words_of(asked)))[:most]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("catalogue", type=Path, help="such as examples/shop")
    parser.add_argument("--base", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--marker", type=Path, default=ROOT / "build/cpu/polymath-bench")
    options = parser.parse_args()
    rows = [
        "; ".join(f"{column}: {cell}" for column, cell in row.items() if cell)
        for table in sorted(options.catalogue.glob("*.csv"))
        for row in csv.DictReader(table.read_text(encoding="utf-8-sig").splitlines())
    ]
    pages = sorted(options.catalogue.glob("*/*.md"))
    paragraphs = [part for page in pages for part in page.read_text().split("\n\n") if not part.startswith("#")]
    questions = options.catalogue / "questions.jsonl"
    chats = []
    for line in questions.read_text().splitlines():
        messages = json.loads(line)["messages"]
        asked = " ".join(message["content"] for message in messages)
        facts = "\n".join(best(rows, asked, ROWS) + best(paragraphs, asked, PARAGRAPHS))
        chats.append([{"role": "system", "content": f"{INSTRUCTION}\n\n{facts}"}, *messages])

    tokenizer = transformers.AutoTokenizer.from_pretrained(options.base, padding_side="left")
    generate = transformers.pipeline("text-generation", options.base, tokenizer=tokenizer, dtype="bfloat16")
    results = generate(chats, batch_size=BATCH, max_new_tokens=40, do_sample=False)
    answers = "".join(json.dumps(result[0]["generated_text"][-1]["content"]) + "\n" for result in results)
    subprocess.run([options.marker, "mark", "--questions", questions], input=answers, text=True, check=True)


if __name__ == "__main__":
    main()
