"""--cors-origin: preflights, and the headers that let another origin's page read a reply."""

import pytest

ORIGIN = "https://app.example"
TRIANGLE = {"vertices": [[0, 0, 0], [1, 0, 0], [0, 1, 0]], "faces": [[0, 1, 2]]}
DEFORM = {"mesh": TRIANGLE, "landmarks": [0, 1], "displacements": [[0, 0, 0], [0, 0, 1]]}
ALLOW_ORIGIN = "Access-Control-Allow-Origin"


def listed(reply, header):
    return {word.strip().lower() for line in reply.headers.get_all(header, []) for word in line.split(",")}


def cors_headers(reply):
    return [name for name in reply.headers if name.lower().startswith("access-control-")]


def preflight(server, path="/v1/deform", origin=ORIGIN):
    return server.request("OPTIONS", path, headers={"Origin": origin, "Access-Control-Request-Method": "POST"})


def grant(server, origin):
    return server.get("/healthz", {"Origin": origin}).ok().headers[ALLOW_ORIGIN]


def test_it_is_off_by_default(server):
    reply = server.post("/v1/deform", DEFORM, {"Origin": server.url}).ok()
    assert not cors_headers(reply) and listed(reply, "Vary") == {"accept", "accept-encoding"}
    refusal = preflight(server)
    refusal.problem(403, ORIGIN, "--cors-origin", code="forbidden")
    assert not cors_headers(refusal)


@pytest.mark.parametrize("path", ["/v1/deform", "/v1/meshes/" + "0" * 64, "/v1/mistyped"])
def test_a_preflight_allows_the_methods_and_headers_of_the_api(start_server, path):
    reply = preflight(start_server("--cors-origin", ORIGIN), path)
    assert (reply.status, reply.body, reply.headers.get_all(ALLOW_ORIGIN)) == (204, b"", [ORIGIN])
    assert listed(reply, "Access-Control-Allow-Methods") == {"get", "head", "post", "delete"}
    needed = {"content-type", "content-encoding", "authorization", "facewarp-affinity", "x-request-id"}
    assert needed <= listed(reply, "Access-Control-Allow-Headers")
    assert int(reply.headers["Access-Control-Max-Age"]) >= 600 and listed(reply, "Vary") == {"origin"}
    assert "Access-Control-Allow-Credentials" not in reply.headers


def test_every_kind_of_reply_can_be_read_with_all_its_headers(start_server):
    server = start_server("--cors-origin", ORIGIN, "--max-body", "1M")
    origin = {"Origin": ORIGIN}
    take = {"mesh": TRIANGLE, "landmarks": [0, 1, 2], "frames": [TRIANGLE["vertices"]] * 3}
    early = f"POST /v1/meshes HTTP/1.1\r\nHost: localhost\r\nOrigin: {ORIGIN}\r\nContent-Length: 2000000\r\n\r\n"
    replies = [
        (200, server.post("/v1/deform", DEFORM, origin)),
        (200, server.post("/v1/animate", take, origin)),
        (200, server.get("/studio/samples/head.obj", origin)),
        (304, server.get("/docs", {**origin, "If-None-Match": "*"})),
        (201, server.post("/v1/meshes", TRIANGLE, origin)),
        (400, server.post("/v1/deform", "{", origin)),
        (404, server.get("/v1/mistyped", origin)),
        (405, server.request("OPTIONS", "/v1/deform", headers=origin)),
        (413, server.raw(early.encode())),
        (415, server.post("/v1/deform", DEFORM, {**origin, "Content-Encoding": "br"})),
    ]
    always_readable = {"content-type", "content-length", "cache-control"}
    for_the_browser = {"date", "connection", "vary", "content-security-policy", "x-content-type-options"}
    for_the_browser |= {"cross-origin-opener-policy", "referrer-policy"}
    for status, reply in replies:
        assert (reply.status, reply.headers.get_all(ALLOW_ORIGIN)) == (status, [ORIGIN])
        assert "origin" in listed(reply, "Vary")
        sent = {name.lower() for name in set(reply.headers) - set(cors_headers(reply))}
        assert sent - always_readable - for_the_browser <= listed(reply, "Access-Control-Expose-Headers")
    assert listed(replies[0][1], "Vary") == {"accept", "accept-encoding", "origin"}


def test_other_origins_get_no_grant_but_caches_are_told(start_server):
    server = start_server("--cors-origin", ORIGIN)
    for other in ("http://app.example", ORIGIN + ":8443", ORIGIN + ".test", "https://sub.app.example", "null"):
        for reply in (server.get("/healthz", {"Origin": other}).ok(), preflight(server, origin=other)):
            assert not cors_headers(reply) and listed(reply, "Vary") == {"origin"}
    assert listed(server.get("/healthz"), "Vary") == {"origin"}


def test_a_star_allows_any_origin(start_server):
    server = start_server("--cors-origin", "*")
    assert grant(server, ORIGIN) == grant(server, "null") == preflight(server).ok().headers[ALLOW_ORIGIN] == "*"


def test_origins_match_as_browsers_send_them(start_server):
    typed = (
        " HTTPS://App.Example/, http://a.example:80 https://b.example:443/,,http://c.example:443,http://[::1]:3000/,"
    )
    server = start_server("--cors-origin", typed)
    for origin in (ORIGIN, "http://a.example", "https://b.example", "http://c.example:443", "http://[::1]:3000"):
        assert grant(server, origin) == origin
    assert grant(server, "http://c.example") is None


def test_flags_add_up_and_replace_the_variable(start_server):
    variable = {"FACEWARP_CORS_ORIGIN": ORIGIN}
    assert grant(start_server(env=variable), ORIGIN) == ORIGIN
    first, second = "http://a.example", "http://b.example"
    server = start_server("--cors-origin", first, "--cors-origin", second, env=variable)
    assert [grant(server, origin) for origin in (first, second, ORIGIN)] == [first, second, None]


@pytest.mark.parametrize(
    "typed, cause",
    [
        ("localhost:3000", "a scheme"),
        ("https://app.example/studio", "no path"),
        ("https://*.example", "wildcards"),
        ("http://a.example:70000", "port"),
        ("https://" + "a" * 400, "origin"),
        ("null", "origin"),
        (" , ", "empty"),
        (",".join(f"http://a.example:{port}" for port in range(1, 102)), "100 origins"),
    ],
    ids=lambda text: text[:30],
)
def test_what_is_not_an_origin_is_refused(run_facewarp, tmp_path, typed, cause):
    result = run_facewarp("serve", "--port", 0, "--store", tmp_path, "--cors-origin", typed)
    assert result.returncode == 2 and "--cors-origin" in result.stderr and cause in result.stderr
