"""The meshes that the soak works on, and the answers that it expects."""

from __future__ import annotations

import gzip
import hashlib
import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import zstandard
from client import to_json
from conftest import ROOT, Server
from meshes import obj_text
from sealed_heads import scanned

MIB = 1 << 20
SAMPLES = ROOT / "api" / "examples" / "meshes"
CHECKED_VERTICES = 400  # of a larger mesh, drawn anew for each reply
PACKERS = {"gzip": lambda data: gzip.compress(data, 1), "zstd": lambda data: zstandard.compress(data, 1)}

# Each kernel as a function of distance over width
KERNELS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "gaussian": lambda r: np.exp(-r * r),
    "inverse_multiquadric": lambda r: 1 / np.sqrt(1 + r * r),
    "wendland": lambda r: np.maximum(0, 1 - r) ** 4 * (4 * r + 1),
    "layered": lambda r: sum(np.exp(-(4**k) * r * r) / 2**k for k in range(3)),
}


@dataclass(frozen=True)
class Mesh:
    vertices: np.ndarray
    file: bytes

    @cached_property
    def id(self) -> str:
        return hashlib.sha256(self.file).hexdigest()


def dome(vertex_count: int, height: float = 0.5) -> Mesh:
    side = math.isqrt(vertex_count)
    x, y = (axis.ravel() for axis in np.meshgrid(*[np.linspace(-1, 1, side)] * 2))
    vertices = np.column_stack([x, y, height * np.exp(-x * x - y * y)]).round(6)
    corners = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    triangles = np.vstack([corners + (0, 1, side + 1), corners + (0, side + 1, side)])
    return Mesh(vertices, obj_text(vertices, triangles.tolist()))


def assert_vertices(body: bytes, count: int, expected: Callable[[np.ndarray], np.ndarray], random) -> None:
    """Compares raw floats with what `expected` gives for some of the indices."""
    assert len(body) == 12 * count, f"{len(body)} bytes for {count} vertices"
    some = np.arange(count) if count <= CHECKED_VERTICES else random.integers(count, size=CHECKED_VERTICES)
    error = np.abs(np.frombuffer(body, "<f4").reshape(-1, 3)[some] - expected(some)).max()
    assert error < 1e-4, f"wrong answer: a vertex is off by {error}"


class Warp:
    """Landmarks on a jittered lattice, which keeps their matrix well conditioned, and random motion for them."""

    def __init__(self, random: np.random.Generator, side: int, lattice_seed: int) -> None:
        lattice = np.random.default_rng(lattice_seed)
        gap = 2 / side
        cells = np.stack(np.meshgrid(range(side), range(side), [side / 2]), axis=-1).reshape(-1, 3)
        self.points = (gap * (cells + lattice.uniform(0.3, 0.7, cells.shape)) - 1).round(5)
        self.moves = random.normal(0, 0.05, cells.shape).round(5)
        self.kernel = list(KERNELS)[lattice_seed % len(KERNELS)]
        self.width = gap * (3 if self.kernel == "wendland" else 1)
        self.fields = {"landmarks": self.points, "kernel": self.kernel, "c": self.width, "format": "f32"}
        self.fields |= {"layers": 3} if self.kernel == "layered" else {}

    def basis(self, at: np.ndarray) -> np.ndarray:
        return KERNELS[self.kernel](np.linalg.norm(at[:, None] - self.points, axis=2) / self.width)

    def motion(self, at: np.ndarray) -> np.ndarray:
        return self.basis(at) @ np.linalg.solve(self.basis(self.points), self.moves)


def padding(size: float) -> list[bytes]:
    """Comment lines of an OBJ, as pieces that share their memory."""
    return [b"#" + b" " * (MIB - 2) + b"\n"] * int(size / MIB)


class Scene:
    """What the clients share. The large meshes grow with the budget, so that any budget comes under pressure."""

    def __init__(self, server: Server, memory: int) -> None:
        def store(mesh: Mesh) -> Mesh:
            assert server.upload(mesh.file) == mesh.id
            return mesh

        self.memory = memory
        self.small, self.medium, self.large = (store(dome(count)) for count in (400, 10_000, memory // 4096))
        self.expressions = [store(dome(10_000, height)) for height in (0.2, 0.7, 0.9)]
        self.cloth = store(dome(900, 0.6))
        self.grown = store(Mesh(1.5 * self.medium.vertices, to_json({"vertices": 1.5 * self.medium.vertices})))

        def sample(name: str) -> str:
            return server.upload((SAMPLES / f"{name}.obj").read_bytes())

        def landmarks(name: str) -> object:
            return json.loads((SAMPLES / f"{name}.landmarks.json").read_text())

        heads = {"source": sample("head"), "mesh": sample("other_head")}
        heads |= {"source_landmarks": landmarks("head"), "landmarks": landmarks("other_head")}
        transfers = [{**heads, "shapes": [{"name": name, "mesh": sample(name)}]} for name in ("smile", "blink")]
        smile = {"mesh": heads["source"], "landmarks": landmarks("smile")}
        surfaces = [{**smile, "kernel": "surface", "format": format} for format in ("obj", "glb", "ply")]
        fbx = server.upload(server.get(f"/v1/meshes/{heads['mesh']}", query={"format": "fbx"}).ok().body)
        rigged = server.upload(server.post("/v1/rig", {"mesh": heads["mesh"], "sets": ["visemes"]}).ok().body)
        sealed = server.upload(to_json(scanned(70).json()))
        take = {"mesh": rigged, "frames": [{"viseme_aa": 0}, {"viseme_aa": 1}]}
        self.head = (SAMPLES / "other_head.obj").read_bytes()
        requests_of = {
            "transfer": transfers,
            "deform": surfaces,
            "rig": [{"mesh": mesh, "sets": ["arkit"]} for mesh in (fbx, sealed)],
            "shapes": [{"mesh": rigged, "keep": ["*aa"], "split": ["*"]}],
            "wrap": [{"mesh": heads["source"], "reference": fbx}],
            "landmarks": [{"mesh": mesh, "format": "csv"} for mesh in (fbx, rigged)],
            "preview": [{"mesh": rigged, "size": 64}],
            "animate": [{**take, "format": format} for format in ("glb", "fbx")],
        }
        # These have no short formula, so the idle server's answers are the reference.
        self.references = {
            operation: [(fields, server.post(f"/v1/{operation}", fields).ok().body) for fields in requests]
            for operation, requests in requests_of.items()
        }
