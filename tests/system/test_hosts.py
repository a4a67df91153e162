"""Two hosts, made of namespaces that have a wire between them and no way out."""

import subprocess
import time

import pytest

from harness import command
from jobs import namespaces

pytestmark = pytest.mark.needs_root("ip", "nsenter", namespaces=True)


def on(holder):
    return ["nsenter", "--target", str(holder), "--net", "--uts"]


@pytest.fixture
def hosts():
    with (
        namespaces("--net", "--uts", setup="hostname east") as east,
        namespaces("--net", "--uts", setup="hostname west") as west,
    ):
        subprocess.run([*on(east), *f"ip link add name wire type veth peer name wire netns {west}".split()], check=True)
        for number, holder in enumerate((east, west), 1):
            setup = f"ip address add 192.0.2.{number}/24 dev wire; ip link set wire up; ip link set lo up"
            subprocess.run([*on(holder), "sh", "-ec", setup], check=True)
        yield east, west


def bytes_sent(holder):
    with open(f"/proc/{holder}/net/dev") as table:
        return next(int(line.split()[9]) for line in table if "wire:" in line)


def test_two_ranks_on_two_hosts_train_over_tcp_and_agree_with_one(tiny_run, undisturbed, hosts):
    east, west = hosts
    hostfile, agent = tiny_run.home / "hosts", tiny_run.home / "enter-west"
    hostfile.write_text("192.0.2.1 slots=1\n192.0.2.2 slots=1\n")
    # In ssh's place: it is given the host, and then a command for a shell.
    agent.write_text(f'#!/bin/sh\nshift\nexec {" ".join(on(west))} sh -c "$*"\n')
    agent.chmod(0o755)
    tiny_run.train(
        25, ranks=2, prefix=on(east), PRTE_MCA_prte_default_hostfile=str(hostfile), PRTE_MCA_plm_ssh_agent=str(agent)
    )
    (start,) = tiny_run.events("start")
    assert start["hosts"] == ["east", "west"]
    assert bytes_sent(west) > 25 * 4 * start["parameters"]
    assert dict(tiny_run.losses()) == pytest.approx(dict(undisturbed(25)), rel=1e-5)


def test_another_host_is_kept_out_and_takes_over_20_seconds_after_a_kill(tiny_run, undisturbed, hosts):
    east, west = hosts
    run = tiny_run.start("train.checkpoint_every=1", prefix=on(east)).under_way(4)
    second = subprocess.run([*on(west), *command(*run.arguments())], capture_output=True, text=True)
    assert second.returncode == 2 and f"live job, process {run.process.pid} on east" in second.stderr

    run.process.kill()
    killed = time.time()
    run.ends_with(-9)
    last = run.step() + 3
    assert "waiting up to 20 s" in run.train(last, prefix=on(west))
    start = run.events("start")[-1]
    assert start["hosts"] == ["west"] and start["resumes_after"] > 0 and start["time"] - killed > 20
    assert run.losses() == undisturbed(last)
