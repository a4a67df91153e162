"""Drills and lookups from end to end, on a tiny random base that is taught a few kinds of question."""

import json
import shutil
import subprocess
import tomllib

import h5py
import numpy
import pytest
import torch
import transformers

from harness import ROOT, ask, command, polymath, read_lines, write_lines
from synthetic import settings

SHOP = ROOT / "examples/shop"
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
KNOWLEDGE = ["--tables", "products.csv", "--texts", "pages"]
KINDS = {
    "show price | Fenwick": "how much is the Fenwick",
    "count | kettles": "how many kettles",
    "read": "(what is your returns policy|who won the match|can I pay by cheque)",
}
# Accents, Chinese, a control character, a word that is too long, and one that looks like a special token.
ODD = "Crème brûlée, naïve İstanbul 北京 co\u200bop (no.5) " + "x" * 120 + " [sep] Ⅷ ﬁne."


def write_language(file):
    shipped = tomllib.loads((ROOT / "languages/en.toml").read_text())
    text = "extends = 'en'\n" + "".join(f"drills.{name}.weight = 0\n" for name in shipped["drills"])
    for number, (lookup, say) in enumerate(KINDS.items()):
        text += f"drills.own{number} = {{ plain = true, lookup = '{lookup}', say = '{say}' }}\n"
    file.write_text(text)


@pytest.fixture(scope="module")
def trained(bases, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lookups")
    shutil.copy(SHOP / "products.csv", folder)
    (folder / "pages").mkdir()
    (folder / "pages/paying.md").write_text("# Paying\n\nWe take cards, and we do not accept cheques.\n")
    (folder / "pages/odd.md").write_text(f"# Odd\n\n{ODD}\n")
    write_language(folder / "mine.toml")
    polymath("pack", *KNOWLEDGE, "--language", "mine.toml", "--drills", 2400, "--out", "pack.h5", cwd=folder)
    changes = {"model.base": bases["smollm"], "model.tuning": "full", "train.learning_rate": 0.004}
    changes |= {"train.batch": 8, "train.threads": 1, "train.average": 0}
    polymath("train", "--data", "pack.h5", "--run", "run", *settings(changes), cwd=folder, ranks=2)
    return folder


@pytest.fixture
def here(trained, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(trained, tmp_path / "copy"))
    return tmp_path / "copy"


@pytest.mark.needs_hub
def test_answers_are_cited_computed_or_declined_and_follow_the_files(here):
    price, count, cheque, returns, match = ask(
        "how much is the Fenwick",
        "how many kettles",
        "can I pay by cheque",
        "what is your returns policy",
        "who won the match",
    )
    assert (price["response"], price["lookup"]) == ("Fenwick costs 117.90.", "show price | Fenwick")
    assert [(fact["source"], fact["line"]) for fact in price["facts"]][1] == ("tables.products[2].price", 4)
    assert count["response"] == "There are 6 kettles."
    assert [fact.get("line") for fact in count["facts"]] == [None, 2, 3, 4, 5, 6, 7]
    assert [fact["text"] for fact in cheque["facts"]] == ["We take cards, and we do not accept cheques."]
    assert [(each["abstained"], each["reason"]) for each in (returns, match)] == [(True, "off topic")] * 2

    table = here / "products.csv"
    table.write_text(table.read_text().replace("117.90", "").replace("price", "Cost (EUR)"))
    (here / "pages/returns.md").write_text("# Returns policy\n\nYou can return any item within 30 days.\n")
    price, returns = ask("how much is the Fenwick", "what is your returns policy")
    assert (price["reason"], price["response"]) == ("empty cell", "Sorry, the cost of Fenwick is not listed.")
    assert returns["response"] == "Returns policy: You can return any item within 30 days."


@pytest.mark.needs_hub
def test_a_chat_that_cannot_take_up_an_edit_does_not_answer_from_the_old_files(here):
    (here / "none").mkdir()
    (here / "none/empty.md").write_text("# Empty\n")
    words = command("chat", "--run", "run", "--texts", "none", "--set", "search.judge=./gone")
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as process:

        def say():
            process.stdin.write("how much is the Fenwick\n")
            return json.loads(process.stdout.readline())

        assert "117.90" in say()["response"]
        (here / "none/empty.md").write_text("# Returns\n\nWe take none.\n")
        assert ["gone" in say().get("error", "") for _ in range(2)] == [True, True]


@pytest.mark.needs_hub
def test_generate_agrees_with_chat_and_confidence_is_a_key(here):
    write_lines("asked.jsonl", [{"messages": [{"role": "user", "content": "how many kettles"}]}])
    polymath("generate", "--run", "run", "--data", "asked.jsonl", "--out", "out.jsonl")
    assert read_lines("out.jsonl")[0]["response"] == "There are 6 kettles."
    (unsure,) = ask("how many kettles", options=["--set", "search.confidence=1"])
    assert (unsure["reason"], unsure["facts"]) == ("not sure", [])


@pytest.mark.needs_hub
def test_the_stored_vectors_are_those_of_transformers(trained):
    tokenizer, model = (
        transformers.AutoTokenizer.from_pretrained(ENCODER),
        transformers.AutoModel.from_pretrained(ENCODER),
    )
    with torch.no_grad():
        means = [model(**tokenizer(text, return_tensors="pt"))[0][0].mean(0) for text in (f"Odd: {ODD}", ODD)]
    with h5py.File(trained / "run/knowledge.h5") as file:
        numpy.testing.assert_allclose(file["vectors"][0], sum(mean / mean.norm() for mean in means), atol=1e-5)


@pytest.mark.needs_hub
def test_a_pack_without_a_log_says_what_it_cannot_do(here):
    assert "Lookup:" in polymath("inspect", "pack.h5").stdout
    for words in (["train", "--config", "weave", "--run", "weave"], ["evaluate", "--run", "run"]):
        assert "has drills but no chat log" in polymath(*words, "--data", "pack.h5", status=2).stderr
    polymath("report", "run", "--out", "page.html")
    assert "perplexity" in (here / "page.html").read_text()
    assert "needs a chat log" in polymath("pack", *KNOWLEDGE, "--drills", 0, "--out", "no.h5", status=2).stderr


def test_drills_leave_the_logs_splits_as_they_are(tmp_path):
    arrays = []
    for drills in (0, 100):
        words = [SHOP / "chats.jsonl", "--tables", SHOP / "products.csv", "--drills", drills]
        polymath("pack", *words, "--out", tmp_path / "pack.h5")
        with h5py.File(tmp_path / "pack.h5") as file:
            arrays.append([file[f"{split}/letters"][:].tobytes() for split in ("train", "valid", "test")])
            assert sorted(file.get("drills", [])) == (["train", "valid"] if drills else [])
            voice = json.loads(file["lexicon"][:].tobytes()).get("voice")
    assert arrays[0] == arrays[1]
    assert voice["product.price #"] == "The {name} costs {value} euros."


def test_another_language_gets_no_drills_and_is_told_what_to_use(tmp_path):
    (tmp_path / "waren.csv").write_text("Name,Preis\nKanne,12\nTasse,4\n")
    turns = [("user", "Wie viel kostet diese Kanne heute?"), ("assistant", "Die Kanne kostet zwölf Euro, Nummer")]
    log = [{"messages": [{"role": role, "content": f"{text} {n}"} for role, text in turns]} for n in range(20)]
    write_lines(tmp_path / "log.jsonl", log)
    report = polymath("pack", "log.jsonl", "--tables", "waren.csv", "--out", "pack.h5", cwd=tmp_path).stdout
    assert "no drills, since the log is not in English. Train with --config weave" in report
    refusal = polymath("train", "--data", "pack.h5", "--run", "run", cwd=tmp_path, status=2).stderr
    assert "--config weave" in refusal
