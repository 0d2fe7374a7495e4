"""Times transfer and the surface kernel on real heads, and on ten times their vertices. Needs ../shared/data.

Meshes are stored beforehand. A cold request is the first to a new server, so it also reads and parses them.
"""

from __future__ import annotations

import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from harness import ROOT, Reply, Server, best_of, milliseconds, print_table, require, serve
from heads import CHIN, Floats, Head, f32_vertices, ict, lip_parting, makehuman, refined, store_shapes

sys.path.append(str(ROOT / "tests" / "http"))

from gltf_files import Glb  # noqa: E402

TARGET_VERTICES = 15_000
GROWTH = 10

Request = Callable[[Server], Reply]
Check = Callable[[Reply], None]
Row = list[str]


def measure(name: str, head: Head, cache: str, request: Callable[[], Reply], check: Check) -> Row:
    def check_with_cache(reply: Reply) -> None:
        require(reply.headers["Facewarp-Cache"] == cache, f"{name}: expected a cache {cache}")
        check(reply)

    best = best_of(request, check_with_cache)
    return [name, f"{len(head.vertices):,}", milliseconds(best.seconds), f"{len(best.body) / 1e6:.1f}"]


def cold(name: str, head: Head, store: Path, request: Request, check: Check) -> Row:
    def on_a_new_server() -> Reply:
        with serve(store=store) as server:
            return request(server)

    return measure(name, head, "miss", on_a_new_server, check)


def check_shapes(reply: Reply, target: Head, names: list[str], parting: float) -> None:
    """The GLB has every shape, and its jaw opens as the source's does while the crown stays."""
    glb = Glb(reply.body)
    (mesh,) = glb.json["meshes"]
    require(mesh["extras"]["targetNames"] == names, "the GLB has other shapes than were sent")
    require(np.allclose(glb.attribute("POSITION"), target.vertices, atol=1e-5), "the GLB has another neutral head")
    jaw = glb.accessor(mesh["primitives"][0]["targets"][names.index("jawOpen")]["POSITION"])
    require(jaw[target.landmarks[CHIN], 1] < -0.03 * np.ptp(target.vertices[:, 1]), "the jaw stays shut")
    require(abs(lip_parting(target, jaw) / parting - 1) < 0.25, "the lips do not part as the source's do")
    require(np.abs(jaw[target.vertices[:, 1].argmax()]).max() < 1e-3 * np.abs(jaw).max(), "the crown moves")


def time_transfer(store: Path, source: Head, jaw: Floats, shapes: list[dict[str, str]], target: Head) -> Iterator[Row]:
    with serve(store=store) as server:
        heads = {"source": server.store(source.obj()), "mesh": server.store(target.obj())}
        pairs = {"source_landmarks": source.landmarks, "landmarks": target.landmarks}

        def job(chosen: list[dict[str, str]]) -> tuple[Request, Check]:
            names = [shape["name"] for shape in chosen]
            return (
                lambda on: on.post("transfer", **heads, **pairs, shapes=chosen, format="glb"),
                lambda reply: check_shapes(reply, target, names, lip_parting(source, jaw)),
            )

        send_all, check_all = job(shapes)
        send_one, check_one = job([shape for shape in shapes if shape["name"] == "jawOpen"])
        name = f"transfer, {len(shapes)} shapes"
        yield cold(f"{name}, cold", target, store, send_all, check_all)
        send_all(server)
        yield measure(f"{name}, warm", target, "hit", lambda: send_all(server), check_all)
        yield measure("transfer, 1 shape, warm", target, "hit", lambda: send_one(server), check_one)


def time_deform(store: Path, head: Head, jaw: Floats, kernel: str) -> Iterator[Row]:
    moves = jaw[head.landmarks]

    def check(reply: Reply) -> None:
        motion = f32_vertices(reply) - head.vertices
        require(np.allclose(motion[head.landmarks], moves, atol=1e-4), f"{kernel} misses its landmarks")
        if kernel == "surface":
            error = np.linalg.norm(motion[: len(jaw)] - jaw) / np.linalg.norm(jaw)
            require(error < 0.5, f"the open jaw has a relative error of {error:.2f}")

    with serve(store=store) as server:
        mesh = server.store(head.obj())

        def send(on: Server) -> Reply:
            return on.post(
                "deform", mesh=mesh, landmarks=head.landmarks, displacements=moves, kernel=kernel, format="f32"
            )

        yield cold(f"deform, {kernel}, cold", head, store, send, check)
        send(server)
        yield measure(f"deform, {kernel}, warm", head, "hit", lambda: send(server), check)


def run() -> None:
    source, motions = ict()
    jaw, rows = motions["jawOpen"], []
    with tempfile.TemporaryDirectory(prefix="facewarp-bench-") as folder:
        store = Path(folder)
        with serve(store=store) as server:
            shapes = store_shapes(server, source, motions)
        for scale in (1, GROWTH):
            rows += time_transfer(store, source, jaw, shapes, refined(makehuman(), scale * TARGET_VERTICES))
        for scale in (1, GROWTH):
            head = refined(source, scale * len(source.vertices))
            for kernel in ("surface", "gaussian"):
                rows += time_deform(store, head, jaw, kernel)
    print_table(["Request", "Vertices", "Milliseconds", "Reply, MB"], rows)
