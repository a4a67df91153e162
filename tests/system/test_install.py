"""An installed tree and the archive, each used far from the checkout and from the build's environment."""

import json
import os
import re
import shutil
import subprocess
import tomllib

import pytest

from harness import BUILD, ROOT, polymath
from jobs import CONFIG, PATIENCE, events_of
from private_slurm import needs_slurm

STRANGER = {"PATH": "/usr/bin:/bin"}


def run(*words, status=0, env=STRANGER, **options):
    words = list(map(str, words))
    result = subprocess.run(words, env=env, capture_output=True, text=True, timeout=PATIENCE, **options)
    assert result.returncode == status, result.stderr
    return result


def install(prefix):
    run(ROOT / "launch/install", prefix, env=os.environ)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    home = tmp_path_factory.mktemp("installed")
    install(home / "first")
    yield (home / "first").rename(home / "moved")
    shutil.rmtree(home)


def run_demo(program, folder):
    (folder / "tiny.toml").write_text(CONFIG + "max_steps = 3\n")
    run(*program, "import", "demo", "--out", "corpus", cwd=folder)
    run(*program, "pack", "corpus", "--out", "demo.h5", cwd=folder)
    places = ["--data", "demo.h5", "--run", "run"]
    run(*program, "-n", 2, "train", "--config", "tiny.toml", *places, cwd=folder)
    assert [start["ranks"] for start in events_of(folder / "run", "start")] == [2]
    scores = run(*program, "-n", 2, "evaluate", *places, "--split", "test", "--json", cwd=folder)
    assert json.loads(scores.stdout)["samples"] == 150


def test_a_moved_tree_trains_on_two_ranks_through_a_link(installed, tiny_pack, tmp_path):
    (tmp_path / "link").symlink_to(installed / "bin/polymath")
    words = ["train", "--config", "mske-small", "--data", tiny_pack, "--run", "run", "--set", "train.max_steps=1"]
    run(tmp_path / "link", "-n", 2, *words, cwd=tmp_path)
    assert [start["ranks"] for start in events_of(tmp_path / "run", "start")] == [2]


@pytest.mark.needs_root(namespaces=True)
def test_the_archive_runs_the_demo_where_there_is_no_checkout_and_no_environment(tmp_path):
    # Uncompressed, to save the better part of a minute.
    archive = run(ROOT / "launch/archive", tmp_path / "out", "-G", "TAR", env=os.environ).stdout.strip()
    assert os.listdir(tmp_path / "out") == [os.path.basename(archive)]
    place = tmp_path / "un packed"
    place.mkdir()
    run("tar", "-xf", archive, "-C", place)
    os.remove(archive)
    (tree,) = place.iterdir()
    environment = re.search(r"=> (.*)/lib/libmpi\.", run("ldd", BUILD / "libexec/polymath").stdout)[1]
    hide = 'mount -t tmpfs none "$1" && mount -t tmpfs none "$2" && exec "${@:3}"'
    run_demo(["unshare", "--mount", "bash", "-c", hide, "-", ROOT, environment, tree / "bin/polymath"], tmp_path)
    shutil.rmtree(place)


@pytest.mark.parametrize(
    ("name", "model"),
    [(None, "lm"), ("default", "lm"), ("weave", "weave"), ("configs/kokhan-smd.toml", "kokhan")],
)
def test_configurations_are_found_by_name(installed, tiny_pack, bases, tmp_path, name, model):
    (tmp_path / "default").mkdir()
    words = ["train", *(["--config", name] if name else []), "--data", tiny_pack, "--run", "run"]
    words += ["--set", f"model.base={bases['smollm']}"] if model == "lm" else []
    run(installed / "bin/polymath", *words, "--set", "train.max_steps=1", cwd=tmp_path)
    assert tomllib.loads((tmp_path / "run/config.toml").read_text())["model"]["name"] == model


def test_the_users_own_file_comes_first_and_an_unknown_name_lists_the_shipped_ones(tmp_path):
    (tmp_path / "mske-small.toml").write_text("[model]\nname = 'mine'\n")
    words = ["train", "--data", "x.h5", "--run", "run", "--config"]
    assert "not 'mine'" in polymath(*words, "mske-small", cwd=tmp_path, status=2).stderr
    for name in ("mske-smal", "../configs/mske-small.toml"):
        assert "mske-paper, mske-small" in polymath(*words, name, cwd=tmp_path, status=2).stderr


def test_a_sweep_and_its_base_are_found_by_name(installed, tiny_pack, tmp_path):
    (tmp_path / "mine.toml").write_text('config = "mske-small"\nseeds = [1]\nset.model.triples = false\n')
    for name, trials in {"tuning": 16, "configs/sweeps/tuning.toml": 16, "mine.toml": 1}.items():
        plan = run(installed / "bin/polymath", "sweep", name, "--data", tiny_pack, "--local", "--dry-run", cwd=tmp_path)
        assert f"Would run {trials} of {trials} trials" in plan.stdout


@needs_slurm
def test_a_job_and_a_sweep_run_on_slurm_with_nothing_to_build_with(installed, slurm, tiny_pack, tmp_path):
    slurm.env = STRANGER | {name: slurm.env[name] for name in ("SLURM_CONF", "POLYMATH_SITE")}
    (tmp_path / "tiny.toml").write_text(CONFIG + "max_steps = 3\n")
    (tmp_path / "study.toml").write_text('config = "tiny.toml"\nseeds = [1]\nranks = 2\n')
    submit = [installed / "share/polymath/cluster/submit", "--parsable", "--ntasks-per-node=2", "--"]
    job = slurm(*submit, "train", "--config", "tiny.toml", "--data", tiny_pack, "--run", "run")
    slurm(installed / "bin/polymath", "sweep", "study.toml", "--data", tiny_pack)
    assert slurm.outcome(job) == ("COMPLETED", 0, 0), slurm.log(job)
    (trial,) = (tmp_path / "runs/study/trials").iterdir()
    assert (trial / "scores.json").exists()
    for folder in (tmp_path / "run", trial / "run"):
        assert [start["ranks"] for start in events_of(folder, "start")] == [2]


def test_what_is_missing_is_named(installed, tmp_path):
    words = [installed / "bin/polymath", "-n", 2, "--version"]
    assert "was built for CPUs" in run(*words, env=STRANGER | {"POLYMATH_CUDA": "1"}, status=1).stderr
    for program in ("bash", "dirname"):
        (tmp_path / program).symlink_to(shutil.which(program))
    assert "needs setsid, which is not on PATH" in run(*words, env={"PATH": str(tmp_path)}, status=1).stderr


def test_installing_again_keeps_the_edited_site_file(installed):
    site = installed / "share/polymath/cluster/site.sh"
    assert site.read_text() == (ROOT / "cluster/site.sh").read_text()
    site.write_text(edited := site.read_text() + "account=mine\n")
    install(installed)
    assert site.read_text() == edited
