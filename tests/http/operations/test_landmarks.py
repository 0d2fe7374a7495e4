"""The operation `landmarks`: finding a face's points, and writing lists of points."""

import csv
import io
import json
from xml.etree import ElementTree

import numpy as np
import pytest
from character import character
from meshes import grid, obj_text, warning_codes

ONE = character()
CLOUD = {"vertices": [[0, 0, 0], [1, 0, 0], [0, 1, 0]]}
FORMATS = ["json", "csv", "meshlab", "slicer", "wrap"]


@pytest.fixture(scope="module")
def head(server):
    return server.upload(ONE.glb)


@pytest.fixture(scope="module")
def found(server, head):
    return server.post("/v1/landmarks", {"mesh": head}).json()


def positions(marks):
    return np.array([mark["position"] for mark in marks])


def read_back(server, mesh, file):
    return server.multipart("/v1/landmarks", {"request": {"mesh": mesh, "find": False}, "landmarks": file})


def test_the_points_are_the_generators(found):
    marks = {mark["name"]: mark for mark in found["landmarks"]}
    true = {name: ONE.points[vertex] for name, vertex in ONE.landmarks.items()}
    span = np.linalg.norm(true["eye_outer_left"] - true["eye_outer_right"])
    assert len(marks) == 68
    for name in ("eye_outer_left", "eye_inner_right", "mouth_corner_left", "nose_tip"):
        assert np.linalg.norm(marks[name]["position"] - true[name]) < 0.08 * span, name
    for mark in marks.values():
        corners = ONE.points[ONE.triangles[mark["triangle"]]]
        np.testing.assert_allclose(mark["barycentric"] @ corners, mark["position"], atol=1e-6)
    frame = found["frame"]
    np.testing.assert_allclose([frame["left"], frame["up"], frame["forward"]], np.eye(3), atol=0.15)
    assert frame["eye_span"] == pytest.approx(span, rel=0.05)


@pytest.mark.parametrize("form", FORMATS)
def test_each_format_reads_back_to_the_same_places(server, head, found, form):
    again = read_back(server, head, server.post("/v1/landmarks", {"mesh": head, "format": form}).ok().body)
    marks = again.json()["landmarks"]
    np.testing.assert_allclose(positions(marks), positions(found["landmarks"]), atol=1e-12)
    assert warning_codes(again) == []
    for key in {"json": ["name", "triangle"], "wrap": ["triangle"]}.get(form, ["name"]):
        assert [mark[key] for mark in marks] == [mark[key] for mark in found["landmarks"]]


def test_given_points_are_kept(server, head, found):
    vertex, beside = ONE.landmarks["chin"], ONE.points[ONE.landmarks["nose_tip"]] + [0, 0, 0.004]
    given = [{"name": "chin", "vertex": vertex}, {"name": "nose_tip", "position": beside}]
    marks = server.post("/v1/landmarks", {"mesh": head, "landmarks": given}).json()["landmarks"]
    np.testing.assert_allclose(positions([marks[8], marks[30]]), [ONE.points[vertex], beside], atol=1e-6)
    assert "triangle" in marks[8] and "triangle" not in marks[30]


def test_a_mesh_without_a_face_is_refused(server):
    server.multipart("/v1/landmarks", {"mesh": obj_text(*grid(8))}).problem(422, code="no_face")


def test_a_list_is_only_read_without_find(server):
    marks = read_back(server, CLOUD, b"name,vertex,tx,ty,tz\na,1,1,0,2\nb,2,0,1,0\n").json()["landmarks"]
    assert marks == [
        {"name": "a", "vertex": 1, "position": [1, 0, 0], "displacement": [0, 0, 2]},
        {"name": "b", "vertex": 2, "position": [0, 1, 0], "displacement": [0, 0, 0]},
    ]
    server.post("/v1/landmarks", {"mesh": CLOUD, "find": False}).problem(400, "landmarks", code="missing_field")


@pytest.mark.parametrize("form", FORMATS[:4])
def test_names_stay_text(server, form):
    names = ['a "b", <c> & d', "=1+1", "Ünï", "7"]
    given = [{"name": name, "position": [k / 3, 0, 0]} for k, name in enumerate(names)]
    file = server.post("/v1/landmarks", {"mesh": CLOUD, "landmarks": given, "find": False, "format": form}).ok().body
    assert read_back(server, CLOUD, file).json()["landmarks"] == given
    if form == "csv":
        assert [row[0] for row in csv.reader(io.StringIO(file.decode()))][1:3] == [names[0], "'=1+1"]
    if form == "meshlab":
        assert [point.get("name") for point in ElementTree.fromstring(file)] == names


def test_slicer_is_told_the_space_of_the_mesh(server):
    parts = {
        "mesh": b"# SPACE=RAS\nv 1 2 3\nv 0 0 0\n",
        "request": {"landmarks": [0], "find": False, "format": "slicer"},
    }
    [markup] = server.multipart("/v1/landmarks", parts).json()["markups"]
    assert (markup["coordinateSystem"], markup["controlPoints"][0]["position"]) == ("RAS", [1, 2, 3])


def test_a_position_that_contradicts_its_vertex_is_told(server):
    reply = read_back(server, CLOUD, [{"vertex": 1, "position": [0, 1, 0]}])
    assert reply.json()["landmarks"][0]["position"] == [1, 0, 0]
    assert warning_codes(reply) == ["ambiguous_landmarks"]


@pytest.mark.parametrize("name, start", [("a.pp", "<!DOCTYPE"), ("a.mrk.json", '{"@schema"'), ("a.csv", "name,")])
def test_the_command_takes_the_format_from_the_name(run_facewarp, tmp_path, name, start):
    run = run_facewarp("landmarks", json.dumps(CLOUD), "--landmarks", "[1]", "--find", "false", "-o", tmp_path / name)
    assert run.returncode == 0, run.stderr
    assert (tmp_path / name).read_text().startswith(start)
