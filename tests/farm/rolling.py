"""Restarts three replicas in turn behind HAProxy, under load, and checks every answer. No client tries twice.

    /usr/bin/python3 tests/farm/rolling.py [--rounds N] [--clients N] [--shutdown-delay SECONDS]

HAProxy reads docker/haproxy.cfg and the replicas get the variables of docker/compose.yaml. All listen on loopback.
"""

import argparse
import hashlib
import http.client
import itertools
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from collections import Counter
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import numpy as np
import yaml

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests" / "http"))

from client import BOUNDARY, TIMEOUT, Client, Reply, multipart_body, to_json  # noqa: E402
from meshes import assert_close, grid, obj_text  # noqa: E402

BINARY = os.environ.get("FACEWARP_TEST_BINARY", str(ROOT / "build" / "facewarp"))
HAPROXY = shutil.which("haproxy") or shutil.which("haproxy", path="/usr/sbin")
TOKEN = uuid.uuid4().hex
BEARER = {"Authorization": f"Bearer {TOKEN}"}
NAMES = ["replica1", "replica2", "replica3"]
AFFINITY = "Facewarp-Affinity"
JSON = {"Content-Type": "application/json"}
FORM = {"Content-Type": f"multipart/form-data; boundary={BOUNDARY}"}

VERTICES, FACES = grid(100, bulge=0.8)
MESH = obj_text(VERTICES, FACES)  # 0.8 MB, where HAProxy's buffer is 16 KiB
MESH_ID = hashlib.sha256(MESH).hexdigest()
SMALL_MESH = obj_text(*grid(20))


def wait_for(condition, what):
    deadline = time.monotonic() + TIMEOUT
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return value


class Connection(http.client.HTTPConnection):
    """Sends the token with every request."""

    def putrequest(self, *arguments, **options):
        super().putrequest(*arguments, **options)
        self.putheader("Authorization", BEARER["Authorization"])


class Process(Client):
    """A program that listens on a port of its own, and a client for it."""

    def __init__(self, stack, log_path):
        # Bound but not listening, so that no other connection takes the port during a restart.
        holder = stack.enter_context(socket.socket())
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{holder.getsockname()[1]}"
        super().__init__(f"http://{self.address}")
        self.stack, self.log_path = stack, log_path

    def run(self, command, variables):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("FACEWARP_")}
        with self.log_path.open("wb") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, env=inherited | variables)
        self.stack.enter_context(self.process)
        self.stack.callback(self.process.kill)
        wait_for(lambda: self.process.poll() is not None or self.status_of("/readyz") == 200, self.log_path.name)
        assert self.process.poll() is None, self.log()

    def request(self, method, path, body=None, headers=None, query=None):
        return super().request(method, path, body, BEARER | (headers or {}), query)

    def log(self):
        return self.log_path.read_text(errors="replace")

    def status_of(self, path):
        try:
            return self.get(path).status
        except ConnectionError:
            return None


class Replica(Process):
    def __init__(self, stack, folder, name, variables):
        super().__init__(stack, folder / name)
        service = yaml.safe_load((ROOT / "docker" / "compose.yaml").read_text())["services"][name]
        self.name = name
        self.variables = service["environment"] | {"FACEWARP_TOKEN": TOKEN} | variables
        self.command = [BINARY, "serve", "--port", str(self.port), "--store", folder / "store", "--memory", "512M"]
        self.start()

    def start(self):
        self.run(self.command, self.variables)


class Balancer(Process):
    def __init__(self, stack, folder, addresses):
        super().__init__(stack, folder / "haproxy")
        variables = {f"{name.upper()}_ADDRESS": address for name, address in zip(NAMES, addresses)}
        command = [HAPROXY, "-db", "-f", ROOT / "docker" / "haproxy.cfg"]
        self.run(command, variables | {"BALANCER_ADDRESS": self.address})

    def is_using(self, name):
        return re.findall(rf"Server by_load/{name} is (UP|DOWN)", self.log())[-1:] != ["DOWN"]

    def home_of(self, key):
        """The replica that gets this value of the affinity header."""
        path = f"/healthz?{uuid.uuid4().hex}"
        self.get(path, {AFFINITY: key})
        line = wait_for(lambda: next((line for line in self.log().splitlines() if path in line), None), "the log")
        return re.search(r" by_affinity/(\w+) ", line)[1]

    def open(self):
        return Connection(self.host, self.port, timeout=TIMEOUT)


def ask(connection, method, path, body=None, headers=None):
    connection.request(method, path, body, headers or {})
    return Reply.of(connection.getresponse()).ok()


def translation(rng):
    """Fields that move some landmarks all alike, and that move, which every vertex must then make."""
    landmarks, move = rng.choice(len(VERTICES), 12, replace=False), rng.uniform(-1, 1, 3)
    fields = {"landmarks": landmarks, "displacements": [move] * 12, "kernel": "gaussian", "polynomial": "constant"}
    return fields | {"format": "f32"}, move


def upload_and_download(connection, rng, headers):
    mesh = SMALL_MESH + b"# %d\n" % rng.integers(1 << 62)
    mesh_id = ask(connection, "POST", "/v1/meshes", mesh, headers).json()["id"]
    assert mesh_id == hashlib.sha256(mesh).hexdigest()
    assert ask(connection, "GET", f"/v1/meshes/{mesh_id}").body == mesh  # mostly from another replica
    return 2


def deform_stored(connection, rng, headers):
    fields, move = translation(rng)
    reply = ask(connection, "POST", "/v1/deform", to_json({"mesh": MESH_ID, **fields}), JSON | headers)
    assert_close(reply.vertices(), VERTICES + move, 1e-4)
    return 1


def deform_form(connection, rng, headers):
    fields, move = translation(rng)
    body = multipart_body({"mesh": ("dome.obj", MESH), "request": fields})
    assert_close(ask(connection, "POST", "/v1/deform", body, FORM | headers).vertices(), VERTICES + move, 1e-4)
    return 1


def begin_stream(connection, frames, headers):
    """Asks for a take in which frame k is the mesh, raised by k. Gives a function that reads and checks it."""
    request = {"mesh": MESH_ID, "format": "f32", "landmarks": [0], "kernel": "gaussian", "polynomial": "constant"}
    take = [[VERTICES[0] + (0, 0, k)] for k in range(frames)]
    connection.request("POST", "/v1/animate", to_json(request | {"frames": take}), JSON | headers)
    response = connection.getresponse()
    assert response.status == 200, Reply.of(response)

    def finish():
        for k in range(frames):
            frame = np.frombuffer(response.read(12 * len(VERTICES)), "<f4").reshape(VERTICES.shape)
            assert np.abs(frame - VERTICES - (0, 0, k)).max() < 1e-3, f"frame {k} is wrong"
        assert response.read() == b""

    return finish


def animate(connection, _rng, headers):
    begin_stream(connection, 30, headers)()
    return 1


def begin_upload(connection, headers):
    """Sends half of a mesh. Gives a function that sends the rest and checks the reply."""
    half = len(MESH) // 2
    connection.request("POST", "/v1/meshes", MESH[:half], {"Content-Length": str(len(MESH))} | headers)

    def finish():
        connection.send(MESH[half:])
        assert Reply.of(connection.getresponse()).json()["id"] == MESH_ID

    return finish


class Visitor(threading.Thread):
    """A client that asks without a pause. Every other one keeps a single connection from start to end."""

    def __init__(self, balancer, number, stop):
        super().__init__()
        self.balancer, self.number, self.stop = balancer, number, stop
        self.answered, self.failures = Counter(), []

    def run(self):
        rng = np.random.default_rng(self.number)
        with closing(self.balancer.open()) as connection:
            while not self.stop.is_set():
                task = rng.choice([upload_and_download, deform_stored, deform_form, animate])
                headers = {AFFINITY: f"head{rng.integers(30)}"} if rng.random() < 0.5 else {}
                try:
                    self.answered[task.__name__] += task(connection, rng, headers)
                    assert connection.sock, "the connection was not kept alive"
                except Exception as error:
                    self.failures.append(f"{task.__name__}: {error!r:.300}")
                    connection.close()
                if self.number % 2:
                    connection.close()


@contextmanager
def load(balancer, clients):
    stop = threading.Event()
    visitors = [Visitor(balancer, number, stop) for number in range(clients)]
    for visitor in visitors:
        visitor.start()
    try:
        yield visitors
    finally:
        stop.set()
        for visitor in visitors:
            visitor.join()


def count_misses(balancer, keys, seed):
    """Sends a new landmark set six times for each key, on one connection. A key of None sends no header."""
    rng, misses = np.random.default_rng(seed), 0
    with closing(balancer.open()) as connection:
        for key in keys:
            body = to_json({"mesh": MESH_ID, **translation(rng)[0]})
            for _ in range(6):
                reply = ask(connection, "POST", "/v1/deform", body, JSON | ({AFFINITY: key} if key else {}))
                misses += reply.headers["Facewarp-Cache"] != "hit"
    return misses


def check_affinity(balancer, keys):
    pinned, spread = count_misses(balancer, keys, 1001), count_misses(balancer, [None] * len(keys), 1002)
    print(f"{len(keys)} landmark sets, six times each: {pinned} cache misses with {AFFINITY}, {spread} without")
    assert pinned == len(keys) and spread > 2 * len(keys)


def restart(balancer, replica, homes):
    """Besides the load, a stream and an upload are held open on the replica until its grace has begun."""
    pinned = {AFFINITY: next(key for key, home in homes.items() if home == replica.name)}
    with closing(balancer.open()) as uploading, closing(balancer.open()) as streaming:
        unfinished = [begin_upload(uploading, pinned), begin_stream(streaming, 500, pinned)]
        replica.process.terminate()
        wait_for(lambda: not balancer.is_using(replica.name), f"HAProxy to take out {replica.name}")
        wait_for(lambda: replica.status_of("/v1/info") != 200, "the grace to begin")
        assert replica.process.poll() is None, f"{replica.name} did not wait for its open requests"
        for finish in unfinished:
            finish()
    assert replica.process.wait(TIMEOUT) == 0, replica.log()
    moved = {key for key, home in homes.items() if balancer.home_of(key) != home}
    assert moved == {key for key, home in homes.items() if home == replica.name}
    replica.start()
    wait_for(lambda: balancer.is_using(replica.name), f"HAProxy to take {replica.name} back")


def roll(rounds, clients, variables):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="facewarp-rolling-")))
        replicas = [Replica(stack, folder, name, variables) for name in NAMES]
        balancer = Balancer(stack, folder, [replica.address for replica in replicas])
        assert balancer.upload(MESH) == MESH_ID
        homes = {key: balancer.home_of(key) for key in (f"head{number}" for number in range(12))}
        assert set(homes.values()) == set(NAMES)
        check_affinity(balancer, list(homes))

        start = time.monotonic()
        with load(balancer, clients) as visitors:
            for _, replica in itertools.product(range(rounds), replicas):
                restart(balancer, replica, homes)
        answered = sum((visitor.answered for visitor in visitors), Counter())
        failures = [failure for visitor in visitors for failure in visitor.failures]
        print(f"{3 * rounds} restarts in {time.monotonic() - start:.0f} s under {clients} clients:", end=" ")
        print(f"{answered.total()} right answers, {len(failures)} lost or wrong\n{dict(sorted(answered.items()))}")
        assert not failures, "\n".join(failures[:5])
        assert len(answered) == 4, "a kind of request was never made"
        assert homes == {key: balancer.home_of(key) for key in homes}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=3, help="times that each replica is restarted")
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--shutdown-delay", help="in place of that of compose.yaml; 0 shows what is lost without one")
    arguments = parser.parse_args()
    if not HAPROXY:
        sys.exit("HAProxy is not installed; run .ci/install-packages farm")
    variables = {"FACEWARP_SHUTDOWN_DELAY": arguments.shutdown_delay} if arguments.shutdown_delay else {}
    roll(arguments.rounds, arguments.clients, variables)


if __name__ == "__main__":
    main()
