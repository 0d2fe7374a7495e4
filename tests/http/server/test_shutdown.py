"""What follows SIGTERM: the delay, the grace, and a second signal."""

import http.client
import signal

import numpy as np
import pytest
from client import TIMEOUT, read_reply, to_bytes
from meshes import assert_close, obj_text
from test_load import SMALL, head, until

BODY = to_bytes(SMALL)
REQUEST = head("/v1/deform", len(BODY)) + BODY
FOR_EVER = 100000


def terminate(server):
    server.process.send_signal(signal.SIGTERM)
    until(lambda: server.get("/readyz").status == 503)


def begin_upload(server):
    """A connection whose request the server has accepted, and which has yet to send BODY."""
    connection = server.connect()
    connection.sendall(head("/v1/deform", len(BODY))[:-2] + b"Expect: 100-continue\r\n\r\n")
    assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
    return connection


def begin_stream(connection):
    """A reply of 48 MB, more than the sockets hold, and the frames that it must have."""
    vertices = np.random.default_rng(1).random((20000, 3)).round(3)
    moves = np.arange(200)[:, None, None] * np.array([0.01, 0, 0])
    take = {"mesh": {"obj": obj_text(vertices, []).decode()}, "landmarks": [0, 1, 2, 3], "format": "f32"}
    body = to_bytes({**take, "kernel": "linear", "frames": vertices[:4] + moves})
    connection.sendall(head("/v1/animate", len(body)) + body)
    response = http.client.HTTPResponse(connection)
    response.begin()
    assert response.status == 200, response.read()
    return response, vertices + moves


def assert_whole(response, frames):
    with response:
        assert np.abs(np.frombuffer(response.read(), "<f4").reshape(frames.shape) - frames).max() < 1e-4


def test_during_the_delay_only_readiness_fails_and_connections_close(start_server, run_facewarp):
    server = start_server("--shutdown-delay", FOR_EVER)
    with server.connect() as kept, server.connect() as streaming:
        kept.sendall(REQUEST)
        assert read_reply(kept).ok().headers["Connection"] != "close"
        stream = begin_stream(streaming)
        terminate(server)
        server.get("/readyz").problem(503, code="shutting_down")
        assert_whole(*stream)
        with server.connect() as fresh:
            for connection in kept, streaming, fresh:
                connection.sendall(REQUEST)
                reply = read_reply(connection)
                assert_close(reply.vertices(), [[1, 2, 3]])
                assert reply.headers["Connection"] == "close" and connection.recv(1) == b""
    assert run_facewarp("health", "--port", server.port).returncode == 0


@pytest.mark.parametrize("delay", [0, 1])
def test_the_grace_follows_the_delay_and_finishes_what_is_open(start_server, delay):
    server = start_server("--shutdown-delay", delay, "--shutdown-grace", FOR_EVER)
    with server.connect(), begin_upload(server) as upload, server.connect() as streaming:
        stream = begin_stream(streaming)
        terminate(server)
        until(lambda: server.get("/v1/info").status == 503)
        server.get("/healthz").ok()
        upload.sendall(BODY)
        assert_close(read_reply(upload).vertices(), [[1, 2, 3]])
        assert_whole(*stream)
        assert server.process.wait(TIMEOUT) == 0


@pytest.mark.parametrize("delay", [0, FOR_EVER])
@pytest.mark.parametrize("second", [signal.SIGTERM, signal.SIGINT])
def test_a_second_signal_ends_the_waiting(start_server, delay, second):
    server = start_server("--shutdown-delay", delay, "--shutdown-grace", FOR_EVER, "--idle-timeout", FOR_EVER)
    with begin_upload(server):
        terminate(server)
        server.process.send_signal(second)
        assert server.process.wait(TIMEOUT) == 0
