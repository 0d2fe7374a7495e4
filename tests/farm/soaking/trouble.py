"""Requests that must be refused, and clients that misbehave."""

from __future__ import annotations

import select
import socket
import struct
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from .caller import PATIENCE, Caller, Request
from .good import animate_request, deform_request, packed, some_warp
from .scene import MIB, Scene, padding


def bad_json(caller: Caller, scene: Scene) -> None:
    request = deform_request(scene.small, some_warp(caller))
    text = request.pieces[0]
    caller.ask(replace(request, pieces=[text[: caller.random.integers(1, len(text))]])).problem(400)


def bad_multipart(caller: Caller, scene: Scene) -> None:
    request = Request.form("deform", [scene.cloth.file])
    caller.ask(replace(request, pieces=request.pieces[:-1])).problem(400)


def bad_file(caller: Caller, scene: Scene) -> None:
    flaw = caller.choose([b"f 1 2 99999999\n", b"v 1 x 2\n"])
    caller.ask(Request("/v1/meshes", [scene.medium.file, flaw])).problem(400)


def bad_packing(caller: Caller, scene: Scene) -> None:
    request = packed(Request("/v1/meshes", [scene.small.file]), caller.choose(["gzip", "zstd"]))
    caller.ask(replace(request, pieces=[request.pieces[0][:-9]])).problem(400, "cut off")


def unknown_id(caller: Caller, scene: Scene) -> None:
    sources = [{"mesh": caller.random.bytes(32).hex()}]
    caller.ask(Request.json("blend", mesh=scene.small.id, sources=sources)).problem(404)


def ambiguous_framing(caller: Caller, scene: Scene) -> None:
    header = caller.choose([{"Transfer-Encoding": "chunked"}, {"content-length": "3"}])
    assert caller.ask(Request("/v1/meshes", [b"0\r\n\r\n"], header)).status == 400
    assert not caller.connection, "the connection was kept"


def past_max_body(caller: Caller, scene: Scene) -> None:
    request = Request("/v1/meshes", padding(scene.memory + MIB), {"Expect": "100-continue"})
    caller.ask(request).problem(413, "--max-body")


def past_max_body_unasked(caller: Caller, scene: Scene) -> None:
    """With no Expect, the client is well into its body before it looks for a reply."""
    request = Request("/v1/meshes", padding(scene.memory + MIB))
    connection = caller.begin(request)
    for piece in request.pieces[:16]:
        connection.sendall(piece)
    caller.receive().problem(413, "--max-body")


def body_never_fits(caller: Caller, scene: Scene) -> None:
    request = Request("/v1/meshes", padding(0.98 * scene.memory), {"Expect": "100-continue"})
    caller.ask(request).problem(413, "--memory")


def work_never_fits(caller: Caller, scene: Scene) -> None:
    points = caller.random.random((int((scene.memory / 7) ** 0.5), 3)).round(4)  # the matrix takes 8n² bytes
    request = Request.json("deform", mesh=scene.small.id, landmarks=points, targets=points, kernel="linear")
    caller.ask(request).problem(413, "--memory")


def leave(caller: Caller) -> None:
    is_reset = caller.choose([False, True])
    caller.connect().setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", is_reset, 0))
    caller.hang_up()
    caller.count("reset" if is_reset else "closed")


def leave_mid_upload(caller: Caller, scene: Scene) -> None:
    file = caller.choose([scene.medium, scene.large]).file
    caller.begin(Request("/v1/meshes", [file])).sendall(memoryview(file)[: caller.random.integers(len(file))])
    leave(caller)


def leave_while_queued(caller: Caller, scene: Scene) -> None:
    caller.send(deform_request(scene.large, some_warp(caller)))
    time.sleep(caller.random.uniform(0, 0.1))
    leave(caller)


def leave_while_running(caller: Caller, scene: Scene) -> None:
    """A long job, left at about the time that the queue has lately taken."""
    wait = caller.ask(deform_request(scene.large, some_warp(caller))).ok().headers["Server-Timing"]
    caller.send(deform_request(scene.large, some_warp(caller, 30)))
    time.sleep(float(wait.split(",")[0].removeprefix("queue;dur=")) / 1000 + caller.random.uniform(0, 0.2))
    leave(caller)


def leave_while_rigging(caller: Caller, scene: Scene) -> None:
    """The comment makes it a head that no cache knows."""
    caller.send(Request.form("rig", [b"# %d\n" % caller.random.integers(1 << 62), scene.head], format="fbx"))
    time.sleep(caller.random.uniform(0, 2))
    leave(caller)


def leave_mid_stream(caller: Caller, scene: Scene) -> None:
    request = animate_request(scene.medium, some_warp(caller, 3), 400)
    caller.ask(request, lambda response: response.read(caller.random.integers(1, 12 * MIB))).ok()
    leave(caller)


def drip(caller: Caller, scene: Scene) -> None:
    """Sends a header or a body byte by byte, until the server has had enough."""
    opening = caller.choose([b"GET /healthz HTTP/1.1\r\nX-Slow: ", Request("/v1/meshes", [scene.medium.file]).head()])
    caller.hang_up()
    connection, deadline = caller.connect(), time.monotonic() + PATIENCE
    connection.sendall(opening)
    watch = select.poll()
    watch.register(connection, select.POLLIN)
    with suppress(ConnectionError):
        while not watch.poll(500):
            assert time.monotonic() < deadline, "a dripping client was never cut off"
            connection.send(b"v")
    caller.hang_up()
    caller.count("cut")


WEIGHTS: dict[Callable[[Caller, Scene], None], float] = {
    bad_json: 3,
    bad_multipart: 2,
    bad_file: 2,
    bad_packing: 1,
    unknown_id: 2,
    ambiguous_framing: 1,
    past_max_body: 1,
    past_max_body_unasked: 0.5,
    body_never_fits: 1,
    work_never_fits: 0.2,
    leave_mid_upload: 2,
    leave_while_queued: 2,
    leave_while_running: 0.3,
    leave_while_rigging: 0.3,
    leave_mid_stream: 1,
    drip: 0.2,
}
