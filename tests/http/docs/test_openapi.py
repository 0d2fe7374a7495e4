"""Holds api/openapi.yaml to the running server and to the source."""

import json
import re
import subprocess
import sys

import jsonschema
import pytest
import yaml
from conftest import BINARY, ROOT

SPEC = yaml.safe_load((ROOT / "api" / "openapi.yaml").read_bytes())
SCHEMAS = SPEC["components"]["schemas"]
OPERATIONS = {
    (method.upper(), path): operation
    for path, item in SPEC["paths"].items()
    for method, operation in item.items()
    if method != "parameters"
}
BROWSER_HEADERS = {"Content-Security-Policy", "Cross-Origin-Opener-Policy", "Referrer-Policy", "X-Content-Type-Options"}
GENERAL_HEADERS = {"Date", "Connection", "Content-Length", "Content-Type", "Vary", "X-Request-Id", *BROWSER_HEADERS}
RICH_OBJ = (
    b"o head\nv 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 0 1 0 0 0 1\nvt 0 0\nvn 0 0 1\nusemtl skin\nf 1/1/1 2/1/1 3//1\nf 1 2\n"
)


def source(path):
    return (ROOT / "src" / path).read_text(encoding="utf-8")


def resolved(node):
    if "$ref" not in node:
        return node
    kind, name = node["$ref"].split("/")[-2:]
    return resolved(SPEC["components"][kind][name])


def closed(node):
    """The spec leaves replies room to grow. Here a member that it does not describe is a failure."""
    if isinstance(node, list):
        return [closed(item) for item in node]
    if not isinstance(node, dict):
        return node
    is_open = node.get("type") == "object" and "properties" in node
    return {**({"additionalProperties": False} if is_open else {}), **{k: closed(v) for k, v in node.items()}}


CLOSED_COMPONENTS = {"schemas": closed(SCHEMAS)}


def validate(value, schema):
    jsonschema.Draft202012Validator({**closed(schema), "components": CLOSED_COMPONENTS}).validate(value)


def json_request(path):
    return OPERATIONS["POST", path].get("requestBody", {}).get("content", {}).get("application/json")


def example_of(path):
    """An operation that needs a face has no example in the specification, since no face is that small."""
    return json_request(path).get("example") or {"mesh": {"obj": (ROOT / "api/examples/meshes/head.obj").read_text()}}


def check_reply(method, path, reply):
    """Asserts that the spec describes the reply's status, headers and body, and returns the reply."""
    response = resolved(OPERATIONS[method, path]["responses"][str(reply.status)])
    for name in set(reply.headers) - GENERAL_HEADERS:
        schema = resolved(response["headers"][name])["schema"]
        validate(reply.headers[name], schema)
        if "contentSchema" in schema:
            validate(json.loads(reply.headers[name]), schema["contentSchema"])
    assert bool(reply.body) == ("content" in response)
    if reply.body:
        media_type = reply.headers.get_content_type()
        assert media_type in response["content"]
        if media_type.endswith("json"):
            validate(json.loads(reply.body), response["content"][media_type]["schema"])
    return reply


JSON_PATHS = [path for method, path in OPERATIONS if method == "POST" and json_request(path)]


def test_the_served_document_is_the_file(server):
    assert server.get("/v1/openapi.json").json() == SPEC


def test_the_generated_fields_and_the_manual_are_up_to_date():
    subprocess.run([sys.executable, ROOT / "api" / "generate.py", BINARY, "--check"], check=True)


def test_routes_match_the_source():
    routes = re.findall(r'\{"([A-Z]+)", "(/[^"]*)",', source("http/routes.c"))
    routes += [("POST", f"/v1/{name}") for name in re.findall(r'X\(FW_\w+, "(\w+)"\)', source("service/operations.h"))]
    assert {*routes, ("GET", "/"), ("GET", "/docs")} == set(OPERATIONS)


@pytest.mark.parametrize("path", SPEC["paths"])
def test_methods_match_the_server(server, path):
    methods = {method for method, other in OPERATIONS if other == path}
    reply = check_reply(min(methods), path, server.request("PATCH", path.format(id="0" * 64)))
    reply.problem(405, code="method_not_allowed")
    assert set(reply.headers["Allow"].split(", ")) == methods | ({"HEAD"} if "GET" in methods else set())


def test_error_codes_and_their_statuses_match_the_source():
    names = dict(re.findall(r'\[(FW_ERROR_\w+)\] = "(\w+)"', source("base/error.c")))
    switch = re.search(r"status_of\(.*?\n}", source("http/respond.c"), re.S)[0]
    statuses = {name: re.search(rf"case {enum}:.*?return (\d+)", switch, re.S)[1] for enum, name in names.items()}
    assert {code["const"]: code["description"][:3] for code in SCHEMAS["ErrorCode"]["oneOf"]} == statuses
    assert set(statuses.values()) <= {status for operation in OPERATIONS.values() for status in operation["responses"]}


def test_warning_codes_match_the_source():
    text = "".join(source(path) for path in (ROOT / "src").rglob("*.[ch]"))
    called = re.findall(r'fw_warn\(\s*[^,]+,\s*"(\w+)"', text)
    tabled = re.findall(r'\] = \{"(\w+)",', source("ops/transfer_findings.c"), re.M)
    assert {code["const"] for code in SCHEMAS["WarningCode"]["oneOf"]} == {*called, *tabled}


def test_version_kernels_and_formats_match_the_server(server):
    info = server.get("/v1/info").json()
    assert info["version"] == SPEC["info"]["version"]
    assert set(info["kernels"]) == set(SCHEMAS["Kernel"]["enum"])
    assert set(info["formats"]) == set(SCHEMAS["Format"]["enum"])


@pytest.mark.parametrize("path", JSON_PATHS)
def test_inline_examples_run_and_need_their_required_fields(server, path):
    example, schema = example_of(path), resolved(json_request(path)["schema"])
    validate(example, schema)
    check_reply("POST", path, server.post(path, example)).ok()
    for field in schema["required"]:
        reply = server.post(path, {name: value for name, value in example.items() if name != field})
        check_reply("POST", path, reply).problem(400, field, code="missing_field")


def assert_accepted(reply, word):
    """No example is an avatar, so vrm gets as far as saying that."""
    if word == "vrm":
        reply.problem(400, "needs a mesh that is a VRM")
    else:
        reply.ok()


@pytest.mark.parametrize("path", JSON_PATHS)
def test_every_documented_word_is_accepted(server, path):
    request = json_request(path)
    for field, schema in resolved(request["schema"])["properties"].items():
        for word in resolved(schema).get("enum", []):
            reply = check_reply("POST", path, server.post(path, {**example_of(path), field: word}))
            assert_accepted(reply, word)


@pytest.mark.parametrize("path", [path for method, path in OPERATIONS if method == "GET" and "{" not in path])
def test_plain_gets_match_their_schemas(server, path):
    check_reply("GET", path, server.get(path)).ok()


@pytest.mark.parametrize("path", ["/", "/docs"])
def test_an_unchanged_page_matches_the_specification(server, path):
    reply = server.get(path, {"If-None-Match": server.get(path).headers["ETag"]})
    assert check_reply("GET", path, reply).status == 304


def test_every_member_of_the_report_is_given_by_some_operation(server):
    replies = [server.post(path, example_of(path)) for path in JSON_PATHS]
    replies.append(server.post("/v1/animate", {**example_of("/v1/animate"), "format": "glb"}))
    source = example_of("/v1/transfer")["source"]
    replies.append(server.post("/v1/transfer", {"mesh": source, "source": source}))
    replies.append(server.post("/v1/wrap", {**example_of("/v1/rig"), "reference": example_of("/v1/rig")["mesh"]}))
    shaped = {"vertices": [[0, 0, 0]], "shapes": [{"name": "a", "deltas": [[0, 0, 1]]}]}
    replies.append(server.post("/v1/animate", {"mesh": shaped, "frames": [{"a": 1}]}))
    members = {name for reply in replies for name in json.loads(reply.ok().headers.get("Facewarp-Report", "{}"))}
    assert members == set(SCHEMAS["Report"]["properties"])


def test_the_server_has_every_member_of_info(server):
    info = server.get("/v1/info").json()
    for name, schema in SCHEMAS["Info"]["properties"].items():
        if "properties" in schema:
            assert set(info[name]) == set(schema["properties"])
    assert set(info) == set(SCHEMAS["Info"]["properties"])


def test_a_stored_mesh_matches_the_schemas_from_upload_to_deletion(start_server):
    server = start_server()
    for status in (201, 200):
        stored = check_reply("POST", "/v1/meshes", server.request("POST", "/v1/meshes", RICH_OBJ))
        assert stored.status == status
    assert stored.json()["warnings"]
    assert check_reply("GET", "/v1/meshes", server.get("/v1/meshes")).json()["meshes"]
    address = stored.headers["Location"]
    for name in SCHEMAS["Format"]["enum"]:
        assert_accepted(check_reply("GET", "/v1/meshes/{id}", server.get(address, query={"format": name})), name)
    for status in (204, 404):
        assert check_reply("DELETE", "/v1/meshes/{id}", server.request("DELETE", address)).status == status


def test_a_json_mesh_with_every_member_matches_its_schema(server):
    request = {**example_of("/v1/deform"), "mesh": {"obj": RICH_OBJ.decode()}}
    reply = server.post("/v1/deform", {**request, "format": "json", "as_shape": "lift"})
    assert set(check_reply("POST", "/v1/deform", reply).json()) == set(SCHEMAS["JsonMesh"]["properties"])


@pytest.mark.parametrize(
    "change, headers, status",
    [
        ({"kernel": "none"}, {}, 400),
        ({"mesh": "0" * 64}, {}, 404),
        ({}, {"Accept": "image/png"}, 406),
        ({"landmarks": [0] * 10001}, {}, 413),
        ({"format": "png"}, {}, 415),
        ({"landmarks": [0, 3]}, {}, 422),
    ],
)
def test_errors_match_their_schema(server, change, headers, status):
    reply = server.post("/v1/deform", {**example_of("/v1/deform"), **change}, headers)
    check_reply("POST", "/v1/deform", reply).problem(status)
