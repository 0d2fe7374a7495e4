"""Wraps ICT's skin onto another of its people, beside trimesh. Needs ../shared/data and a Python that has trimesh."""

from __future__ import annotations

import subprocess
import tempfile
from pathlib import Path

import numpy as np
from harness import RUNS, milliseconds, print_table, serve
from heads import ICT_FACE, ICT_SKIN, Floats, Head, data_file, f32_vertices, ict, refined

SCAN_VERTICES = 30_000


def run(python: Path | None) -> None:
    if not python:
        print("--trimesh names no Python, so the part wrap is skipped.")
        return
    whole = ict()[0]
    head = Head(whole.vertices[:ICT_SKIN], whole.triangles[(whole.triangles < ICT_SKIN).all(1)], whole.landmarks)
    identities = np.load(data_file("ict-facekit/model.npz"))["identities"][:, :ICT_SKIN]
    person = head.moved(np.tensordot(np.random.default_rng(1).normal(0, 1, len(identities)), identities, 1))
    scan = refined(person, SCAN_VERTICES)

    def row(name: str, seconds: float, result: Floats) -> list[str]:
        misses = 10 * np.linalg.norm(result - person.vertices, axis=1)[:ICT_FACE]
        return [name, milliseconds(seconds), f"{misses.mean():.2f}", f"{np.percentile(misses, 95):.2f}"]

    with serve() as server:
        fields = {"mesh": head.obj(), "reference": scan.obj(), "landmarks": head.landmarks, "targets": scan.landmarks}
        ours = min((server.post("wrap", **fields, format="f32") for _ in range(RUNS)), key=lambda reply: reply.seconds)
    with tempfile.TemporaryDirectory(prefix="facewarp-bench-") as folder:
        job, answer = Path(folder, "job.npz"), Path(folder, "answer.npz")
        np.savez(
            job,
            mesh=head.vertices,
            triangles=head.triangles,
            landmarks=head.landmarks,
            scan=scan.vertices,
            scan_triangles=scan.triangles,
            scan_landmarks=scan.landmarks,
        )
        subprocess.run([python, Path(__file__).with_name("trimesh_wrap.py"), job, answer], check=True)
        theirs = np.load(answer)
        rows = [
            row("facewarp", ours.seconds, f32_vertices(ours)),
            row(f"trimesh {theirs['version']}", float(theirs["seconds"]), theirs["result"]),
        ]
    print_table(["Wrap with 68 pairs", "Milliseconds", "From the true place, mean mm", "95th percentile"], rows)
