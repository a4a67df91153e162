"""`inspect` tells the truth about a pack or a run, and changes neither."""

import re
import shutil

import pytest

from harness import ROOT, SPLITS, polymath, write_lines
from jobs import STEPS_AN_EPOCH, wait_for
from synthetic import pack, tiny_configuration

STEERING = "\x1b]0;title\x07\u009b2J\u202e"


def inspect(*arguments):
    return polymath("inspect", *arguments).stdout


def figures(text, label):
    """Of each row with that label, the count for train, valid and test."""
    rows = re.findall(rf"^ +{re.escape(label)}  +(.*)$", text, re.MULTILINE)
    return [[float(cell.split()[0]) for cell in re.split("  +", row)] for row in rows]


def dialogue(name):
    turns = [f"tell me of {name} please", f"{name} costs 5 near Vale{name} , alas{name}"]
    return {"id": name, "turns": [{"text": text} for text in turns]}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """In each split the first dialogue alone has knowledge."""
    folder = tmp_path_factory.mktemp("corpus")
    for split, size in zip(SPLITS, (4, 2, 1), strict=True):
        dialogues = [dialogue(f"{split}{number}") for number in range(size)]
        name = f"{split}0"
        dialogues[0]["knowledge"] = {
            "triples": [[name, "near", f"Vale{name}"]] + [[name, "has", f"x{number}"] for number in range(250)],
            "texts": {name: "it costs 5 a night"},
            "infoboxes": {name: {"beds": "two or three"}},
            "tables": {"inns": [{"name": name, "price": 5}]},
        }
        write_lines(folder / f"{split}.jsonl", dialogues)
    return pack(folder)


def test_a_packs_figures(data):
    text = inspect(data)
    assert figures(text, "samples") == [[4, 2, 1]]
    assert figures(text, "words of responses") == [[28, 14, 7]]
    for source in ("triples", "text", "infobox", "tables"):
        assert figures(text, f"samples with {source}") == [[1, 1, 1]]
    assert figures(text, "words of responses found there") == [[4, 2, 1], [1, 1, 1], [2, 2, 2], [0, 0, 0], [2, 2, 2]]
    assert figures(text, "outside the vocabulary") == [[12, 6, 3]]
    assert figures(text, "and in no source either") == [[7, 3, 1]]
    assert figures(text, "at the limit of 200 triples") == [[1, 1, 1]]
    assert "turns[0]: tell me of <train0> please\n" in text
    assert "triples[0]: train0 | near | Valetrain0\n" in text
    assert "tables.inns[0]: name: train0 | price: 5\n" in text


def test_a_configuration_shows_what_its_model_reads(tmp_path, data):
    mske = ("--config", tiny_configuration(tmp_path, "mske"), "--set", "model.text_words=2")
    text = inspect(data, *mske, "--set", "model.history_words=2", "--set", "model.response_words=7", "--split", "test")
    assert figures(text, "model.history_words = 2") == [[4, 2, 1]]
    assert figures(text, "model.text_words = 2") == [[1, 1, 1]]
    assert figures(text, "model.response_words = 7") == [[0, 0, 0]]
    assert "History, less 3 words that are cut\n  turns[0]: <test0> please\n" in text
    assert "texts.test0: <it> costs\n" in text
    assert "tables.inns" not in text
    assert "the model reads no tables" in text
    text = inspect(data, "--config", tiny_configuration(tmp_path, "kokhan"))
    assert "tables.inns[0]" in text
    assert "triples[0]" not in text


def test_shared_knowledge_and_what_its_limits_leave_out(tmp_path):
    rows = [f"Inn{number},{number + 100},near{number},lake{number}\n" for number in range(500)]
    (tmp_path / "inns.csv").write_text("name,price,near,near\n" + "".join(rows))
    chats = [[{"text": f"Inn{number} ?"}, {"text": f"{number + 100} ."}] for number in range(10)]
    write_lines(tmp_path / "chats.jsonl", [{"id": str(number), "turns": turns} for number, turns in enumerate(chats)])
    text = inspect(pack(tmp_path, "--tables", tmp_path / "inns.csv", "--rows", 2, "--cells", 3))
    assert "500 rows" in text
    assert figures(text, "entities that retrieval found") == [[8, 1, 1]]
    assert figures(text, "lack shared rows, at --rows 2") == [[8, 1, 1]]
    assert figures(text, "lack part of one, at --cells 3") == [[8, 1, 1]]
    assert re.search(r"turns\[0\]: <Inn(\d)> \?\nRows\n  tables.inns\[\1\]: name: Inn\1 \| price: 10\1", text)


def test_a_sample_is_chosen_or_refused(data):
    assert "from the dialogue 'valid1'" in inspect(data, "--split", "valid", "--sample", 1)
    for words, reason in [
        ((data, "--sample", 4), "train has samples 0 to 3"),
        ((data, "--split", "dev"), "must be train, valid or test"),
        ((data.parent,), "holds no run"),
        ((data.parent / "train.jsonl",), "is neither a pack nor a run"),
        ((data.parent / "absent",), "No such file"),
    ]:
        result = polymath("inspect", *words, status=2)
        assert (reason in result.stderr, result.stdout) == (True, "")


def test_users_text_cannot_steer_the_terminal(tmp_path):
    name = f"inn{STEERING}"
    knowledge = {"triples": [[name] * 3], "texts": {name: name}, "tables": {name: [{name: name}]}}
    for split in SPLITS:
        write_lines(tmp_path / f"{split}.jsonl", [dialogue(name) | {"knowledge": knowledge}])
    text = inspect(pack(tmp_path))
    assert "inn?]0;title??2J?" in text
    assert text.replace("\n", "").isprintable()
    write_lines(tmp_path / "test.jsonl", [dialogue(name) | {"knowledge": {"texts": {name: 5}}}])
    message = polymath("pack", tmp_path, "--out", tmp_path / "pack.h5", status=2).stderr
    assert "texts.inn?]0;title??2J?: must be a string" in message


def test_a_run_while_it_trains_after_a_kill_and_at_its_end(tiny_run):
    tiny_run.start("train.checkpoint_every=5")
    wait_for(lambda: (tiny_run.folder / "best.h5").exists(), "an epoch")
    assert "state: training\n" in inspect(tiny_run.folder)

    tiny_run.close()
    wait_for(lambda: not tiny_run.ranks(), "the end of the job")
    steps = tiny_run.saved_step()
    with (tiny_run.folder / "metrics.jsonl").open("a") as metrics:
        metrics.write('{"event": "step", "st')
    assert f"the same command resumes after step {steps}\n" in inspect(tiny_run.folder)

    steps += STEPS_AN_EPOCH
    tiny_run.train(steps)
    best = min(tiny_run.events("epoch"), key=lambda epoch: epoch["valid_perplexity"])
    text = inspect(tiny_run.folder)
    assert f"state: finished: train.max_steps is reached\nsteps: {steps} of at most {steps};" in text
    assert (
        f"best epoch: {best['epoch']} by perplexity, with validation perplexity {best['valid_perplexity']:.3f}" in text
    )
    assert re.findall(r"step-\d+\.h5", text) == [path.name for path in reversed(tiny_run.checkpoints())]

    newest = tiny_run.checkpoints()[-1]
    newest.write_bytes(b"torn")
    assert re.search(f"{newest.name} .* damaged", inspect(tiny_run.folder))
    assert newest.exists()


def test_the_first_releases_files(tmp_path):
    shutil.unpack_archive(min((ROOT / "tests/fixtures/formats").glob("*/mske.tar.xz")), tmp_path, filter="data")
    assert "steps: 9 of at most 9" in inspect(tmp_path / "run")
    assert "Response to learn" in inspect(tmp_path / "pack.h5", "--config", tmp_path / "run/config.toml")
