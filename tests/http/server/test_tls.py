"""--tls-cert and --tls-key, with certificates that OpenSSL makes for the run."""

import os
import socket
import ssl
import subprocess

import pytest
from client import TIMEOUT, read_reply
from meshes import assert_close
from test_health import assert_unhealthy
from test_load import SMALL, long_job, start
from test_shutdown import BODY, REQUEST, assert_whole, begin_stream, begin_upload, terminate


@pytest.fixture(scope="module")
def pem(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pem")
    request = "req -x509 -nodes -subj /CN=facewarp -addext subjectAltName=IP:127.0.0.1"
    curve = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1"
    for command in (
        f"{request} {curve} -out ec.crt -keyout ec.key",
        f"{request} {curve} -out other.crt -keyout other.key",
        f"{request} -newkey rsa:2048 -out rsa.crt -keyout rsa.key",
        "pkey -in ec.key -aes128 -passout pass:secret -out locked.key",
        "x509 -in ec.crt -outform DER -out ec.der",
    ):
        subprocess.run(["openssl", *command.split()], cwd=folder, check=True, capture_output=True)
    both = (folder / "ec.key").read_text() + (folder / "ec.crt").read_text()
    (folder / "windows.pem").write_bytes(both.replace("\n", "\r\n").encode("utf-8-sig"))
    (folder / "empty").touch()
    return folder


@pytest.fixture
def start_secure(start_server, pem):
    def start_one(*flags, certificate="ec.crt", key="ec.key"):
        server = start_server("--tls-cert", pem / certificate, "--tls-key", pem / key, *flags)
        server.tls = ssl.create_default_context(cadata=(pem / "ec.crt").read_text() + (pem / "rsa.crt").read_text())
        return server

    return start_one


@pytest.mark.parametrize("certificate, key", [("ec.crt", "ec.key"), ("rsa.crt", "rsa.key"), ("windows.pem",) * 2])
def test_it_serves_https(start_secure, certificate, key):
    server = start_secure(certificate=certificate, key=key)
    assert server.url.startswith("https://")
    for version in ssl.TLSVersion.TLSv1_3, ssl.TLSVersion.TLSv1_2:
        server.tls.maximum_version = version
        with server.connect() as connection:
            for _ in range(2):
                connection.sendall(REQUEST)
                assert_close(read_reply(connection).vertices(), [[1, 2, 3]])


def test_tls_1_1_is_refused(start_secure):
    command = ["openssl", "s_client", "-cipher", "DEFAULT@SECLEVEL=0", "-connect", f"127.0.0.1:{start_secure().port}"]
    for version, status in ("-tls1_2", 0), ("-tls1_1", 1):
        assert subprocess.run([*command, version], input=b"", capture_output=True, timeout=TIMEOUT).returncode == status


@pytest.mark.parametrize(
    "certificate, key, cause",
    [
        ("ec.crt", None, "--tls-cert needs --tls-key"),
        (None, "ec.key", "--tls-key needs --tls-cert"),
        ("absent.crt", "ec.key", "absent.crt: No such file"),
        ("ec.crt", "absent.key", "absent.key: No such file"),
        ("ec.crt", "other.key", "other.key does not match"),
        ("ec.crt", "rsa.key", "rsa.key does not match"),
        ("ec.key", "ec.crt", "ec.key holds no certificate"),
        ("ec.der", "ec.key", "ec.der holds no certificate in PEM"),
        ("empty", "ec.key", "empty holds no certificate"),
        ("ec.crt", "empty", "empty holds no private key"),
        ("ec.crt", "locked.key", "locked.key has a passphrase"),
    ],
)
def test_unusable_files_stop_the_start(run_facewarp, pem, tmp_path, certificate, key, cause):
    flags = [f"--tls-{flag}={pem / name}" for flag, name in (("cert", certificate), ("key", key)) if name]
    result = run_facewarp("serve", "--port", 0, "--store", tmp_path, *flags)
    assert result.returncode == 1 and cause in result.stderr


def test_the_health_check_speaks_tls_and_needs_no_token(start_secure, server, run_facewarp, pem):
    port = start_secure("--token", "secret").port
    env = {"FACEWARP_TLS_CERT": str(pem / "ec.crt"), "FACEWARP_HOST": "0.0.0.0"}
    assert run_facewarp("health", "--port", port, env=env).returncode == 0
    assert_unhealthy(run_facewarp("health", "--port", port), "--tls-cert")
    assert_unhealthy(run_facewarp("health", "--port", server.port, env=env))


def test_large_bodies_arrive_whole_and_hear_their_refusal(start_secure):
    server = start_secure("--max-body", "4M")
    mesh = b"v 1 2 3\n" * 400000
    assert server.get(f"/v1/meshes/{server.upload(mesh)}").ok().body == mesh
    for body in bytes(32 << 20), iter([bytes(1 << 20)] * 8):
        server.request("POST", "/v1/meshes", body).problem(413, "max-body")


def test_streams_and_uploads_finish_in_the_grace(start_secure):
    server = start_secure("--shutdown-grace", 100000)
    with server.connect() as streaming, begin_upload(server) as upload:
        stream = begin_stream(streaming)
        terminate(server)
        assert_whole(*stream)
        upload.sendall(BODY)
        assert_close(read_reply(upload).vertices(), [[1, 2, 3]])
        assert server.process.wait(TIMEOUT) == 0


def test_a_client_that_stops_sending_is_cancelled_and_gets_nothing_in_clear(start_secure):
    server = start_secure()
    with start(server, long_job(server)) as connection, socket.socket(fileno=os.dup(connection.fileno())) as wire:
        wire.settimeout(TIMEOUT)
        wire.shutdown(socket.SHUT_WR)
        records = b"".join(iter(lambda: wire.recv(65536), b""))
    assert records.startswith(b"\x17\x03\x03") and b"HTTP/" not in records


def test_a_stalled_handshake_is_cut_and_holds_nobody_up(start_secure):
    server = start_secure("--idle-timeout", 1)
    with socket.create_connection((server.host, server.port), TIMEOUT) as stalled:
        stalled.sendall(b"\x16\x03\x01\x02\x00\x01")
        server.post("/v1/deform", SMALL).ok()
        assert len(b"".join(iter(lambda: stalled.recv(100), b""))) <= len(b"\x15\x03\x03\x00\x02\x01\x00")
