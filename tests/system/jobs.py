"""A tiny training run that goes on until it is stopped, and the means to watch and disturb it."""

import contextlib
import json
import os
import random
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness import BUILD, ROOT, polymath, write_lines

# The rate is so low that the perplexity falls for longer than any test runs.
CONFIG = """
[model]
name = "mske"
word = 8
entity = 8
hidden = 16
readout = 16
generator = 16
transe_epochs = 1
[search]
beam = 1
max_words = 8
[train]
batch = 8
learning_rate = 0.00002
threads = 1
log_every = 1
max_epochs = 0
"""
STEPS_AN_EPOCH = 20
PATIENCE = 120


def wait_for(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return result


def make_pack(folder, seed=1, **marks):
    draw = random.Random(seed)

    def dialogue(name):
        place, colour = f"town{draw.randrange(10**6)}", draw.choice(["red", "green", "blue", "grey"])
        turns = [
            {"speaker": "user", "text": f"what colour is the gate of {place} ?"},
            {"speaker": "system", "text": f"the gate of {place} is {colour} .", "entities": [colour]},
        ]
        return {"id": name, "turns": turns, "knowledge": {"triples": [[place, "gate", colour]]}, **marks}

    for split, size in (("train", 8 * STEPS_AN_EPOCH), ("valid", 40), ("test", 30)):
        write_lines(folder / f"{split}.jsonl", [dialogue(f"{split}{index}") for index in range(size)])
    polymath("pack", folder, "--out", folder / "pack.h5", "--tokenizer", "whitespace")
    return folder / "pack.h5"


def read_process(pid, name):
    try:
        return Path(f"/proc/{pid}/{name}").read_bytes()
    except OSError:
        return b""


def process_field(pid, name):
    return read_process(pid, "status").decode().partition(f"\n{name}:")[2].partition("\n")[0].strip()


def events_of(folder, kind):
    """Of a run that may be writing its last line."""
    path = folder / "metrics.jsonl"
    lines = path.read_text().split("\n")[:-1] if path.exists() else []
    return [event for event in map(json.loads, lines) if event["event"] == kind]


class Run:
    """A run folder, and the latest process that was started on it."""

    def __init__(self, home, pack):
        self.home, self.pack, self.folder, self.config = home, pack, home / "run", home / "tiny.toml"
        self.config.write_text(CONFIG)
        self.processes = []

    def arguments(self, *settings):
        sets = [word for setting in settings for word in ("--set", setting)]
        return ["train", "--config", self.config, "--data", self.pack, "--run", self.folder, *sets]

    def start(self, *settings, ranks=None, prefix=(), **variables):
        self.starts_before = len(self.events("start"))
        self.log = self.home / f"stderr-{len(self.processes)}"
        words = [*prefix, ROOT / "launch/run", *(("-n", ranks) if ranks else ()), *self.arguments(*settings)]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                list(map(str, words)),
                stderr=log,
                env=os.environ | {"POLYMATH_BUILT": "1"} | variables,
                start_new_session=True,
                # A shell cannot trap a signal that was ignored when it started, as this is in a background job.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
        self.processes.append(self.process)
        return self

    def ends_with(self, status):
        """Returns its standard error."""
        assert self.process.wait(PATIENCE) == status, self.log.read_text()
        return self.log.read_text()

    def train(self, steps, *settings, status=0, **options):
        return self.start(f"train.max_steps={steps}", *settings, **options).ends_with(status)

    def events(self, kind):
        return events_of(self.folder, kind)

    def losses(self):
        return [(event["step"], event["loss"]) for event in self.events("step")]

    def step(self):
        return max((step for step, _ in self.losses()), default=0)

    def checkpoints(self):
        return sorted((self.folder / "checkpoints").glob("step-*.h5"))

    def saved_step(self):
        return int(self.checkpoints()[-1].stem.removeprefix("step-"))

    def has_trained(self, start, steps=3):
        """Whether that start, counted from 0, has taken some steps of its own."""
        starts = self.events("start")
        return len(starts) > start and self.step() >= starts[start]["resumes_after"] + steps

    def under_way(self, steps=3):
        def ready():
            assert self.process.poll() is None, self.log.read_text()
            return self.has_trained(self.starts_before, steps)

        wait_for(ready, "some steps")
        return self

    def ranks(self):
        """The ids of the processes that train in this folder, by rank."""
        found = {}
        for pid in filter(str.isdigit, os.listdir("/proc")):
            words = read_process(pid, "cmdline").split(b"\0")
            if words[0] == bytes(BUILD / "polymath") and bytes(self.folder) in words:
                rank = read_process(pid, "environ").partition(b"\0PMIX_RANK=")[2].partition(b"\0")[0]
                found[int(rank or 0)] = int(pid)
        return found

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait()
        for pid in self.ranks().values():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)


@pytest.fixture(scope="session")
def tiny_pack(tmp_path_factory):
    return make_pack(tmp_path_factory.mktemp("corpus"))


@pytest.fixture
def tiny_run(tmp_path, tiny_pack):
    with contextlib.closing(Run(tmp_path, tiny_pack)) as run:
        yield run


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory, tiny_pack):
    """The losses of the first steps of a run that was never stopped."""
    known: dict[int | None, list[tuple[int, float]]] = {}

    def losses(steps, ranks=None):
        if len(known.get(ranks, [])) < steps:
            with contextlib.closing(Run(tmp_path_factory.mktemp("undisturbed"), tiny_pack)) as run:
                run.train(2 * steps, ranks=ranks)
                known[ranks] = run.losses()
        assert len(known[ranks]) >= steps > 0
        return known[ranks][:steps]

    return losses


@contextlib.contextmanager
def namespaces(*kinds, setup, prefix=()):
    """Makes new namespaces and runs a script in them. Gives the id of the process that holds them."""
    words = [*prefix, "unshare", *kinds, "sh", "-ec", f"{setup}; echo ready; exec cat"]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as holder:
        assert holder.stdout and holder.stdout.readline() == "ready\n"
        yield holder.pid
