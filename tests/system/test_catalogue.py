"""A bot on a catalogue that spells its values another way than the log does, and that changes after training."""

import fcntl
import json
import os
import shutil
import subprocess

import h5py
import pytest

from harness import ask, command, polymath, read_lines, write_lines

NAMES = [
    f"{a}{b}{c}" for a in ("Bra", "Cle", "Dro", "Ésk", "Fli") for b in ("mon", "vet", "sur", "pal") for c in "aeiou"
]
PRICES = {name: 1000 + 37.5 * row for row, name in enumerate(NAMES)}
QUICK = ["model.members=1", "train.average=0", "train.batch=8", "train.max_epochs=4", "search.draws=0"]
TRAIN = ["train", "--config=weave", "--data", "pack.h5", "--run", "run", *(f"--set={change}" for change in QUICK)]


def exchange(*texts):
    return {"messages": [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("catalogue")
    rows = "".join(f"{name},{price:g},{200 + row}\n" for row, (name, price) in enumerate(PRICES.items()))
    (folder / "items.csv").write_text("name,price,weight\n" + rows)
    log = [exchange(f"How much is the {name}?", f"The {name} costs €{price:,.2f}.") for name, price in PRICES.items()]
    log += [exchange(f"How heavy is the {name}?", f"It weighs {200 + row}g.") for row, name in enumerate(NAMES)]
    log += [exchange(f"How much is the Zor{a}{b}?", "Sorry, we do not sell that.") for a in "bcdfg" for b in "aeiouy"]
    write_lines(folder / "log.jsonl", log)
    report = polymath("pack", "log.jsonl", "--tables", "items.csv", "--out", "pack.h5", cwd=folder).stdout
    assert report.count("; 0 of ") == 3
    polymath(*TRAIN, cwd=folder)
    return folder


@pytest.fixture
def here(trained, tmp_path, monkeypatch):
    """A copy of the whole folder, as the working folder."""
    monkeypatch.chdir(shutil.copytree(trained, tmp_path / "copy"))
    return tmp_path / "copy"


def weights_of(path):
    with h5py.File(path) as file:
        return {name: array[:].tobytes() for name, array in file["weights"].items()}


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_each_amount_is_copied_from_its_own_cell_however_the_name_is_typed(here):
    prices = ask(*(f"How much is the {name}?" for name in NAMES))
    assert [answer["response"] for answer in prices] == [f"The {n} costs €{p:g}." for n, p in PRICES.items()]
    typed = ask("HOW HEAVY IS THE ÉSKMONA?", "how heavy is the eskmona", "How heavy is the Eskomna?")
    assert [answer["response"] for answer in typed] == ["It weighs 260g."] * 3
    scores = json.loads(polymath("evaluate", "--run", "run", "--data", "pack.h5", "--json").stdout)
    assert (scores["entity_f1"], scores["fact_f1"], scores["unsupported"]) == (100, 100, 0)
    assert scores["exact"] < 100


def test_questions_are_marked_by_kind_and_the_wrong_ones_listed(here):
    questions = [
        exchange("How much is the Bramone?") | {"kind": "price", "expect": ["1,037.50"]},
        exchange("How much is the Bramone?") | {"kind": "price", "expect": ["999"]},
        exchange("How much is the Zorka?") | {"kind": "price", "expect": ["5"]},
        exchange("How much is the Zorka?") | {"kind": "unknown", "abstain": True},
    ]
    write_lines("q.jsonl", questions)
    evaluate = ("evaluate", "--run", "run", "--questions", "q.jsonl")
    marks = json.loads(polymath(*evaluate, "--json", "--save-answers", "a.jsonl").stdout)
    assert marks["by_kind"]["price"] == {"questions": 3, "right": 1, "wrong": 1, "declined": 1}
    assert [(wrong["line"], wrong["response"]) for wrong in marks["wrong_answers"]] == [
        (2, "The Bramone costs €1037.5.")
    ]
    assert "q.jsonl: 2 right, 1 wrong, 1 declined" in polymath(*evaluate).stdout
    assert "one of" in polymath(*evaluate, "--data", "pack.h5", status=2).stderr

    polymath("generate", "--run", "run", "--data", "q.jsonl", "--out", "b.jsonl")
    said = [[(line["response"], line["abstained"]) for line in read_lines(name)] for name in ("a.jsonl", "b.jsonl")]
    assert said[0] == said[1]
    assert [abstained for _, abstained in said[0]] == [False, False, True, True]


def test_an_edited_price_is_answered_and_no_stale_line_is_cited(here):
    edit(here / "items.csv", "Bramona,1000,", "Bramona,750,")
    [answer] = ask("How much is the Bramona?")
    assert [(fact["text"], fact["file"], fact["line"]) for fact in answer["facts"]][-1] == ("750", "items.csv", 2)
    polymath("generate", "--run", "run", "--data", "pack.h5", "--facts", "--out", "a.jsonl")
    facts = [fact for line in read_lines("a.jsonl") for fact in line["facts"]]
    assert facts
    assert not any("line" in fact for fact in facts)


def test_a_chat_that_is_running_follows_an_edit_and_keeps_its_history(here):
    arguments = ["timeout", "120", *command("chat", "--run", "run")]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as process:

        def say():
            process.stdin.write("How much is the Bramona?\n")
            return json.loads(process.stdout.readline())

        assert "1000" in say()["tokens"]
        edit(here / "items.csv", "Bramona,1000,", 'Bramona,"750,')
        assert "items.csv:2" in say()["error"]
        edit(here / "items.csv", '"', "")
        answer = say()
        assert (answer["turn"], answer["facts"][-1]["evidence"]) == (3, "name: Bramona | price: 750 | weight: 200")


def test_a_file_of_new_prices_is_added_only_when_the_user_says_so(here):
    (here / "sale.csv").write_text("name,price\nBramona,750\n")
    assert "items+=sale.csv" in polymath("chat", "--run", "run", "--tables", "sale.csv", input="", status=2).stderr
    answers = ask("How much is the Bramona?", "How heavy is the Bramona?", options=("--tables", "items+=sale.csv"))
    assert [(a["facts"][-1]["text"], a["facts"][-1]["file"]) for a in answers] == [
        ("750", "sale.csv"),
        ("200", "items.csv"),
    ]


@pytest.mark.parametrize(
    "arguments",
    [
        ("pack", "log.jsonl", "--out", "run/best.h5"),
        ("pack", "log.jsonl", "--out", "items.csv"),
        ("generate", "--run", "run", "--data", "pack.h5", "--out", "log.jsonl"),
        ("evaluate", "--run", "run", "--data", "pack.h5", "--save-answers", "run/metrics.jsonl"),
        ("report", "run", "--out", "log.jsonl"),
    ],
)
def test_an_output_replaces_only_one_of_its_kind(here, arguments):
    before = (here / arguments[-1]).read_bytes()
    assert "would be lost" in polymath(*arguments, status=2).stderr
    assert (here / arguments[-1]).read_bytes() == before
    for _ in range(2):
        polymath(*arguments[:-1], "new")


def test_an_import_replaces_only_what_an_import_wrote(tmp_path):
    for _ in range(2):
        polymath("import", "demo", "--out", tmp_path)
    with open(tmp_path / "valid.jsonl", "a") as file:
        file.write(json.dumps(exchange("Mine?", "Yours.")) + "\n")
    assert "valid.jsonl: is not as an import wrote it" in polymath("import", "demo", "--out", tmp_path, status=2).stderr
    assert "Yours." in (tmp_path / "valid.jsonl").read_text()


def test_a_killed_writers_partial_file_is_cleared_and_a_live_ones_is_not(here):
    (here / ".pack.h5.0123abcd.partial").write_text("half")
    live = here / ".pack.h5.4567cdef.partial"
    with open(live, "w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        polymath("pack", "log.jsonl", "--out", "pack.h5")
    assert list(here.glob(".*.partial")) == [live]


def test_train_rebuilds_a_damaged_model_and_knowledge(here):
    expected = ask("How much is the Bramona?")
    for name in ("best.h5", "knowledge.h5"):
        os.truncate(here / "run" / name, 3000)
    polymath("chat", "--run", "run", input="", status=2)
    os.remove("run/best.spare")
    assert polymath(*TRAIN).stderr.count("is rebuilt") == 2
    assert ask("How much is the Bramona?") == expected


def test_a_best_model_that_is_older_than_every_checkpoint_is_rebuilt_exactly(here):
    before = weights_of("run/best.h5")
    steps = max(event.get("step", 0) for event in read_lines("run/metrics.jsonl")) + 3
    polymath(*TRAIN, "--set=train.max_epochs=0", "--set=train.checkpoint_every=1", f"--set=train.max_steps={steps}")
    os.truncate("run/best.h5", 3000)
    assert "rebuilt from run/best.spare" in polymath(*TRAIN).stderr
    assert weights_of("run/best.h5") == before

    os.remove("run/best.spare")
    os.remove("run/best.h5")
    assert "rebuilt from the latest weights" in polymath(*TRAIN).stderr
    assert ask("How much is the Bramona?")[0]["facts"][-1]["text"] == "1000"


def test_no_value_of_one_dialogues_own_table_is_in_a_model_file(tmp_path):
    own = [{"tables": {"customer": [{"name": f"Client{n}", "mail": f"client{n}@mail.example"}]}} for n in range(20)]
    write_lines(tmp_path / "log.jsonl", [exchange(f"Is {n} sent?", "Yes.") | {"knowledge": own[n]} for n in range(20)])
    polymath("pack", "log.jsonl", "--out", "pack.h5", cwd=tmp_path)
    polymath(*TRAIN, "--set", "train.max_epochs=1", cwd=tmp_path)
    files = [path for path in (tmp_path / "run").rglob("*") if path.is_file()]
    assert tmp_path / "run/best.h5" in files
    assert [path for path in files if b"lient" in path.read_bytes()] == []


def test_a_run_begun_under_an_earlier_default_resumes_as_what_it_is(here):
    for words in ([], ["--config=default"]):
        assert "resuming after step" in polymath(*TRAIN[:1], *words, *TRAIN[2:]).stderr


def test_the_last_check_keeps_weave_from_taking_another_cell_for_an_empty_one(here):
    edit(here / "items.csv", "Bramona,1000,", "Bramona,,")
    empty, full = ask("How much is the Bramona?", "How heavy is the Bramona?")
    assert (empty["abstained"], empty["reason"], empty["facts"]) == (True, "empty cell", [])
    assert full["response"] == "It weighs 200g."


def test_settings_that_name_no_model_change_the_default_and_omp_sets_the_threads(here, bases):
    (here / "few.toml").write_text(f"[model]\nbase = '{bases['smollm']}'\n[train]\nmax_steps = 1\n")
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    log = polymath("train", "--config", "few.toml", "--data", "pack.h5", "--run", "few", env=environment).stderr
    assert "1 thread(s)" in log
    assert "training lm" in log
    assert "warmup_steps = 10" in (here / "few/config.toml").read_text()


def test_a_sweeps_names_cannot_steer_the_terminal(here):
    (here / "s.toml").write_text('[[variant]]\nname = "a\\u009b2J\\u202e"\n')
    assert "a?2J?" in polymath("sweep", "s.toml", "--data", "pack.h5", "--local", "--dry-run").stdout


def test_a_chat_gets_the_system_prompt_that_the_whole_log_had(tmp_path):
    def with_prompt(prompt, name):
        line = exchange(f"Hello, this is {name}. When do you open?", "We open at 7:45.")
        return {"messages": [{"role": "system", "content": prompt}, *line["messages"]]}

    write_lines(tmp_path / "log.jsonl", [with_prompt("Be brief. The shop opens at 7:45.", name) for name in NAMES])
    polymath("pack", "log.jsonl", "--out", "pack.h5", cwd=tmp_path)
    polymath(*TRAIN, cwd=tmp_path)
    write_lines(tmp_path / "ask.jsonl", [exchange("When do you open?"), {"system": "Hi."} | exchange("And today?")])
    polymath("generate", "--run=run", "--data=ask.jsonl", "--facts", "--out=a.jsonl", cwd=tmp_path)
    usual, other = read_lines(tmp_path / "a.jsonl")
    assert (usual["turn"], usual["response"]) == (1, "We open at 7:45.")
    assert not any("line" in fact for fact in usual["facts"])
    assert "The shop opens" not in json.dumps(other)


def test_a_pack_cites_no_line_of_a_log_that_has_changed(tmp_path):
    log = [{"system": f"Your code is {7000 + n}."} | exchange("My code?", f"It is {7000 + n}.") for n in range(100)]
    write_lines(tmp_path / "log.jsonl", log)
    polymath("pack", "log.jsonl", "--out", "pack.h5", cwd=tmp_path)
    polymath(*TRAIN, cwd=tmp_path)

    def facts():
        polymath("generate", "--run=run", "--data=pack.h5", "--facts", "--out=a.jsonl", cwd=tmp_path)
        found = [fact for line in read_lines(tmp_path / "a.jsonl") for fact in line["facts"]]
        assert found
        return found

    assert all(fact["evidence"] == log[fact["line"] - 1]["system"] for fact in facts())
    write_lines(tmp_path / "log.jsonl", log[1:])
    assert not any("line" in fact for fact in facts())
