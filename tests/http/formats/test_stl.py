"""STL, in and out."""

import struct

import numpy as np
import pytest
from mesh_formats import STL_FACET, read_binary_stl, send, tilt, warnings_of
from meshes import assert_close

FACET = (
    " facet normal 0.0 0.0 1.0\n  outer loop\n"
    "   vertex 0.0 0.0 Z\n   vertex 1.0e+00 0.0 Z\n   vertex 0.0 1.0 Z\n  endloop\n endfacet\n"
)


def text(z="0"):
    solids = f"solid left eye\n{FACET}endsolid left eye\nsolid none\nendsolid\nsolid facet\n{FACET}endsolid\n"
    return solids.replace("Z", z).encode()


def binary(header=b"scan", z=0):
    facets = np.array([([0, 0, 1], [[0, 0, z], [1, 0, z], [0, 1, z]], 0x7C1F)] * 2, STL_FACET)
    return header.ljust(80) + struct.pack("<I", 2) + facets.tobytes()


@pytest.mark.parametrize("old, new", [(b"\n", b"\n"), (b"\n", b"\r\n"), (b"\n", b"\r"), (b"vertex ", b"VERTEX\t")])
def test_text_keeps_all_but_its_coordinates(server, old, new):
    assert send(server, text().replace(old, new), (0, 0, 2.5)).ok().body == text("2.5").replace(old, new)


@pytest.mark.parametrize("header", [b"scan", b"\0" * 80, b"solid head\nfacet normal 0 0 1\n", b"{", b"v 0 0 0\n"])
@pytest.mark.parametrize("padding", [b"", b"\r\n"])
def test_binary_keeps_its_header_and_attributes(server, header, padding):
    assert send(server, binary(header) + padding, (0, 0, 2.5)).ok().body == binary(header, 2.5) + padding


def test_solids_are_groups_of_three_vertices_a_facet(server):
    assert send(server, text(), format="json").json()["faces"] == [[0, 1, 2], [3, 4, 5]]
    weights = server.multipart("/v1/weights", {"mesh": ("a", text()), "weights": {"group": "left eye"}})
    assert weights.json()["weights"] == [1, 1, 1, 0, 0, 0]


@pytest.mark.parametrize("mode, expected", [("update", [0, -1, 0]), ("keep", [0, 0, 1]), ("drop", [0, 0, 0])])
def test_facet_normals(server, mode, expected):
    assert_close(read_binary_stl(tilt(server, binary(), normals=mode).body)["normal"], [expected] * 2)
    lines = tilt(server, text(), normals=mode).body.splitlines()
    assert_close(np.array([line.split()[2:] for line in lines if b"normal" in line], float), [expected] * 2)


def test_warnings(server):
    assert "attribute" in warnings_of(send(server, binary(), format="obj"))
    assert "cut short" in warnings_of(send(server, text().removesuffix(b"endsolid\n")), "missing_endsolid")
    assert "declares 2" in warnings_of(send(server, binary() + bytes(50)), "unread_data")


@pytest.mark.parametrize(
    "file, words",
    [
        (text("0,5"), 'line 4: expected a number within 1e30, not "0,5"'),
        (text().replace(b"endloop", b"vertex 1 1 0"), "line 7: expected endloop"),
        (b"solid a\nendsolid a\n", "no facets"),
        (binary(z=np.nan), "facet 0"),
        (binary(b"solid")[:-1], "declares 2 facets but ends after 1"),
        (binary()[:-1], "declares 2 facets but ends after 1"),
    ],
)
def test_errors_name_the_place(server, file, words):
    send(server, file).problem(400, words, code="invalid_file")


def test_the_vertex_limit(start_server):
    small = start_server("--max-vertices", 5)
    for file in (text(), binary()):
        send(small, file).problem(413, "max-vertices")


@pytest.mark.parametrize("file", [text(), binary(), binary(b"solid")], ids=["text", "binary", "solid"])
def test_a_file_cut_short_is_never_a_server_error(server, file):
    for size in range(len(file)):
        assert send(server, file[:size]).status in ((200, 400, 415) if file == text() else (400, 415)), size
