"""How a request arrives: JSON, multipart, the query string and HTTP itself."""

import pytest
from client import BOUNDARY, multipart_body, read_reply, to_json
from meshes import TRIANGLE, shift

RAISED = b"v 0 0 1\nv 1 0 1\nv 0 1 1\nf 1 2 3\n"
FIELDS = to_json(shift())
REQUEST = {"mesh": {"obj": TRIANGLE.decode()}, **shift()}
PARTS = {"mesh": TRIANGLE, "request": FIELDS}
FORM = multipart_body(PARTS)
FORM_TYPE = {"Content-Type": f"multipart/form-data; boundary={BOUNDARY}"}


def head(*headers):
    return "\r\n".join(["POST /v1/deform HTTP/1.1", "Host: localhost", *headers, "", ""]).encode()


@pytest.mark.parametrize(
    "content_type, headers",
    [
        ("boundary=X", 'Content-Disposition: form-data; name="{}"; filename="a.obj"\r\nContent-Type: model/obj'),
        ("boundary=X", 'Content-Disposition: form-data; name="{}"; filename="t%22ê; name=te.obj"'),
        ("boundary=X; charset=utf-8", 'content-disposition: form-data; filename="C:\\a\\"; name="{}"'),
        ('boundary="X"', "Content-Type: text/plain\r\nContent-Disposition: form-data; name={}; filename*=utf-8''a"),
        ("charset=UTF-8;BOUNDARY=X", 'Content-Disposition:form-data;name="{}"\r\nContent-Transfer-Encoding: binary'),
    ],
    ids=["curl and Python", "browser", "Windows path", ".NET", "Java"],
)
@pytest.mark.parametrize("before, after", [(b"", b""), (b"preamble\r\n", b"\r\n\r\n")])
def test_multipart_dialects(server, content_type, headers, before, after):
    body = b"".join(f"--X\r\n{headers.format(name)}\r\n\r\n".encode() + data + b"\r\n" for name, data in PARTS.items())
    content_type = {"Content-Type": "multipart/form-data; " + content_type}
    assert server.request("POST", "/v1/deform", before + body + b"--X--" + after, content_type).body == RAISED


@pytest.mark.parametrize(
    "parts, query",
    [
        ({"mesh": TRIANGLE, **shift()}, None),
        ({"request": {**shift(), "mesh": "@head"}, "head": TRIANGLE}, None),
        ({"request": {**shift(), "mesh": "@mesh"}, "mesh": TRIANGLE}, None),
        ({"request": {**shift(), "mesh": None, "c": None}, "mesh": TRIANGLE}, None),
        ({"request": b"\xef\xbb\xbf" + FIELDS + b"\r\n", "mesh": TRIANGLE}, None),
        ({**PARTS, "strength": " 4\r\n", "weights": "0.25"}, None),
        ({**PARTS, "reference": ("", b""), "weights": ("", b"")}, None),
        (REQUEST, None),
        (PARTS, {"strength": "2e0", "weights": "0.5", "format": "OBJ"}),
    ],
    ids=["parts", "reference", "own part", "null", "BOM", "numbers", "no file chosen", "JSON values", "query"],
)
def test_ways_to_give_fields(server, parts, query):
    assert server.multipart("/v1/deform", parts, query=query).body == RAISED


@pytest.mark.parametrize(
    "parts, query, code, word",
    [
        ({**PARTS, "strenght": "2"}, None, "unknown_field", "strenght"),
        (PARTS, {"strenght": 2}, "unknown_field", "strenght"),
        (PARTS, {b"\xff\r\n": 2}, "unknown_field", "not a field"),
        ({"head": TRIANGLE, "request": FIELDS}, None, "missing_field", "head"),
        ([*PARTS.items(), ("mesh", TRIANGLE)], None, "duplicate_field", "mesh"),
        ({**PARTS, "kernel": "cubic"}, None, "duplicate_field", "kernel"),
        ({**PARTS, "c": "1"}, {"c": 1}, "duplicate_field", "c is"),
        (PARTS, [("c", 1), ("c", 2)], "duplicate_field", "c is"),
        (PARTS, {"strength": "1,5"}, "invalid_field", "strength"),
        (PARTS, {"strength": "nan"}, "invalid_field", "strength"),
        ({**PARTS, "weights": "[1,\n2 3]"}, None, "invalid_json", "line 2"),
    ],
)
def test_bad_fields(server, parts, query, code, word):
    server.multipart("/v1/deform", parts, query=query).problem(400, word, code=code)


@pytest.mark.parametrize("path", ["/v1/deform", "/v1/meshes"])
def test_a_file_name_in_place_of_the_file(server, path):
    server.multipart(path, {"mesh": "head.obj"}).problem(415, "mesh=@head.obj")


@pytest.mark.parametrize(
    "body, word",
    [(b"", "boundary"), (TRIANGLE, "boundary"), (FORM[:-20], "cut off"), (FORM.replace(b" name=", b" nom="), "name")],
)
def test_broken_multipart(server, body, word):
    server.request("POST", "/v1/deform", body, FORM_TYPE).problem(400, word)


@pytest.mark.parametrize(
    "ending, status, word",
    [
        (b'[0], "strength": 1e999}', 400, "strength"),
        (b'[0], "strength": "2"}', 400, "strength"),
        (b'[0], "strength": NaN}', 400, "NaN"),
        (b'[0], "Strength": 2}', 400, "Strength"),
        (b'[0], "c": 1, "c": 1}', 400, "twice"),
        (b'[{"vertex": 0, "vertex": 1}]}', 400, "twice"),
        (b"[0.5]}", 400, "landmarks[0]"),
        (b'["1"]}', 400, "landmarks[0]"),
        (b"[4294967296]}", 422, "4294967296"),
        (b"[0]} {}", 400, "more text"),
        (b"[0", 400, "JSON"),
        (b"[0],\n}\n", 400, "comma with nothing after it on line 1"),
        (b'[0], "kernel": "cubic\\u0000x"}', 400, "NUL"),
        (b'[0], "as_shape": "\xff"}', 400, "UTF-8"),
        (b"[" * 100000, 413, "max-json-depth"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_a_lax_json_parser_would_let_through(server, ending, status, word):
    start = b'{"mesh": {"vertices": [[0,0,0], [1,0,0]]}, "displacements": [[0,0,1]], "landmarks": '
    server.post("/v1/deform", start + ending).problem(status, word)


@pytest.mark.parametrize("body", [b"", b" ", b"null", b"[]", b"7", b"{}"])
def test_bodies_that_are_no_request(server, body):
    server.post("/v1/deform", body).problem(400)


@pytest.mark.parametrize("content_type", ["application/x-www-form-urlencoded", "text/plain;charset=UTF-8"])
def test_json_under_the_default_types_of_curl_and_fetch(server, content_type):
    assert server.post("/v1/deform", REQUEST, {"Content-Type": content_type}).body == RAISED


@pytest.mark.parametrize("body, headers", [(FORM, FORM_TYPE), (to_json(REQUEST), {})], ids=["multipart", "JSON"])
def test_chunked_uploads(server, body, headers):
    chunks = (body[i : i + 7] for i in range(0, len(body), 7))
    assert server.request("POST", "/v1/deform", chunks, headers).body == RAISED


def test_a_connection_outlives_errors_and_expect(server):
    body = to_json(REQUEST)
    with server.connect() as connection:
        connection.sendall(head("Content-Length: 1") + b"{")
        read_reply(connection).problem(400)
        connection.sendall(head(f"Content-Length: {len(body)}", "Expect: 100-continue"))
        assert connection.recv(100).startswith(b"HTTP/1.1 100")
        connection.sendall(body)
        assert read_reply(connection).body == RAISED


@pytest.mark.parametrize(
    "headers",
    [
        ["Content-Length: 5", "Transfer-Encoding: chunked"],
        ["Content-Length: 5", "Content-Length: 6"],
        ["Transfer-Encoding: gzip, chunked"],
    ],
)
def test_ambiguous_framing(server, headers):
    server.raw(head(*headers) + b"0\r\n\r\n").problem(400, "Content-Length")


def test_clients_that_leave_do_no_harm(server):
    body = to_json(REQUEST)
    for sent in body[:10], body:
        with server.connect() as connection:
            connection.sendall(head(f"Content-Length: {len(body)}") + sent)
    assert server.post("/v1/deform", body).body == RAISED


def test_routes_and_methods(server):
    assert server.get("/healthz").json() == server.get("/readyz").json() == {"status": "ok"}
    server.get("/v2/deform").problem(404, "/v2/deform")
    wrong = server.get("/v1/deform")
    wrong.problem(405, "POST")
    assert wrong.headers["Allow"] == "POST"
    server.post("/v1/deform", REQUEST, {"Content-Encoding": "compress"}).problem(415, "compress")


@pytest.mark.parametrize(
    "path, parts, field, name",
    [
        ("/v1/deform", {"displacements": "[[0, 0, 1]]"}, "landmarks", "smile.landmarks.json"),
        ("/v1/deform", {"landmarks": "[0]"}, "targets", "My Points/smile 2.csv"),
        ("/v1/deform", {"request": FIELDS}, "weights", "C:\\masks\\left.txt"),
        ("/v1/animate", {"landmarks": "[0]"}, "frames", "take.trc"),
        ("/v1/blend", {}, "sources", "smile.obj"),
        ("/v1/blend", {"sources": [{"mesh": "@smile"}]}, "smile", "smile.obj"),
    ],
)
def test_a_file_name_without_its_at_sign_gets_the_right_command(server, path, parts, field, name):
    server.multipart(path, {"mesh": TRIANGLE, **parts, field: name}).problem(415, f"-F {field}=@{name}")


@pytest.mark.parametrize("text", ["chin 1", "chin,1", "chin\t1", "chin 1 0 0", "1e0", "1.e0 0 0"])
def test_a_typed_table_of_one_row_is_not_taken_for_a_file_name(server, text):
    reply = server.multipart("/v1/deform", {"mesh": TRIANGLE, "landmarks": text, "displacements": [[0, 0, 1]]})
    assert reply.vertices()[1].tolist() == pytest.approx([1, 0, 1])


def test_mistaken_parts_are_told_what_there_is(server):
    server.multipart("/v1/deform", {**PARTS, "kernal": "linear"}).problem(400, '"kernal"', " kernel, ")
    parts = {"mesh": TRIANGLE, "up": RAISED, "sources": [{"mesh": "@up.obj"}]}
    server.multipart("/v1/blend", parts).problem(400, '"up.obj"', "mesh, up")
    server.post("/v1/deform", {"mesh": "@head.obj"}).problem(400, "multipart form")
    server.request("POST", "/v1/deform", TRIANGLE).problem(400, "multipart form", code="invalid_json")


def test_a_mesh_of_another_topology_is_named_by_its_file(server):
    parts = [("mesh", TRIANGLE), ("sources", ("up.obj", RAISED)), ("sources", ("dot.obj", b"v 0 0 0\n"))]
    server.multipart("/v1/blend", parts).problem(422, "sources[1].mesh (dot) has 1")


@pytest.mark.parametrize(
    "field, text, words",
    [
        ("strength", "1,5", 'not the text "1,5"'),
        ("weights", "{half:+x}", "double quotes"),
        ("weights", '{"strokes": [[0, 1]]}', "an object, whose fields are points, radius"),
    ],
)
def test_a_mistyped_value_is_told_what_is_wrong(server, field, text, words):
    server.multipart("/v1/deform", {**PARTS, field: text}).problem(400, words)
