"""The log on standard error, and X-Request-Id."""

import http.client
import json
import os
import re
import socket
import subprocess
from contextlib import closing, contextmanager
from datetime import datetime, timezone
from urllib.parse import quote

import pytest
from client import TIMEOUT, Client, to_bytes
from conftest import BINARY, environment
from meshes import TRIANGLE
from scrape import Scrape
from test_load import SMALL, head, until
from test_streaming import FRAME_SIZE, begin

MADE_ID = re.compile(r"[0-9a-f]{32}")
LONG_PATH = "/" + "%01" * 250  # logs about 2 kB


def final_lines(server):
    server.stop()
    return server.log_path.read_bytes().decode().splitlines()


def final_request_lines(server):
    return [line for line in final_lines(server) if "duration_ms" in line]


def final_entries(server):
    return [json.loads(line) for line in final_lines(server)]


def final_requests(server):
    return [entry for entry in final_entries(server) if entry["message"] == "request"]


def test_json_lines_tell_of_start_requests_and_stop(start_server):
    before = datetime.now(timezone.utc).replace(microsecond=0)
    server = start_server("--log-format", "json", env={"TZ": "JST-9"})
    replies = [server.post("/v1/deform", SMALL), server.post("/v1/deform", SMALL), server.get("/nowhere")]
    entries = final_entries(server)
    for entry in entries:
        assert before <= datetime.strptime(entry.pop("time"), "%Y-%m-%dT%H:%M:%S.%f%z") <= datetime.now(timezone.utc)
        assert entry.pop("level") == "info"
    requests = [entry for entry in entries if entry["message"] == "request"]
    first, stopping, stopped = (entry for entry in entries if entry not in requests)
    assert first["url"] == server.url
    assert [stopping, stopped] == [{"message": "stopping on SIGTERM"}, {"message": "stopped"}]
    deform = {"method": "POST", "path": "/v1/deform", "bytes_in": len(to_bytes(SMALL))}
    missing = {"method": "GET", "path": "/nowhere", "bytes_in": 0, "code": "not_found"}
    expected = [
        {**deform, "cache": "miss"},
        {**deform, "cache": "hit"},
        {**missing, "detail": replies[2].problem(404)["detail"]},
    ]
    for entry, reply, own in zip(requests, replies, expected, strict=True):
        times = [float(time) for time in re.findall(r"dur=([\d.]+)", reply.headers.get("Server-Timing", ""))]
        assert entry.pop("duration_ms") >= sum(times)
        own |= {"id": reply.headers["X-Request-Id"], "status": reply.status, "bytes_out": len(reply.body)}
        assert entry == {"message": "request", **own, **({"queue_ms": times[0]} if times else {})}


def test_a_text_line_has_the_same_fields(start_server):
    server = start_server()
    reply = server.get("/a%20b", {"X-Request-Id": "job-7"})
    assert re.fullmatch(
        r'\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z info request id=job-7 method=GET path="/a b" status=404 '
        rf"duration_ms=\d+\.\d{{3}} bytes_in=0 bytes_out={len(reply.body)} code=not_found "
        rf'detail="{re.escape(reply.problem(404)["detail"])}"',
        final_request_lines(server)[0],
    )


@pytest.mark.parametrize(
    "level, paths",
    [
        ("error", []),
        ("Warning", []),
        ("info", ["/v1/info"]),
        ("debug", ["/healthz", "/readyz", "/metrics", "/v1/info"]),
    ],
)
def test_the_level_chooses_which_requests_are_logged(start_server, level, paths):
    server = start_server(env={"FACEWARP_LOG_LEVEL": level, "FACEWARP_LOG_FORMAT": "json"})
    for path in "/healthz", "/readyz", "/metrics", "/v1/info":
        server.get(path).ok()
    assert [entry["path"] for entry in final_requests(server)] == paths


def test_a_fault_of_the_server_is_an_error(start_server):
    server = start_server("--log-level", "error", "--log-format", "json")
    (server.store / "drafts").rmdir()
    (server.store / "drafts").touch()
    problem = server.request("POST", "/v1/meshes", TRIANGLE).problem(500, code="io_error")
    assert [(entry["level"], entry["detail"]) for entry in final_requests(server)] == [("error", problem["detail"])]


def test_a_failure_to_start_is_logged_in_the_chosen_format(server, run_facewarp, tmp_path):
    result = run_facewarp("serve", "--port", server.port, "--store", tmp_path, "--log-format", "json")
    entry = json.loads(result.stderr)
    assert result.returncode == 1 and entry["level"] == "error" and "cannot listen" in entry["message"]


@pytest.mark.parametrize("flag, choices", [("--log-format", "text or json"), ("--log-level", "info or debug")])
def test_a_wrong_word_names_the_choices(run_facewarp, flag, choices):
    result = run_facewarp("serve", flag, "loud")
    assert result.returncode == 2 and flag in result.stderr and choices in result.stderr


@pytest.mark.parametrize("log_format", ["text", "json"])
def test_a_clients_text_stays_text(start_server, log_format):
    server = start_server("--log-format", log_format)
    odd = '/a\r\nb" status=200 \\\x1b[2J\x7f\x85\u2028\u202e\U000e0041é顔😀'
    server.get(quote(odd) + "%ff", {"Authorization": "Bearer secret"}, {"token": "secret"})
    server.request("M" * 5000, "/" + "%01" * 5000)
    lines = final_request_lines(server)
    assert len(server.log().splitlines()) == 5
    assert all(line.isprintable() and len(line.encode()) < 4096 for line in lines)
    assert "secret" not in server.log() and "é顔😀" in lines[0]
    paths = [json.loads(re.search(r'path"?[=:]("(\\.|[^"\\])*")', line)[1]) for line in lines]
    assert paths[0] == odd + "\ufffd" and re.fullmatch("/\x01+…", paths[1])


def test_an_upload_that_is_given_up_is_logged_as_499(start_server):
    server = start_server("--log-format", "json")
    with server.connect() as connection:
        connection.sendall(head("/v1/meshes", 1000) + b"v 0 0 0")
    until(lambda: "/v1/meshes" in server.log())
    (entry,) = final_requests(server)
    assert (entry["status"], entry["code"], entry["bytes_out"]) == (499, "cancelled", 0)


def test_a_stream_that_shutdown_cuts_short_says_so(start_server):
    server = start_server("--log-format", "json", "--shutdown-grace", 0)
    with begin(server, 30_000) as response:
        server.process.terminate()
        size = sum(iter(lambda: len(response.read(1 << 20)), 0))
    entry = final_requests(server)[-1]
    assert entry["id"] == response.headers["X-Request-Id"] and (entry["status"], entry["code"]) == (
        200,
        "shutting_down",
    )
    assert size <= entry["bytes_out"] < 30_000 * FRAME_SIZE


@pytest.mark.parametrize("own", ["a", "Root=1-67891233-abcdef", "7F000001:D2F0_0A.b/c+d@e", "x" * 128])
def test_a_safe_id_is_echoed_on_every_kind_of_reply(server, own):
    headers = {"x-request-id": own}
    replies = [server.get(path, headers) for path in ("/healthz", "/metrics", "/docs", "/v1/info", "/nowhere")]
    replies += [server.post("/v1/deform", body, headers) for body in (SMALL, "{")]
    assert [reply.headers.get_all("X-Request-Id") for reply in replies] == [[own]] * 7


@pytest.mark.parametrize("own", ["", "x" * 129, "a b", 'a"b', "<b>", "é", "a\tb"])
def test_another_id_is_replaced(server, own):
    assert MADE_ID.fullmatch(server.get("/healthz", {"X-Request-Id": own}).headers["X-Request-Id"])


def test_made_ids_differ_between_requests_and_replicas(start_server):
    ids = {one.get("/healthz").headers["X-Request-Id"] for one in (start_server(), start_server()) for _ in range(50)}
    assert len(ids) == 100 and all(map(MADE_ID.fullmatch, ids))


@contextmanager
def serving(store, *flags, **streams):
    """A server whose standard error is the test's business. It must end well on SIGTERM."""
    command = [BINARY, "serve", "--store", str(store), *map(str, flags)]
    with subprocess.Popen(command, env=environment(), **streams) as process:
        try:
            yield process
            process.terminate()
            assert process.wait(TIMEOUT) == 0
        finally:
            process.kill()


@pytest.fixture
def piped(tmp_path):
    with serving(tmp_path, "--port", 0, "--log-format", "json", stderr=subprocess.PIPE) as process:
        yield Client(json.loads(process.stderr.readline())["url"]), process.stderr


def flood(client, count):
    with closing(http.client.HTTPConnection(client.host, client.port, timeout=TIMEOUT)) as connection:
        for _ in range(count):
            connection.request("GET", LONG_PATH)
            response = connection.getresponse()
            assert response.status == 404 and response.read()


def test_a_log_that_nobody_reads_holds_up_neither_requests_nor_the_exit(piped):
    client, _ = piped
    flood(client, 1200)
    assert Scrape(client)("log_lines_dropped_total") > 0
    client.post("/v1/deform", SMALL).ok()


def test_dropped_lines_are_owned_up_to(piped):
    client, stream = piped
    flood(client, 1200)
    dropped = Scrape(client)("log_lines_dropped_total")
    entries = [json.loads(stream.readline()) for _ in range(1200 - int(dropped) + 1)]
    (warning,) = [entry["message"] for entry in entries if entry["level"] == "warning"]
    assert warning.startswith(f"{dropped:.0f} log lines were dropped")


def test_the_logs_reader_may_leave(piped):
    client, stream = piped
    stream.close()
    flood(client, 3)
    until(lambda: Scrape(client)("log_lines_dropped_total") == 3)


def test_no_file_or_socket_takes_the_place_of_a_closed_log(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    client = Client(f"http://127.0.0.1:{port}")

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex((client.host, port)) == 0

    with serving(tmp_path, "--port", port, preexec_fn=lambda: os.closerange(0, 3)) as process:
        until(is_listening)
        client.upload(TRIANGLE)
        assert os.readlink(f"/proc/{process.pid}/fd/2") == "/dev/null"
