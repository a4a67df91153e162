"""Text stays as it was written, from a file to an answer and its citation."""

import json

import h5py
import pytest

from harness import polymath, read_lines, write_lines
from synthetic import pack, tiny_configuration, train

STEPS = [" ".join(f"{word}{step}x" for word in "abcd") + "." for step in range(20)]
ANSWERS = {
    "link": "Open https://shop.example/track?order=12&lang=en, then wait 1:30 - no more.",
    "list": "Try this:\r\n\r\n1.\tRestart  it.\n2. Press **reset**.\n",
    "quotes": "A 15\" screen, the boys' \"big\" one, or 'Mini'.",
    "french": "Prix\u00a0: 1\u202f200 €\u00a0! «\u00a0Merci\u00a0»",
    "thai": "สวัสดีครับ ยินดีต้อนรับ ร้านเปิด 9:00 น.",
    "japanese": "はい、\u3000OK です。在庫は 3個。",
    "arabic": "نعم، السعر ١٢٠ ريالاً (مع الضريبة).",
    "long": " ".join(STEPS),
    "endless": " ".join(f"w{number}" for number in range(140)),
}
SETTINGS = {"model.members": 1, "model.hidden": 32, "model.dropout": 0, "train.average": 0, "train.batch": 9}
SETTINGS |= {"train.learning_rate": 0.01, "train.max_epochs": 8, "train.threads": 1}


def chat_about(topic):
    messages = [("system", "Be brief.\n"), ("user", f"about {topic}"), ("tool", {"ok": True})]
    messages.append(("assistant", ANSWERS[topic]))
    return {"messages": [{"role": role, "content": content} for role, content in messages]}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("text")
    for split, copies in (("train", 20), ("valid", 1), ("test", 1)):
        write_lines(folder / f"{split}.jsonl", [chat_about(topic) for topic in ANSWERS] * copies)
    log = train("configs/weave.toml", pack(folder), folder / "run", SETTINGS).stderr
    assert "20 responses are longer than model.response_words = 128" in log
    return folder


def test_a_pack_keeps_each_turns_role_and_text(folder):
    with h5py.File(folder / "pack.h5") as file:
        starts, ends = file["test/offsets"][1:3]
        letters = file["test/letters"][starts[0] : ends[0]].tobytes()
        bounds = [0, *file["test/letter_ends"][starts[1] : ends[1]]]
        turns = file["test/turns"][starts[3] : ends[3]]
    kept = [(role, letters[bounds[text] : bounds[text + 1]].decode()) for role, text, *_ in turns]
    assert kept == [(3, "Be brief.\n"), (1, "about list"), (5, '{"ok": true}'), (2, ANSWERS["list"])]


def test_frequent_answers_come_out_as_written_and_a_cut_is_marked(folder):
    words = ("--run", folder / "run", "--data", folder / "pack.h5", "--save-answers", folder / "answers.jsonl")
    scores = json.loads(polymath("evaluate", *words, "--json").stdout)
    *whole, endless = read_lines(folder / "answers.jsonl")
    assert [(line["turn"], line["response"]) for line in whole] == [(1, text) for text in ANSWERS.values()][:-1]
    assert all("truncated" not in line for line in whole)
    assert endless["truncated"]
    assert (scores["exact"], scores["truncated"]) == (pytest.approx(100 * len(whole) / len(ANSWERS)), 1)

    output = polymath(
        "chat", "--set=search.check=never", "--run", folder / "run", "--set", "search.max_words=5", input="about long\n"
    ).stdout
    assert json.loads(output) | {"response": STEPS[0], "truncated": True} == json.loads(output)


def test_a_fact_deep_in_a_dialogues_own_document_cites_the_dialogues_line(tmp_path):
    def dialogue(number):
        notes = "".join(f"Clause c{clause} is void.\n" for clause in range(60))
        turns = [{"speaker": "user", "text": "which gate ?"}, {"speaker": "system", "text": f"G{number}"}]
        return {"id": str(number), "turns": turns, "knowledge": {"texts": {"Terms": f"{notes}\nUse gate G{number}"}}}

    for split, numbers in (("train", range(100)), ("valid", range(100, 105)), ("test", range(200, 203))):
        write_lines(tmp_path / f"{split}.jsonl", map(dialogue, numbers))
    train(tiny_configuration(tmp_path, "weave"), pack(tmp_path), tmp_path / "run", {"train.max_epochs": 4})
    for data in ("pack.h5", "test.jsonl"):
        polymath("generate", "--run", tmp_path / "run", "--data", tmp_path / data, "--out", tmp_path / "out", "--facts")
        [fact] = read_lines(tmp_path / "out")[2]["facts"]
        assert fact.pop("evidence").endswith("is void.\n\nUse gate G202")
        assert fact == {"text": "G202", "source": "texts.Terms", "file": str(tmp_path / "test.jsonl"), "line": 3}
