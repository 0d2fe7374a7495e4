"""UTF-16, as Excel and PowerShell write it, gives what UTF-8 gives. And JSON may be as large as real files are."""

import json

import numpy as np
import pytest
from meshes import TRIANGLE, assert_close

LIFTED = [[0, 0, 1], [1, 0, 1], [0, 1, 1]]
PARTS = {
    "landmarks": "name\tvertex\r\nčelo\t0\r\n😀\t1\r\nc\t2\r\n",
    "targets": json.dumps(
        [{"name": n, "position": LIFTED[i]} for n, i in (("c", 2), ("čelo", 0), ("😀", 1))], ensure_ascii=False
    ),
    "weights": "weight\r\n1\r\n1\r\n1\r\n",
    "request": '{"kernel": "gaussian", "format": "json"}',
    "mesh": TRIANGLE.decode(),
}
POINTS = "".join(
    f'<point x="{x}" y="{y}" z="0" name="{n}"/>' for n, x, y in (("čelo", 0, 0), ("😀", 1, 0), ("c", 0, 1))
)


@pytest.fixture(params=["utf-16-le", "utf-16-be"])
def wide(request):
    return lambda text: ("\ufeff" + text).encode(request.param)


@pytest.mark.parametrize("name", PARTS)
def test_each_part(server, wide, name):
    assert_close(server.multipart("/v1/deform", {**PARTS, name: wide(PARTS[name])}).vertices(), LIFTED)


@pytest.mark.parametrize("declared", ["UTF-8", "UTF-16"])
def test_xml_whatever_it_declares(server, wide, declared):
    points = wide(f'<?xml version="1.0" encoding="{declared}"?><PickedPoints>{POINTS}</PickedPoints>')
    assert_close(server.multipart("/v1/deform", {**PARTS, "landmarks": points}).vertices(), LIFTED)


def test_a_body(server, wide):
    request = {"mesh": {"obj": PARTS["mesh"]}, "landmarks": [0, 1, 2], "targets": LIFTED, "kernel": "gaussian"}
    assert_close(server.post("/v1/deform", wide(json.dumps(request))).vertices(), LIFTED)


def test_materials(server, wide):
    parts = {**PARTS, "request": {"format": "gltf"}, "mesh": "mtllib a.mtl\nusemtl kůže\n" + PARTS["mesh"]}
    reply = server.multipart("/v1/deform", {**parts, "a.mtl": wide("newmtl kůže\r\nKd 1 0.5 0\r\n")})
    assert reply.json()["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] == [1, 0.5, 0, 1]


@pytest.mark.parametrize("damage", [b"0", b"\x00\xd8\n\x00", b"\0\0"], ids=["half a unit", "half a pair", "NUL"])
def test_damaged_text_is_named(server, damage):
    table = PARTS["landmarks"].encode("utf-16") + damage
    server.multipart("/v1/deform", {**PARTS, "landmarks": table}).problem(415, "part landmarks", "UTF-16")


def test_a_take_of_42_megabytes(server):
    frame = json.dumps(LIFTED).ljust(4200)
    parts = {"mesh": TRIANGLE, "landmarks": [0, 1, 2], "frames": f"[{','.join([frame] * 10000)}]", "format": "f32"}
    assert_close(server.multipart("/v1/animate", parts).vertices(), np.tile(LIFTED, (10000, 1)), 1e-6)


PLY = (
    "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
    "element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n"
)
STL = "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid\n"


@pytest.mark.parametrize("kind", ["ply", "stl", "json", "gltf"])
def test_meshes_sent_or_stored(server, wide, kind):
    converted = server.get(f"/v1/meshes/{server.upload(TRIANGLE)}", query={"format": kind}).ok()
    file = wide({"ply": PLY, "stl": STL}.get(kind) or converted.body.decode())
    assert_close(server.multipart("/v1/deform", {**PARTS, "mesh": file}).vertices(), LIFTED)
    stored = server.get(f"/v1/meshes/{server.upload(file)}")
    assert stored.body == file and stored.headers["Content-Type"] == converted.headers["Content-Type"]


def test_a_binary_stl_whose_header_is_utf_16(server):
    file = server.get(f"/v1/meshes/{server.upload(TRIANGLE)}", query={"format": "stl"}).ok().body
    mesh = "a scan".ljust(39).encode("utf-16") + file[80:]
    assert_close(server.multipart("/v1/deform", {**PARTS, "mesh": mesh}).vertices(), LIFTED)
