"""Leaves out, and says so, the tests that this machine cannot run. With POLYMATH_ALL_TESTS=1 they fail instead."""

import functools
import os
import shutil
import subprocess

import pytest

pytest.register_assert_rewrite("chromium", "jobs", "private_slurm")

from chromium import browser  # noqa: E402, F401
from jobs import tiny_pack, tiny_run, undisturbed  # noqa: E402, F401
from private_slurm import slurm, slurm_daemons  # noqa: E402, F401


@pytest.fixture(scope="session")
def bases(tmp_path_factory):
    import bases  # noqa: PLC0415, since transformers takes seconds to load

    return {kind: bases.write_base(tmp_path_factory.mktemp(kind), kind) for kind in bases.KINDS}


def pytest_configure(config):
    # Tests share the cores, so a thread or rank that waits must not spin.
    os.environ.update(OMP_WAIT_POLICY="passive", KMP_BLOCKTIME="0", OMPI_MCA_mpi_yield_when_idle="1")
    config.addinivalue_line("markers", "needs_hub: downloads a model, unless the cache has it")
    config.addinivalue_line("markers", "needs(*programs): needs those programs")
    config.addinivalue_line(
        "markers", "needs_root(*programs, namespaces=False): needs root, those programs, and perhaps namespaces"
    )


@functools.cache
def what_is_missing(programs, root, namespaces):
    if root and os.geteuid() != 0:
        return "root"
    path = os.environ["PATH"] + ":/usr/sbin"
    if absent := [program for program in programs if not shutil.which(program, path=path)]:
        return ", ".join(absent)
    if namespaces and subprocess.run(["unshare", "--net", "--uts", "--mount", "true"], capture_output=True).returncode:
        return "the right to make namespaces"
    return None


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    for mark in (*item.iter_markers("needs"), *item.iter_markers("needs_root")):
        if missing := what_is_missing(mark.args, mark.name == "needs_root", mark.kwargs.get("namespaces", False)):
            reason = f"{item.nodeid} needs {missing}"
            if os.environ.get("POLYMATH_ALL_TESTS") == "1":
                pytest.fail(reason, pytrace=False)
            pytest.skip(reason)
