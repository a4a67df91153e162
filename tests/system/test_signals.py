"""Whoever is told to stop, and whenever, the run saves and then goes on as if nothing had happened."""

import os
import signal
import subprocess

import pytest

from jobs import STEPS_AN_EPOCH, process_field, wait_for

SIGNALS = (signal.SIGUSR1, signal.SIGTERM, signal.SIGINT)


def assert_saved(run):
    log = run.ends_with(75)
    assert run.saved_step() == run.step()
    assert f"saved at step {run.step()}" in log
    assert "-----" not in log and "Forwarding" not in log


@pytest.mark.parametrize(("target", "ranks"), [("launcher", None), ("launcher", 2), ("rank", 2)])
def test_each_signal_saves_and_changes_no_loss(tiny_run, undisturbed, target, ranks):
    for index, number in enumerate(SIGNALS):
        run = tiny_run.start(ranks=ranks).under_way()
        os.kill(run.ranks()[index % 2] if target == "rank" else run.process.pid, number)
        assert_saved(run)
    assert run.losses() == undisturbed(run.step(), ranks)


def test_sigterm_to_every_process_leaves_a_slow_rank_the_time_to_save(tiny_run):
    run = tiny_run.start(ranks=2).under_way()
    ranks = run.ranks()
    os.kill(ranks[1], signal.SIGSTOP)
    for pid in (run.process.pid, int(process_field(ranks[0], "PPid")), *ranks.values()):
        os.kill(pid, signal.SIGTERM)
    with pytest.raises(subprocess.TimeoutExpired):
        run.process.wait(1.5)
    os.kill(ranks[1], signal.SIGCONT)
    assert_saved(run)


@pytest.mark.parametrize("ranks", [None, 2])
def test_a_signal_while_the_ranks_load_is_not_lost(tiny_run, ranks):
    run = tiny_run.start(ranks=ranks)
    wait_for(run.ranks, "a rank")
    run.process.send_signal(signal.SIGUSR1)
    assert "error" not in run.ends_with(75)


def test_a_signal_during_validation_stops_it_and_the_resume_repeats_it(tiny_run):
    endless = ("search.min_words=4000", "search.max_words=4000", "search.batch=1", "search.beam=4")
    run = tiny_run.start("train.best_by=answers", *endless, ranks=2).under_way(STEPS_AN_EPOCH)
    run.process.send_signal(signal.SIGTERM)
    assert_saved(run)
    assert run.step() == STEPS_AN_EPOCH and not run.events("epoch")
    run.train(STEPS_AN_EPOCH + 1, "train.best_by=answers", ranks=2)
    assert [(epoch["step"], epoch["valid_samples"]) for epoch in run.events("epoch")] == [(STEPS_AN_EPOCH, 40)]


def test_a_second_ctrl_c_stops_at_once(tiny_run):
    run = tiny_run.start(ranks=2).under_way()
    os.kill(run.ranks()[1], signal.SIGSTOP)  # so that the first cannot end in a save
    os.killpg(run.process.pid, signal.SIGINT)
    wait_for(lambda: "Press Ctrl-C again" in run.log.read_text(), "the first to be heard")
    os.killpg(run.process.pid, signal.SIGINT)
    assert "saved at" not in run.ends_with(130)
    wait_for(lambda: not run.ranks(), "the ranks to end")


def test_a_time_limit_saves_before_it(tiny_run):
    run = tiny_run.start("train.max_minutes=0.08", ranks=2)
    assert_saved(run)
    assert run.events("step")[-1]["time"] - run.events("start")[0]["time"] < 0.08 * 60


def test_checkpoints_come_by_steps_and_by_minutes_and_the_last_few_stay(tiny_run):
    tiny_run.train(25, "train.checkpoint_every=4")
    assert [path.name for path in tiny_run.checkpoints()] == [f"step-{step:012}.h5" for step in (20, 24, 25)]
    tiny_run.train(30, "train.checkpoint_minutes=1e-9", "train.keep_checkpoints=2")
    assert [path.name for path in tiny_run.checkpoints()] == [f"step-{step:012}.h5" for step in (29, 30)]
    assert (tiny_run.folder / "best.h5").exists()
