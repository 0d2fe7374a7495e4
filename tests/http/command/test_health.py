"""`facewarp health`, the check that a container runs."""

import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from client import TIMEOUT


def assert_unhealthy(result, *words):
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1), result
    assert all(word in result.stderr for word in words), result.stderr


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "0.0.0.0", "::", "::1"])
def test_it_finds_the_server_by_flags_or_variables(start_server, run_facewarp, host):
    if ":" in host:
        try:
            socket.create_server((host, 0), family=socket.AF_INET6).close()
        except OSError:
            pytest.skip("this machine has no IPv6")
    port = start_server("--host", host, "--token", "secret").port
    by_flags = run_facewarp("health", "--host", host, "--port", port)
    by_variables = run_facewarp("health", env={"FACEWARP_HOST": host, "FACEWARP_PORT": str(port)})
    for result in by_flags, by_variables:
        assert (result.returncode, result.stdout, result.stderr) == (0, f"{host} port {port} is healthy\n", "")


def test_a_closed_port_and_a_silent_one_are_unhealthy(run_facewarp):
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        port = listener.getsockname()[1]
        assert_unhealthy(run_facewarp("health", "--port", port), str(port), "refused")
        listener.listen()
        assert_unhealthy(run_facewarp("health", "--port", port), "3 seconds")


@pytest.mark.parametrize(
    "reply, words",
    [(b"HTTP/1.1 503 Unavailable\r\n\r\n", "answered 503 Unavailable"), (b"200\r\n", "no HTTP"), (b"", "no HTTP")],
)
def test_any_other_reply_is_unhealthy(run_facewarp, reply, words):
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as threads:
        listener.settimeout(TIMEOUT)
        result = threads.submit(run_facewarp, "health", "--port", listener.getsockname()[1])
        with listener.accept()[0] as connection:
            assert connection.recv(1000).startswith(b"GET /healthz ")
            connection.sendall(reply)
        assert_unhealthy(result.result(), words)


def test_wrong_usage_avoids_the_status_that_docker_reserves(run_facewarp):
    assert_unhealthy(run_facewarp("health", "--prot", 1), "--prot")
    assert "/healthz" in run_facewarp("health", "--help").stdout and "health" in run_facewarp("--help").stdout
