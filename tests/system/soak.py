"""A hundred SIGKILLs. It takes minutes, so it runs only when named: `launch/test tests/system/soak.py -s`."""

import contextlib
import os
import random
import signal
import time

import h5py

from jobs import Run, process_field

KILLS = 100


def arrays_of(path):
    arrays = {}

    def keep(name, item):
        if isinstance(item, h5py.Dataset) and item.dtype.kind == "f":
            arrays[name] = item[...].tobytes()

    with h5py.File(path) as file:
        file.visititems(keep)
    assert arrays
    return arrays


def test_kills_at_random_moments_change_no_weight(tiny_run, tmp_path_factory):
    draw = random.Random(1)
    began = time.monotonic()
    seconds_to_start = 0.0
    early = torn = 0
    for _ in range(KILLS):
        launched = time.monotonic()
        run = tiny_run.start("train.checkpoint_every=1", ranks=2)
        victims = [run.process.pid]
        if is_early := seconds_to_start > 0 and draw.random() < 0.3:
            early += 1
            time.sleep(draw.uniform(0, seconds_to_start))
        else:
            run.under_way(1)
            seconds_to_start = time.monotonic() - launched
            ranks = run.ranks()
            victims += [*ranks.values(), int(process_field(ranks[0], "PPid"))]
            time.sleep(draw.uniform(0, 0.3))
        os.kill(draw.choice(victims), signal.SIGKILL)
        assert run.process.wait() in (-9, 137), run.log.read_text()
        torn += not is_early and any(run.folder.rglob("*.partial"))

    last = run.step() + 5
    run.train(last, ranks=2)
    with contextlib.closing(Run(tmp_path_factory.mktemp("calm"), run.pack)) as calm:
        calm.train(last, ranks=2)
    assert run.losses() == calm.losses()
    assert arrays_of(run.checkpoints()[-1]) == arrays_of(calm.checkpoints()[-1])
    assert arrays_of(run.folder / "best.h5") == arrays_of(calm.folder / "best.h5")
    assert torn > 0
    print(
        f"\n{KILLS} kills: {early} while starting, {torn} in a save; {last} steps in {time.monotonic() - began:.0f} s"
    )
