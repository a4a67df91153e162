"""The language model as its users run it, on a tiny random base that learns to quote the example shop."""

import csv
import json
import random
import re
import shutil
from types import SimpleNamespace

import h5py
import peft
import pytest
import torch
import transformers

from harness import ROOT, polymath, read_lines, write_lines
from synthetic import column, events, train

SHOP = ROOT / "examples/shop"
ROWS = list(csv.DictReader((SHOP / "products.csv").read_text().splitlines()))
PRICES = {row["name"]: row["price"] for row in ROWS}


def write_log(file):
    """Of so few kinds of question that a model with no pretraining is sure to learn them."""
    rng, dialogues = random.Random(1), []
    for _ in range(600):
        name, _, _, price, _, _, maker = rng.choice(ROWS).values()
        founded = re.search(r"was founded in \d+", (SHOP / "makers" / f"{maker}.md").read_text())[0]
        texts = ["Hello!", "Hello! How can I help?"] * rng.randrange(2)
        texts += [f"How much is the {name}?", f"The {name} costs {price} euros."]
        texts += ["Who makes it?", f"The {name} is made by {maker}."]
        texts += [f"How old is {maker}?", f"It {founded}."] * (rng.random() < 0.3)
        texts += rng.choices(["Thanks!", "Goodbye!", "Sorry."], k=2 * rng.randrange(3))
        dialogues.append(
            {"messages": [{"role": ("user", "assistant")[n % 2], "content": t} for n, t in enumerate(texts)]}
        )
    write_lines(file, dialogues)
    return file


@pytest.fixture(scope="module")
def shop(bases, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lm")
    shop = SimpleNamespace(folder=folder, pack=folder / "shop.h5", run=folder / "run", base=bases["smollm"])
    polymath(
        "pack",
        write_log(folder / "chats.jsonl"),
        "--tables",
        SHOP / "products.csv",
        "--texts",
        SHOP / "makers",
        "--drills=0",
        "--out",
        shop.pack,
    )
    usual = {"model.base": shop.base, "model.rows": 2, "train.threads": 1, "train.log_every": 1}
    usual |= {"train.enough_steps": 0, "train.precision": "float32"}
    shop.train = lambda run, changes, **options: train("configs/lm.toml", shop.pack, run, usual | changes, **options)
    shop.train(shop.run, {"model.tuning": "full", "train.learning_rate": 0.004, "train.batch": 8})
    return shop


SHORT = {"data.train_share": 0.05, "train.max_epochs": 2, "train.learning_rate": 0.01}


@pytest.fixture(scope="module")
def adapted(shop):
    shop.train(shop.folder / "adapted", SHORT, ranks=2)
    return shop.folder / "adapted"


def test_a_damaged_run_json_does_not_stop_a_resume(shop, adapted, tmp_path):
    run = shutil.copytree(adapted, tmp_path / "run")
    (run / "run.json").write_text("{")
    assert "resuming after step" in shop.train(run, SHORT).stderr


def arrays(run, group="weights"):
    with h5py.File(max((run / "checkpoints").iterdir())) as file:
        return {name: array[:].tobytes() for name, array in file[group].items()}


def ask(shop, tmp_path, questions, *options, run=None):
    write_lines(tmp_path / "asked.jsonl", [{"messages": [{"role": "user", "content": text}]} for text in questions])
    files = ("--data", tmp_path / "asked.jsonl", "--out", tmp_path / "answers.jsonl")
    polymath("generate", "--run", run or shop.run, *files, "--facts", *options)
    return read_lines(tmp_path / "answers.jsonl")


@pytest.mark.parametrize("search", [(), ("--beam", 3), ("--set", "search.draws=8")])
def test_every_search_fills_in_and_cites_a_changed_table(shop, tmp_path, search):
    table = (SHOP / "products.csv").read_text()
    (tmp_path / "products.csv").write_text(re.sub(r"(\.\d)0,", r"\g<1>9,", table))
    questions = [f"How much is the {name}?" for name in PRICES]
    answers = ask(shop, tmp_path, questions, "--tables", tmp_path / "products.csv", *search)
    right = 0
    for row, ((name, price), answer) in enumerate(zip(PRICES.items(), answers, strict=True)):
        assert price not in answer["response"]
        if answer["response"] == f"The {name} costs {price[:-1]}9 euros.":
            assert answer["facts"][1].items() >= {"source": f"tables.products[{row}].price", "line": row + 2}.items()
            right += 1
    assert right >= 0.9 * len(PRICES)


def test_chat_evaluate_and_report(shop, tmp_path):
    chat = polymath("chat", "--run", shop.run, input="Hello!\nHow much is the Corino?\nWho makes it?\n").stdout
    assert f"The Corino costs {PRICES['Corino']} euros." in chat
    assert "The Corino is made by Elmstitch." in chat
    scores = json.loads(polymath("evaluate", "--run", shop.run, "--data", shop.pack, "--json", ranks=2).stdout)
    assert scores["entity_f1"] > 60
    polymath("report", shop.run, "--out", tmp_path / "page.html")
    assert "tables.products[" in (tmp_path / "page.html").read_text()
    assert f"base: {shop.base}, SHA-256 " in polymath("inspect", shop.run).stdout


def test_lora_keeps_the_base_out_of_checkpoints_and_warms_up(adapted):
    assert all(".lora_" in name for group in ("weights", "means", "squares") for name in arrays(adapted, group))
    assert column(adapted, "step", "learning_rate")[:3] == pytest.approx([0.001, 0.002, 0.003])
    losses = column(adapted, "epoch", "valid_perplexity")
    assert losses[1] < losses[0]


def test_resuming_is_exact_and_ranks_change_nothing(shop, adapted, tmp_path):
    for limit in (3, 0):
        shop.train(tmp_path / "resumed", SHORT | {"train.max_steps": limit}, ranks=2)
    assert arrays(tmp_path / "resumed") == arrays(adapted)
    shop.train(tmp_path / "alone", SHORT | {"model.micro_tokens": 4000, "train.kernels": "plain"})
    assert column(tmp_path / "alone", "step", "tokens") == column(adapted, "step", "tokens")
    assert column(tmp_path / "alone", "step", "loss") == pytest.approx(column(adapted, "step", "loss"), rel=1e-3)


def test_adams_betas_are_settings(shop, adapted, tmp_path):
    for key in ("train.beta1", "train.beta2"):
        shop.train(tmp_path / key, SHORT | {key: 0.5, "train.max_steps": 4})
        ours, usual = column(tmp_path / key, "step", "loss"), column(adapted, "step", "loss")
        assert ours[1] == pytest.approx(usual[1], rel=1e-5)  # the first update does not depend on them
        assert ours[3] != pytest.approx(usual[3], rel=1e-5)


def test_a_run_follows_its_base_but_takes_no_other(shop, bases, tmp_path):
    shutil.copytree(shop.base, tmp_path / "base")
    shop.train(tmp_path / "run", SHORT | {"model.base": "base", "train.max_steps": 1}, cwd=tmp_path)
    chat = ("chat", "--run", tmp_path / "run", "--set", "search.max_words=3")
    polymath(*chat, input="Hello\n")
    (tmp_path / "base").rename(tmp_path / "moved")
    assert f"{tmp_path}/base" in polymath(*chat, input="", status=2).stderr
    polymath(*chat, "--set", f"model.base={tmp_path}/moved", input="Hello\n")
    other = {"model.base": bases["qwen2"]}
    assert "not those that the run was trained on" in shop.train(tmp_path / "run", SHORT | other, status=2).stderr


def test_a_long_dialogue_is_windowed_and_every_answer_learned(shop, tmp_path):
    turns = [{"role": role, "content": "Thanks! Goodbye!"} for _ in range(70) for role in ("user", "assistant")]
    turns[4] = {"role": "user", "content": "Hello! " * 500}
    for split in ("train", "valid", "test"):
        write_lines(tmp_path / f"{split}.jsonl", [{"messages": [{"role": "user", "content": split}, *turns]}])
    polymath("pack", tmp_path, "--out", tmp_path / "long.h5", "--min-dialogues", 1)
    changes = {"model.base": shop.base, "model.prompt_tokens": 128, "train.max_epochs": 1, "train.log_every": 1}
    log = train("configs/lm.toml", tmp_path / "long.h5", tmp_path / "run", changes).stderr
    assert "reads only its first and last" in log
    answer = transformers.AutoTokenizer.from_pretrained(shop.base).encode("Thanks! Goodbye!")
    assert sum(column(tmp_path / "run", "step", "tokens")) == 70 * (len(answer) + 1)


def test_a_sweep_trains_and_scores_it(shop, tmp_path):
    (tmp_path / "ranks.toml").write_text('config = "lm"\nseeds = [1]\n[grid]\nmodel.lora_rank = [1, 4]\n')
    changes = (f"model.base={shop.base}", "data.train_share=0.02", "train.max_epochs=1", "search.max_words=4")
    options = ("--data", shop.pack, "--out", tmp_path / "sweep", *(f"--set={change}" for change in changes))
    polymath("sweep", tmp_path / "ranks.toml", *options)
    counts = sorted(events(run.parent, "start")[0]["parameters"] for run in tmp_path.rglob("run.json"))
    assert counts[1] == 4 * counts[0]


def fill(answer, line):
    """The code in docs/lm.md."""
    source = re.search(r"```python\n(.*?)```", (ROOT / "docs/lm.md").read_text(), re.DOTALL)[1]
    exec(source, scope := {})
    return scope["fill"](answer, line)


def test_transformers_gives_the_same_answers_from_an_export(shop, tmp_path):
    out = tmp_path / "exported"
    polymath("export", "--run", shop.run, "--out", out, "--data", shop.pack)
    polymath("generate", "--run", shop.run, "--data", shop.pack, "--out", tmp_path / "ours.jsonl")
    model = transformers.AutoModelForCausalLM.from_pretrained(out)
    tokenizer = transformers.AutoTokenizer.from_pretrained(out)
    same = 0
    for line, ours in list(zip(read_lines(out / "prompts.jsonl"), read_lines(tmp_path / "ours.jsonl"), strict=True))[
        :60
    ]:
        assert tokenizer.encode(line["prompt"], add_special_tokens=False) == line["input_ids"]
        ids = model.generate(torch.tensor([line["input_ids"]]), max_new_tokens=60, do_sample=False)[0]
        written = tokenizer.decode(ids[len(line["input_ids"]) :], skip_special_tokens=True)
        # Where it writes a reference that does not exist, the grammar made ours write another.
        if fill(written, line) is not None:
            assert fill(written, line) == ours["response"]
            same += 1
    assert same > 40
    assert "not an empty folder" in polymath("export", "--run", shop.run, "--out", out, status=2).stderr


def test_the_adapter_is_the_merged_model_and_an_export_can_be_a_base(shop, adapted, tmp_path):
    polymath("export", "--run", adapted, "--out", tmp_path / "out")
    ids = torch.arange(5, 50).unsqueeze(0)
    merged = transformers.AutoModelForCausalLM.from_pretrained(tmp_path / "out")(ids).logits
    base = transformers.AutoModelForCausalLM.from_pretrained(shop.base, dtype=torch.float32)
    assert not torch.allclose(base(ids).logits, merged, atol=1e-2)
    assert torch.allclose(peft.PeftModel.from_pretrained(base, tmp_path / "out/adapter")(ids).logits, merged, atol=1e-4)
    shop.train(tmp_path / "again", SHORT | {"model.base": tmp_path / "out", "train.max_steps": 1})
    assert column(tmp_path / "again", "step", "loss")[0] < column(adapted, "step", "loss")[0]


def test_training_goes_on_from_an_earlier_run(shop, adapted, tmp_path):
    start = ("train", "--from", shop.run, "--data", shop.pack, "--set", "train.max_steps=1")
    polymath(*start, "--run", tmp_path / "run")
    assert column(tmp_path / "run", "step", "loss")[0] < column(shop.run, "step", "loss")[0] / 5
    assert events(tmp_path / "run", "start")[0]["from"] == str(shop.run)
    polymath("train", "--from", tmp_path / "gone", *start[3:], "--run", tmp_path / "run")
    refusal = polymath(*start, "--run", tmp_path / "lora", "--set", "model.tuning=lora", status=2).stderr
    assert 'model.tuning was "full" and is now "lora"' in refusal
    assert not (tmp_path / "lora").exists()
