"""Measures facewarp and prints Markdown tables. Run nothing beside it."""

from __future__ import annotations

import argparse
from functools import cache, partial
from pathlib import Path

import capacity
import characters
import chart
import faces
import fbx
import growth
import numpy as np
import peers
import wrap_peer
from harness import ROOT, RUNS, machine, serve
from heads import Head, refined, sample

PARTS = ("characters", "peers", "capacity", "growth", "faces", "wrap", "fbx")


@cache
def generated(vertex_count: int) -> Head:
    return refined(sample("head"), vertex_count)


def read_head(path: Path) -> Head:
    """The server reads it, so it may be in any format."""
    with serve() as server:
        still = [{"vertex": 0, "displacement": [0, 0, 0]}]
        mesh = server.post("deform", mesh=path.read_bytes(), landmarks=still, kernel="linear", format="json").json()
    fans = [(face[0], b, c) for face in mesh.get("faces", []) for b, c in zip(face[1:], face[2:])]
    return Head(np.array(mesh["vertices"], float), np.array(fans, int).reshape(-1, 3), np.empty(0, int))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--mesh", type=Path, help="a mesh to use in place of the generated face")
    parser.add_argument("--chart", type=Path, help="where to save a picture of the races with peers")
    parser.add_argument("--beside", type=Path, help="another build of facewarp, to time one transfer with")
    parser.add_argument("--trimesh", type=Path, help="a Python that has trimesh and rtree, to wrap beside")
    options = parser.parse_args()
    face = read_head(options.mesh) if options.mesh else generated(27_000)
    print(f"Best of {RUNS} on {machine()}.\n")
    if "peers" in options.only:
        races = peers.run(face, generated(500_000), generated(1_350_000).obj())
        if options.chart:
            chart.draw(races, options.chart)
    if "capacity" in options.only:
        capacity.run(face, generated(1_000_000))
    if "growth" in options.only:
        growth.run()
    on_real_data = {
        "characters": partial(characters.run, options.beside),
        "faces": faces.run,
        "wrap": partial(wrap_peer.run, options.trimesh),
        "fbx": fbx.run,
    }
    for name, run in on_real_data.items():
        if name in options.only and (ROOT.parent / "shared" / "data").is_dir():
            run()
        elif name in options.only:
            print(f"../shared/data is absent, so the part {name} is skipped.")


if __name__ == "__main__":
    main()
