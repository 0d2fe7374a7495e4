"""Kills a server with SIGKILL during uploads, again and again, and checks that no acknowledged mesh is lost.
Then it does the same to a command on a folder, which must finish with every result whole.

Usage: tests/farm/crash.py [--kills N] [--seed N]. FACEWARP_TEST_BINARY names the binary.
"""

from __future__ import annotations

import argparse
import http.client
import itertools
import os
import random
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

sys.path[:0] = [str(Path(__file__).resolve().parents[1] / "http")]

from client import TIMEOUT, Client  # noqa: E402
from conftest import BINARY, Server, environment  # noqa: E402
from meshes import assert_close, shift  # noqa: E402

UPLOADERS = 4
FOLDER_FILES = 12
LONGEST_RUN = 0.1  # seconds from the first acknowledgement to the kill


def vertices_of(number: int) -> list[list[int]]:
    return [[0, 0, 0], [1, 0, 0], [0, number + 1, 0]]


def file_of(number: int) -> bytes:
    """Up to a megabyte, mostly comments, so that the server's time goes into storing. The geometry comes last."""
    padding = f"# {number:060}\n" * random.Random(number).randrange(16000)
    return (padding + "".join(f"v {x} {y} {z}\n" for x, y, z in vertices_of(number)) + "f 1 2 3\n").encode()


@dataclass
class Record:
    numbers: Iterator[int] = field(default_factory=itertools.count)
    sent: dict[str, int] = field(default_factory=dict)  # the number of each id
    acknowledged: set[str] = field(default_factory=set)
    checked: set[str] = field(default_factory=set)


@contextmanager
def doomed_server(folder: Path) -> Iterator[Server]:
    # With a quota the ledger is counted again at the start, and consulted by every upload.
    server = Server(folder, ["--workers", UPLOADERS, "--store-quota", "1024G"])
    try:
        yield server
    finally:
        server.process.kill()
        server.process.wait()


def upload_until_killed(client: Client, record: Record, under_way: threading.Event) -> bool:
    """Whether an upload was cut off, as against finding no server."""
    while True:
        number = next(record.numbers)
        file = file_of(number)
        mesh_id = sha256(file).hexdigest()
        record.sent[mesh_id] = number
        try:
            reply = client.request("POST", "/v1/meshes", file)
        except (OSError, http.client.HTTPException) as error:
            return not isinstance(error, ConnectionRefusedError)
        assert reply.status == 201 and reply.json()["id"] == mesh_id, reply
        record.acknowledged.add(mesh_id)
        under_way.set()


def kill_during_uploads(server: Server, record: Record, delay: float) -> bool:
    """Whether the kill cut off an upload."""
    under_way = threading.Event()
    with ThreadPoolExecutor(UPLOADERS) as pool:
        uploaders = [pool.submit(upload_until_killed, server, record, under_way) for _ in range(UPLOADERS)]
        has_begun = under_way.wait(TIMEOUT)
        time.sleep(delay)
        was_alive = server.process.poll() is None
        server.process.kill()
    were_cut_off = [uploader.result() for uploader in uploaders]
    assert has_begun and was_alive, server.log()
    return any(were_cut_off)


def listed_sizes(client: Client) -> dict[str, int]:
    sizes, query = {}, {"limit": 1000}
    while True:
        page = client.get("/v1/meshes", query=query).json()
        sizes.update((item["id"], item["size"]) for item in page["meshes"])
        if not page["next"]:
            return sizes
        query["after"] = page["next"]


def check(client: Client, record: Record) -> None:
    """Every acknowledged mesh must be listed, and every listed one that is not yet checked must be whole."""
    sizes = listed_sizes(client)
    assert record.acknowledged <= sizes.keys(), f"lost: {record.acknowledged - sizes.keys()}"
    for mesh_id in sizes.keys() - record.checked:
        number = record.sent[mesh_id]
        file = file_of(number)
        assert sizes[mesh_id] == len(file) and client.get(f"/v1/meshes/{mesh_id}").body == file, f"partial: {mesh_id}"
        moved = client.post("/v1/deform", {"mesh": mesh_id, **shift((0, 0, 1))}).vertices()
        assert_close(moved, [[x, y, z + 1] for x, y, z in vertices_of(number)])
        record.checked.add(mesh_id)


def kill_folder_runs(folder: Path, kills: int, moments: random.Random) -> int:
    """Returns how many of the kills came before the end. The inputs change each time, so there is always work."""
    (folder / "in").mkdir()
    command = [BINARY, "convert", folder / "in", "-o", folder / "out", "--quiet"]
    landed = 0
    for kill in range(kills):
        old_numbers = range(FOLDER_FILES * (kill + 1))
        files = {f"{place}.obj": file_of(FOLDER_FILES * kill + place) for place in range(FOLDER_FILES)}
        for name, file in files.items():
            (folder / "in" / name).write_bytes(file)
        with subprocess.Popen(command, env=environment(), start_new_session=True) as process:
            time.sleep(moments.uniform(0, LONGEST_RUN))
            os.killpg(process.pid, signal.SIGKILL)
        landed += process.returncode != 0
        for path in folder.glob("out/*.obj"):
            wholes = (file_of(number) for number in old_numbers[int(path.stem) :: FOLDER_FILES][-2:])
            assert path.read_bytes() in wholes, f"partial: {path}"
        subprocess.run(command, env=environment(), check=True)
        assert {path.name: path.read_bytes() for path in folder.glob("out/*.obj")} == files, "a stale result was kept"
    return landed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    moments, record = random.Random(options.seed), Record()
    mid_upload = mid_write = 0
    with tempfile.TemporaryDirectory(prefix="facewarp-crash-") as name:
        folder = Path(name)
        for _ in range(options.kills):
            with doomed_server(folder) as server:
                check(server, record)
                drafts = set(folder.glob("store/drafts/*"))
                mid_upload += kill_during_uploads(server, record, moments.uniform(0, LONGEST_RUN))
            mid_write += bool(set(folder.glob("store/drafts/*")) - drafts)
        record.checked.clear()
        with doomed_server(folder) as server:
            check(server, record)
        mid_run = kill_folder_runs(folder, options.kills, moments)
    print(f"{options.kills} kills of a command on a folder: {mid_run} cut it off, and each next run finished it")
    print(f"{options.kills} kills: {mid_upload} cut off an upload, and {mid_write} left a file half stored")
    print(f"{len(record.acknowledged)} uploads acknowledged, {len(record.checked)} meshes listed, all whole")


if __name__ == "__main__":
    main()
