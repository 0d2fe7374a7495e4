"""Times an upload and a page of the listing as the store grows. Its other meshes are hard links to a few files."""

from __future__ import annotations

import itertools
import os
import tempfile
import time
from hashlib import sha256
from pathlib import Path
from urllib.request import urlopen

from harness import Reply, Server, best_of, print_table, require, serve

COUNTS = (1_000, 100_000, 1_000_000)
LINKS_PER_FILE = 50_000
TRIANGLE = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
labels = itertools.count()


def add_meshes(store: Path, numbers: range) -> None:
    for shard in range(256):
        (store / f"meshes/{shard:02x}").mkdir(parents=True, exist_ok=True)
    for number in numbers:
        if (number - numbers.start) % LINKS_PER_FILE == 0:
            original = store / f"original {number}"
            original.write_bytes(TRIANGLE)
        name = sha256(b"%d" % number).hexdigest()
        os.link(original, f"{store}/meshes/{name[:2]}/{name}")


def upload(server: Server) -> Reply:
    return server.send("/v1/meshes", TRIANGLE + b"# %d\n" % next(labels), "model/obj")


def page(server: Server) -> Reply:
    start = time.perf_counter()
    with urlopen(f"http://127.0.0.1:{server.port}/v1/meshes?after={'7' * 64}") as response:
        return Reply(response.headers, response.read(), time.perf_counter() - start)


def measure(store: Path) -> list[str]:
    start = time.perf_counter()
    with serve("--store-quota", "1G", store=store) as server:
        started = time.perf_counter() - start
        stored = best_of(lambda: upload(server), lambda reply: require(reply.json()["face_count"] == 1, "no mesh"))
        listed = best_of(lambda: page(server), lambda reply: require(len(reply.json()["meshes"]) == 100, "no page"))
    return [f"{1000 * stored.seconds:.1f} ms", f"{1000 * listed.seconds:.1f} ms", f"{started:.2f} s"]


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory(prefix="facewarp-bench-") as folder:
        for before, count in itertools.pairwise((0, *COUNTS)):
            add_meshes(Path(folder), range(before, count))
            rows.append([f"{count:,}", *measure(Path(folder))])
    print_table(["Meshes", "Small upload", "Page of 100", "One start, with a quota and a stale ledger"], rows)


if __name__ == "__main__":
    main()
