"""Runs the code in docs/recipes.md against the server."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from character import character
from client import TIMEOUT, obj_rows
from conftest import BINARY, ROOT, environment
from gltf_validator import assert_valid
from mesh_formats import columns, read_ply, send
from meshes import obj_text
from scipy.interpolate import RBFInterpolator
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation
from test_examples import HEAD, MESHES, SMILE_MOVES, SMILE_VERTICES, assert_close, vertices
from transfer_heads import SOURCE, TARGET, shapes_of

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
        path = f"{Path(BINARY).resolve().parent}:{os.environ['PATH']}"
        result = subprocess.run(
            command, cwd=tmp_path, env=environment({"PATH": path}), capture_output=True, text=True, timeout=TIMEOUT
        )
        assert result.returncode == 0, result.stderr
        return result.stdout

    return run_recipe


def triangles_within(triangles, part):
    return triangles[np.isin(triangles, part).all(1)]


def scan(points, seed):
    """The skin with a new vertex in each triangle, in another order and pose, with 0.03 mm of noise."""
    rng = np.random.default_rng(seed)
    skin = triangles_within(TARGET.triangles, TARGET.parts["skin"])
    middles = len(points) + np.arange(len(skin))
    faces = np.concatenate([np.c_[skin[:, k], skin[:, k - 2], middles] for k in range(3)])
    points = np.r_[points, points[skin].mean(1)]
    kept = rng.permutation(np.unique(faces))
    places = np.zeros(len(points), int)
    places[kept] = range(len(kept))
    turn = Rotation.from_rotvec(rng.normal(0, 0.15, 3))
    return obj_text(
        turn.apply(points[kept]) + rng.normal(0, 3, 3) + rng.normal(0, 0.003, (len(kept), 3)), places[faces]
    ), turn


def test_two_scans_become_a_shape_on_a_clean_head(run, server, tmp_path):
    """The clean head and the scanned person come from one generator, so each landmark's true motion is known."""
    (neutral, turn), (smile, _) = scan(TARGET.points, 1), scan(TARGET.points + TARGET.shapes["smile"], 2)
    (tmp_path / "neutral_scan.obj").write_bytes(neutral)
    (tmp_path / "smile_scan.obj").write_bytes(smile)
    run("smile_scan.obj")
    reply = send(server, (tmp_path / "person.glb").read_bytes(), format="json")
    marks = obj_rows((tmp_path / "person.obj").read_bytes(), b"v")[[SOURCE.marks[name] for name in TARGET.marks]]
    found = 100 * shapes_of(reply)["smile"][KDTree(100 * reply.vertices()).query(marks)[1]]
    truth = turn.apply(TARGET.shapes["smile"][list(TARGET.marks.values())])
    assert np.linalg.norm(found - truth) < 0.3 * np.linalg.norm(truth)


def test_a_sculpted_side_is_mirrored(run, server, tmp_path):
    run("sculpt.zip")
    shapes = shapes_of(send(server, (tmp_path / "sides.json").read_bytes(), format="json"))
    assert list(shapes) == ["smileLeft", "smileRight"]
    assert np.allclose(sum(shapes.values()), SOURCE.shapes["smile"], atol=0.01)


def test_a_beard_gets_every_shape(run, server, tmp_path):
    one = character()
    beard, faces = np.unique(triangles_within(one.triangles, one.parts["beard"]), return_inverse=True)
    offset = HEAD[SOURCE.marks["chin"]] - 100 * one.points[one.landmarks["chin"]]
    (tmp_path / "beard.obj").write_bytes(obj_text(100 * one.points[beard] + offset, faces.reshape(-1, 3)))
    run("beard.obj")
    shapes = shapes_of(send(server, (tmp_path / "beard.glb").read_bytes(), format="json"))
    assert len(shapes) == 67 and shapes["jawOpen"][:, 1].min() < -0.015 and not shapes["eyeBlinkLeft"].any()


def test_a_rig_is_trimmed(run, server, tmp_path):
    run("light.glb")
    names = server.request("POST", "/v1/meshes", (tmp_path / "light.glb").read_bytes()).json()["shapes"]
    assert len(names) == 17 and names[-2:] == ["eyeBlinkLeft", "eyeBlinkRight"]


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
