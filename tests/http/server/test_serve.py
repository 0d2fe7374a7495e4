"""The command line, the limits and the server's life."""

import re
import select
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest
from client import read_reply, to_json
from meshes import DOME, LANDMARKS, MOVES, TRIANGLE, VERTICES, assert_close, obj_text, shift

WARP = {"mesh": DOME, "landmarks": LANDMARKS, "displacements": MOVES, "kernel": "gaussian", "precision": 17}


def endless_request():
    """Far more work than any test waits for, in little memory: every puff covers the whole cloud."""
    cloud = {"obj": "".join(f"v {i} 0 0\n" for i in range(100000))}
    body = to_json({"mesh": cloud, "weights": {"strokes": [{"points": [0] * 100000, "radius": 1e6}]}})
    return b"POST /v1/weights HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % len(body) + body


def peak_memory(server):
    """The most bytes that the server has had resident."""
    return int(re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{server.process.pid}/status").read_text())[1]) << 10


def test_version_and_help(run_facewarp, server):
    assert run_facewarp("--version").stdout == f"facewarp {server.get('/v1/info').json()['version']}\n"
    assert "serve" in run_facewarp("--help").stdout
    result = run_facewarp("serve", "--help")
    assert result.returncode == 0 and re.search(r"--max-body SIZE, FACEWARP_MAX_BODY\n.*512M", result.stdout)


@pytest.mark.parametrize(
    "arguments, env, words",
    [
        ([], {}, "Usage"),
        (["sevre"], {}, '"sevre"'),
        (["serve", "--prot", "0"], {}, "no flag --prot"),
        (["serve", "--verbose"], {}, "no flag --verbose"),
        (["serve", "--port"], {}, "--port needs a value"),
        (["serve", "--port", "65536"], {}, "--port"),
        (["serve", "--workers=1.5"], {}, "--workers"),
        (["serve", "--max-body", "5 parsecs"], {}, "--max-body"),
        (["serve", "--vector-path", "mmx"], {}, "portable"),
        (["serve"], {"FACEWARP_QUEUE": "many"}, "FACEWARP_QUEUE"),
    ],
)
def test_usage_errors(run_facewarp, arguments, env, words):
    result = run_facewarp(*arguments, env=env)
    assert result.returncode == 2 and words in result.stderr and not result.stdout


def test_failures_to_start_name_the_cause(run_facewarp, server, tmp_path):
    (tmp_path / "file").touch()
    for port, store, word in (server.port, tmp_path / "store", str(server.port)), (0, tmp_path / "file", "/file"):
        result = run_facewarp("serve", "--port", port, "--store", store)
        assert result.returncode == 1 and word in result.stderr


def test_defaults(server):
    limits = {"max_body": 512 << 20, "max_json": 512 << 20, "max_json_depth": 32, "max_vertices": 20000000}
    assert {**limits, "max_landmarks": 10000}.items() <= server.get("/v1/info").json()["limits"].items()
    assert server.host == "127.0.0.1"


def test_flags_win_over_variables(start_server, tmp_path):
    env = {"FACEWARP_WORKERS": "5", "FACEWARP_MAX_BODY": "1.5MiB", "FACEWARP_QUEUE": "", "XDG_DATA_HOME": str(tmp_path)}
    server = start_server("--workers=2", env=env, store=False)
    info = server.get("/v1/info").json()
    assert (info["workers"], info["limits"]["max_body"], info["limits"]["queue"]) == (2, 3 << 19, 256)
    mesh_id = server.upload(TRIANGLE)
    assert any((tmp_path / "facewarp").rglob(f"*{mesh_id[2:]}*"))


def test_the_portable_path_without_a_cache_agrees(start_server, server):
    plain = start_server("--vector-path", "portable", "--solver-cache", 0)
    assert plain.get("/v1/info").json()["vector_path"] == "portable"
    for _ in range(2):
        reply = plain.post("/v1/deform", WARP)
        assert reply.headers["Facewarp-Cache"] == "miss"
        assert_close(reply.vertices(), server.post("/v1/deform", WARP).vertices(), 1e-10)


def padded(size):
    return to_json({"mesh": {"vertices": [[0, 0, 0]]}, **shift()}).ljust(size)


def nested(depth):
    report = []
    for _ in range(depth - 3):
        report = [report]
    return {"mesh": {"vertices": [[0, 0, 0]], "report": report}, **shift()}


@pytest.mark.parametrize(
    "flag, limit, request_of",
    [
        ("max-body", 1000, padded),
        ("max-json", 1000, padded),
        ("max-json-depth", 6, nested),
        ("max-vertices", 5, lambda count: {"mesh": {"vertices": VERTICES[:count]}, **shift()}),
        ("max-vertices", 5, lambda count: {"mesh": {"obj": obj_text(VERTICES[:count]).decode()}, **shift()}),
        ("max-landmarks", 5, lambda count: {**WARP, "landmarks": LANDMARKS[:count], "displacements": MOVES[:count]}),
    ],
)
def test_limits_are_exact_and_named(start_server, flag, limit, request_of):
    server = start_server(f"--{flag}", limit)
    server.post("/v1/deform", request_of(limit + 1)).problem(413, flag, str(limit))
    server.post("/v1/deform", request_of(limit)).ok()


def test_a_large_upload_hears_its_refusal(start_server):
    server = start_server("--max-body", "64K", "--max-json", "1K")
    for body in bytes(8 << 20), iter([bytes(1 << 20)] * 8):
        server.request("POST", "/v1/meshes", body).problem(413, "max-body")
    announced = b"POST /v1/meshes HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99999999999\r\n\r\n"
    server.raw(announced).problem(413, "max-body")
    server.multipart("/v1/deform", {"request": padded(1025)}).problem(413, "max-json")
    server.multipart("/v1/deform", {"mesh": obj_text(VERTICES), "request": shift(np.ones(3))}).ok()


def test_a_full_queue_refuses_and_a_shutdown_answers_the_rest(start_server):
    server = start_server("--workers", 1, "--queue", 0, "--shutdown-grace", 0)
    request = endless_request()
    with ExitStack() as stack:
        connections = [stack.enter_context(server.connect()) for _ in range(2)]
        for connection in connections:
            connection.sendall(request)
        (refused,) = select.select(connections, [], [], 60)[0]
        reply = read_reply(refused)
        reply.problem(429, "queue")
        assert int(reply.headers["Retry-After"]) > 0
        server.get("/healthz").ok()
        server.stop()
        connections.remove(refused)
        read_reply(connections[0]).problem(503)


def test_deadlines_for_work_and_for_silence(start_server):
    server = start_server("--job-timeout", 1, "--idle-timeout", 2)
    with server.connect() as silent:
        server.raw(endless_request()).problem(503, code="deadline_exceeded")
        assert silent.recv(1) == b""
