"""Bad input exits with 2, names the file, line and reason, and leaves nothing behind."""

import h5py
import pytest

from harness import ROOT, polymath
from synthetic import pack, tiny_configuration, train, write_corpus

TURNS = b'"turns": [{"text": "a"}, {"text": "b"}]'
BAD_LINES = {
    "cut": (b'{"id": "x", "turns": [{"text": "a', "not valid JSON"),
    "two on a line": (b'{"id": "x", %s}{"id": "y"}' % TURNS, "not valid JSON"),
    "bare CR": (b'{"id": "x", %s}\r{"id": "y"}' % TURNS, "bare carriage return"),
    "nested": (b"[" * 100_000, "deeper than the limit of 64"),
    "long": (b'{"id": "%s"}' % (b"x" * (16 << 20)), "longer than the limit of 16 MiB"),
    "wrong type": (b'{"id": "x", "turns": [{"text": 5}]}', "turns[0].text: must be a string, not a number"),
    "no object": (b"5", "must be an object, not a number"),
    "latin-1": (b'{"id": "caf\xe9", %s}' % TURNS, "not UTF-8"),
    "nul": (b'{"id": "x", %s}\0lost' % TURNS, "not UTF-8"),
    "repeated id": (b'{"id": "valid/1", %s}' % TURNS, "'valid/1' is repeated from line 2"),
    "repeated key": (b'{"id": "x", %s, %s}' % (TURNS, TURNS), "the key 'turns' is repeated"),
    "unknown key": (b'{"id": "x", %s, "knowlege": {}}' % TURNS, "the nearest known one is 'knowledge'"),
    "missing key": (b"{%s}" % TURNS, "the key 'id' is missing"),
    "speaker": (b'{"id": "x", "turns": [{"speaker": "bot", "text": "a"}]}', "must be 'user', 'system' or left out"),
    "short triple": (b'{"id": "x", %s, "knowledge": {"triples": [["a", "b"]]}}' % TURNS, "knowledge.triples[0]"),
    "wide row": (
        b'{"id": "x", %s, "knowledge": {"tables": {"t": [{"c": [%s1]}]}}}' % (TURNS, b"1," * 1000),
        "limit of 1000 cells in one row",
    ),
}


@pytest.fixture
def corpus(tmp_path):
    return write_corpus(tmp_path / "corpus")


@pytest.mark.parametrize("case", BAD_LINES)
def test_a_bad_line(tmp_path, corpus, case):
    line, reason = BAD_LINES[case]
    with (corpus / "valid.jsonl").open("ab") as file:
        file.write(b"\n" + line + b"\n")
    message = polymath("pack", corpus, "--out", tmp_path / "new/pack.h5", status=2).stderr
    assert "valid.jsonl:11: " in message
    assert reason in message
    assert [path.name for path in tmp_path.iterdir()] == ["corpus"]


@pytest.mark.parametrize("text", ["", "\n \n", '{"id": "x", "turns": [{"text": "alone"}]}\n'])
def test_an_empty_split_keeps_the_earlier_pack(corpus, text):
    before = pack(corpus).read_bytes()
    (corpus / "test.jsonl").write_text(text)
    assert "test.jsonl: the split is empty" in polymath("pack", corpus, "--out", corpus / "pack.h5", status=2).stderr
    assert (corpus / "pack.h5").read_bytes() == before
    assert len(list(corpus.iterdir())) == 4


def test_a_byte_order_mark_crlf_and_blank_lines_change_nothing(corpus):
    report = polymath("pack", corpus, "--out", corpus / "pack.h5").stdout
    assert "fingerprint" in report
    for path in corpus.glob("*.jsonl"):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n\r\n \t\n").rstrip())
    assert polymath("pack", corpus, "--out", corpus / "pack.h5").stdout == report


def test_an_output_never_replaces_an_input_or_a_folder(corpus):
    assert "would replace" in polymath("pack", corpus, "--out", corpus / "train.jsonl", status=2).stderr
    assert "not a regular file" in polymath("pack", corpus, "--out", corpus, status=2).stderr


@pytest.mark.parametrize("damage", ["cut", "flipped", "text", "newer"])
def test_a_damaged_pack(tmp_path, corpus, damage):
    data = pack(corpus)
    with h5py.File(data, "r+") as file:
        middle = file["train/tokens"].id.get_chunk_info(0).byte_offset + 40
        file.attrs["polymath_pack_version"] += damage == "newer"
    whole = data.read_bytes()
    damaged = {"cut": whole[:middle], "flipped": whole[:middle] + b"\xff" + whole[middle + 1 :], "text": b"hello"}
    data.write_bytes(damaged.get(damage, whole))
    result = train(tiny_configuration(tmp_path, "mske"), data, tmp_path / "run", ranks=2, status=2)
    assert (
        result.stderr.count("pack.h5: is a Polymath pack of version" if damage == "newer" else "pack.h5: is damaged")
        == 1
    )
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("text", "changes", "reason"),
    [
        ("[train]\nbach = 3", {}, "bad.toml:4: unknown key 'train.bach'; the nearest known one is 'train.batch'"),
        ("[train]\nbatch = 1.5", {}, "bad.toml:4: train.batch must be a whole number"),
        ("[train]\nbatch = true", {}, "bad.toml:4: train.batch must be a whole number"),
        ("dropout = nan", {}, "bad.toml:3: model.dropout must be from 0 to 0.99"),
        ("[train", {}, "bad.toml:3: "),
        ("a." * 50_000 + "a = 1", {}, "bad.toml:3: "),
        ("", {"train.max_step": 3}, "the nearest known one is 'train.max_steps'"),
        ("", {"train.batch": 0}, "train.batch must be from 1"),
        ("", {"model.name": "gpt"}, "model.name must be one of mske"),
        ("", {"model.word": 10}, "must be a multiple of model.heads"),
        ("", {"model.word_vectors": "absent.txt"}, "absent.txt: No such file"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_configuration(tmp_path, corpus, text, changes, reason):
    (tmp_path / "bad.toml").write_text(f'[model]\nname = "mske"\n{text}\n')
    assert reason in train(tmp_path / "bad.toml", pack(corpus), tmp_path / "runs/run", changes, status=2).stderr
    assert not (tmp_path / "runs").exists()


@pytest.mark.parametrize("configuration", sorted((ROOT / "configs").glob("*.toml")), ids=lambda path: path.name)
def test_each_configuration_trains_even_as_windows_saves_it(tmp_path, corpus, configuration):
    (tmp_path / "saved.toml").write_bytes(b"\xef\xbb\xbf" + configuration.read_bytes().replace(b"\n", b"\r\n"))
    train(tmp_path / "saved.toml", pack(corpus), tmp_path / "run", {"train.max_steps": 1})
    assert len(list((tmp_path / "run/checkpoints").iterdir())) == 1


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ((), "no command"),
        (("trian",), "the nearest known one is 'train'"),
        (("pack", "x", "--output", "y"), "the nearest known one is '--out'"),
        (("pack", "--out", "y"), "pack needs a chat log"),
        (("train", "--config", "x"), "is required but missing"),
        (("evaluate", "--run", ROOT / "docs", "--data", "x"), "holds no trained model"),
    ],
)
def test_bad_usage(words, reason):
    assert reason in polymath(*words, status=2).stderr
