"""Content-Encoding of requests and Accept-Encoding for replies."""

import ctypes
import gzip
import hashlib

import numpy as np
import pytest
from client import BOUNDARY, multipart_body, to_json
from meshes import TRIANGLE, grid, obj_text, shift
from test_serve import peak_memory

ZSTD = ctypes.CDLL("libzstd.so.1")
for function in ZSTD.ZSTD_compress, ZSTD.ZSTD_decompress, ZSTD.ZSTD_getFrameContentSize:
    function.restype = ctypes.c_ssize_t


def zstd_compress(data):
    room = ctypes.create_string_buffer(2 * len(data) + 100)
    size = ZSTD.ZSTD_compress(room, ctypes.c_size_t(len(room)), data, ctypes.c_size_t(len(data)), 3)
    return room.raw[:size]


def zstd_decompress(data):
    room = ctypes.create_string_buffer(ZSTD.ZSTD_getFrameContentSize(data, ctypes.c_size_t(len(data))))
    assert ZSTD.ZSTD_decompress(room, ctypes.c_size_t(len(room)), data, ctypes.c_size_t(len(data))) == len(room)
    return room.raw


PACK = {"gzip": lambda data: gzip.compress(data, 1), "zstd": zstd_compress}
UNPACK = {"gzip": gzip.decompress, "zstd": zstd_decompress, None: bytes}
MESH = obj_text(*grid(130, bulge=0.8))
REQUEST = to_json({"mesh": {"obj": TRIANGLE.decode()}, **shift()})
RAISED = b"v 0 0 1\nv 1 0 1\nv 0 1 1\nf 1 2 3\n"

each_coding = pytest.mark.parametrize("coding", PACK)


def send(server, body, coding, path="/v1/meshes"):
    return server.request("POST", path, body, {"Content-Encoding": coding})


@each_coding
@pytest.mark.parametrize("mesh", [MESH, TRIANGLE + b"# \n" * 500000], ids=["ordinary", "packs very well"])
def test_a_stored_mesh_is_the_unpacked_file(server, coding, mesh):
    pack = PACK[coding]
    members = pack(mesh[:1001]) + pack(b"") + pack(mesh[1001:])
    for body in pack(mesh), members, iter([members[:5], members[5:]]):
        mesh_id = send(server, body, coding).json()["id"]
        assert mesh_id == hashlib.sha256(mesh).hexdigest()
    assert server.get(f"/v1/meshes/{mesh_id}").body == mesh


@each_coding
def test_packed_json_and_multipart(server, coding):
    assert send(server, PACK[coding](REQUEST), coding, "/v1/deform").body == RAISED
    form = PACK[coding](multipart_body({"mesh": TRIANGLE, "request": shift()}))
    headers = {"Content-Type": f"multipart/form-data; boundary={BOUNDARY}", "Content-Encoding": coding}
    assert server.request("POST", "/v1/deform", form, headers).body == RAISED


@pytest.mark.parametrize("name", ["GZip", "x-gzip", "identity, gzip", "gzip,"])
def test_spellings(server, name):
    assert send(server, gzip.compress(REQUEST), name, "/v1/deform").body == RAISED


@pytest.mark.parametrize("name, word", [("br", '"br"'), ("deflate", '"deflate"'), ("gzip, zstd", "more than one")])
def test_other_codings_are_refused(server, name, word):
    reply = send(server, gzip.compress(TRIANGLE), name)
    reply.problem(415, word, "gzip or zstd")
    assert reply.headers["Accept-Encoding"] == "zstd, gzip"


@each_coding
def test_broken_bodies(server, coding):
    packed = PACK[coding](TRIANGLE)
    for size in range(4, len(packed)):
        send(server, packed[:size], coding).problem(400, coding, "cut off")
    send(server, packed + packed[:-1], coding).problem(400, "cut off")
    send(server, packed + b"\r\n", coding).problem(400, "2 stray bytes")
    send(server, TRIANGLE, coding).problem(400, f"not {coding}")
    send(server, packed[:4] + b"\xff" * 40, coding).problem(400, "damaged")


def test_a_wrong_gzip_checksum(server):
    packed = gzip.compress(TRIANGLE)
    send(server, packed[:-8] + bytes(4) + packed[-4:], "gzip").problem(400, "damaged")


def test_zstd_windows_and_skippable_frames(server):
    def frame(window_log):
        last_raw_block = (len(REQUEST) << 3 | 1).to_bytes(3, "little")
        return b"\x28\xb5\x2f\xfd\0" + bytes([window_log - 10 << 3]) + last_raw_block + REQUEST

    assert send(server, b"\x50\x2a\x4d\x18\2\0\0\0hi" + frame(25), "zstd", "/v1/deform").body == RAISED
    send(server, frame(26), "zstd", "/v1/deform").problem(413, "window", "32 MiB")


@each_coding
def test_limits_apply_to_the_unpacked_size(start_server, coding):
    server = start_server("--max-body", 5000, "--max-json", 1000)
    cases = ("/v1/meshes", TRIANGLE, 5000, "max-body"), ("/v1/deform", REQUEST, 1000, "max-json")
    for path, body, limit, flag in cases:
        send(server, PACK[coding](body.ljust(limit)), coding, path).ok()
        send(server, PACK[coding](body.ljust(limit + 1)), coding, path).problem(413, flag, str(limit), "unpacks")


@each_coding
def test_a_bomb_gets_no_memory(start_server, coding):
    server = start_server("--max-body", "200M")
    before = peak_memory(server)
    send(server, PACK[coding](bytes(8 << 20)) * 64, coding).problem(413, "max-body")
    assert peak_memory(server) - before < 150 << 20


@pytest.mark.parametrize(
    "accepted, coding",
    [
        ("gzip", "gzip"),
        ("ZSTD", "zstd"),
        ("gzip, zstd", "zstd"),
        ("*", "zstd"),
        ("zstd;q=0.5, gzip ; Q=0.6", "gzip"),
        ("zstd;q=0, *", "gzip"),
        ("gzip;q=0.001", "gzip"),
        ("gzip;q=0", None),
        ("gzip;q=0.5, identity", None),
        ("*;q=0", None),
        ("br", None),
        ("", None),
        ("gzip, deflate", None),
        ("gzip, deflate, br, zstd", None),
        ("gzip, deflate, identity;q=0", "gzip"),
    ],
)
def test_negotiation_on_loopback(server, accepted, coding):
    path = f"/v1/meshes/{server.upload(MESH)}"
    reply, head = (server.request(method, path, None, {"Accept-Encoding": accepted}) for method in ("GET", "HEAD"))
    assert UNPACK[coding](reply.body) == MESH and (not coding or len(reply.body) < len(MESH) / 2)
    for headers in reply.headers, head.headers:
        assert headers["Content-Encoding"] == coding and int(headers["Content-Length"]) == len(reply.body)
        assert headers["Vary"] == "Accept, Accept-Encoding"


@pytest.mark.parametrize("proxy", [{"X-Forwarded-For": "192.0.2.1"}, {"Forwarded": "for=192.0.2.1"}])
def test_a_browser_behind_a_local_proxy_gets_compression(server, proxy):
    request = {"mesh": server.upload(MESH), **shift()}
    reply = server.post("/v1/deform", request, {"Accept-Encoding": "gzip, deflate, br, zstd", **proxy})
    assert zstd_decompress(reply.body) == server.post("/v1/deform", request).body


@each_coding
def test_what_is_not_worth_packing(server, coding):
    asking = {"Accept-Encoding": coding}
    noise = np.random.default_rng(1).bytes(20000).replace(b"\n", b"").replace(b"\r", b"").replace(b"\0", b"")
    for reply in (
        server.post("/v1/deform", REQUEST, asking),
        server.post("/v1/deform", {"mesh": server.upload(MESH), "format": "f32", **shift()}, asking),
        server.get(f"/v1/meshes/{server.upload(TRIANGLE + b'# ' + noise + b' .')}", asking),
    ):
        assert "Content-Encoding" not in reply.ok().headers
    demanded = server.post("/v1/deform", REQUEST, {"Accept-Encoding": f"{coding}, *;q=0"})
    assert UNPACK[coding](demanded.body) == RAISED
