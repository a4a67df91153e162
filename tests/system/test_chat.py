"""Shared knowledge from the command line: packing it, answering from it, and `polymath chat`."""

import contextlib
import json
import os
import pty
import random
import re
import shutil
import subprocess
from types import SimpleNamespace

import h5py
import pytest

from harness import command, polymath, read_lines, write_lines
from synthetic import MODELS, name, tiny_configuration, train, write_shared_corpus

STEPS = {"train.max_epochs": 0, "train.max_steps": 50, "train.average": 0, "train.batch": 12, "model.dropout": 0}
ALARM = "\x1b]0;x\x07\x9b2J\u202e"


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = write_shared_corpus(tmp_path_factory.mktemp("corpus"), counts=(150, 6, 12))
    report = polymath("pack", folder, "--out", folder / "pack.h5", "--rows", 3, "--cells", 20).stdout
    return SimpleNamespace(folder=folder, pack=folder / "pack.h5", report=report)


@pytest.fixture(scope="module")
def runs(corpus, tmp_path_factory):
    """Each model's run, whose pack is gone."""
    folder = tmp_path_factory.mktemp("runs")
    data = shutil.copy(corpus.pack, folder)
    for model in MODELS:
        train(tiny_configuration(folder, model), data, folder / model, STEPS)
    os.remove(data)
    return {model: folder / model for model in MODELS}


def chat(run, lines, *options, status=0):
    text = "".join((line if isinstance(line, str) else json.dumps(line)) + "\n" for line in lines)
    output = polymath("chat", "--run", run, *options, input=text, status=status).stdout
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", output)
    return [json.loads(line) for line in output.splitlines()]


def generate(run, data, out, *options):
    polymath("generate", "--run", run, "--data", data, "--out", out, *options)
    return read_lines(out)


def first_inn(corpus):
    return (corpus.folder / "knowledge/tables/inns.csv").read_text().splitlines()[1].split(",")


def test_the_pack_holds_shared_knowledge_once(corpus):
    assert "shared knowledge: 1 table with 200 rows, 200 triples, 10 passages, 10 infoboxes" in corpus.report
    assert re.search(r"test: 24 samples .* retrieval found (\d+) of the responses' \1 entities", corpus.report)
    with h5py.File(corpus.pack) as file:
        assert len(file["knowledge/rows"]) == len(file["knowledge/triples"]) == 200
        assert all(len(file[f"train/knowledge/{kind}"]) == 0 for kind in ("cells", "triples", "texts"))
    table = corpus.folder / "knowledge/tables/inns.csv"
    assert "would replace" in polymath("pack", corpus.folder, "--out", table, status=2).stderr
    assert "--rows" in polymath("pack", corpus.folder, "--out", corpus.pack, "--rows", 0, status=2).stderr


@pytest.mark.parametrize("model", MODELS)
def test_chat_answers_as_generate_does_and_each_cited_line_holds_its_fact(corpus, runs, tmp_path, model):
    expected = generate(runs[model], corpus.pack, tmp_path / "packed.jsonl")
    assert generate(runs[model], corpus.folder / "test.jsonl", tmp_path / "plain.jsonl") == expected
    dialogues = read_lines(corpus.folder / "test.jsonl")
    lines = [{"id": dialogue["id"]} | turn for dialogue in dialogues for turn in dialogue["turns"]]
    answers = [line for line in chat(runs[model], lines) if "response" in line]
    facts = [fact for answer in answers for fact in answer.pop("facts")]
    assert answers == expected

    cited = [fact for fact in facts if "file" in fact]
    assert cited
    for fact in cited:
        with open(fact["file"]) as file:
            line = file.read().splitlines()[fact["line"] - 1]
        assert all(word in line and word in fact["evidence"] for word in re.findall(r"\w+", fact["text"]))
        if number := re.match(r"(tables\.inns|triples)\[(\d+)]", fact["source"]):
            assert fact["line"] == int(number[2]) + (1 if number[1] == "triples" else 2)


def test_a_price_changed_in_the_file_changes_the_answer(corpus, runs, tmp_path):
    inn, price, _ = first_inn(corpus)
    question = [f"what does {inn} cost ?"]
    assert price in chat(runs["kokhan"], question)[0]["tokens"]
    changed = tmp_path / "inns, new prices.csv"
    changed.write_text((corpus.folder / "knowledge/tables/inns.csv").read_text().replace(price, "00123", 1))
    [answer] = chat(runs["kokhan"], question, "--tables", changed)
    [fact] = [fact for fact in answer["facts"] if fact["text"] == "00123"]
    assert (fact["source"], fact["file"], fact["line"]) == ("tables.inns[0].price", str(changed), 2)

    wider = tmp_path / "sale.csv"
    header, *rows = changed.read_text().splitlines()
    wider.write_text("\n".join([f"{header},note", *(f"{row}," for row in rows)]))
    assert chat(runs["kokhan"], question, "--tables", wider)[0]["tokens"] == answer["tokens"]

    data = tmp_path / "log.jsonl"
    write_lines(
        data, [{"messages": [{"role": "user", "content": question[0]}, {"role": "assistant", "content": price}]}]
    )
    assert generate(runs["kokhan"], data, tmp_path / "out.jsonl", "--tables", changed)[0]["tokens"] == answer["tokens"]
    options = ("--run", runs["kokhan"], "--tables", changed)
    assert "JSON Lines" in polymath("evaluate", *options, "--data", corpus.pack, status=2).stderr
    assert "would replace" in polymath("generate", *options, "--data", data, "--out", changed, status=2).stderr


def test_every_form_of_a_line_and_a_dialogues_own_knowledge(corpus, runs):
    question = f"what does {first_inn(corpus)[0]} cost ?"
    message = {"role": "user", "content": question}
    stranger = name(random.Random("stranger"))
    own = {"tables": {"inns": [{"name": stranger, "price": "77777", "town": ALARM}]}}
    # fmt: off
    answers = chat(runs["kokhan"], [
        question, "/new", {"role": "system", "content": "Be kind."}, message, {"reset": True, "text": question},
        {"messages": [message]}, {"turns": [{"speaker": "user", "text": question}]},
        {"reset": True}, json.dumps(question), '{"text": ', {"txet": "x"}, {"text": "thanks"},
        "/new", {"knowledge": own}, f"what does {stranger} cost ?", "/quit", question,
    ], status=2)
    # fmt: on
    assert len(answers) == 15
    assert [answers[n] | {"id": "1"} for n in (3, 4, 5, 6, 8)] == [answers[0]] * 5
    assert answers[1] == answers[2] == {"id": "2", "turns": 0}
    assert answers[9]["error"].startswith("standard input:10: ")
    assert "'text'" in answers[10]["error"]
    assert answers[11]["turn"] == 3
    mine = [fact for fact in answers[14]["facts"] if fact["source"].startswith("tables.inns[200]")]
    assert mine
    assert all("file" not in fact and ALARM in fact["evidence"] for fact in mine)


def test_each_answer_comes_before_the_next_line_is_written(runs):
    arguments = command("chat", "--run", runs["mske"])
    with subprocess.Popen(["timeout", "60", *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for line, expected in ((b"hello\r\n", "response"), (b"\xff\n", "error"), (b"again\n", "response")):
            process.stdin.write(line)
            process.stdin.flush()
            assert expected in json.loads(process.stdout.readline())
    assert process.returncode == 2


def test_a_terminal_shows_the_row_under_the_answer_and_no_control_sequence(corpus, runs, tmp_path):
    inn, price, _ = first_inn(corpus)
    table = tmp_path / "inns.csv"
    table.write_text(f"name,price,town\n{inn},{price},a{ALARM}z\n")
    ours, theirs = pty.openpty()
    arguments = command("chat", "--run", runs["kokhan"], "--tables", table)
    with subprocess.Popen(["timeout", "60", *arguments], stdin=theirs, stdout=theirs) as process:
        os.close(theirs)
        os.write(ours, f"what does {inn} cost ?\n/new\n\x04".encode())
        shown = b""
        with contextlib.suppress(OSError):  # how a terminal says that its program has ended
            while more := os.read(ours, 4096):
                shown += more
    os.close(ours)
    assert process.returncode == 0
    text = shown.decode()
    assert f"  {price} <- tables.inns[0].price\r\n" in text
    assert f"      {table}:2  name: {inn} | price: {price} | town: a?]0;x??2J?z\r\n" in text
    assert "(a new dialogue)" in text
    assert not set(text) & set("\x1b\x07\x9b\u202e")


def test_a_model_without_its_runs_knowledge_says_so(corpus, runs, tmp_path):
    alone = shutil.copy(runs["kokhan"] / "best.h5", tmp_path)
    assert "knowledge.h5: is missing" in polymath("chat", "--run", alone, input="", status=2).stderr
    question = [f"what does {first_inn(corpus)[0]} cost ?"]
    assert chat(alone, question, "--tables", corpus.folder / "knowledge/tables")[0]["facts"]
    shutil.copy(runs["kokhan"] / "knowledge.h5", tmp_path)
    assert chat(alone, question) == chat(runs["kokhan"], question)


def test_a_model_of_peers_is_spoken_to_as_a_peer(tmp_path):
    dialogues = [{"id": str(n), "turns": [{"text": f"hello {n}"}, {"text": "well met"}]} for n in range(10)]
    write_lines(tmp_path / "log.jsonl", dialogues)
    polymath("pack", tmp_path / "log.jsonl", "--out", tmp_path / "pack.h5")
    train(tiny_configuration(tmp_path, "kokhan"), tmp_path / "pack.h5", tmp_path / "run", {"train.max_steps": 1})
    assert json.loads((tmp_path / "run/run.json").read_text())["peers"]
    expected = generate(tmp_path / "run", tmp_path / "log.jsonl", tmp_path / "out.jsonl")
    answers = chat(tmp_path / "run", [{"id": str(n), "text": f"hello {n}"} for n in range(10)])
    assert [answer["tokens"] for answer in answers] == [answer["tokens"] for answer in expected]
