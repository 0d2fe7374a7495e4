"""The memory budget: where it comes from, what it covers, who gets it, and what the process really holds."""

import os
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import conftest
import pytest
from client import read_reply
from conftest import BINARY
from meshes import TRIANGLE, assert_close, grid, obj_text, shift
from scrape import Scrape
from test_load import RNG, SMALL, head, until
from test_streaming import begin, check_frames

MIB = 1 << 20
uses_system_malloc = pytest.mark.skipif(
    b"__asan_init" in Path(BINARY).read_bytes(), reason="AddressSanitizer has an allocator of its own"
)


def padded(size):
    return TRIANGLE + b"#" * (size - len(TRIANGLE))


def store(server, size):
    return server.request("POST", "/v1/meshes", padded(size))


def solve(server, landmarks):
    """A small body, whose work needs 8 bytes for each pair of landmarks."""
    points = RNG.integers(1000, size=(landmarks, 3))
    fields = {"landmarks": points, "displacements": [[0, 0, 1]] * landmarks, "kernel": "linear"}
    return server.post("/v1/deform", {**SMALL, **fields})


def held_outside_caches(server):
    metrics = Scrape(server)
    return metrics("memory_used_bytes") - metrics("cache_bytes")


@contextmanager
def upload_in_flight(server, size):
    """Holds `size` bytes of the budget, and waits afterwards until they are back."""
    with server.connect() as connection:
        connection.sendall(head("/v1/meshes", size)[:-2] + b"Expect: 100-continue\r\n\r\n")
        assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        yield connection
    until(lambda: held_outside_caches(server) < MIB)


def test_the_budget_is_three_quarters_of_the_containers_limit(start_server, tmp_path, monkeypatch):
    """The server sees a made-up cgroup folder, in a mount namespace of its own."""
    (tmp_path / "memory").mkdir()
    for name in "memory.max", "memory/memory.limit_in_bytes":
        (tmp_path / name).write_text(f"{400 * MIB}\n")
    contain = f"unshare --map-root-user --mount sh -c 'mount --bind {tmp_path} /sys/fs/cgroup && exec \"$@\"' sh"
    if subprocess.run(f"{contain} true", shell=True).returncode != 0:
        pytest.skip("mounting is not allowed here")
    script = tmp_path / "contained"
    script.write_text(f'#!/bin/sh\nexec {contain} "{BINARY}" "$@"\n')
    script.chmod(0o755)
    monkeypatch.setattr(conftest, "BINARY", script)
    assert start_server().get("/v1/info").json()["memory"]["limit"] == 300 * MIB


def test_parsed_json_counts(start_server):
    server = start_server("--memory", "16M")
    body = b'{"landmarks": [' + b"0," * 500_000 + b"0]}"  # 1 MB as text, and over 30 MB as a tree
    server.post("/v1/deform", body).problem(413, "--memory")


def test_large_work_leaves_room_for_small(start_server):
    server = start_server("--memory", "64M")
    with upload_in_flight(server, 59 * MIB + MIB // 2):
        solve(server, 450).problem(429, "just now", "--memory")
        solve(server, 260).ok()


def test_memory_is_kept_clear_for_a_large_request_that_was_told_to_retry(start_server):
    server = start_server("--memory", "64M")
    with upload_in_flight(server, 40 * MIB):
        server.raw(head("/v1/meshes", 24 * MIB)).problem(429, "--memory")
    with upload_in_flight(server, 24 * MIB) as retry:
        solve(server, 450).problem(429, "just now")  # it would fit beside the body, but the retry's work needs room too
        assert_close(server.post("/v1/deform", SMALL).vertices(), [[1, 2, 3]])
        retry.sendall(padded(24 * MIB))
        read_reply(retry).ok()
    solve(server, 450).ok()


def test_memory_is_not_kept_for_a_client_that_never_comes_back(start_server):
    server = start_server("--memory", "64M")
    with upload_in_flight(server, 40 * MIB):
        server.raw(head("/v1/meshes", 24 * MIB)).problem(429, "--memory")
    store(server, 16 * MIB).problem(429, "--memory")
    until(lambda: store(server, 16 * MIB).status == 201)


def test_memory_is_kept_while_the_client_finishes_its_refused_upload(start_server):
    server = start_server("--memory", "2G", "--max-body", "2G")
    with upload_in_flight(server, 1000 * MIB):
        server.raw(head("/v1/meshes", 1200 * MIB)).problem(429, "--memory")
    time.sleep(5.5)
    server.raw(head("/v1/meshes", 100 * MIB)).problem(429, "just now")


def test_caches_are_kept_when_dropping_them_would_not_help(start_server):
    server = start_server("--memory", "64M")
    solve(server, 300).ok()
    with upload_in_flight(server, 40 * MIB):
        solve(server, 1800).problem(429, "just now")
    assert Scrape(server)("cache_evictions_total") == 0


def test_a_stream_that_has_begun_needs_no_more_memory(start_server):
    server = start_server("--memory", "64M")
    with begin(server, 600) as response:
        server.raw(head("/v1/meshes", 58 * MIB)).problem(429, "just now")  # now no large job can have another byte
        check_frames(response.read, range(600))


@uses_system_malloc
@pytest.mark.parametrize("flags", [["--workers", 2], ["--memory", "256M", "--workers", 16]])
def test_ordinary_requests_reuse_their_pages(start_server, flags):
    server = start_server(*flags)
    file = obj_text(*grid(190, bulge=0.8))
    assert len(file) > 3e6

    def faults():
        return int(Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()[7])

    counts = []
    for _ in range(40):
        before = faults()
        server.multipart("/v1/deform", {"mesh": ("dome.obj", file), "request": shift()}).ok()
        counts.append(faults() - before)
    assert median(counts[20:]) < len(file) / os.sysconf("SC_PAGESIZE") / 2
