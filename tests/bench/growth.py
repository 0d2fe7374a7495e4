"""Each operation at one size and at ten times that, on the sample heads, with nothing cached but the stored meshes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import numpy as np
from harness import Reply, Server, best_of, milliseconds, print_table, require, serve
from heads import Floats, Head, f32_vertices, refined, sample

VERTICES = 20_000
SHAPES = 10
FRAMES = 100
LARGEST_REPLY = 10 * 12 * VERTICES * FRAMES

Job = tuple[Callable[[], Reply], Callable[[Reply], bool]]


@cache
def head_of(scale: int) -> Head:
    return refined(sample("head", "smile"), scale * VERTICES)


def smile_of(head: Head) -> Floats:
    return head.motions["smile"]


def gives(expected: Floats, rows: np.ndarray | slice = slice(None)) -> Callable[[Reply], bool]:
    return lambda reply: np.allclose(f32_vertices(reply)[rows], expected[rows], atol=1e-3)


def warp_fields(server: Server, head: Head, kernel: str) -> dict[str, object]:
    return {"mesh": server.store(head.obj()), "landmarks": head.landmarks, "kernel": kernel, "format": "f32"}


def deform(server: Server, head: Head, kernel: str) -> Job:
    fields = {**warp_fields(server, head, kernel), "displacements": smile_of(head)[head.landmarks]}
    return lambda: server.post("deform", **fields), gives(head.vertices + smile_of(head), head.landmarks)


def round_trip(format: str, server: Server, scale: int) -> Job:
    head = head_of(scale)

    def moved(mesh: object, by: float, to: str) -> Reply:
        landmarks = [{"vertex": 0, "displacement": [by] * 3}]
        return server.post("deform", mesh=mesh, landmarks=landmarks, kernel="linear", format=to)

    def has_moved(reply: Reply) -> bool:
        return np.allclose(f32_vertices(moved(reply.body, 0, "f32")).max(axis=0), head.vertices.max(axis=0) + 1)

    file = moved(head.obj(), 0, format).body
    return lambda: moved(file, 1, format), has_moved


def blend(server: Server, head: Head, count: int) -> Job:
    source = {"mesh": server.store(head.moved(smile_of(head)).obj())}
    fields = {"mesh": server.store(head.obj()), "sources": [source] * count, "format": "f32"}
    return lambda: server.post("blend", **fields), gives(head.vertices + smile_of(head))


def weights(server: Server, head: Head) -> Job:
    strokes = [{"points": head.landmarks, "radius": 2, "flow": 1}]
    fields = {"mesh": server.store(head.obj()), "weights": {"strokes": strokes}}
    return lambda: server.post("weights", **fields), lambda r: np.take(r.json()["weights"], head.landmarks).min() > 0.99


def refit(server: Server, head: Head) -> Job:
    before, after = server.store(head.obj()), server.store(head.moved(np.ones(3)).obj())
    coat = head.moved(0.01 * head.vertices)
    fields = {"mesh": server.store(coat.obj()), "before": before, "after": after, "format": "f32"}
    return lambda: server.post("refit", **fields), gives(coat.vertices + 1)


def animate(server: Server, head: Head, count: int) -> Job:
    at = head.landmarks
    frames = head.vertices[at] + np.linspace(0, 1, count)[:, None, None] * smile_of(head)[at]
    fields = {**warp_fields(server, head, "layered"), "frames": frames}

    def follows(reply: Reply) -> bool:
        return np.allclose(np.frombuffer(reply.body, "<f4").reshape(count, -1, 3)[:, at], frames, atol=1e-3)

    return lambda: server.post("animate", **fields), follows


def transfer(server: Server, scale: int, count: int) -> Job:
    source, target = head_of(scale), refined(sample("other_head"), scale * VERTICES)
    smile = server.store(source.moved(smile_of(source)).obj())
    fields = {
        "source": server.store(source.obj()),
        "source_landmarks": source.landmarks,
        "shapes": [{"name": f"smile{i}", "mesh": smile} for i in range(count)],
        "mesh": server.store(target.obj()),
        "landmarks": target.landmarks,
    }
    corner = np.linalg.norm(smile_of(source)[source.landmarks], axis=1).argmax()

    def smiles(reply: Reply) -> bool:
        last = [{"shape": f"smile{count - 1}"}]
        motion = f32_vertices(server.post("blend", mesh=reply.body, sources=last, format="f32")) - target.vertices
        return np.linalg.norm(motion[target.landmarks], axis=1)[corner] > 0.01 * np.ptp(target.vertices[:, 1])

    return lambda: server.post("transfer", **fields), smiles


JOBS: dict[tuple[str, str], Callable[[Server, int], Job]] = {
    ("deform, layered", "vertices"): lambda server, scale: deform(server, head_of(scale), "layered"),
    ("deform, surface", "vertices"): lambda server, scale: deform(server, head_of(scale), "surface"),
    **{
        (f"deform, {name} in and out", "vertices"): partial(round_trip, name)
        for name in ("obj", "json", "glb", "ply", "stl")
    },
    ("blend", "vertices"): lambda server, scale: blend(server, head_of(scale), SHAPES),
    ("blend", "shapes"): lambda server, scale: blend(server, head_of(1), scale * SHAPES),
    ("weights", "vertices"): lambda server, scale: weights(server, head_of(scale)),
    ("refit", "vertices"): lambda server, scale: refit(server, head_of(scale)),
    ("animate", "vertices"): lambda server, scale: animate(server, head_of(scale), FRAMES),
    ("animate", "frames"): lambda server, scale: animate(server, head_of(1), scale * FRAMES),
    ("transfer", "vertices"): lambda server, scale: transfer(server, scale, SHAPES),
    ("transfer", "shapes"): lambda server, scale: transfer(server, 1, scale * SHAPES),
}


def run() -> None:
    rows, room = [], bytearray(b"\1") * LARGEST_REPLY
    for (name, axis), job in JOBS.items():
        seconds = []
        for scale in (1, 10):
            with serve("--solver-cache", "0") as server:
                request, holds = job(replace(server, room=room), scale)
                reply = best_of(request, lambda r, holds=holds, name=name: require(holds(r), f"{name}: a wrong answer"))
            seconds.append(reply.seconds)
        rows.append([name, axis, *map(milliseconds, seconds), f"{seconds[1] / seconds[0]:.1f}"])
    print(f"The first size is {VERTICES:,} vertices, with {SHAPES} shapes or {FRAMES} frames.\n")
    print_table(["Operation", "Ten times the", "First, ms", "Then, ms", "Times as long"], rows)
