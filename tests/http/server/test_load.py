"""The server under pressure: memory, clients that leave or drip, too many connections, large jobs beside small."""

import select
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import numpy as np
import pytest
from client import TIMEOUT, read_reply, to_bytes
from conftest import ROOT
from meshes import assert_close, obj_text
from scrape import Scrape

SMALL = {"mesh": {"vertices": [[0, 0, 0]]}, "landmarks": [0], "displacements": [[1, 2, 3]], "kernel": "gaussian"}
RNG = np.random.default_rng(1)


def head(path, size):
    return f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {size}\r\n\r\n".encode()


def start(server, request):
    connection, body = server.connect(), to_bytes(request)
    connection.sendall(head("/v1/deform", len(body)) + body)
    return connection


def warp(mesh, landmarks, **fields):
    points = RNG.random((landmarks, 3))
    return {"mesh": mesh, "landmarks": points, "displacements": 0.01 * points, "format": "f32", **fields}


def long_job(server, vertices=400_000):
    """Minutes of one core's work at the full size, in steps that can be cancelled."""
    mesh = server.upload(obj_text(RNG.random((vertices, 3)).round(4), []))
    return warp(mesh, 600, kernel="layered", layers=24, c=0.05)


def until(condition):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def occupy(server, job):
    """A connection whose job has begun. Where the last request still holds the only place, the job is sent again."""
    while True:
        connection = start(server, job)
        while not select.select([connection], [], [], 0.1)[0]:
            if Scrape(server)("cache_misses_total", cache="solver") > 0:
                return connection
        with connection:
            read_reply(connection).problem(429)


def is_closed(connection):
    try:
        return bool(select.select([connection], [], [], 0)[0]) and connection.recv(1, socket.MSG_PEEK) == b""
    except ConnectionError:
        return True


def test_work_that_can_never_fit_names_the_option(start_server):
    server = start_server("--memory", "16M")
    server.post("/v1/deform", warp(SMALL["mesh"], 2000, kernel="linear")).problem(413, "--memory")
    server.raw(head("/v1/meshes", 20 << 20)).problem(413, "--memory")
    assert_close(server.post("/v1/deform", SMALL).vertices(), [[1, 2, 3]])


def test_work_that_cannot_fit_now_is_told_to_retry(start_server):
    server = start_server("--memory", "16M")
    padded = b"v 0 0 0\n#" + b" " * (4 << 20)
    with server.connect() as upload:
        upload.sendall(head("/v1/meshes", 12 << 20))
        until(lambda: server.request("POST", "/v1/meshes", padded).status == 429)
        assert server.request("POST", "/v1/meshes", padded).headers["Retry-After"] == "1"
        server.post("/v1/deform", SMALL).ok()
    until(lambda: server.request("POST", "/v1/meshes", padded).status in (200, 201))


def test_caches_yield_to_work(start_server):
    server = start_server("--memory", "16M")
    for _ in range(6):
        server.post("/v1/deform", warp(SMALL["mesh"], 800, kernel="linear")).ok()
    cache = server.get("/v1/info").json()["solver_cache"]
    assert 1 <= cache["entries"] <= 3 and cache["bytes"] < 16 << 20


@pytest.fixture
def one_slow_worker(start_server):
    return lambda *flags: start_server("--workers", 1, "--vector-path", "portable", *flags)


def test_a_small_job_passes_any_number_of_large_ones(one_slow_worker):
    server = one_slow_worker()
    job = long_job(server)
    with ExitStack() as stack:
        large = [stack.enter_context(start(server, job)) for _ in range(12)]
        until(lambda: Scrape(server)("queue_length") == 11)
        head = (ROOT / "api/examples/meshes/head.obj").read_bytes()
        assert len(server.multipart("/v1/landmarks", {"mesh": ("head.obj", head)}).json()["landmarks"]) == 68
        assert not select.select(large, [], [], 0)[0]


def test_large_jobs_that_fit_only_one_at_a_time_all_finish(start_server):
    server = start_server("--memory", "32M", "--workers", 3)
    jobs = [warp(SMALL["mesh"], 1400, kernel="linear") for _ in range(5)]  # 15 MiB each
    with ExitStack() as stack:
        connections = [stack.enter_context(start(server, job)) for job in jobs]
        replies = [read_reply(connection).ok() for connection in connections]
    assert [reply.body for reply in replies] == [server.post("/v1/deform", job).body for job in jobs]


def test_a_job_stops_when_its_client_leaves(one_slow_worker):
    server = one_slow_worker("--queue", 0)
    mesh = server.upload(b"v 0.5 0.25 0.75\n" * 2_000_000)
    with occupy(server, warp(mesh, 2500, kernel="layered", layers=24, c=0.05)):
        server.post("/v1/deform", SMALL).problem(429, "queue")
    until(lambda: server.post("/v1/deform", SMALL).status == 200)


def test_a_client_that_only_finished_sending_gets_its_answer(one_slow_worker):
    server = one_slow_worker()
    with start(server, long_job(server, 40_000)) as connection:
        connection.shutdown(socket.SHUT_WR)
        assert len(read_reply(connection).ok().body) == 12 * 40_000


@pytest.mark.parametrize("opening", [b"GET /healthz HTTP/1.1\r\nX-Slow: ", head("/v1/meshes", 100_000)])
def test_a_dripping_client_is_cut_off(start_server, opening):
    server = start_server("--idle-timeout", 1)
    with server.connect() as connection:
        connection.sendall(opening)
        until(lambda: is_closed(connection) or not connection.send(b"v"))


def test_a_client_that_stalls_in_a_refused_upload_still_reads_why(start_server):
    server = start_server("--max-body", "64K")
    with ExitStack() as stack:
        for _ in range(300):  # more than the server keeps listening to; the last is the one that goes on
            connection = stack.enter_context(server.connect())
            connection.sendall(head("/v1/meshes", 32 << 20))
            assert connection.recv(1, socket.MSG_PEEK)
        time.sleep(2.5)
        connection.sendall(bytes(32 << 20))
        read_reply(connection).problem(413, "--max-body")


def test_an_idle_connection_makes_room_for_a_new_one(start_server):
    server = start_server("--max-connections", 2)
    with server.connect() as oldest, server.connect() as newer:
        until(lambda: server.post("/v1/deform", SMALL).status == 200)
        assert is_closed(oldest) and not is_closed(newer)


def test_past_the_connection_limit_work_is_refused_and_health_answers(one_slow_worker):
    server = one_slow_worker("--max-connections", 1)
    with occupy(server, long_job(server)):
        server.post("/v1/deform", SMALL).problem(429, "--max-connections")
        server.get("/healthz").ok()


def test_a_short_soak():
    command = [sys.executable, "-B", ROOT / "tests/farm/soak.py", "--seconds", "20"]
    result = subprocess.run(command, capture_output=True, text=True)  # each of its waits has a limit
    assert result.returncode == 0 and result.stdout.endswith("passed\n"), result.stdout + result.stderr
