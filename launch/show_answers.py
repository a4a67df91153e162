"""Prints the demo's first question about each kind of knowledge, with the model's answer."""

import json
import sys
from pathlib import Path


def main(corpus: Path, answers: Path) -> None:
    dialogues = {dialogue["id"]: dialogue for dialogue in map(json.loads, corpus.read_bytes().splitlines())}
    lines = [json.loads(line) for line in answers.read_bytes().splitlines()]
    print("\nNone of these names occurs in training:")
    for kind in ("triple", "text", "infobox", "table"):
        answer = next(line for line in lines if f"/{kind}/" in line["id"])
        question, gold = dialogues[answer["id"]]["turns"][answer["turn"] - 1 : answer["turn"] + 1]
        print(f"\n  question  {question['text']}\n  answer    {answer['response']}\n  gold      {gold['text']}")
        for word, source in zip(answer["tokens"], answer["sources"], strict=True):
            if word in gold["entities"]:
                print(f"  copied    {word} from {source}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
