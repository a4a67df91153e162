"""Batch jobs, on a real Slurm."""

import os
import re
import shlex
import signal
import subprocess
import tomllib

import pytest

from harness import ROOT, command
from jobs import CONFIG, process_field, wait_for
from private_slurm import needs_slurm


def submit(slurm, run, launcher, *settings, options=()):
    slurm.configure(f"launcher={launcher}")
    return slurm.submit(*run.arguments(*settings), options=("--ntasks-per-node=2", *options))


def under_way(run, start=0):
    wait_for(lambda: run.has_trained(start), f"start {start + 1}")


@needs_slurm
@pytest.mark.parametrize(("launcher", "signals"), [("mpirun", ("USR1", "TERM")), ("srun", ("INT", "USR1"))])
def test_a_job_that_is_requeued_twice_has_an_undisturbed_runs_losses(slurm, tiny_run, undisturbed, launcher, signals):
    run = tiny_run
    job = submit(slurm, run, launcher)
    for start, name in enumerate(signals):
        under_way(run, start)
        # Held still, so that the third start's limit lies ahead however fast the machine is.
        rank = run.ranks()[0]
        os.kill(rank, signal.SIGSTOP)
        last = run.step() + 10
        if start == 1:
            run.config.write_text(f"{CONFIG}max_steps = {last}\n")
        slurm("scancel", "--batch", f"--signal={name}", job)
        wait_for(lambda: int(process_field(rank, "ShdPnd"), 16) >> (signal.SIGUSR1 - 1) & 1, "the signal")  # noqa: B023
        os.kill(rank, signal.SIGCONT)
    assert slurm.outcome(job) == ("COMPLETED", 0, 2), slurm.log(job)
    starts = run.events("start")
    assert [(start["job_id"], start["ranks"]) for start in starts] == [(job, 2)] * 3
    assert re.findall(r"saved at step (\d+)", slurm.log(job)) == [str(start["resumes_after"]) for start in starts[1:]]
    assert run.losses() == undisturbed(last, 2)


@needs_slurm
def test_slurms_own_warning_comes_before_the_limit_and_requeues(slurm, tiny_run):
    job = submit(slurm, tiny_run, "mpirun")
    under_way(tiny_run)
    slurm("scontrol", "update", f"JobId={job}", "TimeLimit=2")
    wait_for(lambda: "Restarts=1" in slurm("scontrol", "show", "job", job), "the requeue")
    assert f"saved at step {tiny_run.saved_step()}" in slurm.log(job)


@needs_slurm
@pytest.mark.parametrize("launcher", ["mpirun", "srun"])
def test_a_cancelled_job_saves_and_stays_cancelled(slurm, tiny_run, launcher):
    job = submit(slurm, tiny_run, launcher)
    under_way(tiny_run)
    slurm("scancel", job)
    state, _, restarts = slurm.outcome(job)
    assert (state, restarts) == ("CANCELLED", 0)
    assert f"saved at step {tiny_run.step()}" in slurm.log(job)


@needs_slurm
@pytest.mark.parametrize("launcher", ["mpirun", "srun"])
def test_a_job_that_fails_is_not_requeued(slurm, tiny_run, launcher):
    job = submit(slurm, tiny_run, launcher, "train.bach=4")
    assert slurm.outcome(job) == ("FAILED", 2, 0), slurm.log(job)
    assert slurm.log(job).count("unknown key 'train.bach'") == 1


@needs_slurm
def test_under_srun_a_killed_rank_ends_the_job_and_is_named_with_the_step(slurm, tiny_run):
    job = submit(slurm, tiny_run, "srun")
    under_way(tiny_run)
    os.kill(tiny_run.ranks()[1], signal.SIGKILL)
    state, _, restarts = slurm.outcome(job)
    assert (state, restarts) == ("FAILED", 0)
    assert "task 1: Killed" in slurm.log(job) and f"killed after step {tiny_run.step()}," in slurm.log(job)


@needs_slurm
@pytest.mark.parametrize("launcher", ["mpirun", "srun"])
def test_ranks_are_unbound_and_take_their_share_of_the_cores(slurm, tiny_run, launcher):
    job = submit(slurm, tiny_run, launcher, "train.threads=0", options=["--cpus-per-task=2"])
    under_way(tiny_run)
    cores = os.sched_getaffinity(0)
    assert [os.sched_getaffinity(pid) for pid in tiny_run.ranks().values()] == [cores, cores]
    assert f"2 rank(s) on CPUs, {max(1, min(2, len(cores) // 2))} thread(s) each" in slurm.log(job)


@needs_slurm
def test_separate_one_rank_jobs_are_refused(slurm, tiny_run):
    words = ["srun", "--mpi=none", "--ntasks=2", *command(*tiny_run.arguments("train.max_steps=1"))]
    result = subprocess.run(words, env=slurm.env, capture_output=True, text=True)
    assert result.returncode == 2 and "start them with `srun --mpi=pmix`" in result.stderr
    assert not tiny_run.folder.exists()


@needs_slurm
@pytest.mark.parametrize("launcher", ["mpirun", "srun"])
def test_a_users_text_stays_text_in_a_job(slurm, tiny_run, launcher):
    text = "a b 'c' \"d\" $(touch ran) `touch ran` %j;\n#SBATCH --hold"
    tiny_run.folder = tiny_run.home / text
    (tiny_run.home / f"{text}.txt").write_text("gate " + " ".join(["0.1"] * 8) + "\n")
    job = submit(slurm, tiny_run, launcher, "train.max_steps=2", f"model.word_vectors={text}.txt")
    assert slurm.outcome(job) == ("COMPLETED", 0, 0), slurm.log(job)
    assert tomllib.loads((tiny_run.folder / "config.toml").read_text())["model"]["word_vectors"] == f"{text}.txt"
    assert not list(tiny_run.home.rglob("ran"))


def test_the_site_file_becomes_sbatch_options(tmp_path):
    (tmp_path / "site").write_text("partition=fast account='a b' gpu=gpu:a100 warning_seconds=300\n")
    words = [str(ROOT / "cluster/submit"), "--dry-run", "--nodes=2", "--ntasks-per-node=4", "--", "train", "$(x) y"]
    shown = shlex.split(
        subprocess.check_output(words, env=os.environ | {"POLYMATH_SITE": str(tmp_path / "site")}, text=True)
    )
    expected = {"--partition=fast", "--account=a b", "--gres=gpu:a100:4", "--signal=B:USR1@300", "--nodes=2"}
    assert expected <= set(shown)
    assert shown[-3:] == [str(ROOT / "cluster/job.sbatch"), "train", "$(x) y"]
