"""Kills, hangs, damage and a full disk end a job clearly, and cost no more than the steps since a checkpoint."""

import os
import re
import signal
import time
from pathlib import Path

import h5py
import numpy
import pytest

from harness import polymath
from jobs import namespaces, process_field, wait_for


def errors_in(log):
    assert "-----" not in log
    return re.findall(r"^\S+ error: (.*)", log, re.MULTILINE)


def test_a_second_job_is_kept_out_of_a_live_folder(tiny_run):
    run = tiny_run.start().under_way()
    second = polymath(*run.arguments(), status=2)
    assert f"is locked by a live job, process {run.process.pid}" in second.stderr
    run.process.terminate()
    run.ends_with(75)
    assert len(run.events("start")) == 1 and not list(run.folder.glob("lock.*"))


def test_the_same_command_resumes_straight_after_any_sigkill(tiny_run, undisturbed):
    for victim in ("launcher", "mpirun", 0, 1, None):
        run = tiny_run.start("train.checkpoint_every=1", ranks=2).under_way(4)
        assert "waiting up to" not in run.log.read_text()
        ranks = run.ranks()
        pids = {"launcher": run.process.pid, "mpirun": int(process_field(ranks[0], "PPid")), **ranks}
        if victim is not None:
            os.kill(pids[victim], signal.SIGKILL)
    run.process.terminate()
    run.ends_with(75)
    resumes = [start["resumes_after"] for start in run.events("start")]
    assert len(set(resumes)) == 5 and resumes == sorted(resumes)
    assert run.losses() == undisturbed(run.step(), 2)
    assert not list(run.folder.rglob("*.partial"))


@pytest.mark.parametrize("rank", [0, 1])
def test_a_killed_rank_is_named_with_the_step(tiny_run, rank):
    run = tiny_run.start(ranks=2).under_way()
    os.kill(run.ranks()[rank], signal.SIGKILL)
    log = run.ends_with(137)
    assert f"process rank {rank} with PID" in log
    assert abs(int(re.findall(r"in step (\d+)", log)[0]) - run.step()) <= 1
    assert not run.ranks()


def test_a_frozen_rank_ends_the_job_and_is_named(tiny_run):
    run = tiny_run.start("train.hang_seconds=3", ranks=3).under_way()
    os.kill(run.ranks()[1], signal.SIGSTOP)
    frozen = time.monotonic()
    log = run.ends_with(1)
    assert time.monotonic() - frozen < 3 + 15
    assert abs(int(re.findall(r"rank 1 on \S+ hangs in step (\d+)", errors_in(log)[0])[0]) - run.step()) <= 1
    assert len(errors_in(log)) == 1
    wait_for(lambda: not run.ranks(), "the ranks to end")


def test_a_lone_rank_that_hangs_on_its_file_system_ends_itself(tiny_run):
    run = tiny_run.start("train.hang_seconds=1").under_way()
    os.mkfifo(run.home / "pipe")
    (run.home / "pipe").replace(run.folder / "lock.1")  # opening it never returns
    assert re.match(r"rank 0 hangs in step \d+", errors_in(run.ends_with(1))[0])


@pytest.mark.parametrize("damage", ["cut", "flipped"])
def test_a_damaged_checkpoint_is_reported_and_the_one_before_is_used(tiny_run, undisturbed, damage):
    tiny_run.train(8, "train.checkpoint_every=4")
    newest = tiny_run.checkpoints()[-1]
    data = bytearray(newest.read_bytes())
    with h5py.File(newest) as file:
        names: list[str] = []
        file["weights"].visit(names.append)
        array = next(file["weights"][name] for name in names if isinstance(file["weights"][name], h5py.Dataset))
        data[array.id.get_chunk_info(0).byte_offset] ^= 1
    newest.write_bytes(data[: len(data) // 2] if damage == "cut" else data)
    log = tiny_run.train(10)
    assert f"{newest.name}: is damaged" in log and "resuming after step 4" in log
    assert tiny_run.losses() == undisturbed(10)


@pytest.mark.needs_root("nsenter", "mount", namespaces=True)
def test_a_full_disk_ends_the_run_and_leaves_the_last_checkpoint_whole(tiny_run, undisturbed):
    run = tiny_run
    run.folder.mkdir()
    with namespaces("--mount", setup=f"mount -t tmpfs -o size=8m none '{run.folder}'") as holder:
        inside = {"prefix": ("nsenter", "--target", holder, "--mount"), "ranks": 2}
        disk = Path(f"/proc/{holder}/root{run.folder}")
        run.train(4, **inside)
        (checkpoint,) = (disk / "checkpoints").iterdir()
        whole = checkpoint.read_bytes()
        free = os.statvfs(disk).f_bavail * os.statvfs(disk).f_frsize
        (disk / "filler").write_bytes(bytes(free - len(whole) // 2))

        (error,) = errors_in(run.train(8, status=1, **inside))
        assert error.startswith("cannot write") and error.endswith("No space left on device")
        assert list((disk / "checkpoints").iterdir()) == [checkpoint] and checkpoint.read_bytes() == whole

        (disk / "filler").unlink()
        assert "resuming after step 4" in run.train(8, **inside)
        run.folder = disk
        assert run.losses() == undisturbed(8, 2)


def test_non_finite_steps_are_skipped_and_several_in_a_row_stop_the_run(tiny_run):
    settings = ("train.learning_rate=1e30", "train.max_skipped=3", "train.checkpoint_every=1")
    (error,) = errors_in(tiny_run.train(15, *settings, ranks=2, status=1))
    assert "not finite for 3 steps in a row" in error
    skips = tiny_run.events("skip")
    assert [skip["skipped"] for skip in skips] == list(range(1, len(skips) + 1)) and len(skips) >= 3
    assert not {skip["step"] for skip in skips} & {step for step, _ in tiny_run.losses()}
    with h5py.File(tiny_run.checkpoints()[-1]) as file:
        items: list[h5py.HLObject] = []
        file.visititems(lambda _, item: items.append(item))
        assert all(numpy.isfinite(item[...]).all() for item in items if isinstance(item, h5py.Dataset))


def test_an_error_on_all_ranks_is_one_message(tiny_run):
    log = tiny_run.train(1, "train.bach=4", ranks=3, status=2)
    assert len(log.splitlines()) == 1 and "the nearest known one is 'train.batch'" in log


def test_a_word_that_mpirun_would_take_for_its_own_is_refused(tiny_run):
    tiny_run.folder = Path(":")
    assert "would start a second program" in tiny_run.train(1, ranks=2, status=2)
