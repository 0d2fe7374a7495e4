"""A glTF made from another format: its primitives, normals and size."""

import numpy as np
import pytest
from gltf_files import Glb
from mesh_formats import send
from meshes import DOME, FACES, VERTICES, assert_close, grid, obj_text, shift

POKE = {"landmarks": [10], "displacements": [[0, 0, 0.2]], "kernel": "wendland", "c": 0.4}
ROOF = "v 0 0 1\nv 0 1 1\nv -1 0 0\nv 1 0 0\n{}\nf 1 2 3\n{}\nf 2 1 4\n"
OBJ = obj_text(VERTICES, FACES)


def primitives_of(reply, attribute="POSITION"):
    """For each primitive: an attribute, and its triangles."""
    glb = Glb(reply.ok().body)
    return [
        (glb.accessor(primitive["attributes"][attribute]), glb.accessor(primitive["indices"]).reshape(-1, 3))
        for primitive in glb.json["meshes"][0]["primitives"]
    ]


def grouped(vertices, faces, name_of):
    lines = (f"g {name_of(f)}\nf {' '.join(str(v + 1) for v in face)}\n" for f, face in enumerate(faces))
    return obj_text(vertices) + "".join(lines).encode()


def test_each_primitive_has_only_its_own_vertices_and_offsets(server):
    file = grouped(VERTICES, FACES, lambda face: "top" if face >= 32 else "bottom")
    request = {"mesh": file, "request": POKE}
    reply = server.multipart("/v1/deform", request, query={"format": "glb", "as_shape": "poke"})
    offsets = server.multipart("/v1/deform", request).vertices() - VERTICES
    glb = Glb(reply.body)
    for primitive, own in zip(glb.json["meshes"][0]["primitives"], [slice(0, 45), slice(36, 81)], strict=True):
        assert_close(glb.accessor(primitive["attributes"]["POSITION"]), VERTICES[own])
        assert_close(glb.accessor(primitive["targets"][0]["POSITION"]), offsets[own])
    (bottom, _), (top, _) = primitives_of(reply, "NORMAL")
    assert_close(bottom[36:], top[:9], 0)


def test_scattered_runs_of_a_group_are_gathered(server):
    vertices, faces = grid(12)
    reply = send(server, grouped(vertices, faces, lambda face: "ab"[face % 2]), format="glb")
    names = [primitive["extras"]["groups"] for primitive in Glb(reply.body).json["meshes"][0]["primitives"]]
    assert names == [["a"], ["b"]]
    for first, (points, triangles) in enumerate(primitives_of(reply)):
        assert_close(points[triangles], vertices[[t for a, b, c, d in faces[first::2] for t in ([a, b, c], [a, c, d])]])


def test_a_vertex_on_no_face_keeps_its_index(server):
    [(points, triangles)] = primitives_of(send(server, b"v 9 9 9\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 2 3 4\n", format="glb"))
    assert points[0].tolist() == [9, 9, 9] and triangles.tolist() == [[1, 2, 3]]


@pytest.mark.parametrize("source", ["obj", "ply", "stl", "json"])
def test_a_dome_is_smooth_and_no_metal(server, source):
    file = send(server, obj_text(*grid(41, 0.8)), format=source).ok().body
    reply = send(server, file, format="glb")
    [(points, _)], [(normals, _)] = primitives_of(reply), primitives_of(reply, "NORMAL")
    exact = np.column_stack([2 * points[:, :2] * points[:, 2:], np.ones(len(points))])
    inner = np.abs(points[:, :2]).max(1) < 0.99
    assert_close(normals[inner], (exact / np.linalg.norm(exact, axis=1, keepdims=True))[inner], 5e-3)
    document = Glb(reply.body).json
    material = document["materials"][document["meshes"][0]["primitives"][0]["material"]]
    assert material["pbrMetallicRoughness"]["metallicFactor"] == 0


@pytest.mark.parametrize(
    "first, second, is_smooth",
    [("", "", True), ("s off", "", True), ("s 2", "s 2", True), ("s 1", "s 2", False), ("S on", "s 0", False)],
)
def test_smoothing_groups_make_hard_edges(server, first, second, is_smooth):
    [(normals, triangles)] = primitives_of(send(server, ROOF.format(first, second).encode(), format="glb"), "NORMAL")
    half = np.sqrt(0.5)
    assert_close(normals[triangles[:, 0]], [[0, 0, 1]] * 2 if is_smooth else [[-half, 0, half], [half, 0, half]])


def test_a_shape_turns_the_new_normals(server):
    turn = np.array([[1, 0, 0], [0, 0.8, 0.6], [0, -0.6, 0.8]])
    marks = np.vstack([np.eye(3), np.zeros(3)])
    request = {"mesh": DOME, "landmarks": marks, "targets": marks @ turn, "kernel": "linear", "format": "glb"}
    glb = Glb(server.post("/v1/deform", request | {"as_shape": "nod"}).ok().body)
    offsets = glb.accessor(glb.json["meshes"][0]["primitives"][0]["targets"][0]["NORMAL"])
    assert_close(glb.attribute("NORMAL") + offsets, glb.attribute("NORMAL") @ turn, 1e-5)
    bare = Glb(server.post("/v1/deform", request | {"normals": "drop"}).ok().body)
    assert list(bare.json["meshes"][0]["primitives"][0]["attributes"]) == ["POSITION"]


@pytest.mark.parametrize("units, metres", [("mm", 0.001), ("cm", 0.01), ("dm", 0.1), ("m", 1), ("in", 0.0254)])
def test_units_make_the_mesh_and_its_shapes_true_to_size(server, units, metres):
    file = send(server, OBJ, (0, 0, 2), format="glb", units=units, as_shape="up").ok().body
    glb = Glb(file)
    assert_close(glb.attribute("POSITION") / metres, VERTICES)
    assert_close(glb.accessor(glb.json["meshes"][0]["primitives"][0]["targets"][0]["POSITION"])[7], [0, 0, 2 * metres])
    assert_close(Glb(send(server, file, format="glb", units=units).body).attribute("POSITION") / metres, VERTICES)
    assert send(server, OBJ, units=units).ok().body == OBJ


def test_an_unknown_unit_is_refused(server):
    send(server, OBJ, units="ft").problem(400, "units", "cm")


def test_a_take_is_true_to_size(server):
    request = {"mesh": DOME, "frames": [[VERTICES[0] + [0, 0, 3]]], "format": "glb", "units": "cm", **shift()}
    del request["displacements"]
    glb = Glb(server.post("/v1/animate", request).ok().body)
    weights = glb.accessor(glb.json["animations"][0]["samplers"][0]["output"]).ravel()
    targets = [glb.accessor(target["POSITION"]) for target in glb.json["meshes"][0]["primitives"][0]["targets"]]
    assert_close(glb.attribute("POSITION") + np.tensordot(weights, targets, 1), (VERTICES + [0, 0, 3]) / 100)


def test_an_obj_and_a_glb_meet_in_the_unit_of_the_mesh(server):
    smile = VERTICES * [1, 1, 1.2]
    neutral_glb, smile_glb = (
        send(server, obj_text(p, FACES), format="glb", units="cm").body for p in (VERTICES, smile)
    )
    query = {"units": "cm", "format": "f32"}
    reply = server.multipart("/v1/blend", {"mesh": neutral_glb, "sources": obj_text(smile, FACES)}, query=query)
    assert_close(reply.vertices() * 100, smile)
    request = {"mesh": DOME, "sources": [{"mesh": server.upload(smile_glb)}]}
    assert_close(server.post("/v1/blend", request, query=query).vertices(), smile)


@pytest.mark.parametrize("marks", [None, [0, 8, 21, 40, 57, 72, 80]])
def test_a_transfer_from_an_obj_onto_a_glb(server, marks):
    bump = np.outer(np.exp(-8 * (VERTICES[:, :2] ** 2).sum(1)), [0, 0, 0.05])
    request = {
        "mesh": server.upload(send(server, OBJ, format="glb", units="cm").body),
        "source": DOME,
        "shapes": [{"name": "bump", "mesh": {"vertices": VERTICES + bump}}],
        **({"source_landmarks": VERTICES[marks], "landmarks": VERTICES[marks] / 100} if marks else {}),
    }
    result = server.post("/v1/transfer", request, query={"units": "cm", "format": "json"}).json()
    assert_close(np.array(result["shapes"][0]["deltas"]) * 100, bump, 2e-3)
