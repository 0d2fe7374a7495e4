"""Measures a server at work on a scan of a million vertices: small work beside it, stopping it, and refusing it.

Usage: tests/farm/large.py [--vertices N] [PART]... FACEWARP_TEST_BINARY names the binary.
"""

from __future__ import annotations

import argparse
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

sys.path[:0] = [str(Path(__file__).resolve().parents[1] / name) for name in ("http", "bench")]

import client  # noqa: E402
from conftest import Server  # noqa: E402
from heads import refined, sample  # noqa: E402
from scrape import Scrape  # noqa: E402

client.TIMEOUT = 600
CONTAINER_BUDGET = "3G"  # three quarters of what the files in docker/ give
Request = tuple[str, dict[str, object]]


@contextmanager
def serve(folder: Path, *flags: object) -> Iterator[Server]:
    server = Server(folder, flags)
    try:
        yield server
    finally:
        server.stop()


def timed(call: Callable[..., client.Reply], *arguments: object) -> tuple[client.Reply, float]:
    start = time.monotonic()
    return call(*arguments), time.monotonic() - start


def store_scan(folder: Path, vertices: int) -> dict[str, Request]:
    head = sample("other_head")
    with serve(folder) as server:
        scan, template = server.upload(refined(head, vertices).obj()), server.upload(sample("head").obj())
        fbx = server.upload(server.get(f"/v1/meshes/{scan}", query={"format": "fbx"}).ok().body)
    moves = {"landmarks": head.landmarks, "displacements": [[0, 0.1, 0]] * len(head.landmarks)}
    return {
        "rig": ("/v1/rig", {"mesh": scan}),
        "rig FBX": ("/v1/rig", {"mesh": fbx}),
        "wrap": ("/v1/wrap", {"mesh": scan, "reference": template}),
        "deform FBX": ("/v1/deform", {"mesh": fbx, **moves}),
        "refit": ("/v1/refit", {"mesh": scan, "before": template, "after": template}),
    }


def small_work(folder: Path, requests: dict[str, Request]) -> None:
    def find_face(number: int) -> float:
        unseen = b"# %d\n" % number + sample("head").obj()
        reply, seconds = timed(lambda: server.multipart("/v1/landmarks", {"mesh": ("head.obj", unseen)}))
        reply.ok()
        return seconds

    with serve(folder, "--memory", CONTAINER_BUDGET) as server, ThreadPoolExecutor() as pool:
        alone = min(map(find_face, range(3)))
        large = [pool.submit(timed, lambda: server.post(*requests["rig"]).ok()) for _ in range(4)]
        beside = []
        while not all(job.done() for job in large):
            beside.append(find_face(3 + len(beside)))
            time.sleep(1)
    print(f"a face alone: {alone:.2f} s; beside four rigs: median {sorted(beside)[len(beside) // 2]:.2f} s,", end=" ")
    print(f"worst {max(beside):.2f} s; the rigs ended after", *(f"{job.result()[1]:.0f}" for job in large), "s")


def stopping(folder: Path, requests: dict[str, Request]) -> None:
    """Raises the deadline until the work is done in time, so that each stage meets one."""
    for name, request in requests.items():
        delays = []
        for deadline in (1, 2, 3, 4, 6, 8, 11, 15, 20):
            with serve(folder, "--job-timeout", deadline) as server:
                reply, seconds = timed(server.post, *request)
            if reply.status == 200:
                break
            reply.problem(503, "deadline")
            delays.append(seconds - deadline)
        print(f"{name}: {len(delays)} deadlines, answered at most {max(delays, default=0):.2f} s late")


def memory(folder: Path, requests: dict[str, Request]) -> None:
    for name, request in requests.items():
        with serve(folder, "--memory", CONTAINER_BUDGET) as server:
            reply, seconds = timed(server.post, *request)
            reply.ok()
            peak = server.get("/v1/info").json()["memory"]["peak"] >> 20
            resident = int(Scrape(server)("process_resident_memory_bytes")) >> 20
        print(f"{name}: {seconds:.1f} s, {peak} MiB at the peak, {resident} resident afterwards")

        # A sixteenth of a budget is kept for small work.
        for share in (0.3, 0.6, 0.9, 1.1):
            with serve(folder, "--memory", f"{int(share * peak)}M") as server:
                reply, seconds = timed(server.post, *request)
            assert reply.status == 200 or (share < 1 and reply.status == 413), reply
            advice = re.search(r"at least.*?M\b", reply.body.decode())[0] if reply.status == 413 else "done"
            print(f"  with {share:.0%} of that, after {seconds:.1f} s: {advice}")


def main() -> None:
    parts = {part.__name__: part for part in (small_work, stopping, memory)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--vertices", type=int, default=1_000_000)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="facewarp-large-") as name:
        requests = store_scan(Path(name), options.vertices)
        for part in options.parts or parts:
            parts[part](Path(name), requests)


if __name__ == "__main__":
    main()
