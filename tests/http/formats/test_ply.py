"""PLY, in and out."""

import numpy as np
import pytest
from mesh_formats import PLY_ORDERS, columns, read_ply, send, tilt, warnings_of, write_ply
from meshes import assert_close

every_encoding = pytest.mark.parametrize("encoding", PLY_ORDERS)
SQUARE = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]
XYZ = ["float x", "float y", "float z"]
INDICES = ["list uchar int vertex_indices"]


def scan(encoding, z=0, normals=True):
    normal = (["float nx", "float ny", "float nz"], [0, 0, 1]) if normals else ([], [])
    properties = ["short quality", "float x", "list uchar char tags", "double y", "float z", *normal[0]]
    vertices = [[-7, x, [-1] * x, y, z, *normal[1], 255, 51, 0] for x, y, _ in SQUARE]
    faces = [[9, [0, 1, 2, 3], [0, 0, 1, 0, 1, 1, 0, 0.5], *normal[1]]]
    elements = {
        "camera": (["float x", "list int double lens"], [[3, [1.5, 2]]]),
        "vertex": ([*properties, "uchar red", "uchar green", "uchar blue"], vertices),
        "face": (["uint flags", *INDICES, "list uchar float texcoord", *normal[0]], faces),
        "edge": (["int vertex1", "int vertex2"], [[0, 2]]),
    }
    return write_ply(encoding, elements, ["comment no end_header here", "obj_info scanner 3"])


def plain(faces=([0, 1, 2],), encoding="ascii"):
    return write_ply(encoding, {"vertex": (XYZ, SQUARE), "face": (INDICES, [[face] for face in faces])})


@every_encoding
def test_a_rewrite_changes_only_coordinates(server, encoding):
    assert send(server, scan(encoding), (0, 0, 2.5)).ok().body == scan(encoding, z=2.5)


@every_encoding
def test_normals_follow_stay_or_go(server, encoding):
    for mode, expected in [("update", [0, -1, 0]), ("keep", [0, 0, 1])]:
        found = read_ply(tilt(server, scan(encoding), normals=mode).body)
        assert_close(columns(found["vertex"], "nx ny nz"), [expected] * 4)
        assert_close(columns(found["face"], "nx ny nz"), [expected])
    assert send(server, scan(encoding), normals="drop").ok().body == scan(encoding, normals=False)


@every_encoding
def test_colours_and_uvs_are_read_and_the_rest_is_named(server, encoding):
    reply = send(server, scan(encoding), format="json")
    mesh = reply.json()
    assert (mesh["vertices"], mesh["faces"]) == (SQUARE, [[0, 1, 2, 3]])
    assert np.array(mesh["uvs"])[mesh["uv_indices"][0]].tolist() == [[0, 0], [1, 0], [1, 1], [0, 0.5]]
    assert_close(mesh["colors"][3][:3], [1, 0.2, 0])
    assert "camera, quality, tags, flags, edge" in warnings_of(send(server, scan(encoding), format="obj"))


@every_encoding
@pytest.mark.parametrize("by, kind", [(-3, "char"), (0.25, "float"), (200, "float")])
def test_integer_coordinates_widen_only_if_they_must(server, encoding, by, kind):
    body = send(server, write_ply(encoding, {"vertex": (["char x", "char y", "char z"], SQUARE)}), (by, 0, 0)).ok().body
    assert f"property {kind} x\n".encode() in body
    assert_close(columns(read_ply(body)["vertex"], "x y z"), np.add(SQUARE, [by, 0, 0]))


@pytest.mark.parametrize("u, v", ["st", "uv"])
def test_uvs_on_vertices(server, u, v):
    file = write_ply("ascii", {"vertex": ([*XYZ, f"float {u}", f"float {v}"], [[1, 2, 3, 0.25, 0.5]])})
    assert send(server, file, format="json").json()["uvs"] == [[0.25, 0.5]]


def test_strips_and_short_faces(server):
    strips = (["list int int vertex_indices"], [[[0, 1, 3, 2, -1, 1, 2, 3]]])
    file = write_ply("ascii", {"vertex": (XYZ, SQUARE), "tristrips": strips})
    assert send(server, file, format="json").json()["faces"] == [[0, 1, 3], [3, 1, 2], [1, 2, 3]]
    assert send(server, plain([[0, 1], [1, 2, 3]]), format="json").json()["faces"] == [[1, 2, 3]]


@pytest.mark.parametrize("old, new", [(b"\n", b"\r\n"), (b"\n", b"\r"), (b"\n", b" \n\n"), (b" ", b"\t ")])
def test_untidy_text(server, old, new):
    file = b"\xef\xbb\xbf" + scan("ascii").replace(old, new).upper()
    assert send(server, file, format="json").json()["vertices"] == SQUARE
    assert send(server, file).ok().body == file


@pytest.mark.parametrize(
    "file, words",
    [
        (plain([[0, 1, 4]]), "line 14: face 0: there is no vertex 4"),
        (plain([[0, 1, 2], [0, -1, 2]], "binary_big_endian"), "face 1: there is no vertex -1"),
        (plain().replace(b"1 1 0", b"1 1,5 0"), 'line 12: vertex 2: y is "1,5"'),
        (plain().replace(b"1 1 0", b"1 1.00"), "line 12: vertex 2: a value for z is missing"),
        (plain().replace(b"1 1 0", b"1 1 0 0"), "more values"),
        (plain().replace(b"float y", b"real y"), 'line 5: "real"'),
        (plain().replace(b"float y", b"float w"), "x, y and z"),
        (plain().replace(b"face 1", b"face 4000000000"), "element face 4000000000"),
        (plain().replace(b"3 0 1 2", b"4000000000 0 1 2"), "list vertex_indices"),
        (plain().replace(b"property list", b"property\xc2\xa0list"), "no list named vertex_indices"),
        (plain().replace(b"ascii", b"binary"), "format line"),
    ],
)
def test_errors_name_the_place(server, file, words):
    send(server, file).problem(400, words, code="invalid_file")


def test_the_vertex_limit(start_server):
    send(start_server("--max-vertices", 3), plain()).problem(413, "max-vertices")


@every_encoding
def test_a_file_cut_short_is_refused(server, encoding):
    file = scan(encoding)
    for size in range(len(file) - (encoding == "ascii")):
        assert send(server, file[:size]).status in (400, 415), size
