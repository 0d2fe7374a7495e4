"""Reads and writes a real FBX character with the command, and counts all the processor time that it takes."""

from __future__ import annotations

import json
import resource
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from harness import BINARY, ROOT, RUNS, milliseconds, print_table, require

CHARACTER = ROOT.parent / "shared" / "data" / "rocketbox" / "man.fbx"
LIMIT = 0.3  # seconds
CORNERS = np.vstack([np.zeros(3), np.eye(3)])


def warp(targets: np.ndarray) -> list[str]:
    return [
        "deform",
        "--kernel",
        "linear",
        "--landmarks",
        json.dumps(CORNERS.tolist()),
        "--targets",
        json.dumps(targets.tolist()),
    ]


CASES = {
    "Read and written": (["convert"], "fbx"),
    "Given a shape": ([*warp(CORNERS + 1), "--as-shape", "lift"], "fbx"),
    "Stretched, with its normals, joints and 175 shapes": (warp(CORNERS * [1.2, 1, 0.9]), "fbx"),
    "Converted to GLB": (["convert"], "glb"),
}


def processor_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(arguments: list[str], result: Path) -> float:
    start = processor_time()
    subprocess.run([BINARY, *arguments, CHARACTER, "-o", result], check=True, capture_output=True)
    require(b"AK_25_JawOpen" in result.read_bytes(), f"{result.name} has lost its shapes")
    result.unlink()
    return processor_time() - start


def run() -> None:
    with tempfile.TemporaryDirectory(prefix="facewarp-bench-") as folder:
        times = {
            name: min(measure(arguments, Path(folder, f"out.{suffix}")) for _ in range(RUNS))
            for name, (arguments, suffix) in CASES.items()
        }
    print_table(["Rocketbox's FBX", "Processor time, ms"], [[name, milliseconds(time)] for name, time in times.items()])
    require(times["Read and written"] < LIMIT, f"reading and writing the FBX took over {LIMIT} s")
