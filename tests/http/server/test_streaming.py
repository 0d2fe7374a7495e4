"""Replies that are made while they are sent, and clients that read them slowly or not at all."""

import http.client
import socket
import struct
import time

import numpy as np
import pytest
from client import read_reply, to_json
from meshes import TRIANGLE, assert_close, grid, obj_text, shift
from scrape import Scrape
from test_load import until
from test_serve import peak_memory

VERTICES, FACES = grid(100, bulge=0.8)
FRAME_SIZE = 12 * len(VERTICES)


def take_request(server, frames):
    """Asks for a take in which frame k is the mesh, raised by k."""
    request = {"mesh": server.upload(obj_text(VERTICES, FACES)), "format": "f32", "landmarks": [0]}
    request |= {"kernel": "gaussian", "polynomial": "constant"}
    body = to_json({**request, "frames": [[VERTICES[0] + (0, 0, k)] for k in range(frames)]})
    return b"POST /v1/animate HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % len(body) + body


def begin(server, frames):
    """The response, with its body unread. Closing it closes the connection."""
    request = take_request(server, frames)
    with server.connect() as connection:
        connection.sendall(request)
        response = http.client.HTTPResponse(connection)
    response.begin()
    assert response.status == 200 and response.length == frames * FRAME_SIZE
    return response


def check_frames(read, frames):
    for k in frames:
        assert np.abs(np.frombuffer(read(FRAME_SIZE), "<f4").reshape(-1, 3) - VERTICES - (0, 0, k)).max() < 1e-3


def test_a_connection_carries_one_stream_after_another(server):
    with server.connect() as connection:
        for frames in 1, 150, 2:
            connection.sendall(take_request(server, frames))
            expected = np.concatenate([VERTICES + (0, 0, k) for k in range(frames)])
            assert_close(read_reply(connection).vertices(), expected, 1e-4)


def test_a_slow_reader_costs_no_worker_no_deadline_and_little_memory(start_server):
    server = start_server("--workers", 1, "--job-timeout", 2)
    with begin(server, 100) as response:
        response.read()
    before = peak_memory(server)
    with begin(server, 2000) as response:
        check_frames(response.read, range(3))
        time.sleep(2.2)
        server.post("/v1/deform", {"mesh": {"obj": TRIANGLE.decode()}, **shift()}).ok()
        check_frames(response.read, range(3, 2000))
    assert peak_memory(server) - before < 2000 * FRAME_SIZE / 3


def test_clients_that_leave_in_mid_stream(start_server):
    server = start_server("--workers", 1, "--max-connections", 3)
    request = take_request(server, 2000)
    for attempt in range(12):
        with server.connect() as connection:
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", attempt % 2, 0))
            connection.sendall(request)
            with connection.makefile("rb") as reader:
                reader.read(attempt * 700000)
        until(lambda: Scrape(server)("http_connections") == 1)
    with begin(server, 50) as response:
        check_frames(response.read, range(50))


def test_a_reader_that_stalls_is_dropped(start_server):
    server = start_server("--idle-timeout", 2)
    with begin(server, 2000) as response:
        until(lambda: Scrape(server)("http_requests_abandoned_total", route="/v1/animate") == 1)
        with pytest.raises(http.client.IncompleteRead):
            response.read()


def test_a_shutdown_lets_a_stream_finish_within_the_grace(start_server):
    server = start_server("--shutdown-grace", 50)
    with begin(server, 500) as response:
        server.process.terminate()
        check_frames(response.read, range(500))
    server.process.wait(50)


def test_a_shutdown_cuts_stalled_and_running_streams_short(start_server):
    server = start_server("--shutdown-grace", 0)
    with begin(server, 2000) as stalled, begin(server, 50000) as running:
        running.read(FRAME_SIZE)
        server.process.terminate()
        while running.read(1 << 20):
            pass
        assert running.length > 0
        server.process.wait(50)
        with pytest.raises(http.client.IncompleteRead):
            stalled.read()
