"""Each format to each other, as independent readers see the result."""

import itertools
import subprocess

import numpy as np
import pytest
from client import obj_rows, to_json
from gltf_validator import assert_valid
from mesh_formats import columns, read_binary_stl, read_ply, send, warnings_of
from meshes import FACES, TRIANGLE, VERTICES, assert_close, obj_text

FORMATS = ["obj", "json", "ply", "stl", "glb", "gltf"]
TRIANGLES = [[quad[0], quad[k], quad[k + 1]] for quad in FACES for k in (1, 2)]
U_SHAPE = [[x, y, 0] for x, y in [(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)]]
PAINTED = {
    "vertices": [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]],
    "faces": [[0, 1, 2], [0, 2, 3]],
    "uvs": [[0, 0], [1, 0], [1, 1], [0, 0.5]],
    "normals": [[0, 0, 1]] * 4,
    "colors": [[1, 0.2, 0, 0.4]] * 4,
}
SEAMED = {**PAINTED, "uv_indices": [[0, 1, 2], [1, 2, 3]]}


def convert(server, mesh, target):
    return send(server, mesh if isinstance(mesh, bytes) else to_json(mesh), format=target).ok()


def triangle_corners(server, file):
    mesh = convert(server, file, "json").json()
    return np.array(mesh["vertices"])[[[f[0], f[k], f[k + 1]] for f in mesh["faces"] for k in range(1, len(f) - 1)]]


def area(corners):
    return np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1).sum() / 2


@pytest.mark.parametrize("source, target", itertools.permutations(FORMATS, 2))
def test_every_pair_keeps_the_surface(server, source, target):
    file = convert(server, convert(server, obj_text(VERTICES, FACES), source).body, target).body
    assert_close(triangle_corners(server, file), VERTICES[TRIANGLES])
    if target in ("glb", "gltf"):
        assert_valid(file)


@pytest.mark.parametrize("target", ["obj", "ply", "stl"])
@pytest.mark.parametrize("mesh", [PAINTED, SEAMED, {"vertices": VERTICES + 100, "faces": TRIANGLES}])
def test_assimp_reads_the_output(server, tmp_path, mesh, target):
    ours, theirs = tmp_path / f"ours.{target}", tmp_path / "theirs.stl"
    ours.write_bytes(convert(server, mesh, target).body)
    subprocess.run(["assimp", "export", ours, theirs, "-fstlb"], check=True, capture_output=True)
    assert_close(read_binary_stl(theirs.read_bytes())["vertices"], np.array(mesh["vertices"])[mesh["faces"]], 1e-4)


def test_a_concave_polygon_keeps_its_area(server):
    facets = read_binary_stl(convert(server, obj_text(U_SHAPE, [range(8)]), "stl").body)
    assert area(facets["vertices"]) == 7
    assert_close(facets["normal"], [[0, 0, 1]] * 6)


def test_ply_holds_colours_normals_and_uvs(server):
    reply = convert(server, PAINTED, "ply")
    vertices = read_ply(reply.body)["vertex"]
    assert columns(vertices, "s t").tolist() == PAINTED["uvs"] and not warnings_of(reply)
    assert columns(vertices, "nx ny nz red green blue alpha").tolist() == [[0, 0, 1, 255, 51, 0, 102]] * 4
    faces = read_ply(convert(server, SEAMED, "ply").body)["face"]
    assert faces == {"vertex_indices": PAINTED["faces"], "texcoord": [[0, 0, 1, 0, 1, 1], [1, 0, 1, 1, 0, 0.5]]}


def test_ply_holds_a_long_polygon_far_from_the_origin(server):
    angles = np.arange(300) / 48
    ring = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles]) + 1e6
    found = read_ply(convert(server, obj_text(ring, [range(300)]), "ply").body)
    assert_close(columns(found["vertex"], "x y z"), ring)
    assert found["face"]["vertex_indices"] == [list(range(300))]


@pytest.mark.parametrize(
    "mesh, target, words",
    [
        (PAINTED, "stl", "UVs, vertex normals, colours"),
        (PAINTED, "obj", "alpha"),
        (TRIANGLE + b"v 5 5 5\n", "stl", "vertices on no face"),
        (b"g skin\n" + TRIANGLE, "stl", "groups"),
        (b"g skin\n" + TRIANGLE, "ply", "groups"),
        ({**PAINTED, "normals": np.eye(3), "normal_indices": [[0] * 3, [1] * 3]}, "ply", "hard edges"),
    ],
)
def test_losses_are_named(server, mesh, target, words):
    assert words in warnings_of(convert(server, mesh, target))


def test_points_cannot_become_stl(server):
    send(server, b"v 0 0 0\n", format="stl").problem(400, "only faces")


@pytest.mark.parametrize("target", FORMATS)
def test_a_name_adds_no_lines(server, target):
    group = {"name": "a\nv 9 9 9\rend_header\\", "kind": "object", "first_face": 0, "face_count": 2}
    file = convert(server, {**PAINTED, "groups": [group]}, target).body
    assert_close(triangle_corners(server, file), np.array(PAINTED["vertices"])[PAINTED["faces"]])
    assert [9, 9, 9] not in obj_rows(file, b"v").tolist()
    if target in ("glb", "gltf"):
        assert_valid(file)


def test_public_files_agree_with_assimp(server, shared_data, tmp_path):
    paths = [path for path in (shared_data / "formats" / "assimp").iterdir() if path.suffix.lower() in (".ply", ".stl")]
    assert paths
    for path in paths:
        file = path.read_bytes()
        if path.name == "issue623.ply":
            send(server, file).problem(400, "vertex 0", "vertex_indices is missing")
            continue
        assert send(server, file).ok().body == file, path
        # Assimp cannot export these: binary data that starts with a line feed, and bare points.
        if path.stem.endswith(("_nl", "points")):
            continue
        subprocess.run(["assimp", "export", path, tmp_path / "a.stl", "-fstlb"], check=True, capture_output=True)
        expected = area(read_binary_stl((tmp_path / "a.stl").read_bytes())["vertices"])
        assert area(triangle_corners(server, file)) == pytest.approx(expected, rel=1e-4), path
