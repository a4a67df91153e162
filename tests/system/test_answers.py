"""generate and evaluate, on trained runs of every model."""

import json
import math
import shutil
from types import SimpleNamespace

import h5py
import pytest
import sacrebleu
from rouge_score import rouge_scorer

from harness import polymath, read_lines, write_lines
from synthetic import MODELS, name, pack, responses, tiny_configuration, train, write_corpus


@pytest.fixture(scope="module", params=MODELS)
def job(request, tmp_path_factory):
    folder = write_corpus(tmp_path_factory.mktemp(request.param), (150, 10, 25))
    job = SimpleNamespace(folder=folder, data=pack(folder, "--tokenizer", "whitespace"), run=folder / "run")
    job.configuration = tiny_configuration(folder, request.param)
    train(job.configuration, job.data, job.run, {"train.max_epochs": 3})
    job.answers = generate(job.run, job.data, folder)
    return job


def generate(run, data, folder, *options, ranks=None):
    polymath("generate", "--run", run, "--data", data, "--out", folder / "answers.jsonl", *options, ranks=ranks)
    return read_lines(folder / "answers.jsonl")


def evaluate(run, data, *options, ranks=None):
    return json.loads(polymath("evaluate", "--run", run, "--data", data, "--json", *options, ranks=ranks).stdout)


def test_answers_come_in_corpus_order(job):
    dialogues = read_lines(job.folder / "test.jsonl")
    expected = [(dialogue["id"], turn) for dialogue in dialogues for turn in range(1, len(dialogue["turns"]), 2)]
    assert [(answer["id"], answer["turn"]) for answer in job.answers] == expected
    for answer in job.answers:
        assert answer["response"] == " ".join(answer["tokens"])
        assert len(answer["sources"]) == len(answer["tokens"])


def test_ranks_and_batches_change_no_answer_or_score(job, tmp_path):
    assert generate(job.run, job.data, tmp_path, ranks=3) == job.answers
    assert generate(job.run, job.data, tmp_path, "--set", "search.batch=1", "--beam", "1") == job.answers
    wide = generate(job.run, job.data, tmp_path, "--beam", "4")
    assert generate(job.run, job.data, tmp_path, "--beam", "4", "--set", "search.batch=9", ranks=2) == wide
    alone, shared = evaluate(job.run, job.data), evaluate(job.run, job.data, ranks=3)
    assert shared.pop("by_tables") == alone.pop("by_tables")
    assert shared == pytest.approx(alone)


def test_the_gold_response_changes_no_answer(job, tmp_path):
    dialogues = read_lines(job.folder / "test.jsonl")
    for dialogue in dialogues:
        dialogue["turns"][-1] |= {"text": "something else", "entities": ["else"]}
    write_lines(tmp_path / "changed.jsonl", dialogues)
    assert generate(job.run, tmp_path / "changed.jsonl", tmp_path) == job.answers


def test_dialogues_may_come_through_a_pipe(job, tmp_path):
    options = ("--run", job.run, "--data", "/dev/stdin", "--out", tmp_path / "answers.jsonl")
    polymath("generate", *options, input=(job.folder / "test.jsonl").read_text())
    assert read_lines(tmp_path / "answers.jsonl") == job.answers


@pytest.mark.parametrize(("command", "option"), [("generate", "--out"), ("evaluate", "--save-answers")])
def test_answers_never_replace_the_model(job, command, option):
    result = polymath(command, "--run", job.run, "--data", job.data, option, job.run / "best.h5", status=2)
    assert "would replace" in result.stderr


def test_the_best_model_works_alone_and_on_any_pack(job, tmp_path):
    shutil.copy(job.run / "best.h5", tmp_path)
    write_corpus(tmp_path, seed=1)
    shutil.copy(job.folder / "test.jsonl", tmp_path)
    assert generate(tmp_path, pack(tmp_path, "--tokenizer", "whitespace"), tmp_path) == job.answers
    result = polymath("evaluate", "--run", tmp_path / "best.h5", "--data", pack(tmp_path), status=2)
    assert "tokenizer 'icu'" in result.stderr


def test_bleu_agrees_with_sacrebleu_and_rouge_with_rouge_score(job):
    scores = evaluate(job.run, job.data)
    said, gold = [answer["response"] for answer in job.answers], responses(job.folder, "test")
    for order in range(1, 5):
        bleu = sacrebleu.BLEU(tokenize="none", smooth_method="none", max_ngram_order=order, force=True)
        assert scores[f"bleu_{order}"] == pytest.approx(bleu.corpus_score(said, [gold]).score)
    assert 0 < scores["bleu_4"] < 100
    rouge = rouge_scorer.RougeScorer(["rougeL"], tokenizer=SimpleNamespace(tokenize=str.split))
    each = [rouge.score(reference, answer)["rougeL"].fmeasure for reference, answer in zip(gold, said, strict=True)]
    assert scores["rouge_l"] == pytest.approx(100 * sum(each) / len(each))


def test_vectors_add_embed_scores_and_a_run_is_level_with_itself(job, tmp_path):
    (tmp_path / "vectors.txt").write_text("it 1 0\ntown 1 1\ncosts 0 1\n")
    (tmp_path / "stop.txt").write_text("the\n")
    options = ("--baseline", job.run, "--stop-words", tmp_path / "stop.txt")
    assert evaluate(job.run, job.data, *options).keys().isdisjoint({"embed_a", "embed_g", "embed_x"})
    scores = evaluate(job.run, job.data, *options, "--vectors", tmp_path / "vectors.txt")
    assert 0.5 < scores["embed_a"] <= 1.000001
    assert [scores[key] for key in ("relevance", "diversity", "knowledge", "overall")] == pytest.approx([1] * 4)
    assert scores["overall_ratios"] == 6


def test_the_oracle_mark_stands_beside_the_scores(job, tmp_path):
    assert evaluate(job.run, job.data)["oracle"] is False
    write_lines(tmp_path / "marked.jsonl", [read_lines(job.folder / "test.jsonl")[0] | {"oracle": True}])
    assert "oracle" in polymath("evaluate", "--run", job.run, "--data", tmp_path / "marked.jsonl").stdout


AWKWARD = {
    "no table": {},
    "an empty table": {"inns": []},
    "an empty row": {"inns": [{}]},
    "a null cell": {"inns": [{"name": None, "price": 5}]},
    "a list cell": {"inns": [{"name": "Ash", "near": ["Fort", "Pier", None]}]},
    "a value in several rows": {"inns": [{"name": "Ash", "price": 5}, {"name": "Elm", "price": 5}]},
    "an unseen table": {"boats": [{"hull": "Ash", "berth": 5}]},
}


@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_tables_give_a_finite_perplexity_and_leave_no_tag(job, tmp_path, case):
    turns = [
        {"speaker": "user", "text": "is there an inn ?"},
        {"speaker": "system", "text": "Ash costs 5 near Nowhere .", "entities": ["Ash", "5", "Nowhere"]},
        {"speaker": "user", "text": ""},
        {"speaker": "system", "text": ""},
    ]
    write_lines(tmp_path / "case.jsonl", [{"id": case, "turns": turns, "knowledge": {"tables": AWKWARD[case]}}])
    scores = evaluate(job.run, tmp_path / "case.jsonl", "--beam", "3", "--save-answers", tmp_path / "answers.jsonl")
    assert math.isfinite(scores["perplexity"])
    assert scores["perplexity"] < 1e6
    if job.folder.name.startswith("kokhan"):
        assert scores["unreachable_entities"] >= 1
    for answer in read_lines(tmp_path / "answers.jsonl"):
        assert not any(token.startswith(("@", "<")) for token in answer["tokens"])
        cells = [word for word, source in zip(answer["tokens"], answer["sources"], strict=True) if "tables" in source]
        assert len(set(cells)) == len(cells)


def infobox_question(draw, identifier):
    town, fields = name(draw), {key: name(draw) for key in draw.sample(["mayor", "river", "motto", "twin", "dish"], 4)}
    key = draw.choice(list(fields))
    turns = [("user", f"What is the {key} of {town}?"), ("system", f"The {key} of {town} is {fields[key]}.")]
    return {
        "id": identifier,
        "turns": [{"speaker": speaker, "text": text} for speaker, text in turns],
        "knowledge": {"infoboxes": {town: fields}},
    }


def test_mske_copies_infobox_values_that_training_never_saw(tmp_path):
    data = pack(write_corpus(tmp_path, (3000, 200, 300), infobox_question))
    train("configs/mske-small.toml", data, tmp_path / "run", {"train.max_epochs": 5}, ranks=2)
    answers = generate(tmp_path / "run", data, tmp_path)
    gold = responses(tmp_path, "test")
    right = [answer for answer, text in zip(answers, gold, strict=True) if answer["response"] == text]
    print(f"{len(right)} of {len(gold)} word for word")
    assert len(right) >= 0.95 * len(gold)
    for answer in right:
        _, key, _, town, *_ = answer["tokens"]
        assert answer["sources"][3:6:2] == ["turns[0]", f"infoboxes.{town}.{key}"]


def test_word_vectors_start_the_embeddings(tmp_path):
    data = pack(write_corpus(tmp_path))
    (tmp_path / "vectors.txt").write_text("1 16\ntown" + " 0.25" * 16)
    changes = {"model.word_vectors": tmp_path / "vectors.txt", "train.learning_rate": 0, "train.max_steps": 1}
    train(tiny_configuration(tmp_path, "mske"), data, tmp_path / "run", changes)
    with h5py.File(max((tmp_path / "run/checkpoints").iterdir())) as file:
        row = 4 + json.loads(file["lexicon"][:].tobytes())["words"].index("town")
        assert file["weights/word.weight"][row].tolist() == [0.25] * 16
