"""What all importers share: sources, splits, the output's safety, and the demo."""

import json
import re
import shutil
import zipfile

import pytest

from harness import ROOT, SPLITS, polymath, read_lines

FIXTURES = ROOT / "tests/fixtures/importers"
# A file of each format, which the tests damage.
FILES = {
    "kdconv": "film/test.json",
    "crosswoz": "test.json",
    "risawoz": "all_test1.json",
    "glmp": "dev.txt",
    "convlab": "data/dialogues.json",
    "smd": "data/dialogues.json",
}


def imported(corpus, source, out, *options):
    report = polymath("import", corpus, *([source] if source else []), "--out", out, *options).stdout
    return {split: read_lines(out / f"{split}.jsonl") for split in SPLITS}, report


def refusal(corpus, source, out, *options):
    message = polymath("import", corpus, source, "--out", out, *options, status=2).stderr
    assert not out.exists()
    return message


def copy_of(corpus, folder):
    return shutil.copytree(FIXTURES / corpus, folder / corpus)


def replace_in(path, old, new):
    assert old.encode() in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode(errors="surrogateescape"), 1))


def zip_in_place(path):
    with zipfile.ZipFile(f"{path}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(path, path.name)
        archive.writestr(f"__MACOSX/._{path.name}", b"\0\5\26\7")
    path.unlink()


def write_splits(folder, **ids):
    (folder / "splits.json").write_text(json.dumps(ids))
    return "--splits", folder / "splits.json"


@pytest.mark.parametrize("kind", ["zip", "gztar"])
@pytest.mark.parametrize("corpus", FILES)
def test_an_archived_checkout_with_archives_inside_reads_as_the_folder(corpus, kind, tmp_path):
    zip_in_place(copy_of(corpus, tmp_path / "checkout/语料-main/data") / FILES[corpus])
    archive = shutil.make_archive(tmp_path / "release", kind, tmp_path / "checkout")
    assert imported(corpus, archive, tmp_path / "a")[0] == imported(corpus, FIXTURES / corpus, tmp_path / "b")[0]


@pytest.mark.parametrize("corpus", FILES)
def test_a_byte_order_mark_crlf_and_blank_lines_change_nothing(corpus, tmp_path):
    source = copy_of(corpus, tmp_path)
    for path in source.rglob("*.*"):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert imported(corpus, source, tmp_path / "a")[0] == imported(corpus, FIXTURES / corpus, tmp_path / "b")[0]


@pytest.mark.parametrize(
    ("corpus", "old", "new", "message"),
    [
        ("kdconv", '"你好！"', "3", "test.json: [1]: messages[1].message: must be a string, not a number"),
        ("kdconv", '"attrname": "片长", ', "", "test.json: [0]: messages[1].attrs[0]: the key 'attrname' is missing"),
        ("kdconv", '"name": "雾港",', '"name": 1, "name": 2,', "test.json:14: column 2: the key 'name' is repeated"),
        ("kdconv", '"你好！"', "[" * 99 + "]" * 99, "test.json:15: column 132: JSON is nested deeper than the limit"),
        ("kdconv", '"name": "雾港",', '"name" "雾港",', "test.json:3: column 17: not valid JSON"),
        ("kdconv", "雾港有", "\udcff", "test.json:5: column 17: these bytes are not UTF-8"),
        ("crosswoz", '"usr"', '"guest"', "test.json: 12: messages[0].role: must be 'usr' or 'sys', not 'guest'"),
        ("crosswoz", '"12"', '"7"', "test.json: 7: the id '7' is repeated; it first stands at"),
        ("risawoz", "'晴'}", "'晴'", "all_test1.json: [0]: dialogue[0].db_results[1]: must be a count or a printed"),
        ("glmp", "\t['20f']", "", "dev.txt:7: a turn has 3 fields between tabs (user, system, entities), not 2"),
        ("glmp", "['20f']", "['20f'", "dev.txt:7: the third field must be a list"),
        ("glmp", "1 when", "when", "dev.txt:15: must be #DOMAIN#, or a number"),
        ("glmp", "1 when", "2 when", "dev.txt:15: the turn is numbered 2, where 1 is due"),
        ("glmp", "fog", "\udcff", "dev.txt:3: these bytes are not UTF-8"),
        ("convlab", '"system"', '"robot"', "dialogues.json: [0]: turns[1].speaker: must be 'user' or 'system'"),
        ("smd", '"kvret"', '"sgd"', "dialogues.json: [0]: dataset: is 'sgd', not SMD's 'kvret'"),
        ("smd", '"system"', '"user"', "dialogues.json: [0]: turns[1].speaker: must be 'system'"),
        ("smd", ", low of", ", from", "[1]: turns[1].db_results.weather[0].monday: must be such as"),
    ],
)
def test_a_broken_file_is_refused_by_its_place(corpus, old, new, message, tmp_path):
    source = copy_of(corpus, tmp_path)
    replace_in(source / FILES[corpus], old, new)
    assert message in refusal(corpus, source, tmp_path / "out")


@pytest.mark.parametrize(
    "text", ["", "[", '[{"messages": []}', "[,]", "[]]", "[] []", "[}", '[{"messages": []},]', '["\\']
)
def test_a_list_that_is_cut_or_runs_on_is_refused(text, tmp_path):
    source = copy_of("kdconv", tmp_path)
    (source / "film/test.json").write_text(text)
    assert re.search(r"test\.json:1: .*not valid JSON", refusal("kdconv", source, tmp_path / "out"))


@pytest.mark.parametrize("corpus", FILES)
def test_a_cut_archive_is_not_taken_for_a_missing_split(corpus, tmp_path):
    source = copy_of(corpus, tmp_path)
    zip_in_place(source / FILES[corpus])
    archive = source / f"{FILES[corpus]}.zip"
    archive.write_bytes(archive.read_bytes()[:-30])
    assert f"{archive}: cannot read the archive" in refusal(corpus, source, tmp_path / "out")


@pytest.mark.parametrize("corpus", FILES)
def test_an_empty_file_is_not_taken_for_a_missing_split(corpus, tmp_path):
    source = copy_of(corpus, tmp_path)
    (source / FILES[corpus]).write_text("")
    assert f"{source / FILES[corpus]}:" in refusal(corpus, source, tmp_path / "out")


@pytest.mark.parametrize("corpus", FILES)
def test_a_folder_without_the_corpus_is_refused(corpus, tmp_path):
    assert f"{tmp_path}: cannot find" in refusal(corpus, tmp_path, tmp_path / "out")


@pytest.mark.parametrize("corpus", ["kdconv", "crosswoz", "glmp", "convlab"])
def test_two_corpora_in_one_source_are_both_named(corpus, tmp_path):
    copy_of(corpus, tmp_path / "both/first")
    replace_in(copy_of(corpus, tmp_path / "both/second") / FILES[corpus], "\n", "\n\n")
    message = refusal(corpus, tmp_path / "both", tmp_path / "out")
    assert re.search(f"more than one.*first/{corpus}.*second/{corpus}", message, re.DOTALL)


def test_a_file_unpacked_beside_its_archive_counts_once(tmp_path):
    source = copy_of("kdconv", tmp_path)
    shutil.make_archive(source / "data", "zip", FIXTURES / "kdconv")
    replace_in(source / "film/test.json", "你好！", "再见！")
    splits, _ = imported("kdconv", source, tmp_path / "out")
    assert [dialogue["turns"][1]["text"] for dialogue in splits["test"][1:]] == ["再见！"]


def test_a_file_over_the_size_limit_is_refused(tmp_path):
    source = copy_of("kdconv", tmp_path)
    with open(source / "film/test.json", "wb") as sparse:
        sparse.truncate(2**31 + 1)
    assert "test.json: larger than the limit of 2048 MiB" in refusal("kdconv", source, tmp_path / "out")


def test_listed_splits_replace_those_of_the_corpus(tmp_path):
    options = write_splits(tmp_path, train=["film/test/1", "music/dev/0"], test=["travel/train/0"])
    splits, report = imported("kdconv", FIXTURES / "kdconv", tmp_path / "out", *options)
    assert [[dialogue["id"] for dialogue in splits[split]] for split in SPLITS] == [
        ["film/test/1", "music/dev/0"],
        [],
        ["travel/train/0"],
    ]
    assert "1 dialogues that --splits leaves out (first: film/test/0)" in report


@pytest.mark.parametrize(
    ("ids", "message"),
    [
        ({"train": ["music/dev/0", "x"]}, "splits.json: train[1]: the corpus has no dialogue with the id 'x'"),
        ({"train": ["music/dev/0"], "test": ["music/dev/0"]}, "test[0]: the id 'music/dev/0' is listed twice"),
        ({"vaild": ["music/dev/0"]}, "unknown key 'vaild'; the nearest known one is 'valid'"),
    ],
)
def test_wrong_splits_are_refused(ids, message, tmp_path):
    assert message in refusal("kdconv", FIXTURES / "kdconv", tmp_path / "out", *write_splits(tmp_path, **ids))


def test_a_missing_split_gives_an_empty_file_and_says_so(tmp_path):
    splits, report = imported("crosswoz", FIXTURES / "crosswoz", tmp_path)
    assert splits["train"] == []
    assert "train.jsonl: empty, since the source has no train split; --splits FILE can make one" in report


def test_a_failure_keeps_the_earlier_output_and_a_success_keeps_other_files(tmp_path):
    out = tmp_path / "out"
    imported("glmp", FIXTURES / "glmp", out)
    (out / "notes.txt").write_text("mine")
    before = {path.name: path.read_bytes() for path in out.iterdir()}
    polymath("import", "kdconv", FIXTURES / "kdconv", "--out", out, *write_splits(tmp_path, test=["x"]), status=2)
    assert {path.name: path.read_bytes() for path in out.iterdir()} == before

    assert imported("kdconv", FIXTURES / "kdconv", out)[0]["train"][0]["id"] == "travel/train/0"
    assert {path.name for path in out.iterdir()} == set(before)


@pytest.mark.parametrize(
    ("words", "message"),
    [(["kdcnov"], "the formats are demo, kdconv"), (["kdconv"], "needs a SOURCE"), (["demo", "."], "takes no SOURCE")],
)
def test_wrong_usage_is_explained(words, message, tmp_path):
    assert message in polymath("import", *words, "--out", tmp_path, status=2).stderr


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return imported("demo", None, tmp_path_factory.mktemp("demo"))[0]


def test_the_demo_is_the_same_on_every_run(demo, tmp_path):
    assert imported("demo", None, tmp_path)[0] == demo
    assert [sum(len(dialogue["turns"]) // 2 for dialogue in demo[split]) for split in SPLITS] == [2000, 150, 150]


def test_each_answer_of_the_demo_stands_once_in_the_knowledge_that_its_id_names(demo):
    keys = {"triple": "triples", "text": "texts", "infobox": "infoboxes", "table": "tables"}
    assert {dialogue["id"].split("/")[1] for dialogue in demo["test"]} == set(keys)
    for dialogue in demo["test"]:
        knowledge = dialogue["knowledge"]
        for turn in dialogue["turns"][1::2]:
            (value,) = turn["entities"]
            assert value in turn["text"]
            assert value in str(knowledge[keys[dialogue["id"].split("/")[1]]])
            assert str(knowledge).count(value) == 1


def test_no_name_or_value_of_the_demo_stands_in_two_dialogues(demo):
    seen = set()
    for dialogue in (dialogue for split in SPLITS for dialogue in demo[split]):
        invented = set(re.findall(r"\b(?:[A-Z](?:[aeiou][a-z]){3}|\d{5})\b", str(dialogue)))
        assert {turn["entities"][0] for turn in dialogue["turns"][1::2]} <= invented
        assert not invented & seen
        seen |= invented
