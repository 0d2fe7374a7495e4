"""What the benchmarks share: a server of their own, timed requests and a table.

FACEWARP_TEST_BINARY names the binary, and FACEWARP_BENCH_RUNS the number of runs of which the best counts.
"""

from __future__ import annotations

import http.client
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("FACEWARP_TEST_BINARY", ROOT / "build" / "facewarp"))
RUNS = int(os.environ.get("FACEWARP_BENCH_RUNS", "5"))
TIMEOUT = 600
BOUNDARY = "facewarp-benchmark-part"


@dataclass(frozen=True)
class Reply:
    headers: http.client.HTTPMessage
    body: bytes
    seconds: float  # from connecting to the last byte

    def json(self) -> Any:
        return json.loads(self.body)

    def stage(self, name: str) -> float:
        """Seconds that the server spent in one stage."""
        return float(dict(re.findall(r"(\w+);dur=([\d.]+)", self.headers["Server-Timing"]))[name]) / 1000


@dataclass(frozen=True)
class Server:
    port: int
    pid: int
    room: bytearray | None = None  # to receive into, so that the client's page faults are not timed

    def send(self, path: str, body: bytes, content_type: str) -> Reply:
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT)) as connection:
            start = time.perf_counter()
            connection.request("POST", path, body, {"Content-Type": content_type})
            response = connection.getresponse()
            body = memoryview(self.room)[: response.readinto(self.room)] if self.room else response.read()
            seconds = time.perf_counter() - start
        reply = Reply(response.headers, bytes(body), seconds)
        require(response.status in (200, 201), f"{path} gave {response.status}: {reply.body[:400]!r}")
        return reply

    def post(self, operation: str, **fields: object) -> Reply:
        """Fields may hold NumPy arrays, or bytes to upload. Encoding them is not timed."""
        files = {name: value for name, value in fields.items() if isinstance(value, bytes)}
        request = json_of({name: value for name, value in fields.items() if name not in files})
        if not files:
            return self.send(f"/v1/{operation}", request, "application/json")
        head = '--{0}\r\nContent-Disposition: form-data; name="{1}"; filename="{1}"\r\n\r\n'
        parts = [head.format(BOUNDARY, name).encode() + part for name, part in {"request": request, **files}.items()]
        body = b"\r\n".join([*parts, f"--{BOUNDARY}--".encode()])
        return self.send(f"/v1/{operation}", body, f"multipart/form-data; boundary={BOUNDARY}")

    def store(self, file: bytes) -> str:
        return self.send("/v1/meshes", file, "application/octet-stream").json()["id"]

    def peak_memory(self) -> int:
        return 1024 * int(Path(f"/proc/{self.pid}/status").read_text().partition("VmHWM:")[2].split()[0])


def json_of(fields: dict[str, object]) -> bytes:
    return json.dumps(fields, default=lambda array: array.tolist()).encode()


def require(holds: object, complaint: str) -> None:
    if not holds:
        sys.exit(complaint)


@contextmanager
def serve(*flags: str, store: Path | None = None) -> Iterator[Server]:
    """A new server, so its caches are empty. Give a `store` to keep meshes from one server to the next."""
    require(BINARY.is_file(), f"{BINARY} is absent; run make")
    variables = {name: value for name, value in os.environ.items() if not name.startswith("FACEWARP_")}
    with tempfile.TemporaryDirectory(prefix="facewarp-bench-") as folder:
        log = Path(folder, "log")
        command = [str(BINARY), "serve", "--port", "0", "--store", str(store or Path(folder, "store")), *flags]
        with log.open("wb") as stderr, subprocess.Popen(command, stderr=stderr, env=variables) as process:
            try:
                deadline = time.monotonic() + TIMEOUT
                while not (address := re.search(r"listening on http://\S+:(\d+)\s", log.read_text())):
                    is_starting = process.poll() is None and time.monotonic() < deadline
                    require(is_starting, f"the server did not start:\n{log.read_text()}")
                    time.sleep(0.01)
                yield Server(int(address[1]), process.pid)
            finally:
                process.terminate()


def best_of(request: Callable[[], Reply], check: Callable[[Reply], None]) -> Reply:
    """The quickest of RUNS replies. A time counts only once its reply has passed the check."""

    def checked() -> Reply:
        reply = request()
        check(reply)
        return reply

    return min((checked() for _ in range(RUNS)), key=lambda reply: reply.seconds)


def milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:,.{1 if seconds < 0.1 else 0}f}"


def machine() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.M)
    return f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else os.uname().machine}"


def print_table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Prints Markdown that also reads well in a terminal."""
    widths = [max(map(len, column)) for column in zip(headings, *rows)]
    for row in (headings, ["-" * width for width in widths], *rows):
        print("|", " | ".join(cell.ljust(width) for cell, width in zip(row, widths)), "|")
    print(flush=True)
