"""Watches the server's health and resources."""

from __future__ import annotations

import os
import re
import time
from dataclasses import dataclass
from multiprocessing.synchronize import Event
from pathlib import Path

from client import Client


@dataclass(frozen=True)
class Sample:
    time: float
    resident: int  # bytes
    peak_resident: int
    threads: int
    files: int
    health_seconds: float
    cpu_seconds: float


def sample(url: str, pid: int) -> Sample:
    files = len(os.listdir(f"/proc/{pid}/fd"))
    start = time.monotonic()
    Client(url).get("/healthz").ok()
    seconds = time.monotonic() - start
    status = dict(re.findall(r"^(\w+):\s+(\d+)", Path(f"/proc/{pid}/status").read_text(), re.M))
    resident, peak = (int(status[name]) << 10 for name in ("VmRSS", "VmHWM"))
    ticks = sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]))
    return Sample(start, resident, peak, int(status["Threads"]), files, seconds, ticks / os.sysconf("SC_CLK_TCK"))


def sample_until(url: str, pid: int, end: Event) -> list[Sample]:
    """For a process of its own, so that the clients' threads do not slow its clock."""
    samples = [sample(url, pid)]
    while not end.wait(0.1):
        samples.append(sample(url, pid))
    return samples


def budget_outside_caches(server: Client) -> int:
    metrics = server.get("/metrics").ok().body.decode()

    def total(name: str) -> int:
        values = re.findall(rf"^facewarp_{name}\b\S* (\d+)$", metrics, re.M)
        assert values, f"/metrics has no {name}"
        return sum(map(int, values))

    return total("memory_used_bytes") - total("cache_bytes")
