"""Runs the curl and facewarp commands of the guides as they are written, and follows the links between the pages."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from client import TIMEOUT
from conftest import BINARY, ROOT, environment

PAGES = [ROOT / "README.md", ROOT / "api" / "examples" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FOLDERS = {
    "README.md": ".",
    "api/examples/README.md": "api/examples",
    "docs/api.md": "api/examples",
    "docs/command-line.md": "api/examples/meshes",
}
BLOCKS = [
    pytest.param(folder, block, id=f"{page}-{number}")
    for page, folder in FOLDERS.items()
    for number, block in enumerate(re.findall(r"^```sh\n(.*?)^```$", (ROOT / page).read_text("utf-8"), re.M | re.S))
    if re.search(r"^(curl|facewarp|build/facewarp) ", block, re.M)
]
STRICT_SHELL = 'set -eo pipefail; curl() { command curl --silent --fail-with-body "$@"; }\n'


@pytest.mark.parametrize("folder, block", BLOCKS)
def test_the_commands_run_and_write_their_files(start_server, tmp_path, folder, block):
    shutil.copytree(ROOT / "api" / "examples", tmp_path / "api" / "examples")
    (tmp_path / "build").symlink_to(Path(BINARY).resolve().parent)
    script = STRICT_SHELL + block.replace("localhost:8080", start_server().url)
    variables = environment({"PATH": f"{tmp_path / 'build'}:{os.environ['PATH']}"})
    result = subprocess.run(
        ["bash", "-c", script], cwd=tmp_path / folder, env=variables, capture_output=True, timeout=TIMEOUT
    )
    assert result.returncode == 0 and not result.stderr, result
    for name in re.findall(r" -o (\S+)", block):
        assert (tmp_path / folder / name).stat().st_size > 0


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors_of(target)), f"{path}#{anchor}"
