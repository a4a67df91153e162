"""docs/tutorial.md, typed line by line into a shell on a terminal."""

import filecmp
import os
import re
import select
import subprocess
import sys

import pytest

from harness import BUILD, ROOT
from jobs import PATIENCE

PROMPT = re.compile(r"(?:^|[\r\n])(?:status (\d+)\$|>) $")
TERMINAL_CODE = re.compile(r"\x1b\[[?0-9;]*[A-Za-z]")
# A fifth of the training finds the right lookups for the page's plain questions, though it is not yet sure of them.
SHORTER = {
    "polymath pack": " --drills 2000",
    "polymath train": " --set train.max_epochs=1 --set train.average=0.9 --set search.confidence=0",
}


def steps_of(page):
    """What is typed after each prompt, and the lines that the page shows below it."""
    text = "".join(re.findall(r"^```console\n(.*?)^```", page, re.M | re.S))
    return [(typed, shown.splitlines()) for typed, shown in re.findall(r"^[$>] (.*)\n((?:[^$>].*\n)*)", text, re.M)]


@pytest.fixture
def type_in(tmp_path):
    terminal, their_end = os.openpty()
    env = os.environ | {"PS1": "status $?$ ", "TMPDIR": str(tmp_path), "POLYMATH_BUILD": str(BUILD), "HISTFILE": ""}
    shell = ["setsid", "--ctty", "bash", "--norc", "--noediting", "-i"]

    def until_prompt():
        output = b""
        while not (prompt := PROMPT.search(text := TERMINAL_CODE.sub("", output.decode(errors="replace")))):
            assert select.select([terminal], [], [], PATIENCE)[0], text
            output += os.read(terminal, 65536)
        assert prompt[1] in (None, "0"), text
        return text.splitlines()

    def type_line(line):
        os.write(terminal, f"{line}\n".encode())
        return until_prompt()

    with subprocess.Popen(shell, cwd=ROOT, env=env, stdin=their_end, stdout=their_end, stderr=their_end):
        os.close(their_end)
        try:
            until_prompt()
            yield type_line
        finally:
            # Hanging up ends the shell and whatever it is running.
            os.close(terminal)


@pytest.mark.needs_hub
def test_the_page_shows_what_its_commands_print(type_in):
    steps = steps_of((ROOT / "docs/tutorial.md").read_text())
    assert sum(len(shown) for _, shown in steps) >= 10
    for typed, shown in steps:
        printed = type_in(typed + next((more for start, more in SHORTER.items() if typed.startswith(start)), ""))
        assert [line for line in shown if line not in printed] == [], "\n".join(printed)
    assert any("of 84 questions" in line for line in printed)


def test_the_example_is_what_its_script_writes(tmp_path):
    subprocess.run([sys.executable, ROOT / "examples/make_shop.py", tmp_path], check=True)
    names = [path.relative_to(tmp_path) for path in tmp_path.rglob("*.*")]
    assert len(names) == 8
    assert filecmp.cmpfiles(tmp_path, ROOT / "examples/shop", names, shallow=False)[1:] == ([], [])
