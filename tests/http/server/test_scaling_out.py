"""The files in docker/: the balancer with real HAProxy, and the command of the Job that splits an animation."""

import json
import os
import re
import shutil
import signal
import struct
import subprocess
import sys
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
import yaml
from client import TIMEOUT, to_json
from conftest import BINARY, ROOT, environment
from meshes import FACES, LANDMARKS, VERTICES, obj_text, shift

sys.path.insert(0, str(ROOT / "tests" / "farm"))

import rolling  # noqa: E402

needs_haproxy = pytest.mark.skipif(not rolling.HAPROXY, reason="HAProxy is absent; run .ci/install-packages farm")
PC2_HEADER = struct.Struct("<12siiffi")


def read_yaml(name):
    return yaml.safe_load((ROOT / "docker" / name).read_text())


def variables_of(container):
    return {entry["name"]: entry.get("value") for entry in container["env"]}


@needs_haproxy
def test_a_rolling_restart_loses_no_request():
    rolling.roll(rounds=1, clients=4, variables={})


class Echo(BaseHTTPRequestHandler):
    """Stands in for a replica. GET gives the request's headers; POST is a job that lasts until its client leaves."""

    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({name.lower(): value for name, value in self.headers.items()}).encode())

    def do_POST(self):
        self.server.has_job.set()
        try:
            self.rfile.read(1)
        finally:
            self.server.was_left.set()

    def log_message(self, *_):
        pass


@pytest.fixture
def echo_behind_balancer(tmp_path):
    with ExitStack() as stack:
        echo = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Echo))
        echo.has_job, echo.was_left = threading.Event(), threading.Event()
        threading.Thread(target=echo.serve_forever).start()
        stack.callback(echo.shutdown)
        yield echo, rolling.Balancer(stack, tmp_path, [f"127.0.0.1:{echo.server_port}"] * 3)


@needs_haproxy
@pytest.mark.parametrize("headers", [{}, {"Facewarp-Affinity": "head"}])
def test_a_replica_sees_the_clients_host_and_address(echo_behind_balancer, headers):
    seen = echo_behind_balancer[1].get("/", {"Host": "faces.example:8080", **headers}).json()
    assert (seen["host"], seen["x-forwarded-for"]) == ("faces.example:8080", "127.0.0.1")


@needs_haproxy
def test_a_replica_sees_its_client_leave(echo_behind_balancer):
    echo, balancer = echo_behind_balancer
    with balancer.connect() as connection:
        connection.sendall(b"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 0\r\n\r\n")
        assert echo.has_job.wait(TIMEOUT)
    assert echo.was_left.wait(TIMEOUT)


def test_containers_are_not_killed_before_their_grace_ends():
    def shutdown_seconds(variables):
        return int(variables["FACEWARP_SHUTDOWN_DELAY"]) + int(variables["FACEWARP_SHUTDOWN_GRACE"])

    replica = read_yaml("compose.yaml")["services"]["replica1"]
    assert int(replica["stop_grace_period"].removesuffix("s")) > shutdown_seconds(replica["environment"])
    pod = read_yaml("kubernetes/deployment.yaml")["spec"]["template"]["spec"]
    assert pod["terminationGracePeriodSeconds"] > shutdown_seconds(variables_of(pod["containers"][0]))


@pytest.mark.parametrize(
    ("frames", "stated", "starts"),
    [
        (16, 16, [0, 2, 4, 6, 8, 10, 12, 14]),
        (21, 21, [0, 2, 5, 7, 10, 13, 15, 18]),
        (3, 3, [0, 1, 2]),
        (21, 16, [0, 2, 4, 6, 8, 10, 12, 14]),
    ],
)
def test_the_jobs_pieces_make_the_whole_animation(tmp_path, run_facewarp, frames, stated, starts):
    job = read_yaml("kubernetes/animate-job.yaml")["spec"]
    (container,) = job["template"]["spec"]["containers"]
    take = VERTICES[LANDMARKS] + np.random.default_rng(2).normal(0, 0.03, (frames, len(LANDMARKS), 3))
    request = {"mesh": "@dome.obj", "landmarks": LANDMARKS, "frames": take, "rest": 0}
    (tmp_path / "dome.obj").write_bytes(obj_text(VERTICES, FACES))
    (tmp_path / "request.json").write_bytes(to_json(request))
    whole = run_facewarp("animate", "--request", tmp_path / "request.json", text=False, check=True).stdout

    # As in the image, there is no other program on the PATH.
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "facewarp").symlink_to(BINARY)
    variables = variables_of(container) | {"FRAMES": str(stated), "PATH": str(tmp_path / "bin")}
    assert not re.search(r"\$\$|\$\(\w+\)", container["command"][-1]), "Kubernetes would rewrite this"
    for index in range(job["completions"]):
        env = environment(variables | {"JOB_COMPLETION_INDEX": str(index)})
        subprocess.run(container["command"], cwd=tmp_path, env=env, check=True, timeout=TIMEOUT)

    pieces = [path.read_bytes() for path in sorted(tmp_path.glob("*.pc2"))]
    assert [PC2_HEADER.unpack_from(piece)[3] for piece in pieces] == starts
    assert len(whole) == PC2_HEADER.size + frames * 12 * len(VERTICES)
    assert b"".join(piece[PC2_HEADER.size :] for piece in pieces) == whole[PC2_HEADER.size :]


def test_a_command_that_is_a_containers_first_process_ends_on_sigterm(tmp_path):
    unshare = ["unshare", "--map-root-user", "--pid", "--kill-child"]
    if not shutil.which("unshare") or subprocess.run([*unshare, "true"], capture_output=True).returncode != 0:
        pytest.skip("this user cannot make a PID namespace")
    (tmp_path / "dome.obj").write_bytes(obj_text(VERTICES, FACES))
    os.mkfifo(tmp_path / "unread")  # holds the command once its draft is open
    command = [BINARY, "deform", "dome.obj", "--request", to_json(shift()), "-o", "moved.obj", "--report", "unread"]
    with subprocess.Popen([*unshare, *command], cwd=tmp_path, env=environment()) as parent:
        try:
            rolling.wait_for(lambda: list(tmp_path.glob(".facewarp-*")), "the draft")
            child = Path(f"/proc/{parent.pid}/task/{parent.pid}/children").read_text()
            os.kill(int(child), signal.SIGTERM)
            assert parent.wait(TIMEOUT) == 128 + signal.SIGTERM
        finally:
            parent.kill()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["dome.obj", "unread"]
