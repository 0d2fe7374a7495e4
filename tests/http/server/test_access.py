"""Who may use the server: the bearer token, pages of other sites, and names that lead to loopback."""

import pytest
from client import read_reply, to_bytes
from conftest import Server
from meshes import assert_close
from test_load import SMALL, head
from test_openapi import OPERATIONS, check_reply

TOKEN = "c2VjcmV0+/Token=="
BEARER = {"Authorization": f"Bearer {TOKEN}"}
OTHER = "https://other.example"
POINT = b"v 1 2 3\n"
PUBLIC = ["/healthz", "/readyz", "/", "/docs", "/docs/reference.css", "/studio/samples/head.obj", "/v1/openapi.json"]


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    flags = ["--cors-origin", OTHER, "--log-level", "debug"]
    running = Server(tmp_path_factory.mktemp("server"), flags, {"FACEWARP_TOKEN": TOKEN})
    yield running
    running.stop()
    assert TOKEN[:8] not in running.log()


@pytest.mark.parametrize("method, path", OPERATIONS)
def test_the_specification_says_which_routes_need_the_token(locked, method, path):
    target = path.format(id="0" * 64)
    reply = check_reply(method, path, locked.request(method, target))
    if OPERATIONS[method, path].get("security") == []:
        assert reply.ok() and path in PUBLIC
    else:
        reply.problem(401, "Authorization: Bearer", code="unauthorized")
        assert reply.headers["WWW-Authenticate"] == 'Bearer realm="facewarp"'
        admitted = locked.request(method, target, headers=BEARER)
        assert admitted.status in (200, 400, 404) and TOKEN.encode() not in admitted.body


def test_only_pages_probes_and_preflights_are_public(locked):
    for path in PUBLIC:
        locked.get(path).ok()
    for path in "/metrics", "/mistyped", "/healthz/../v1/info", "/studio/../v1/info", f"/v1/info?token={TOKEN}":
        locked.get(path).problem(401)
    assert locked.request("HEAD", "/v1/info").status == 401
    asking = {"Origin": OTHER, "Access-Control-Request-Method": "POST"}
    assert locked.request("OPTIONS", "/v1/deform", headers=asking).status == 204
    locked.post("/v1/deform", SMALL, asking).problem(401)
    refusal = locked.get("/v1/info", {"Origin": OTHER})
    assert refusal.headers["Access-Control-Allow-Origin"] == OTHER
    assert "WWW-Authenticate" in refusal.headers["Access-Control-Expose-Headers"]


@pytest.mark.parametrize("form", ["Bearer {}", "bearer {}", "BEARER   {} "])
def test_the_right_token_is_admitted(locked, form):
    assert_close(locked.post("/v1/deform", SMALL, {"Authorization": form.format(TOKEN)}).vertices(), [[1, 2, 3]])


@pytest.mark.parametrize("wrong", [TOKEN[:-1], TOKEN + "=", TOKEN.lower(), f"{TOKEN} x", "é" * 5000], ids=len)
def test_a_wrong_token_is_refused_and_not_echoed(locked, wrong):
    reply = locked.get("/v1/info", {"Authorization": f"Bearer {wrong}"})
    assert wrong[:8] not in reply.problem(401, code="unauthorized")["detail"] + str(reply.headers)
    assert reply.headers["WWW-Authenticate"] == 'Bearer realm="facewarp", error="invalid_token"'


@pytest.mark.parametrize("header", ["", "Bearer", TOKEN, f"Basic {TOKEN}", f"Bearer{TOKEN}"])
def test_other_schemes_are_refused(locked, header):
    locked.get("/v1/info", {"Authorization": header}).problem(401)


def test_the_refusal_comes_before_the_body(locked):
    locked.raw(head("/v1/meshes", 100 << 20)).problem(401)
    for body in POINT * (1 << 20), iter([POINT * (1 << 17)] * 8):
        locked.request("POST", "/v1/meshes", body).problem(401)
    assert locked.get("/v1/meshes", BEARER).json()["meshes"] == []


def test_a_connection_does_not_remember_the_token(locked):
    with locked.connect() as connection:
        for header, status in (f"Authorization: Bearer {TOKEN}\r\n", 200), ("", 401):
            connection.sendall(f"GET /v1/info HTTP/1.1\r\nHost: localhost\r\n{header}\r\n".encode())
            assert read_reply(connection).status == status


@pytest.mark.parametrize("saved", ["{}", "{}\n", "\ufeff{}\r\n\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_token_file_as_editors_save_it(start_server, tmp_path, saved, encoding):
    (tmp_path / "token").write_bytes(saved.format(TOKEN).encode(encoding))
    server = start_server("--token-file", tmp_path / "token")
    assert [server.get("/v1/info", headers).status for headers in (BEARER, {})] == [200, 401]


@pytest.mark.parametrize(
    "content, env, cause",
    [
        (None, {}, "No such file"),
        (b"", {}, "empty"),
        (b"\xef\xbb\xbf\r\n", {}, "empty"),
        (f"{TOKEN}\nsecond\n".encode(), {}, "one line"),
        (TOKEN.encode("utf-32"), {}, "UTF-32"),
        (b"a" * 4097, {}, "4096"),
        (b"a" * 100000, {}, "too large"),
        (TOKEN.encode(), {"FACEWARP_TOKEN": TOKEN}, "both"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_token_stops_the_start(run_facewarp, tmp_path, content, env, cause):
    if content is not None:
        (tmp_path / "token").write_bytes(content)
    result = run_facewarp("serve", "--port", 0, "--store", tmp_path / "s", "--token-file", tmp_path / "token", env=env)
    assert result.returncode == 1 and "--token-file" in result.stderr and cause in result.stderr
    assert TOKEN not in result.stderr


@pytest.mark.parametrize(
    "flags, env, cause",
    [
        (["--host", "0.0.0.0"], {}, "needs a token"),
        ([], {"FACEWARP_HOST": "0.0.0.0", "FACEWARP_OPEN": "0"}, "FACEWARP_OPEN=1"),
        (["--host", "0.0.0.0", "--open=no"], {"FACEWARP_OPEN": "1"}, "needs a token"),
        ([], {"FACEWARP_OPEN": "maybe"}, "not 1 or 0"),
        ([], {"FACEWARP_TOKEN": ""}, "FACEWARP_TOKEN is empty"),
        ([], {"FACEWARP_TOKEN": " "}, "empty"),
        (["--open"], {"FACEWARP_TOKEN_FILE": ""}, "FACEWARP_TOKEN_FILE is empty"),
        ([], {"FACEWARP_TLS_CERT": "", "FACEWARP_TLS_KEY": ""}, "FACEWARP_TLS_CERT is empty"),
    ],
    ids=str,
)
def test_no_server_starts_unguarded_by_accident(run_facewarp, tmp_path, flags, env, cause):
    result = run_facewarp("serve", *flags, "--port", 0, "--store", tmp_path, env=env)
    assert result.returncode in (1, 2) and cause in result.stderr and "listening" not in result.stderr


@pytest.mark.parametrize(
    "flags, env, status",
    [
        (["--open"], {}, 200),
        ([], {"FACEWARP_OPEN": "1"}, 200),
        (["--open", "--token", TOKEN], {}, 401),
        (["--token", TOKEN], {"FACEWARP_TOKEN": "", "FACEWARP_TOKEN_FILE": ""}, 401),
    ],
    ids=str,
)
def test_a_server_is_open_only_when_asked_and_then_warns(start_server, flags, env, status):
    server = start_server(*flags, "--host", "0.0.0.0", env=env)
    assert server.get("/v1/info").status == status
    assert ("there is no token" in server.log()) == (status == 200)


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "cross-site", "Origin": OTHER},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"},
        {"Sec-Fetch-Site": "same-site", "Origin": "http://localhost:3000", "Host": "localhost"},
        {"Origin": OTHER},
        {"Origin": "null"},
        {"Origin": "null", "Host": "localhost", "Referer": "http://localhost/"},
        {"Origin": "http://localhost:3000", "Host": "localhost:8080"},
        {"Origin": "http://localhost.other.example", "Host": "localhost"},
        {"Origin": "http://[::2]:8080", "Host": "[::1]:8080"},
        {"Origin": OTHER, "X-Requested-With": "com.example.webview"},
        {"Referer": f"{OTHER}/localhost", "Host": "localhost"},
        {"Accept": "image/avif,image/webp,*/*;q=0.8", "User-Agent": "Mozilla/5.0"},
    ],
    ids=str,
)
def test_another_site_cannot_store_delete_or_compute(server, headers):
    mesh = f"/v1/meshes/{server.upload(POINT)}"
    before = server.get("/v1/meshes").json()["meshes"]
    for reply in (
        server.multipart("/v1/meshes", {"mesh": ("new.obj", b"v 403 403 403\n")}, headers),
        server.request("POST", "/v1/deform", to_bytes(SMALL), {**headers, "Content-Type": "text/plain"}),
        server.request("DELETE", mesh, headers=headers),
        check_reply("GET", "/v1/meshes/{id}", server.get(mesh, headers, {"format": "glb"})),
    ):
        reply.problem(403, "--cors-origin", code="forbidden")
    assert [row["id"] for row in server.get("/v1/meshes").json()["meshes"]] == [row["id"] for row in before]
    for path in PUBLIC:
        server.get(path, headers).ok()


@pytest.mark.parametrize(
    "headers",
    [
        {"User-Agent": "Mozilla/5.0 (Windows NT 10.0) PowerShell/7.4"},
        {"Sec-Fetch-Mode": "cors"},  # Node.js
        {"Sec-Fetch-Site": "none"},
        {"Sec-Fetch-Site": "same-origin", "Origin": "https://faces.example"},
        {"Origin": "http://LOCALHOST:8080", "Host": "localhost:8080"},
        {"Origin": "http://[::1]:8080", "Host": "[::1]:8080"},
        {"Origin": "https://10.0.0.7:8443", "Host": "10.0.0.7"},
        {"Origin": "http://farm:8000", "X-Forwarded-Host": "farm:8000, inner"},
        {"Origin": "http://farm:8000", "X-Requested-With": "XMLHttpRequest"},
        {"Referer": "http://localhost:8080/docs", "Host": "localhost:8080"},
    ],
    ids=str,
)
def test_programs_and_the_servers_own_pages_are_admitted(server, headers):
    assert_close(server.post("/v1/deform", SMALL, headers).vertices(), [[1, 2, 3]])


def test_a_granted_origin_may_call_and_link_and_the_token_grants_no_other(locked):
    def status(**headers):
        return locked.get("/v1/info", {**BEARER, "Sec-Fetch-Site": "cross-site", **headers}).status

    assert (status(Origin=OTHER), status(Referer=f"{OTHER}/page?a=/b")) == (200, 200)
    assert (status(), status(Origin="null", Referer=OTHER), status(Referer=f"{OTHER}.test/")) == (403, 403, 403)


def test_a_star_admits_every_page(start_server):
    server = start_server("--cors-origin", "*")
    server.get("/v1/info", {"Sec-Fetch-Site": "cross-site", "Host": "faces.example"}).ok()


def test_loopback_answers_only_to_local_names_and_addresses(server):
    for host in "localhost", "LocalHost.:80", "studio.localhost:8080", "127.0.0.1:1", "10.0.0.7", "[::1]", "[::1]:80":
        server.get("/v1/info", {"Host": host}).ok()
    server.raw(b"GET /v1/info HTTP/1.0\r\n\r\n").ok()
    for name in "faces.example", "localhost.example", "notlocalhost", "127.0.0.1.example":
        headers = {"Host": f"{name}:8080", "Sec-Fetch-Site": "same-origin", "X-Forwarded-Host": "localhost"}
        server.get("/v1/meshes", headers).problem(403, f'"{name}"', "--cors-origin", "--token-file", code="forbidden")
        server.get("/readyz", headers).ok()


@pytest.mark.parametrize(
    "flags, for_others",
    [
        (["--cors-origin", "https://faces.example:8443"], 403),
        (["--token", TOKEN], 200),
        (["--host", "0.0.0.0", "--open", "--cors-origin", "http://faces.example"], 403),
    ],
)
def test_the_ways_to_be_reached_by_a_public_name(start_server, flags, for_others):
    server = start_server(*flags)
    server.get("/v1/info", {**BEARER, "Host": "Faces.example"}).ok()
    assert server.get("/v1/info", {**BEARER, "Host": "other.example"}).status == for_others
