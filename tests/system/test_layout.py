"""Which folder may use which. docs/development.md has the same table."""

import functools
import re
import subprocess

import pytest

from harness import BUILD, ROOT

FOLDERS = {path.name: path for path in (*(ROOT / "src").iterdir(), ROOT / "sharding", ROOT / "checkpoints")}
# Headers of settings need nothing of their folder.
SETTINGS = re.compile(r"models/(\w+/)?config\.hpp|\w+/\w+_settings\.hpp")


@functools.cache
def included_by(folder):
    text = "".join(path.read_text() for path in FOLDERS[folder].rglob("*.?pp"))
    headers = re.findall(r'^#include "(\w+/[\w/.]+)"', text, re.MULTILINE)
    return {header.split("/")[0] for header in headers if not SETTINGS.fullmatch(header)} - {folder}


@functools.cache
def linked_by(folder):
    """Directly or not."""
    direct = set(re.findall(r"polymath::(\w+)", (FOLDERS[folder] / "CMakeLists.txt").read_text())) & FOLDERS.keys()
    return direct.union(*map(linked_by, direct - {folder})) - {folder}


@pytest.mark.parametrize("folder", sorted(FOLDERS))
def test_a_folder_includes_only_what_it_links(folder):
    assert included_by(folder) <= linked_by(folder)


@pytest.mark.parametrize(
    ("folder", "unneeded"),
    [
        ("decoding", {"distributed", "evaluation", "sharding"}),
        ("models", {"sharding"}),
        ("report", {"ops"}),
        ("configuration", {"ops"}),
    ],
)
def test_a_folder_does_without(folder, unneeded):
    assert not linked_by(folder) & unneeded


def test_the_program_starts_without_libtorch():
    assert "torch" not in subprocess.check_output(["ldd", BUILD / "polymath"], text=True)
    assert "torch" in subprocess.check_output(["ldd", BUILD / "libexec/polymath"], text=True)
