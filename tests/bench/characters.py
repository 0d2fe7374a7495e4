"""Times the command on real characters and on large scans, from its start to its end. Needs ../shared/data."""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from harness import BINARY, ROOT, RUNS, milliseconds, print_table, require
from heads import CHIN, ICT_FACE, Floats, Head, data_file, ict, lip_parting, makehuman, refined
from scipy.spatial import cKDTree

sys.path.append(str(ROOT / "tests" / "http"))

from gltf_files import Glb, build  # noqa: E402

HAIR_CARDS = 50_000

Row = list[str]
Arguments = Sequence[object]


@dataclass(frozen=True)
class Run:
    seconds: float
    processor_seconds: float
    peak_memory: int


def run_once(binary: Path, arguments: Arguments, status: int) -> Run:
    # GNU time starts the command, since a child of this large process would count the process's memory as its own.
    with tempfile.NamedTemporaryFile("r") as usage:
        start = time.perf_counter()
        command = ["time", "-q", "-f", "%U %S %M", "-o", usage.name, binary, *arguments]
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
        seconds = time.perf_counter() - start
        require(done.returncode == status, f"{arguments[0]} ended with {done.returncode}: {done.stderr}")
        user, system, kilobytes = usage.read().split()
    return Run(seconds, float(user) + float(system), 1024 * int(kilobytes))


def measure(
    name: str, vertices: int, arguments: Arguments, check: Callable[[], None], *, binary: Path = BINARY, status: int = 0
) -> Row:
    runs = [run_once(binary, arguments, status) for _ in range(RUNS if vertices < 500_000 else 2)]
    check()
    best = min(runs, key=lambda run: run.seconds)
    return [
        name,
        f"{vertices:,}",
        milliseconds(best.seconds),
        milliseconds(best.processor_seconds),
        f"{best.peak_memory / 1e6:,.0f}",
    ]


def save(path: Path, head: Head) -> Path:
    """Writes a binary PLY, as a scanner would."""
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {len(head.vertices)}\n"
    header += "".join(f"property float {axis}\n" for axis in "xyz")
    header += f"element face {len(head.triangles)}\nproperty list uchar int vertex_indices\nend_header\n"
    faces = np.zeros(len(head.triangles), [("count", "u1"), ("corners", "<i4", 3)])
    faces["count"], faces["corners"] = 3, head.triangles
    path.write_bytes(header.encode() + head.vertices.astype("<f4").tobytes() + faces.tobytes())
    return path


def plain_glb(head: Head) -> bytes:
    """It has no normals, so its shapes need none."""
    meshes = [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}]
    arrays = [head.vertices, head.triangles.ravel()]
    return bytes(build(arrays, meshes=meshes, nodes=[{"mesh": 0}], scenes=[{"nodes": [0]}]))


def listed(values: object) -> str:
    return json.dumps(np.asarray(values).tolist())


def save_rig(folder: Path, head: Head, motions: dict[str, Floats]) -> Path:
    """The head with its expressions as morph targets, which a transfer onto itself gives."""
    neutral, path = save(folder / "ict.ply", head), folder / "ict.glb"
    shapes = [
        word
        for name, motion in motions.items()
        for word in ("--shapes", save(folder / f"{name}.ply", head.moved(motion)))
    ]
    run_once(BINARY, ["transfer", neutral, "--source", neutral, *shapes, "-o", path], 0)
    return path


def target_of(glb: Glb, name: str) -> Floats:
    (mesh,) = glb.json["meshes"]
    return np.asarray(
        glb.accessor(mesh["primitives"][0]["targets"][mesh["extras"]["targetNames"].index(name)]["POSITION"])
    )


def time_transfers(folder: Path, rig: Path, source: Head, jaw: Floats, other: Path | None) -> Iterator[Row]:
    def check(head: Head) -> None:
        found = target_of(Glb((folder / "out.glb").read_bytes()), "jawOpen")
        require(abs(lip_parting(head, found) / lip_parting(source, jaw) - 1) < 0.25, "the lips do not part")

    head = makehuman()
    for count in (15_000, 240_000, 914_000):
        head = refined(head, count)
        (folder / "in.glb").write_bytes(plain_glb(head))
        pairs = ["--landmarks", listed(head.landmarks), "--source-landmarks", listed(source.landmarks)]
        arguments = ["transfer", "--source", rig, *pairs, "-o", folder / "out.glb", "--mesh"]
        checks = partial(check, head)
        yield measure("transfer, 53 shapes", count, [*arguments, folder / "in.glb"], checks)
        if other and count == 15_000:
            yield measure("The same with the other build", count, [*arguments, folder / "in.glb"], checks, binary=other)
        yield measure(
            "The same with normals for each shape", count, [*arguments, save(folder / "in.ply", head)], checks
        )


def with_hair(head: Head) -> Head:
    """Loose quads that stand on the scalp."""
    random = np.random.default_rng(0)
    scalp = head.vertices[head.vertices[:, 1] > np.quantile(head.vertices[:, 1], 0.985)]
    roots = random.choice(scalp, HAIR_CARDS) + random.normal(0, 0.3, (HAIR_CARDS, 3))
    along, across = random.normal((0, 2, -1), 0.7, (HAIR_CARDS, 3)), random.normal(0, 0.2, (HAIR_CARDS, 3))
    corners = np.stack([roots, roots + across, roots + across + along, roots + along], 1).reshape(-1, 3)
    cards = len(head.vertices) + 4 * np.arange(HAIR_CARDS)[:, None] + [0, 1, 2, 0, 2, 3]
    return Head(np.vstack([head.vertices, corners]), np.vstack([head.triangles, cards.reshape(-1, 3)]), head.landmarks)


def time_deforms(folder: Path, source: Head, jaw: Floats) -> Iterator[Row]:
    def check(head: Head) -> None:
        motion = np.fromfile(folder / "out.f32", "<f4").reshape(-1, 3) - head.vertices
        require(np.linalg.norm(motion[: len(jaw)] - jaw) < 0.5 * np.linalg.norm(jaw), "the jaw does not open")

    moves = ["--landmarks", listed(source.landmarks), "--displacements", listed(jaw[source.landmarks])]
    heads = {
        "": source,
        f", with {HAIR_CARDS:,} hair cards": with_hair(source),
        ", a large scan": refined(source, 1_700_000),
    }
    for name, head in heads.items():
        arguments = [
            "deform",
            save(folder / "in.ply", head),
            *moves,
            "--kernel",
            "surface",
            "--format",
            "f32",
            "-o",
            folder / "out.f32",
        ]
        yield measure(f"deform{name}", len(head.vertices), arguments, partial(check, head))


def time_wraps(folder: Path, rig: Path) -> Iterator[Row]:
    def check(scan: Head) -> None:
        face = Glb((folder / "out.glb").read_bytes()).attribute("POSITION")[:ICT_FACE]
        gap = np.median(cKDTree(scan.vertices).query(face)[0])
        require(gap < 0.003 * np.ptp(scan.vertices[:, 1]), "the face is not on the scan")

    scan = makehuman()
    for count in (100_000, 1_000_000):
        scan = refined(scan, count)
        arguments = ["wrap", rig, "--reference", save(folder / "in.ply", scan), "-o", folder / "out.glb"]
        yield measure("wrap of ICT, with no landmarks, onto", count, arguments, partial(check, scan))


def time_rigs(folder: Path) -> Iterator[Row]:
    result, report, man = folder / "out.glb", folder / "report.json", data_file("rocketbox/man.glb")

    def check_rig() -> None:
        require(
            b"tongueOut" in result.read_bytes() and not json.loads(report.read_text())["warnings"], "the rig has flaws"
        )

    def check_refusal() -> None:
        require("no_face" in report.read_text(), "the refusal has another cause")

    count = json.loads(subprocess.check_output([BINARY, "info", man]))["vertex_count"]
    yield measure(
        "rig of Rocketbox", count, ["rig", man, "--existing", "replace", "--report", report, "-o", result], check_rig
    )

    # The back of a head is as close to a face as a mesh gets without one.
    head = refined(makehuman(), 50_000)
    is_behind = (head.vertices[head.triangles, 2] < head.vertices[head.landmarks[CHIN], 2] - 0.8).all(1)
    used, triangles = np.unique(head.triangles[is_behind], return_inverse=True)
    faceless = save(folder / "in.ply", Head(head.vertices[used], triangles.reshape(-1, 3), head.landmarks))
    yield measure(
        "rig, refused for lack of a face",
        len(used),
        ["rig", faceless, "--report", report, "-o", result],
        check_refusal,
        status=4,
    )


def run(other: Path | None) -> None:
    source, motions = ict()
    with tempfile.TemporaryDirectory(prefix="facewarp-bench-") as name:
        folder = Path(name)
        rig = save_rig(folder, source, motions)
        rows = [
            *time_rigs(folder),
            *time_transfers(folder, rig, source, motions["jawOpen"], other),
            *time_deforms(folder, source, motions["jawOpen"]),
            *time_wraps(folder, rig),
        ]
    print_table(["Command", "Vertices", "Milliseconds", "Processor time, ms", "Peak memory, MB"], rows)
