"""What one server can take: a second worker's worth, memory for a large file, and small requests under wrk."""

from __future__ import annotations

import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from harness import RUNS, Server, json_of, milliseconds, print_table, require, serve
from heads import Head, f32_vertices
from peers import MANY_LANDMARKS, Warp, obj_vertices, require_close

WRK_SECONDS = 10
WRK_CONNECTIONS = 8
WRK_SCRIPT = """
wrk.method, wrk.headers["Content-Type"], wrk.body = "POST", "application/json", [==[%s]==]
function done(summary, latency)
  local errors = summary.errors
  print(summary.requests / summary.duration * 1e6, latency:percentile(50) / 1e6, latency:percentile(99) / 1e6,
        errors.connect + errors.read + errors.write + errors.status + errors.timeout)
end
"""


def second_worker(large: Head) -> list[str]:
    warp, seconds = Warp.on(large.vertices, MANY_LANDMARKS), ([], [])
    expected = warp.by_scipy(large.vertices[::500])
    with serve("--workers", "1") as one, serve("--workers", "2") as two:
        (mesh,) = {server.store(large.obj()) for server in (one, two)}
        for _ in range(RUNS):
            for server, times in zip((one, two), seconds):
                reply = server.post("deform", mesh=mesh, format="f32", **warp.fields())
                require_close(f32_vertices(reply)[::500], expected, "a large job")
                times.append(reply.seconds)
    alone, together = map(min, seconds)
    figure = f"{alone / together:.2f} times one worker: {milliseconds(together)} against {milliseconds(alone)} ms"
    return [f"{len(large.vertices):,} vertices and {MANY_LANDMARKS} landmarks on two workers", figure]


def peak_memory(large: Head) -> list[str]:
    file, warp = large.obj(), Warp.on(large.vertices, 68)
    with serve() as server:
        reply = server.post("deform", mesh=file, **warp.fields())
        peak = server.peak_memory()
    require_close(obj_vertices(reply.body)[::500], warp.by_scipy(large.vertices[::500]), "a large OBJ")
    figure = f"{peak / len(file):.2f} times the file: {peak / 1e6:.0f} MB for {len(file) / 1e6:.0f} MB"
    return [f"Peak resident memory, OBJ in and out, {len(large.vertices):,} vertices", figure]


@contextmanager
def one_large_job_after_another(server: Server, large: Head) -> Iterator[None]:
    fields = {"mesh": server.store(large.obj()), "format": "f32", **Warp.on(large.vertices, 2000).fields()}
    is_over = threading.Event()

    def repeat() -> None:
        while not is_over.is_set():
            server.post("deform", **fields)

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield
        require(thread.is_alive(), "the large job failed")
    finally:
        is_over.set()
        thread.join()


def under_wrk(face: Head, large: Head) -> Iterator[list[str]]:
    warp = Warp.on(face.vertices, 68)
    with serve() as server, tempfile.TemporaryDirectory(prefix="facewarp-bench-") as folder:
        fields = {"mesh": server.store(face.obj()), "format": "f32", **warp.fields()}
        require_close(f32_vertices(server.post("deform", **fields)), warp.by_scipy(face.vertices), "a small job")
        script = Path(folder, "request.lua")
        script.write_text(WRK_SCRIPT % json_of(fields).decode())
        command = ["wrk", "-t1", f"-c{WRK_CONNECTIONS}", f"-d{WRK_SECONDS}", "-s", str(script)]
        for name, company in (
            ("alone", nullcontext()),
            ("beside a large job", one_large_job_after_another(server, large)),
        ):
            with company:
                output = subprocess.check_output([*command, f"http://127.0.0.1:{server.port}/v1/deform"], text=True)
            rate, median, p99, errors = map(float, output.splitlines()[-1].split())
            require(errors == 0, f"wrk saw errors:\n{output}")
            figure = f"{rate:,.0f} a second; median {milliseconds(median)} ms, p99 {milliseconds(p99)} ms"
            yield [f"Stored face on {WRK_CONNECTIONS} connections, {name}", figure]


def run(face: Head, large: Head) -> None:
    print_table(["Work", "Figure"], [second_worker(large), peak_memory(large), *under_wrk(face, large)])
