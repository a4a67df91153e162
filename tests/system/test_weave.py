"""What Weave learns with its shipped configuration."""

from harness import polymath, read_lines
from rules import rule_dialogue
from synthetic import pack, responses, train, write_corpus


def test_it_follows_rules_over_linked_tables_of_names_that_training_never_saw(tmp_path):
    data = pack(write_corpus(tmp_path, (500, 30, 100), rule_dialogue))
    run, out = tmp_path / "run", tmp_path / "answers.jsonl"
    train("configs/weave.toml", data, run, {"train.max_epochs": 12})
    polymath("generate", "--run", run, "--data", data, "--split", "test", "--out", out)
    answers = [line["response"] for line in read_lines(out)]
    right = sum(answer == gold for answer, gold in zip(answers, responses(tmp_path, "test"), strict=True))
    print(f"{right} of {len(answers)} answers are right word for word")
    assert right >= 0.99 * len(answers)
