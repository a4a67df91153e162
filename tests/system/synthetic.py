"""Small synthetic corpora, and tiny models to train on them."""

import random

from harness import ROOT, SPLITS, polymath, read_lines, write_lines

COLOURS = ["red", "green", "blue", "grey"]
MODELS = {
    "mske": "word = 16\nentity = 8\nposition = 4\nhidden = 16\nreadout = 12\ngenerator = 20\ndropout = 0.3",
    "kokhan": "hidden = 16\nheads = 2\ndropout = 0.3",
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
