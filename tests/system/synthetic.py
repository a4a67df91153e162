"""Small synthetic corpora, and tiny models to train on them."""

import json
import random

from harness import ROOT, SPLITS, polymath, read_lines, write_lines

COLOURS = ["red", "green", "blue", "grey"]
MODELS = {
    "mske": "word = 16\nentity = 8\nposition = 4\nhidden = 16\nreadout = 12\ngenerator = 20\ndropout = 0.3",
    "kokhan": "hidden = 16\nheads = 2\ndropout = 0.3",
    "weave": "hidden = 16\nheads = 2\nmembers = 2\ndropout = 0.3",
}


def name(draw):
    return "".join(draw.choice("bdgklmnprstvz") + draw.choice("aeiou") for _ in range(4)).title()


def mixed_dialogue(draw, identifier):
    """One sample or two, with each kind of knowledge present about half of the time."""
    town, river, inn, other = (name(draw) for _ in range(4))
    colour, price = draw.choice(COLOURS), draw.randrange(10, 99)
    inns = [{"name": inn, "price": price, "near": [town, river]}, {"name": other, "price": None, "near": town}]
    knowledge = {
        "triples": [[town, "river", river], [town, "colour", colour], [colour, "is", "bright"]],
        "texts": {town: f"{town} is a {colour} town on the {river} ."},
        "infoboxes": {town: {"river": f"the {river}", "colour": colour}},
        "tables": {"inns": inns, "towns": [{"name": town, "colour": colour}]},
    }
    turns = [f"tell me of {town} ." + " please" * draw.randrange(4), f"it is a {colour} town on the {river} ."]
    if draw.random() < 0.4:
        turns += ["is there an inn ?", f"{inn} costs {price} ."]
    return {
        "id": identifier,
        "turns": [{"speaker": ("user", "system")[n % 2], "text": text} for n, text in enumerate(turns)],
        "knowledge": {kind: value for kind, value in knowledge.items() if draw.random() < 0.6},
    }


def write_corpus(folder, counts=(32, 9, 12), make=mixed_dialogue, seed=0):
    draw = random.Random(seed)
    for split, count in zip(SPLITS, counts, strict=True):
        write_lines(folder / f"{split}.jsonl", [make(draw, f"{split}/{number}") for number in range(count)])
    return folder


def write_shared_corpus(folder, counts=(32, 9, 12)):
    """Dialogues without knowledge of their own, and all four kinds in the folder's `knowledge`."""
    draw = random.Random(1)
    towns = [name(draw) for _ in range(10)]
    inns = [(name(draw), price, draw.choice(towns), name(draw)) for price in draw.sample(range(1000, 9999), 200)]
    boxes = ",\n".join(f'"{town}": {json.dumps({"river": f"the {name(draw)}"})}' for town in towns)
    files = {
        "tables/inns.csv": "name,price,town\n" + "".join(f"{inn},{price},{town}\n" for inn, price, town, _ in inns),
        "triples/owners.tsv": "".join(f"{inn}\towner\t{owner}\n" for inn, _, _, owner in inns),
        "infoboxes/towns.json": "{" + boxes + "}",
    } | {f"texts/{town}.txt": f"{town} is a {draw.choice(COLOURS)} town ." for town in towns}
    for path, text in files.items():
        (folder / "knowledge" / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / "knowledge" / path).write_text(text)

    def dialogue(draw, identifier):
        inn, price, town, owner = draw.choice(inns)
        turns = [f"what does {inn} cost ?", f"it costs {price} .", f"who owns it , in {town} ?", f"{owner} does ."]
        return {
            "id": identifier,
            "turns": [{"speaker": ("user", "system")[n % 2], "text": text} for n, text in enumerate(turns)],
        }

    return write_corpus(folder, counts, dialogue)


def pack(folder, *options):
    polymath("pack", folder, "--out", folder / "pack.h5", *options)
    return folder / "pack.h5"


def responses(folder, split):
    dialogues = read_lines(folder / f"{split}.jsonl")
    return [turn["text"] for dialogue in dialogues for turn in dialogue["turns"] if turn["speaker"] == "system"]


def tiny_configuration(folder, model):
    path = folder / f"{model}.toml"
    path.write_text(
        f'[model]\nname = "{model}"\n{MODELS[model]}\n'
        "[train]\nbatch = 7\nlearning_rate = 0.01\nmax_epochs = 2\nlog_every = 1\nthreads = 1\naverage = 0.5\n"
        "[search]\nbatch = 4\nmax_words = 12\n"
    )
    return path


def settings(changes):
    return [word for key, value in changes.items() for word in ("--set", f"{key}={value}")]


def train(configuration, data, run, changes=None, **options):
    arguments = ("--config", ROOT / configuration, "--data", data, "--run", run, *settings(changes or {}))
    return polymath("train", *arguments, **options)


def events(run, kind):
    return [event for event in read_lines(run / "metrics.jsonl") if event["event"] == kind]


def column(run, kind, key):
    return [event[key] for event in events(run, kind)]
