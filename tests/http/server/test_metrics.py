"""/metrics and /v1/info, against traffic that the tests count for themselves."""

import re
import shutil
import signal
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

import pytest
from client import read_reply, to_bytes
from meshes import TRIANGLE
from scrape import Scrape
from test_load import SMALL, head, long_job, start, until, warp
from test_streaming import FRAME_SIZE, begin

DEFORM = {"method": "POST", "route": "/v1/deform"}


def send_mixed_traffic(server):
    """Gives (method label, route label, bytes sent, reply) for each request."""
    body, address = to_bytes(SMALL), f"/v1/meshes/{'0' * 64}"
    preflight = {"Origin": "https://a.example", "Access-Control-Request-Method": "POST"}
    requests = [
        *[("POST", "/v1/deform", "POST", "/v1/deform", body, {})] * 5,
        *[("POST", "/v1/deform", "POST", "/v1/deform", b"{", {})] * 2,
        ("POST", "/v1/meshes", "POST", "/v1/meshes", TRIANGLE, {}),
        ("GET", "/v1/meshes/{id}", "GET", address, b"", {}),
        ("DELETE", "/v1/meshes/{id}", "DELETE", address, b"", {}),
        ("GET", "/healthz", "GET", "/healthz", b"", {}),
        ("GET", "/healthz", "HEAD", "/healthz", b"", {}),
        ("GET", "static", "GET", "/docs", b"", {}),
        ("GET", "static", "GET", "/docs/reference.css", b"", {"If-None-Match": "*"}),
        ("OPTIONS", "preflight", "OPTIONS", "/v1/blend", b"", preflight),
        *[("other", "unmatched", "GET", f"/private%22{i}", b"", {}) for i in range(40)],
        *[("other", "unmatched", f"PRIVATE{i}", "/v1/info", b"", {}) for i in range(40)],
    ]
    return [(*labels, len(sent), server.request(m, path, sent, extra)) for *labels, m, path, sent, extra in requests]


def test_requests_and_bytes_are_counted_by_route(start_server):
    server = start_server("--cors-origin", "*")
    traffic = send_mixed_traffic(server)
    metrics = Scrape(server)
    counted = {(s["method"], s["route"], int(s["status"])): n for s, n in metrics.find("http_requests_total")}
    assert counted == Counter((method, route, reply.status) for method, route, _, reply in traffic)
    assert {status for _, _, status in counted} == {200, 201, 204, 304, 400, 404, 405}
    for method, route, _ in counted:
        own = [(size, len(reply.body)) for *labels, size, reply in traffic if labels == [method, route]]
        assert metrics("http_request_duration_seconds_count", method=method, route=route) == len(own)
        assert metrics("http_received_bytes_total", method=method, route=route) == sum(size for size, _ in own)
        assert metrics("http_sent_bytes_total", method=method, route=route) == sum(size for _, size in own)
    assert metrics("http_requests_abandoned_total") == 0
    assert "private" not in metrics.text.lower()


def test_stage_histograms_hold_the_times_of_server_timing(start_server):
    server = start_server()
    stages = defaultdict(list)
    for landmarks in (1, 30, 30, 300, 900):
        reply = server.post("/v1/deform", warp(SMALL["mesh"], landmarks, kernel="gaussian", c=0.01)).ok()
        for name, milliseconds in re.findall(r"(\w+);dur=([\d.]+)", reply.headers["Server-Timing"]):
            stages[name].append(round(float(milliseconds) / 1000, 6))
    metrics = Scrape(server)
    assert {labels["stage"] for labels, _ in metrics.find("stage_duration_seconds_count")} == set(stages) > {"queue"}
    for name, times in stages.items():
        assert metrics("stage_duration_seconds_sum", stage=name) == pytest.approx(sum(times), abs=1e-9)
        for labels, count in metrics.find("stage_duration_seconds_bucket", stage=name):
            assert count == sum(time <= float(labels["le"]) for time in times)
    assert metrics("http_request_duration_seconds_sum", **DEFORM) >= metrics("stage_duration_seconds_sum")


def test_caches_count_hits_misses_and_evictions(start_server):
    server = start_server("--solver-cache", "3M", "--mesh-cache", "5M")
    jobs = [warp(SMALL["mesh"], 500, kernel="linear") for _ in range(3)]  # 2 MB each
    told = [server.post("/v1/deform", jobs[i]).ok().headers["Facewarp-Cache"] for i in (0, 0, 1, 1, 1, 2, 0)]
    assert Counter(told) == {"hit": 3, "miss": 4}
    metrics, info = Scrape(server), server.get("/v1/info").json()["solver_cache"]
    expected = {"hits_total": 3, "misses_total": 4, "evictions_total": 3, "entries": 1, "capacity_bytes": 3 << 20}
    assert {name: metrics(f"cache_{name}", cache="solver") for name in expected} == expected
    assert {name: info[name.split("_")[0]] for name in expected} == expected
    assert 8 * 500**2 <= metrics("cache_bytes", cache="solver") == info["bytes"] <= 3 << 20
    assert metrics("cache_capacity_bytes", cache="mesh") == 5 << 20 and metrics("cache_entries", cache="mesh") == 0


def test_values_that_yield_to_the_memory_budget_are_evictions(start_server):
    server = start_server("--memory", "16M")
    for _ in range(6):
        server.post("/v1/deform", warp(SMALL["mesh"], 800, kernel="linear")).ok()
    metrics = Scrape(server)
    assert metrics("cache_evictions_total") == 6 - metrics("cache_entries") >= 3


def test_limits_memory_and_store(start_server):
    limits = {"max_connections": 77, "queue": 9, "idle_timeout": 41, "min_rate": 123, "shutdown_grace": 7}
    flags = [word for name, value in limits.items() for word in ("--" + name.replace("_", "-"), value)]
    server = start_server(*flags, "--memory", "64M", "--store-quota", "1M", "--store-expiry", 900, "--workers", 3)
    meshes = [TRIANGLE, TRIANGLE + b"v 1 1 1\n"]
    for mesh in meshes:
        server.upload(mesh)
    with server.connect() as upload:
        upload.sendall(head("/v1/meshes", 20 << 20) + b" " * (10 << 20))
        until(lambda: Scrape(server)("memory_used_bytes") >= 10 << 20)
        info = server.get("/v1/info").json()
    until(lambda: Scrape(server)("memory_used_bytes") < 1 << 20)
    assert limits.items() <= info["limits"].items()
    assert 10 << 20 <= info["memory"]["used"] < info["memory"]["limit"] == 64 << 20
    assert info["store"] == {"meshes": 2, "bytes": len(b"".join(meshes)), "quota": 1 << 20, "expiry": 900}
    metrics = Scrape(server)
    expected = {"http_connections_limit": 77, "queue_limit": 9, "workers": 3, "memory_limit_bytes": 64 << 20}
    expected |= {"store_meshes": 2, "store_bytes": len(b"".join(meshes)), "store_quota_bytes": 1 << 20}
    assert {name: metrics(name) for name in expected} == expected
    assert metrics("build_info", version=info["version"], vector_path=info["vector_path"]) == 1
    resident = re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())
    assert metrics("process_resident_memory_bytes") == pytest.approx(1024 * int(resident[1]), rel=0.2)


def test_a_saturated_server_shows_its_load_and_then_who_left(start_server):
    server = start_server("--workers", 1, "--vector-path", "portable")
    job = long_job(server)

    def load():
        metrics = Scrape(server)
        return metrics("workers_busy"), metrics("queue_length"), metrics("http_connections")

    with start(server, job), start(server, job), start(server, job):
        until(lambda: load() == (1, 2, 4))
    until(lambda: load() == (0, 0, 1))
    metrics = Scrape(server)
    assert metrics("http_requests_abandoned_total", **DEFORM) == metrics("http_requests_total", status="499") == 3
    assert metrics("http_sent_bytes_total", **DEFORM) == 0


def test_streams_count_as_far_as_they_got(start_server):
    server = start_server()
    with begin(server, 150) as whole:
        whole.read()
    assert Scrape(server)("http_sent_bytes_total", route="/v1/animate") == 150 * FRAME_SIZE
    with begin(server, 3000) as left:
        left.read(FRAME_SIZE)
    until(lambda: Scrape(server)("http_requests_abandoned_total", route="/v1/animate") == 1)
    metrics = Scrape(server)
    assert metrics("http_requests_total", route="/v1/animate", status="200") == 2
    assert 151 * FRAME_SIZE <= metrics("http_sent_bytes_total", route="/v1/animate") < 3150 * FRAME_SIZE


def test_a_malformed_chunk_is_a_bad_request(start_server):
    server = start_server()
    reply = server.raw(b"POST /v1/meshes HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n")
    until(lambda: Scrape(server)("http_requests_total", route="/v1/meshes") == 1)
    assert reply.status == 400 and Scrape(server)("http_requests_total", route="/v1/meshes", status="400") == 1


def test_metrics_answer_during_shutdown(start_server):
    server = start_server()
    with server.connect() as upload:
        upload.sendall(head("/v1/meshes", len(TRIANGLE))[:-2] + b"Expect: 100-continue\r\n\r\n")
        assert b" 100 " in upload.recv(100)
        server.process.send_signal(signal.SIGTERM)
        until(lambda: server.get("/readyz").status == 503)
        assert Scrape(server)("http_requests_total", route="/readyz", status="503") == 1
        upload.sendall(TRIANGLE)
        read_reply(upload).ok()


@pytest.mark.skipif(not shutil.which("promtool"), reason="promtool, which comes with Prometheus, is not on the PATH")
def test_promtool_accepts_the_metrics(start_server):
    server = start_server("--cors-origin", "*")
    fresh = Scrape(server).text
    send_mixed_traffic(server)
    for text in fresh, Scrape(server).text:
        result = subprocess.run(["promtool", "check", "metrics"], input=text, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
