"""The sample heads in api/examples/meshes. These tests need no server."""

import json
import re
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[3]
MESHES = ROOT / "api" / "examples" / "meshes"
sys.path += [str(MESHES.parent), str(ROOT / "tests" / "tools")]

from generator.files import sample_files  # noqa: E402
from render import read_obj, render  # noqa: E402

DECIMAL = re.compile(r"-?\d+\.\d+")
LAST_DIGIT = 1.01e-3
HEADS = ["head", "other_head"]


def vertices(name):
    return read_obj(MESHES / f"{name}.obj")[0]


def landmarks(name):
    return {mark["name"]: mark["vertex"] for mark in json.loads((MESHES / f"{name}.landmarks.json").read_text())}


def groups(name):
    """Each group's faces, as lists of vertex numbers."""
    blocks = (block.splitlines() for block in (MESHES / f"{name}.obj").read_text().split("\ng ")[1:])
    return {title: [[int(v) - 1 for v in re.findall(r" (\d+)", line)] for line in lines] for title, *lines in blocks}


def pixels_showing(shape, prefix):
    """Counts the pixels in which the groups whose names start with `prefix` are seen from the front."""
    points, triangles = read_obj(MESHES / f"{shape}.obj")
    colours = np.zeros_like(points)
    for name, faces in groups("head").items():
        colours[np.concatenate(faces), 1] = name.startswith(prefix)
    pixels = np.asarray(render(points, triangles, 200, (0, -3, 0), 12, colours=colours), int)
    return np.count_nonzero(pixels[..., 1] > pixels[..., 0] + 10)


def test_committed_files_are_the_generators_output():
    generated = sample_files()
    assert set(generated) == {path.name for path in MESHES.iterdir()}
    for name, text in generated.items():
        committed = (MESHES / name).read_text()
        assert DECIMAL.sub("", committed).splitlines() == DECIMAL.sub("", text).splitlines(), name
        numbers = (np.array(DECIMAL.findall(each), float) for each in (committed, text))
        np.testing.assert_allclose(*numbers, rtol=0, atol=LAST_DIGIT, err_msg=name)


@pytest.mark.parametrize("name", HEADS)
def test_surfaces_are_oriented_and_open_only_at_the_neck_and_eyes(name):
    euler_numbers = {}
    for group, faces in groups(name).items():
        edges = Counter(edge for face in faces for edge in zip(face, face[1:] + face[:1]))
        assert max(edges.values()) == 1, group
        euler_numbers[group] = len(set(np.concatenate(faces))) - len(set(map(frozenset, edges))) + len(faces)
    assert euler_numbers == {"skin": 2 - 3, "eye_left": 2, "eye_right": 2, "teeth_upper": 2, "teeth_lower": 2}


@pytest.mark.parametrize("name", HEADS)
def test_landmarks_are_distinct_and_mirror_each_other(name):
    points, marks = vertices(name), landmarks(name)
    assert list(marks) == list(landmarks("head"))
    assert len(set(marks.values())) == len(marks)
    for mark, vertex in marks.items():
        twin = marks[mark.replace("_right", "_left")]
        x, y, z = points[vertex]
        assert np.sign(x) == mark.endswith("_left") - mark.endswith("_right"), mark
        assert points[twin] == pytest.approx([abs(x), y, z], abs=LAST_DIGIT), mark


@pytest.mark.parametrize("shape", ["smile", "jaw_open", "blink", "brows_up", "pucker"])
def test_expressions_have_the_heads_topology(shape):
    assert np.array_equal(read_obj(MESHES / f"{shape}.obj")[1], read_obj(MESHES / "head.obj")[1])


def test_blink_closes_the_lids():
    assert pixels_showing("head", "eye") > 1000
    assert pixels_showing("blink", "eye") == 0


def test_jaw_open_parts_the_lips():
    marks = landmarks("head")
    lips = [marks["lip_upper_inner"], marks["lip_lower_inner"]]
    closed, opened = (np.subtract(*vertices(shape)[lips, 1]) for shape in ("head", "jaw_open"))
    assert 0 < closed < 0.25
    assert opened > 1.5
    assert pixels_showing("jaw_open", "teeth") > pixels_showing("head", "teeth") + 200


def test_smile_landmarks_lie_on_the_smile():
    motion = vertices("smile") - vertices("head")
    for mark in json.loads((MESHES / "smile.landmarks.json").read_text()):
        assert mark["displacement"] == pytest.approx(motion[mark["vertex"]], abs=2 * LAST_DIGIT), mark["name"]
    assert motion[landmarks("head")["mouth_corner_left"], 1] > 0.5
