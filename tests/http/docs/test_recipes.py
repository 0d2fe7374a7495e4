"""Runs the code in docs/recipes.md against the server."""

import json
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from client import TIMEOUT, obj_rows
from conftest import ROOT
from gltf_validator import assert_valid
from mesh_formats import columns, read_ply, send
from scipy.interpolate import RBFInterpolator
from scipy.spatial import KDTree
from test_examples import HEAD, MESHES, SMILE_MOVES, SMILE_VERTICES, assert_close, vertices

RECIPES = re.findall(r"^```(\w+)\n(.*?)^```$", (ROOT / "docs" / "recipes.md").read_text(encoding="utf-8"), re.M | re.S)
INTERPRETERS = {
    "sh": ["sh", "-ec"],
    "python": [sys.executable, "-I", "-S", "-c"],  # without site-packages
    "js": ["node", "--input-type=module", "-e"],
}
PAGE = """
import { readFileSync } from "node:fs";
globalThis.location = new URL("http://localhost:8080");
const head = new Blob([readFileSync("head.obj")]);
const positions = await deform(head, JSON.parse(readFileSync("smile.landmarks.json")));
const refusal = await deform(head, [{ vertex: 999999, target: [0, 0, 0] }]).catch((error) => error.message);
console.log(JSON.stringify([[...positions], refusal]));
"""


@pytest.fixture
def run(start_server, tmp_path):
    """run(word) runs the one recipe that contains the word among copies of the samples, and gives what it printed."""
    address = re.search(r"listening on http://(\S+)", start_server().log())[1]
    shutil.copytree(MESHES, tmp_path, dirs_exist_ok=True)

    def run_recipe(word, ending=""):
        ((language, code),) = [recipe for recipe in RECIPES if word in recipe[1]]
        command = [*INTERPRETERS[language], (code + ending).replace("localhost:8080", address)]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=TIMEOUT)
        assert result.returncode == 0, result.stderr
        return result.stdout

    return run_recipe


def test_curl_adds_a_shape(run, server, tmp_path):
    run("smile.glb")
    file = (tmp_path / "smile.glb").read_bytes()
    mesh = send(server, file, format="json").ok().json()
    (shape,) = mesh["shapes"]
    assert shape["name"] == "smile"
    places = KDTree(mesh["vertices"]).query(HEAD)[1]
    assert_close(np.array(mesh["vertices"])[places], HEAD)
    assert_close(np.array(shape["deltas"])[places[SMILE_VERTICES]], SMILE_MOVES)
    assert_valid(file)


def test_curl_sums_expressions(run, tmp_path):
    run("laugh.obj")
    assert_close(obj_rows((tmp_path / "laugh.obj").read_bytes(), b"v"), vertices("smile") + vertices("jaw_open") - HEAD)


def test_curl_makes_a_point_cache(run, tmp_path):
    run("chin.pc2")
    markers, moves = [[0, 6, 8], [0, -10, 7]], [[0, 0, 0], [0, -1, 0]]
    drop = RBFInterpolator(markers, moves, kernel="gaussian", epsilon=1 / 4, degree=-1)
    frames = np.fromfile(tmp_path / "chin.pc2", "<f4", offset=32).reshape(-1, *HEAD.shape)
    assert_close(frames, [HEAD + frame * drop(HEAD) for frame in range(3)])


def test_curl_uploads_with_gzip(run, tmp_path):
    run("gzip")
    assert_close(columns(read_ply((tmp_path / "head.ply").read_bytes())["vertex"], "x y z"), HEAD)


def test_python_deforms_a_stored_head(run, tmp_path):
    assert run("urlopen") == ""
    for percent in (50, 100):
        moved = obj_rows((tmp_path / f"smile_{percent}.obj").read_bytes(), b"v")
        assert_close((moved - HEAD)[SMILE_VERTICES], SMILE_MOVES * percent / 100)


@pytest.mark.skipif(not shutil.which("node"), reason="Node.js is absent, so the fetch recipe does not run")
def test_fetch_gives_positions_or_the_cause(run):
    positions, refusal = json.loads(run("fetch", PAGE))
    assert_close((np.reshape(positions, HEAD.shape) - HEAD)[SMILE_VERTICES], SMILE_MOVES)
    assert "999999" in refusal
