"""Many clients at once, on caches and a budget too small for them all. `make test-threads` watches this for races."""

import gzip
import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from client import to_bytes
from meshes import grid, obj_text

CLIENTS = 8
ROUNDS = 40
MESHES = [obj_text(*grid(side, bulge=0.8)) for side in (14, 15, 16, 17)]


def requests_on(mesh):
    landmarks = np.arange(0, 190, 7)
    moves = np.random.default_rng(1).normal(0, 0.02, (len(landmarks), 3))
    warp = {"mesh": mesh, "landmarks": landmarks}
    return [
        *(("/v1/deform", {**warp, "displacements": moves, "kernel": name}) for name in ("surface", "layered")),
        ("/v1/deform", {**warp, "displacements": moves, "kernel": "linear", "format": "glb"}),
        ("/v1/animate", {**warp, "frames": [moves * step for step in range(8)], "kernel": "linear"}),
        ("/v1/weights", {"mesh": mesh, "weights": {"strokes": [{"points": [40], "radius": 0.5}]}}),
    ]


def result_of(reply):
    """A JSON reply also has a report, which may tell of the cache."""
    is_json = reply.ok().headers.get_content_type() == "application/json"
    return {**reply.json(), "report": None} if is_json else reply.body


def test_evictions_deletions_and_leavers_change_no_answer(start_server):
    calm = start_server()
    ids = [calm.upload(mesh) for mesh in MESHES]
    jobs = [(path, to_bytes(fields)) for mesh in ids for path, fields in requests_on(mesh)]
    expected = [result_of(calm.post(path, body)) for path, body in jobs]
    needed = calm.get("/v1/info").json()
    flags = [(f"--{name}-cache", needed[f"{name}_cache"]["bytes"] // 3) for name in ("solver", "mesh")]
    server = start_server("--workers", 3, "--memory", "16M", *itertools.chain(*flags))
    for mesh in MESHES:
        server.upload(mesh)
    is_over = threading.Event()

    def ask(seed):
        answered = 0
        for index in np.random.default_rng(seed).integers(len(jobs), size=ROUNDS):
            path, body = jobs[index]
            reply = server.post(path, gzip.compress(body), {"Content-Encoding": "gzip"})
            if reply.status != 429:
                assert result_of(reply) == expected[index]
                answered += 1
        return answered

    def leave():
        for path, body in itertools.cycle(jobs):
            with server.connect() as connection:
                connection.sendall(f"POST {path} HTTP/1.0\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body)
            server.get("/v1/info")
            if is_over.wait(0.01):
                return

    def churn():
        mesh = obj_text(*grid(5))
        address = f"/v1/meshes/{calm.upload(mesh)}"
        while not is_over.wait(0.01):
            assert server.request("POST", "/v1/meshes", mesh).status in (200, 201, 429)
            assert server.get(address, query={"format": "ply"}).status in (200, 404, 429)
            assert server.get("/v1/meshes").status in (200, 429)
            assert server.request("DELETE", address).status in (204, 404, 429)

    with ThreadPoolExecutor(CLIENTS + 3) as pool:
        others = [pool.submit(task) for task in (leave, churn, churn)]
        try:
            answered = sum(pool.map(ask, range(CLIENTS)))
        finally:
            is_over.set()
        for task in others:
            task.result()
    assert answered > CLIENTS * ROUNDS // 2
    used = server.get("/v1/info").json()
    for cache in ("solver_cache", "mesh_cache"):
        assert used[cache]["hits"] > 0 and used[cache]["misses"] > needed[cache]["misses"]
