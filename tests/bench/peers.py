"""facewarp beside the tools that people use instead. The two take turns, and a time counts once their answers agree."""

from __future__ import annotations

import ctypes
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import tinyobjloader
from harness import RUNS, Reply, Server, milliseconds, print_table, require, serve
from heads import Floats, Head, f32_vertices
from scipy.interpolate import RBFInterpolator
from scipy.linalg import lapack
from scipy.spatial.distance import cdist
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonTransforms import vtkThinPlateSplineTransform

MANY_LANDMARKS = 500
BLOCK = 128  # vertices whose table of distances fits the processor's cache


@dataclass(frozen=True)
class Race:
    work: str
    peer: str
    ours: float
    theirs: float


@dataclass(frozen=True)
class Warp:
    """Landmarks spread over a mesh, with random small moves and a width that suits their spacing."""

    centres: Floats
    moves: Floats
    c: float

    @staticmethod
    def on(points: Floats, count: int) -> Warp:
        rng, candidates = np.random.default_rng(count), points[:: 1 + len(points) // 50_000]
        centres, gaps = np.empty((count, 3)), np.full(len(candidates), np.inf)
        for centre in centres:  # each as far from the others as it can be
            centre[:] = candidates[gaps.argmax()]
            gaps = np.minimum(gaps, cdist([centre], candidates)[0])
        spacing = float(np.sort(cdist(centres[:500], centres))[:, 1].mean())
        return Warp(centres, rng.normal(0, spacing / 20, (count, 3)), spacing)

    def fields(self, kernel: str = "gaussian") -> dict[str, object]:
        width = {"c": self.c} if kernel == "gaussian" else {}
        return {"landmarks": self.centres, "displacements": self.moves, "kernel": kernel, **width}

    def table(self, points: Floats) -> Floats:
        return np.exp(cdist(points, self.centres, "sqeuclidean") / -(self.c**2))

    def by_scipy(self, points: Floats) -> Floats:
        field = RBFInterpolator(self.centres, self.moves, kernel="gaussian", epsilon=1 / self.c, degree=-1)
        return points + field(points)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    blas = ctypes.CDLL("libopenblas.so.0")
    before = blas.openblas_get_num_threads()
    blas.openblas_set_num_threads(1)
    yield
    blas.openblas_set_num_threads(before)


def require_close(found: Floats, expected: Floats, what: str) -> None:
    require(np.abs(found - expected).max() <= 1e-6 * np.abs(expected).max(), f"{what}: the answers differ")


def race(
    work: str,
    request: Callable[[], Reply],
    peer_name: str,
    peer: Callable[[], Any],
    check: Callable[[Reply, Any], tuple[Floats, Floats]],
    stage: str | None = None,
) -> Race:
    """`check` gives the two arrays that must agree. With a `stage`, only that part of the request counts."""
    ours, theirs = [], []
    for _ in range(RUNS):
        reply = request()
        start = time.perf_counter()
        answer = peer()
        theirs.append(time.perf_counter() - start)
        ours.append(reply.stage(stage) if stage else reply.seconds)
        require_close(*check(reply, answer), work)
        time.sleep(0.15)  # OpenBLAS's threads spin for a while after their work
    return Race(work, peer_name, min(ours), min(theirs))


def same_vertices(reply: Reply, expected: Floats) -> tuple[Floats, Floats]:
    return f32_vertices(reply), expected


def obj_vertices(text: bytes) -> Floats:
    return np.array([line.split()[1:4] for line in text.splitlines() if line.startswith(b"v ")], float)


def whole_requests(server: Server, face: Head, large: Head) -> Iterator[Race]:
    file, few, many = face.obj(), Warp.on(face.vertices, 68), Warp.on(large.vertices, MANY_LANDMARKS)

    def obj_script() -> bytes:
        moved = few.by_scipy(obj_vertices(file))
        return b"v %.8g %.8g %.8g\n" * len(moved) % tuple(moved.ravel().tolist()) + file[file.find(b"\nf ") + 1 :]

    yield race(
        "Face: OBJ in, OBJ out",
        lambda: server.post("deform", mesh=file, **few.fields()),
        "SciPy",
        obj_script,
        lambda reply, text: (obj_vertices(reply.body), obj_vertices(text)),
    )
    for name, head, warp in (("Stored face", face, few), ("Stored large mesh", large, many)):
        fields = {"mesh": server.store(head.obj()), "format": "f32", **warp.fields()}
        yield race(
            f"{name}, {len(warp.centres)} landmarks",
            lambda fields=fields: server.post("deform", **fields),
            "SciPy",
            lambda head=head, warp=warp: warp.by_scipy(head.vertices),
            same_vertices,
        )

    moves = np.random.default_rng(0).normal(0, few.c / 20, (len(few.centres), 500, 3))
    take = {"mesh": server.store(file), "landmarks": few.centres, "frames": few.centres + moves.swapaxes(0, 1)}

    def frames_script() -> Floats:
        weights = np.linalg.solve(few.table(few.centres), moves.reshape(len(moves), -1))
        motion = (few.table(face.vertices) @ weights).reshape(len(face.vertices), -1, 3).swapaxes(0, 1)
        return np.add(motion, face.vertices, out=np.empty(motion.shape, np.float32))

    yield race(
        "Stored face, 500 frames",
        lambda: server.post("animate", **take, kernel="gaussian", c=few.c, format="f32"),
        "NumPy",
        frames_script,
        lambda reply, frames: (f32_vertices(reply), frames.reshape(-1, 3)),
    )


def gaussian_sum(points: Floats, path: str) -> Race:
    warp = Warp.on(points, MANY_LANDMARKS)
    weights = np.linalg.solve(warp.table(warp.centres), warp.moves)

    def blocked() -> Floats:
        return np.vstack([warp.table(points[at : at + BLOCK]) @ weights for at in range(0, len(points), BLOCK)])

    with serve("--workers", "1", "--vector-path", path) as server:
        return race(
            f"Gaussian sum, one thread, {path}",
            lambda: server.post("deform", mesh=cloud(points), format="f32", **warp.fields()),
            "blocked NumPy",
            blocked,
            lambda reply, motion: (f32_vertices(reply), points + motion),
            "evaluate",
        )


def cloud(points: Floats) -> bytes:
    return Head(points, np.empty((0, 3), int), np.empty(0, int)).obj()


def vtk_points(points: Floats) -> vtkPoints:
    wrapped = vtkPoints()
    wrapped.SetData(numpy_to_vtk(points, deep=True))
    return wrapped


def linear_sum(server: Server, points: Floats) -> Race:
    warp, spline, given = Warp.on(points, MANY_LANDMARKS), vtkThinPlateSplineTransform(), vtk_points(points)
    spline.SetSourceLandmarks(vtk_points(warp.centres))
    spline.SetTargetLandmarks(vtk_points(warp.centres + warp.moves))
    spline.SetBasisToR()
    spline.Update()

    def by_vtk() -> Floats:
        moved = vtk_points(np.empty((0, 3)))
        spline.TransformPoints(given, moved)
        return vtk_to_numpy(moved.GetData())

    return race(
        "Linear sum, one thread",
        lambda: server.post("deform", mesh=cloud(points), format="f32", **warp.fields("linear")),
        "VTK",
        by_vtk,
        same_vertices,
        "evaluate",
    )


def factorization(points: Floats, count: int) -> Race:
    """facewarp's time includes building the matrix and estimating its condition. LAPACK's does not."""
    warp, probes = Warp.on(points, count), points[:: len(points) // 100]
    matrix = warp.table(warp.centres)
    matrix[matrix < 1e-40] = 0  # as facewarp does, since denormals would slow LAPACK down
    copies: list[Floats] = []

    def post(server: Server) -> Reply:
        return server.post("deform", mesh=cloud(probes), format="f32", **warp.fields())

    with serve("--workers", "1") as server:
        first, again = post(server), post(server)
    require(again.headers["Facewarp-Cache"] == "hit" and again.body == first.body, "the factors were not reused")
    require(again.stage("factorize") < first.stage("factorize") / 20, "a cache hit took long")

    def without_a_cache() -> Reply:
        """The second of two, since a virtual machine is slow to give memory that was not used just before."""
        with serve("--workers", "1", "--solver-cache", "0") as server:
            post(server)
            reply = post(server)
        require(reply.headers["Facewarp-Cache"] == "miss", "the factors were reused")
        copies.append(np.array(matrix, order="F"))
        return reply

    def check(reply: Reply, factors: tuple[Floats, Floats, int]) -> tuple[Floats, Floats]:
        return f32_vertices(reply), probes + warp.table(probes) @ lapack.dgetrs(*factors[:2], warp.moves)[0]

    return race(
        f"Factorizing {count:,} landmarks, one thread",
        without_a_cache,
        "LAPACK dgetrf",
        lambda: lapack.dgetrf(copies.pop(), overwrite_a=True),
        check,
        "factorize",
    )


def reading(server: Server, file: bytes) -> Race:
    def by_tinyobjloader() -> tinyobjloader.ObjReader:
        reader, config = tinyobjloader.ObjReader(), tinyobjloader.ObjReaderConfig()
        config.triangulate = False
        reader.ParseFromFile(str(path), config)
        return reader

    with tempfile.TemporaryDirectory(prefix="facewarp-bench-") as folder:
        path = Path(folder, "mesh.obj")
        path.write_bytes(file)
        return race(
            f"Reading a {len(file) / 1e6:.0f} MB OBJ",
            lambda: server.post("deform", mesh=file, landmarks=[0], displacements=[[0, 0, 0]], format="f32"),
            "tinyobjloader",
            by_tinyobjloader,
            lambda reply, reader: (f32_vertices(reply), reader.GetAttrib().numpy_vertices().reshape(-1, 3)),
            "decode",
        )


def vector_paths() -> list[str]:
    flags = Path("/proc/cpuinfo").read_text().split()
    return [path for path, flag in (("avx512", "avx512f"), ("avx2", "avx2")) if flag in flags] or ["portable"]


def run(face: Head, large: Head, huge_file: bytes) -> list[Race]:
    points = np.ascontiguousarray(large.vertices[:200_000])
    with serve() as server:
        races = [*whole_requests(server, face, large), reading(server, huge_file)]
    with one_blas_thread(), serve("--workers", "1") as server:
        races += [gaussian_sum(points, path) for path in vector_paths()]
        races += [linear_sum(server, points), factorization(points, 2000), factorization(points, 5000)]
    print(f"The face has {len(face.vertices):,} vertices and the large mesh {len(large.vertices):,}.", end=" ")
    print(f"OpenBLAS's core type is {os.environ.get('OPENBLAS_CORETYPE', 'its own choice')}.\n")
    rows = [[r.work, milliseconds(r.ours), r.peer, milliseconds(r.theirs), f"{r.theirs / r.ours:.2f}"] for r in races]
    print_table(["Work", "facewarp, ms", "Peer", "Peer, ms", "Times as fast"], rows)
    return races
