"""A user's own chat log and knowledge files, through the command line."""

from harness import polymath, read_lines, write_lines
from synthetic import tiny_configuration, train


def chat(number):
    said = {"system": "You are a secret prompt.", "user": f"Price of Inn{number}?", "assistant": f"{100 + number}."}
    return {"model": "any", "messages": [{"role": role, "content": text} for role, text in said.items()]}


def test_one_chat_log_is_split_trained_on_and_answered(tmp_path):
    log, data, out = tmp_path / "log.jsonl", tmp_path / "pack.h5", tmp_path / "answers.jsonl"
    write_lines(log, map(chat, range(30)))
    other = polymath("pack", log, "--out", data, "--seed", 2).stdout
    report = polymath("pack", log, "--out", data).stdout
    assert "train: 24 samples of 24 dialogues" in report
    assert report != other
    log.write_bytes(b"\xef\xbb\xbf" + log.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert polymath("pack", log, "--out", data).stdout == report
    assert "secret" not in polymath("inspect", data).stdout
    assert "would replace" in polymath("pack", log, "--out", log, status=2).stderr

    train(tiny_configuration(tmp_path, "mske"), data, tmp_path / "run", {"train.max_steps": 1})
    polymath("generate", "--run", tmp_path / "run", "--data", log, "--out", out)
    assert [(line["id"], line["turn"]) for line in read_lines(out)] == [(f"#{n}", 1) for n in range(1, 31)]
