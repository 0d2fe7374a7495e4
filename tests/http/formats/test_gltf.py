"""glTF in and out."""

import numpy as np
import pytest
from gltf_files import Glb, build
from meshes import FACES, VERTICES, assert_close, grid, obj_text, shift

FLAT = grid(9)[0]
UP = np.tile([0.0, 0, 1], (81, 1))
TRIANGLES = np.array([[a, b, c, a, c, d] for a, b, c, d in FACES]).ravel()
ARRAYS = [FLAT, UP, TRIANGLES, 0.1 * UP, np.array([0.0, 1]), np.array([0.25, 1])]
PRIMITIVE = {"attributes": {"POSITION": 0, "NORMAL": 1}, "indices": 2, "targets": [{"POSITION": 3}]}
CHANNEL = {"sampler": 0, "target": {"node": 0, "path": "weights"}}
SCENE = {
    "nodes": [{"mesh": 0}, {"mesh": 0, "scale": [-2, 1, 3], "translation": [5, 0, 0]}],
    "meshes": [{"primitives": [PRIMITIVE, PRIMITIVE], "extras": {"targetNames": ["lift"]}}],
    "animations": [{"samplers": [{"input": 4, "output": 5}], "channels": [CHANNEL]}],
    "extras": {"id": 2**63 + 1},
}
FILE = build(ARRAYS, **SCENE)
WORLD = np.vstack([FLAT, FLAT * [-2, 1, 3] + [5, 0, 0]])
POKE = {"landmarks": [40], "displacements": [[0, 0, 0.2]], "kernel": "wendland", "c": 0.4}


def deform(server, mesh, fields, **query):
    return server.multipart("/v1/deform", {"mesh": mesh, "request": fields}, query=query)


def test_normals_and_targets_follow_a_turn_under_any_node(server):
    turn = np.array([[1, 0, 0], [0, 0.8, 0.6], [0, -0.6, 0.8]])
    marks = np.vstack([np.eye(3), np.zeros(3)])
    fields = {"landmarks": marks, "targets": marks @ turn, "kernel": "linear"}
    result = deform(server, FILE, fields).ok().body
    glb = Glb(result)
    for mesh, scale, origin in zip(glb.json["meshes"], np.array([[1, 1, 1], [-2, 1, 3]]), [0, [5, 0, 0]], strict=True):
        primitive = mesh["primitives"][1]
        normals = glb.accessor(primitive["attributes"]["NORMAL"]) / scale
        assert_close(glb.accessor(primitive["attributes"]["POSITION"]) * scale + origin, (FLAT * scale + origin) @ turn)
        assert_close(normals / np.linalg.norm(normals, axis=1, keepdims=True), UP @ turn)
        assert_close(glb.accessor(primitive["targets"][0]["POSITION"]) * scale, 0.1 * UP * scale @ turn)
    assert glb.json["extras"] == SCENE["extras"]
    assert len(deform(server, result, fields).ok().body) < len(result) + 200


def test_an_added_shape_is_sparse_and_widens_animations(server):
    result = deform(server, FILE, POKE, as_shape="poke").ok().body
    glb, moved = Glb(result), Glb(deform(server, FILE, POKE).ok().body)
    mesh = glb.json["meshes"][0]
    assert mesh["extras"]["targetNames"] == ["lift", "poke"]
    for name, rest in ("POSITION", FLAT), ("NORMAL", UP):
        target = mesh["primitives"][0]["targets"][1][name]
        assert "sparse" in glb.json["accessors"][target]
        expected = moved.accessor(moved.json["meshes"][0]["primitives"][0]["attributes"][name])
        assert_close(rest + glb.accessor(target), expected, 2e-4)
    assert_close(glb.accessor(5).ravel(), [0.25, 0, 1, 0])


@pytest.mark.parametrize("kind", ["glb", "gltf"])
def test_a_new_file_keeps_the_vertex_order(server, kind):
    result = deform(server, obj_text(VERTICES, FACES), POKE, format=kind, as_shape="poke").ok().body
    mesh = deform(server, result, shift((0, 0, 0)), format="json").json()
    assert_close(mesh["vertices"], VERTICES)
    assert_close(mesh["shapes"][0]["deltas"][40], [0, 0, 0.2])


@pytest.mark.parametrize(
    ("change", "status", "word"),
    [
        ({"extensionsRequired": ["KHR_gaussian_splatting"]}, 415, "KHR_gaussian_splatting"),
        ({"nodes": [{"mesh": 0, "children": [1]}, {"children": [0]}]}, 400, "cycle"),
        ({"nodes": [{"mesh": 1}]}, 400, "nodes[0].mesh"),
    ],
)
def test_refusals_name_the_cause(server, change, status, word):
    deform(server, build(ARRAYS, **SCENE | change), shift()).problem(status, word)


def test_a_primitive_without_positions_cannot_take_a_shape(server):
    file = build(ARRAYS, nodes=[{"mesh": 0}], meshes=[{"primitives": [PRIMITIVE, {"attributes": {"NORMAL": 1}}]}])
    assert_close(Glb(deform(server, file, shift()).ok().body).attribute("POSITION"), FLAT + UP)
    deform(server, file, POKE, as_shape="poke").problem(400, "primitives[1]", "POSITION")


def test_damaged_files_never_fail_the_server(server):
    assert_close(deform(server, FILE, shift(), format="f32").vertices(), WORLD + [0, 0, 1])
    rng = np.random.default_rng(1)
    for size in range(1, len(FILE), 97):
        assert 400 <= deform(server, FILE[:size], shift()).status < 500
    for at in range(FILE.index(b"BIN") + 200):
        damaged = bytearray(FILE)
        damaged[at] = rng.choice(list(b"0123456789" if FILE[at : at + 1].isdigit() else b"x\x7f\xff"))
        assert deform(server, bytes(damaged), POKE, **({"as_shape": "poke"} if at % 2 else {})).status < 500
