"""Runs the curl and facewarp commands of the guides as they are written, and follows the links between the pages."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from character import character
from client import TIMEOUT
from conftest import BINARY, ROOT, environment

PAGES = [ROOT / "README.md", ROOT / "api" / "examples" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FOLDERS = {
    "README.md": ".",
    "api/examples/README.md": "api/examples",
    "docs/api.md": "api/examples/meshes",
    "docs/command-line.md": "api/examples/meshes",
    "docs/guide.md": "api/examples/meshes",
}
STRICT_SHELL = 'set -eo pipefail; curl() { command curl --silent --fail-with-body "$@"; }\n'


def blocks_of(page):
    """The page's commands, less those that build, which test_install.py runs."""
    blocks = re.findall(r"^```sh\n(.*?)^```$", (ROOT / page).read_text("utf-8"), re.M | re.S)
    return [block for block in blocks if not block.startswith("make ")]


@pytest.mark.parametrize("page, folder", FOLDERS.items())
def test_the_commands_run_in_order_without_a_warning(start_server, tmp_path, page, folder):
    shutil.copytree(ROOT / "api" / "examples", tmp_path / "api" / "examples")
    (tmp_path / "build").symlink_to(Path(BINARY).resolve().parent)
    (tmp_path / "tests").symlink_to(ROOT / "tests")
    (tmp_path / "character.glb").write_bytes(character().glb)
    url = start_server().url
    path = f"{tmp_path / 'build'}:{Path(sys.executable).parent}:{os.environ['PATH']}"
    for block in blocks_of(page):
        result = subprocess.run(
            ["bash", "-c", STRICT_SHELL + block.replace("localhost:8080", url)],
            cwd=tmp_path / folder,
            env=environment({"PATH": path}),
            capture_output=True,
            timeout=TIMEOUT,
        )
        assert result.returncode == 0 and not result.stderr, result
        for name in re.findall(r" -o (\S+)", block):
            assert (tmp_path / folder / name).stat().st_size > 0


def commands():
    return json.loads(subprocess.run([BINARY, "fields"], capture_output=True, check=True).stdout)


def test_the_guide_shows_each_operation_and_names_only_flags_that_exist():
    guide = (ROOT / "docs" / "guide.md").read_text("utf-8")
    operations = {command["name"] for command in commands() if command["is_route"]} - {"weights"}
    assert operations <= set(re.findall(r"^facewarp (\w+)", guide, re.M))
    flags = {field["name"] for command in commands() for field in command["fields"]}
    assert set(re.findall(r"--(\w+)", guide)) <= flags | {"help", "preview", "quiet", "report", "request"}


def test_the_landmarks_that_are_named_are_standard_ones():
    section = (ROOT / "docs" / "formats.md").read_text("utf-8").split("The most useful are")[1].split("\n\n")[0]
    middle, sided = (re.findall(r"`([a-z]\w+)`", part) for part in section.split("`_right`:"))
    head = ROOT / "api" / "examples" / "meshes" / "head.obj"
    found = json.loads(subprocess.run([BINARY, "landmarks", head], capture_output=True, check=True).stdout)
    named = {*middle, *(name + side for name in sided for side in ("_left", "_right"))}
    assert len(named) > 10 and named <= {point["name"] for point in found["landmarks"]}


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors_of(target)), f"{path}#{anchor}"
