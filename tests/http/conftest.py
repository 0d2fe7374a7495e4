"""Fixtures that run the real binary, named by FACEWARP_TEST_BINARY."""

import os
import re
import signal
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

pytest.register_assert_rewrite("client")

from client import TIMEOUT, Client  # noqa: E402
from gltf_validator import REPLIES  # noqa: E402

ROOT = Path(__file__).resolve().parents[2]
BINARY = os.environ.get("FACEWARP_TEST_BINARY", str(ROOT / "build" / "facewarp"))
SANITIZER_REPORT = re.compile(r"Sanitizer|runtime error:")


def environment(variables=None):
    """The developer's own FACEWARP_* settings must not reach the binary."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("FACEWARP_")}
    return {**inherited, **(variables or {})}


class Server(Client):
    """A running `facewarp serve`, and a client for it. With store=False the server chooses its own store."""

    def __init__(self, folder, flags=(), env=None, store=None):
        self.store = folder / "store" if store is None else store
        self.log_path = folder / "stderr"
        command = [BINARY, "serve", "--port", "0", *(["--store", self.store] if self.store else []), *flags]
        with self.log_path.open("wb") as log:
            self.process = subprocess.Popen([str(word) for word in command], stderr=log, env=environment(env))
        deadline = time.monotonic() + TIMEOUT
        while not (address := re.search(r"listening on (https?://\S+)\s", self.log())):
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.process.kill()
                pytest.fail(f"the server did not start:\n{self.log()}")
            time.sleep(0.005)
        super().__init__(address[1])

    def log(self):
        return self.log_path.read_text(errors="replace")

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        try:
            self.process.wait(TIMEOUT)
        finally:
            self.process.kill()
        assert self.process.returncode == 0 and not SANITIZER_REPORT.search(self.log()), self.log()


@pytest.fixture(scope="session", autouse=True)
def validate_gltf_replies():
    """Fails after the last test if any glTF reply has an error that the upload did not have, and names its test."""
    yield
    REPLIES.finish()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One server with the default options, shared by all tests."""
    running = Server(tmp_path_factory.mktemp("server"))
    yield running
    running.stop()


@pytest.fixture
def start_server(tmp_path_factory):
    """start_server("--workers", 1, env={...}, store=path) gives a server that lasts for one test."""
    with ExitStack() as stack:

        def start(*flags, env=None, store=None):
            running = Server(tmp_path_factory.mktemp("server"), flags, env, store)
            stack.callback(running.stop)
            return running

        yield start


@pytest.fixture(scope="session")
def run_facewarp():
    """run_facewarp("--version", env={...}) runs the binary to its end and gives the CompletedProcess."""

    def run(*arguments, env=None, **options):
        options = {"capture_output": True, "text": True, "timeout": TIMEOUT, **options}
        result = subprocess.run([BINARY, *map(str, arguments)], env=environment(env), **options)
        assert not SANITIZER_REPORT.search(str(result.stderr)), result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real heads and public test files, which is not part of the repository."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("../shared/data is absent, so the tests on real heads do not run")
    return folder
