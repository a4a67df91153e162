"""Sweeps, on this machine and as Slurm arrays."""

import contextlib
import csv
import io
import json
import os
import re
import signal
import statistics
import subprocess

import numpy
import pytest
import sacrebleu

from harness import ROOT, command, polymath, read_lines
from jobs import CONFIG, PATIENCE, events_of, make_pack, wait_for
from private_slurm import needs_slurm

NASTY = '=SUM(A1) | "b", $(touch ran)'


class Study:
    def __init__(self, home, pack, text, out="out", env=None):
        self.file, self.pack, self.out, self.env = home / "study.toml", pack, home / out, env
        (home / "tiny.toml").write_text(CONFIG + "max_steps = 5\n")
        self.write(text)

    def write(self, text):
        self.file.write_text(f'config = "tiny.toml"\n{text}')

    def arguments(self, *options):
        return [
            "sweep",
            self.file,
            "--data",
            self.pack,
            "--out",
            self.out,
            *(() if self.env else ["--local"]),
            *options,
        ]

    def run(self, *options, status=0):
        return polymath(*self.arguments(*options), status=status, env=self.env, cwd=self.file.parent)

    def status(self):
        return polymath("sweep", "status", self.out, env=self.env).stdout

    def states(self):
        return [re.split(" {2,}", line)[2] for line in self.status().splitlines()[1:-2]]

    def results(self, *options):
        return polymath("sweep", "results", self.out, *options).stdout

    def rows(self, *options):
        return list(csv.DictReader(io.StringIO(self.results("--format", "csv", *options))))

    def folders(self):
        trials = json.loads((self.out / "sweep.json").read_text())["trials"]
        return [self.out / "trials" / trial["name"] for trial in trials if trial["name"]]

    def starts(self):
        return [len(events_of(folder / "run", "start")) for folder in self.folders()]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    home = tmp_path_factory.mktemp("study")
    text = f"""seeds = [1, 2]
        set.train = {{learning_rate = 0.03, max_steps = 60}}
        variant = [{{name = "blind", model.triples = false}}, {{name = '{NASTY}'}}]"""
    study = Study(home, make_pack(home, oracle=True), text)
    study.run()
    return study


def test_results_are_the_mean_and_spread_of_the_trials_scores(finished):
    scores = [json.loads((folder / "scores.json").read_text()) for folder in finished.folders()]
    assert {score["split"] for score in scores} == {"valid"}
    for row, own in zip(finished.rows(), (scores[:2], scores[2:]), strict=True):
        for key in ("perplexity", "bleu_4", "entity_f1"):
            assert float(row[key]) == pytest.approx(statistics.mean(score[key] for score in own))
            assert float(row[f"{key}_sd"]) == pytest.approx(statistics.stdev(score[key] for score in own))


def test_ratios_are_those_that_evaluate_gives(finished):
    folders = finished.folders()
    common = ("evaluate", "--json", "--data", finished.pack, "--split", "valid")
    direct = [
        json.loads(polymath(*common, "--run", ours / "run", "--baseline", theirs / "run").stdout)
        for ours, theirs in zip(folders[:2], folders[2:], strict=True)
    ]
    row = finished.rows("--baseline", NASTY)[0]
    for key in ("relevance", "diversity", "knowledge", "overall"):
        assert float(row[key]) == pytest.approx(statistics.mean(score[key] for score in direct))


def test_the_bootstrap_agrees_with_one_over_sacrebleu(finished):
    gold = [dialogue["turns"][1]["text"] for dialogue in read_lines(finished.pack.parent / "valid.jsonl")]
    answers = [[" ".join(line["tokens"]) for line in read_lines(path / "answers.jsonl")] for path in finished.folders()]
    bleu = sacrebleu.BLEU(tokenize="none", smooth_method="none", force=True)

    def difference(draw):
        scores = [bleu.corpus_score([own[i] for i in draw], [[gold[i] for i in draw]]).score for own in answers]
        return statistics.mean(scores[2:]) - statistics.mean(scores[:2])

    draws = [difference(draw) for draw in numpy.random.default_rng(1).integers(len(gold), size=(300, len(gold)))]
    low, high = numpy.percentile(draws, [2.5, 97.5])
    baseline, row = finished.rows()
    assert float(row["bleu_4_difference"]) == pytest.approx(difference(range(len(gold))))
    assert [float(row["bleu_4_low"]), float(row["bleu_4_high"])] == pytest.approx([low, high], abs=(high - low) / 6)
    assert 0 < low < high and float(row["bleu_4_p"]) < 0.05 and baseline["bleu_4_p"] == ""


def test_names_stay_text_and_the_oracle_mark_stands_in_every_table(finished):
    assert [(row["variant"], row["oracle"]) for row in finished.rows()] == [("blind", "true"), ("'" + NASTY, "true")]
    assert finished.results().count(f"{NASTY} (oracle knowledge)") == 2
    markdown = finished.results("--format", "markdown")
    assert markdown.count(r'| =SUM(A1) \| "b", \$(touch ran) (oracle knowledge) |') == 2
    assert not list(finished.file.parent.rglob("ran"))


def test_an_edit_reruns_what_it_changes_and_nothing_else(tmp_path, tiny_pack):
    text = 'variant = [{name = "a"}, {name = "b", model.dropout = 0.1}]\n'
    study = Study(tmp_path, tiny_pack, text)
    study.run()
    a, b = study.folders()
    study.write(text.replace("0.1", "0.2") + "set.train.checkpoint_every = 2")
    study.run()
    assert study.folders()[0] == a and study.folders()[1] != b and study.starts() == [1, 1]
    assert (
        float(study.rows()[1]["perplexity"])
        == json.loads((study.folders()[1] / "scores.json").read_text())["perplexity"]
    )

    assert "Would run 0 of 2" in study.run("--dry-run").stdout
    assert "Would run 2 of 2" in study.run("--dry-run", "--set", "search.beam=2").stdout
    study.pack = make_pack(tmp_path / "other", seed=2)
    assert "Would run 2 of 2" in study.run("--dry-run").stdout


def test_without_slurm_trials_run_here_and_each_fails_by_itself(tmp_path, tiny_pack):
    text = '[grid]\nmodel.word_vectors = ["absent\\n$(x)", ""]\nmodel.dropout = [0.5,\n7]'
    study = Study(tmp_path, tiny_pack, text, env=os.environ | {"PATH": str(tmp_path)})
    study.run(status=1)
    assert study.states() == ["failed", "failed", "done", "failed"]
    assert "$(x): No such file or directory" in study.status()
    assert "study.toml:5: model.dropout must be from 0 to 0.99, not 7" in study.status()
    assert [row["finished"] for row in study.rows()] == ["0", "0", "1", "0"]


def test_a_local_sweep_keeps_out_a_second_and_stops_safely(tmp_path, tiny_pack):
    study = Study(tmp_path, tiny_pack, "ranks = 2\nseeds = [1, 2]\nset.train.max_steps = 0")
    with subprocess.Popen(command(*study.arguments())) as sweep, contextlib.ExitStack() as stack:
        stack.callback(sweep.kill)
        wait_for(lambda: (study.out / "sweep.json").exists() and study.starts()[0], "the first trial")
        assert study.states() == ["running", "waiting"]
        assert "locked by a live job" in study.run(status=2).stderr
        sweep.send_signal(signal.SIGTERM)
        assert sweep.wait(PATIENCE) == 75
    assert study.states() == ["waiting", "waiting"]
    run = study.folders()[0] / "run"
    assert events_of(run, "start")[0]["ranks"] == 2 and list((run / "checkpoints").glob("step-*.h5"))


def test_random_draws_are_seeded_and_keep_to_their_ranges(tmp_path, tiny_pack):
    def draws(count, seed):
        text = f"""[random]
            draws = {count}
            seed = {seed}
            train.learning_rate = {{log_uniform = [1e-6, 1]}}
            model.dropout = {{uniform = [0.2, 0.4]}}
            train.batch = {{integer = [3, 5]}}
            model.hidden = [8, 16]"""
        study = Study(tmp_path, tiny_pack, text)
        lines = study.run("--dry-run").stdout.splitlines()[1:]
        assert not study.out.exists()
        return [tuple(map(float, re.findall("=([^,]+)", line))) for line in lines]

    many = draws(100, 1)
    rates, dropouts, batches, widths = zip(*many, strict=True)
    assert min(rates) >= 1e-6 and max(rates) <= 1 and 30 < sum(rate < 1e-3 for rate in rates) < 70
    assert 0.2 <= min(dropouts) < 0.22 and 0.38 < max(dropouts) <= 0.4
    assert (set(batches), set(widths)) == ({3, 4, 5}, {8, 16})
    assert draws(3, 1) == many[:3] != draws(3, 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed = [1]", ":2: unknown key 'seed'; the nearest known one is 'seeds'"),
        ("seeds = [1, 1]", ":2: seed 1 stands twice"),
        ('baseline = "bass"', ":2: no variant is named 'bass'"),
        ('[[variant]]\nname = "a\\nb"', ":3: name must be one line of text"),
        ('variant = [{name = "a"}, {name = "a"}]', ":2: two variants are named 'a'"),
        ("[grid]\nmodel.hidden = 8", ":3: model.hidden must be a list"),
        ("[grid]\nmodel.hiden = [8, 16]", ":3: unknown key 'model.hiden'"),
        ("[grid]\ntrain.seed = [1, 2]", ":3: a sweep takes its seeds from `seeds`"),
        ('variant = [{name = "a", model.word = 4}]\ngrid.model.word = [8]', ":3: this key is varied at"),
        ("[set]\nmodel.hidden = 0", ":3: model.hidden must be from 1"),
        ("[random]\ndraws = 2\ntrain.clip = {log_uniform = [0, 1]}", ":4: log_uniform takes numbers above zero"),
        ("seeds = [1, 2]\n[random]\ndraws = 501", ":3: the sweep has more than 1000 trials"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, tiny_pack, text, message):
    study = Study(tmp_path, tiny_pack, text)
    assert f"study.toml{message}" in study.run(status=2).stderr
    assert not study.out.exists()


@pytest.mark.parametrize("file", sorted((ROOT / "configs/sweeps").glob("*.toml")), ids=lambda file: file.stem)
def test_every_setting_of_the_shipped_sweeps_is_accepted(tmp_path, tiny_pack, file):
    result = polymath("sweep", file, "--data", tiny_pack, "--local", "--dry-run", cwd=tmp_path)
    assert re.match(r"Would run (\d+) of \1 trials", result.stdout) and not result.stderr


def open_when_read(pipe):
    with contextlib.suppress(OSError):
        return os.open(pipe, os.O_WRONLY | os.O_NONBLOCK)


@needs_slurm
def test_of_four_trials_one_is_preempted_one_is_bad_and_none_is_repeated(slurm, tmp_path, tiny_pack):
    # The second trial waits for its word vectors, which keeps it running until it has been preempted.
    vectors = tmp_path / "vectors"
    os.mkfifo(vectors)
    text = """at_once = 2
        variant = [{name = "first"}, {name = "preempted", model.word_vectors = "vectors", train.max_steps = 60},
                   {name = "bad", model.hidden = -1}, {name = "last", model.dropout = 0.1}]"""
    study = Study(tmp_path, tiny_pack, text, out="a 'b' \"c\" $(touch ran) %j\nd", env=slurm.env)
    assert "'--array=0-2%2'" in study.run("--dry-run").stdout
    assert not slurm.queue() and not study.out.exists()

    slurm("scontrol", "update", "PartitionName=main", "State=DOWN")
    try:
        study.run(status=1)
        assert study.states() == ["waiting", "waiting", "failed", "waiting"]
        assert "no trial is left to start" in study.run(status=1).stderr and len(slurm.queue()) == 3
    finally:
        slurm("scontrol", "update", "PartitionName=main", "State=UP")
    pipe = wait_for(lambda: open_when_read(vectors), "the second trial")
    wait_for(lambda: study.states() == ["done", "running", "failed", "done"], "the other trials")
    assert "no trial is left to start" in study.run(status=1).stderr

    urgent = slurm("sbatch", "--parsable", "--partition=urgent", "--cpus-per-task=4", "--wrap=sleep 600")
    (log,) = (study.out / "slurm").glob("*_1.log")
    wait_for(lambda: "PREEMPTION" in log.read_text(), "the preemption")
    os.write(pipe, b"gate" + b" 0.1" * 8 + b"\n")
    os.close(pipe)
    wait_for(lambda: study.states()[1] == "requeued", "the requeue")
    assert "no trial is left to start" in study.run(status=1).stderr
    slurm("scancel", urgent)
    slurm.drain()

    assert "study.toml:4: model.hidden must be from 1" in study.run(status=1).stdout
    assert study.states() == ["done", "done", "failed", "done"]
    assert not slurm.queue() and study.starts() == [1, 2, 1] and not list(tmp_path.rglob("ran"))
    assert [step["step"] for step in events_of(study.folders()[1] / "run", "step")] == list(range(1, 61))


@needs_slurm
def test_a_trial_that_slurm_refused_or_lost_is_submitted_again(slurm, tmp_path, tiny_pack):
    study = Study(tmp_path, tiny_pack, 'sbatch = ["--partition=absent"]', env=slurm.env)
    assert "invalid partition" in study.run(status=1).stderr.lower()
    assert study.states() == ["waiting"]
    study.write('sbatch = ["--hold"]')
    study.run()
    slurm("scancel", *slurm.queue())
    slurm.drain()
    assert study.states() == ["failed"] and "its job was cancelled" in study.status()

    # It also stops itself after two steps, and then requeues its own task of the array.
    study.write("ranks = 2\nset.train = {max_minutes = 0.001, max_steps = 3}")
    study.run()
    slurm.drain()
    assert study.states() == ["done"]
    assert [start["ranks"] for start in events_of(study.folders()[0] / "run", "start")] == [2, 2]
