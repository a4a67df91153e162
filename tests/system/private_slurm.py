"""A real Slurm of the tests' own."""

import os
import subprocess
import tempfile

import pytest

from harness import ROOT
from jobs import PATIENCE, wait_for

needs_slurm = pytest.mark.needs_root("munged", "slurmctld", "slurmd", "sbatch")


class Slurm:
    def __init__(self, conf, home):
        self.home, self.site = home, home / "site.sh"
        self.site.write_text("partition=main account= gpu= launcher=mpirun sbatch_options=() warning_seconds=120\n")
        self.configure("time=60 ranks_per_node=1 cores_per_rank=1; load_modules() { :; }")
        outside = {name: value for name, value in os.environ.items() if not name.startswith(("SLURM_", "SBATCH_"))}
        self.env = outside | {"SLURM_CONF": conf, "POLYMATH_SITE": str(self.site)}

    def configure(self, line):
        self.site.write_text(f"{self.site.read_text()}{line}\n")

    def __call__(self, *words):
        result = subprocess.run(
            list(map(str, words)), env=self.env, cwd=self.home, capture_output=True, text=True, timeout=PATIENCE
        )
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()

    def submit(self, *arguments, options=()):
        return self(ROOT / "cluster/submit", "--parsable", *options, "--", *arguments)

    def queue(self):
        return self("squeue", "--noheader", "--array", "--format=%i").split()

    def drain(self):
        wait_for(lambda: not self.queue(), "an empty queue")

    def outcome(self, job):
        """A job's last state, exit status and number of restarts."""
        self.drain()
        fields = dict(word.split("=", 1) for word in self("scontrol", "show", "job", job).split() if "=" in word)
        return fields["JobState"], int(fields["ExitCode"].split(":")[0]), int(fields["Restarts"])

    def log(self, job):
        return (self.home / f"polymath-{job}.log").read_text()


@pytest.fixture(scope="session")
def slurm_daemons():
    script = ROOT / "cluster/private-slurm"
    # Not under pytest's folder, whose path can be too long for a socket.
    with tempfile.TemporaryDirectory(prefix="slurm-", dir="/tmp") as folder:
        conf = subprocess.check_output([script, "start", folder], text=True).strip()
        yield conf
        subprocess.run([script, "stop", folder], check=True)


@pytest.fixture
def slurm(slurm_daemons, tmp_path):
    cluster = Slurm(slurm_daemons, tmp_path)
    yield cluster
    if jobs := cluster.queue():
        cluster("scancel", *jobs)
        cluster.drain()
