"""Requests that must succeed, with the right answer."""

from __future__ import annotations

import hashlib
import http.client
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from .caller import Caller, Request
from .scene import PACKERS, Mesh, Scene, Warp, assert_vertices, padding


def some_warp(caller: Caller, side: int = 6) -> Warp:
    """Half of the landmark sets recur, and so may be cached."""
    return Warp(caller.random, side, int(caller.random.integers(caller.choose([8, 1 << 30]))))


def deform_request(mesh: Mesh, warp: Warp) -> Request:
    return Request.json("deform", mesh=mesh.id, displacements=warp.moves, **warp.fields)


def check_deform(caller: Caller, request: Request, mesh: Mesh, warp: Warp) -> None:
    at = mesh.vertices
    assert_vertices(caller.ask(request).ok().body, len(at), lambda i: at[i] + warp.motion(at[i]), caller.random)


def deform_stored(caller: Caller, mesh: Mesh) -> None:
    warp = some_warp(caller)
    check_deform(caller, deform_request(mesh, warp), mesh, warp)


def deform_sent(caller: Caller, mesh: Mesh, padded_by: float = 0, coding: str | None = None) -> None:
    warp = some_warp(caller)
    request = Request.form("deform", [*padding(padded_by), mesh.file], displacements=warp.moves, **warp.fields)
    check_deform(caller, packed(request, coding) if coding else request, mesh, warp)


def packed(request: Request, coding: str) -> Request:
    """Each piece is a member of its own, so a piece that repeats is packed once."""
    members = {piece: PACKERS[coding](piece) for piece in set(request.pieces)}
    body = b"".join(members[piece] for piece in request.pieces)
    return replace(request, pieces=[body], headers={**request.headers, "Content-Encoding": coding})


def deform_small(caller: Caller, scene: Scene) -> None:
    deform_stored(caller, scene.small)


def deform_medium(caller: Caller, scene: Scene) -> None:
    deform_sent(caller, scene.medium)


def deform_packed(caller: Caller, scene: Scene) -> None:
    deform_sent(caller, scene.cloth, coding=caller.choose(list(PACKERS)))


def deform_large_stored(caller: Caller, scene: Scene) -> None:
    deform_stored(caller, scene.large)


def deform_large_sent(caller: Caller, scene: Scene) -> None:
    deform_sent(caller, scene.large)


def deform_dense(caller: Caller, scene: Scene) -> None:
    """Fills the solver cache. An affine term reproduces affine motion, so the client need not solve anything."""
    points = caller.random.uniform(-1, 1, (caller.random.integers(300, 1200), 3)).round(4)
    factor, at = caller.choose([0.125, -0.25]), scene.small.vertices
    fields = {"kernel": caller.choose(["linear", "thin_plate", "cubic"]), "format": "f32"}
    request = Request.json("deform", mesh=scene.small.id, landmarks=points, displacements=factor * points, **fields)
    assert_vertices(caller.ask(request).ok().body, len(at), lambda i: (1 + factor) * at[i], caller.random)


def check_reference(caller: Caller, scene: Scene, operation: str) -> None:
    fields, expected = caller.choose(scene.references[operation])
    is_same = caller.ask(Request.json(operation, **fields)).ok().body == expected
    assert is_same, "wrong answer: it differs from the idle server's"


def deform_surface(caller: Caller, scene: Scene) -> None:
    check_reference(caller, scene, "deform")


def transfer(caller: Caller, scene: Scene) -> None:
    check_reference(caller, scene, "transfer")


def rig(caller: Caller, scene: Scene) -> None:
    check_reference(caller, scene, "rig")


def wrap(caller: Caller, scene: Scene) -> None:
    check_reference(caller, scene, "wrap")


def use_rigged_head(caller: Caller, scene: Scene) -> None:
    check_reference(caller, scene, caller.choose(["landmarks", "preview", "shapes", "animate"]))


def blend(caller: Caller, scene: Scene) -> None:
    mix, base = list(zip(scene.expressions, caller.random.random(3))), scene.medium.vertices
    sources = [{"mesh": mesh.id, "strength": strength} for mesh, strength in mix]
    reply = caller.ask(Request.json("blend", mesh=scene.medium.id, sources=sources, combine="add", format="f32"))

    def expected(i: np.ndarray) -> np.ndarray:
        return base[i] + sum(strength * (mesh.vertices[i] - base[i]) for mesh, strength in mix)

    assert_vertices(reply.ok().body, len(base), expected, caller.random)


def refit(caller: Caller, scene: Scene) -> None:
    request = Request.json("refit", mesh=scene.cloth.id, before=scene.medium.id, after=scene.grown.id, format="f32")
    at = scene.cloth.vertices
    assert_vertices(caller.ask(request).ok().body, len(at), lambda i: 1.5 * at[i], caller.random)


def animate_request(mesh: Mesh, warp: Warp, frame_count: int) -> Request:
    """Frame k has k / frame_count of the warp's motion."""
    frames = [(warp.points + k / frame_count * warp.moves).round(8) for k in range(frame_count)]
    return Request.json("animate", mesh=mesh.id, frames=frames, **warp.fields)


def check_stream(caller: Caller, mesh: Mesh, frame_count: int, pause: float) -> None:
    warp, at = some_warp(caller, 3), mesh.vertices
    some = caller.random.integers(len(at), size=50)
    motion = warp.motion(at[some])

    def read(response: http.client.HTTPResponse) -> bytes:
        assert response.length == frame_count * 12 * len(at)
        for k in range(frame_count):
            frame = response.read(12 * len(at))
            assert len(frame) == 12 * len(at), f"the stream broke off in frame {k}"
            error = np.abs(np.frombuffer(frame, "<f4").reshape(-1, 3)[some] - at[some] - k / frame_count * motion).max()
            assert error < 1e-4, f"wrong answer: frame {k} is off by {error}"
            time.sleep(pause)
        return b""

    caller.ask(animate_request(mesh, warp, frame_count), read).ok()


def animate(caller: Caller, scene: Scene) -> None:
    check_stream(caller, scene.medium, int(caller.random.integers(2, 200)), 0)


def animate_read_slowly(caller: Caller, scene: Scene) -> None:
    check_stream(caller, scene.medium, 150, 0.03)


def store_fetch_delete(caller: Caller, scene: Scene) -> None:
    mesh = scene.large if caller.random.random() < 0.05 else scene.medium
    pieces = [b"# %d\n" % caller.random.integers(1 << 62), mesh.file]
    digest = hashlib.sha256(pieces[0])
    digest.update(mesh.file)
    path = f"/v1/meshes/{digest.hexdigest()}"
    assert caller.ask(Request("/v1/meshes", pieces)).json()["id"] == digest.hexdigest()
    file = caller.ask(Request(path, method="GET")).ok().body
    is_same = len(file) == sum(map(len, pieces)) and file.startswith(pieces[0]) and file.endswith(mesh.file)
    assert is_same, "wrong answer: the download differs from the upload"
    caller.ask(Request(path, method="DELETE")).ok()
    caller.ask(Request(path, method="GET")).problem(404)


def body_nearly_fills(caller: Caller, scene: Scene) -> None:
    deform_sent(caller, scene.small, padded_by=0.75 * scene.memory)


def work_nearly_fills(caller: Caller, scene: Scene) -> None:
    """The body is small, so its need shows only once a worker has it."""
    deform_sent(caller, scene.small, padded_by=0.75 * scene.memory, coding="zstd")


# How often each is drawn
WEIGHTS: dict[Callable[[Caller, Scene], None], float] = {
    deform_small: 30,
    deform_medium: 8,
    deform_packed: 5,
    deform_large_stored: 2,
    deform_large_sent: 1,
    deform_dense: 3,
    deform_surface: 4,
    transfer: 2,
    rig: 0.5,
    wrap: 0.3,
    use_rigged_head: 2,
    blend: 8,
    refit: 3,
    animate: 3,
    animate_read_slowly: 0.5,
    store_fetch_delete: 3,
}
GIANTS = [body_nearly_fills, work_nearly_fills]
