"""Holds each object of a request in api/openapi.yaml to the server: its fields, words, bounds and defaults."""

import copy
import re

import jsonschema
import pytest
from test_openapi import JSON_PATHS, OPERATIONS, SCHEMAS, example_of, json_request, resolved, validate

UNKNOWN = "zzzzzz"
CORNERS = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]
SHAPED = {
    "vertices": CORNERS,
    "faces": [[0, 1, 2]],
    "groups": [{"name": "skin", "first_face": 0, "face_count": 1}],
    "shapes": [{"name": "lift", "deltas": [[0, 0, 0], [0, 0, 0.1], [0, 0, 1]]}],
}
FORMS_OF_WEIGHTS = [
    {"indices": [0], "values": [1]},
    {"group": "skin"},
    {"half": "+x"},
    {"strokes": [{"points": [{"vertex": 1}], "radius": 2, "mirror": {"origin": [0, 0, 0], "normal": [1, 0, 0]}}]},
    {"weights": [1, 2, 3], "warnings": []},
]
PARTS = {"points": [0, 1]}


def example(path, **changes):
    return path, {**example_of(path), **changes}


REQUESTS = [
    *map(example, JSON_PATHS),
    example("/v1/deform", landmarks=[{"vertex": 0}, 1], displacements=[{"position": [0, 0, 1]}, [0, 0, 0]]),
    example("/v1/deform", mesh={"obj": "v 0 0 0\nv 1 0 0\n"}, landmarks={"file": "@points"}),
    example("/v1/blend", mesh=SHAPED, sources=[{"shape": "lift"}, {"shape": "lift", "strength": 0.1}]),
    example("/v1/transfer", shapes=[{"shape": "lift"}]),
    *(example("/v1/weights", mesh=SHAPED, weights=weights) for weights in FORMS_OF_WEIGHTS),
]


def is_closed_object(schema):
    return schema.get("additionalProperties") is False


def fits(value, schema):
    return jsonschema.Draft202012Validator({**schema, "components": {"schemas": SCHEMAS}}).is_valid(value)


def objects_in(value, schema, place=()):
    """(place, schema) for each object within a value. A place is a sequence of keys."""
    schema = resolved(schema)
    if isinstance(value, dict) and is_closed_object(schema):
        yield place, schema
        for key, member in value.items():
            yield from objects_in(member, schema["properties"][key], (*place, key))
    elif "oneOf" in schema:
        [branch] = [branch for branch in schema["oneOf"] if fits(value, branch)]
        yield from objects_in(value, branch, place)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from objects_in(item, schema["items"], (*place, index))


def identity(schema):
    return tuple(schema["properties"])


OBJECTS = {
    identity(schema): pytest.param(path, request, place, schema, id=".".join(map(str, (path, *place))))
    for path, request in REQUESTS
    for place, schema in objects_in(request, json_request(path)["schema"])
}
for_each_object = pytest.mark.parametrize("path, body, place, schema", OBJECTS.values())


def send(server, path, body, place, **changes):
    """Sends the request with these fields of one object changed. None takes a field out."""
    changed = target = copy.deepcopy(body)
    for key in place:
        target = target[key]
    target.update(changes)
    for name in [name for name, value in changes.items() if value is None]:
        del target[name]
    return server.multipart(path, {"request": changed, **(PARTS if "@points" in str(body) else {})})


def fields_with(keyword, schema):
    fields = {name: resolved(field) for name, field in schema["properties"].items()}
    return {name: field for name, field in fields.items() if keyword in field}


def listed_after(words, reply):
    return set(re.search(f"{words} (.*?)(, not .*)?$", reply.problem(reply.status)["detail"])[1].split(", "))


def test_the_requests_reach_every_object_of_the_specification():
    def closed_objects(node):
        if isinstance(node, dict) and is_closed_object(node):
            yield identity(node)
        for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
            yield from closed_objects(child)

    assert set(closed_objects(SCHEMAS)) == set(OBJECTS)


@for_each_object
def test_the_fields_are_the_servers(server, path, body, place, schema):
    validate(body, json_request(path)["schema"])
    send(server, path, body, place).ok()
    refusal = send(server, path, body, place, **{UNKNOWN: 1})
    assert listed_after("the fields are", refusal) == set(schema["properties"])
    for name in schema.get("required", []):
        send(server, path, body, place, **{name: None}).problem(400)


@for_each_object
def test_the_words_bounds_and_defaults_are_the_servers(server, path, body, place, schema):
    for name, field in fields_with("enum", schema).items():
        assert listed_after("one of", send(server, path, body, place, **{name: UNKNOWN})) == set(field["enum"])
    for keyword, outwards in (("minimum", -1), ("maximum", 1)):
        for name, field in fields_with(keyword, schema).items():
            outside = field[keyword] + outwards * (1 if field["type"] == "integer" else 1e-3)
            assert name in (refusal := send(server, path, body, place, **{name: outside})).body.decode()
            assert refusal.status in (400, 422)
            assert f"{name} must be" not in str(send(server, path, body, place, **{name: field[keyword]}))
    for name, field in fields_with("default", schema).items():
        stated, absent = (send(server, path, body, place, **{name: value}) for value in (field["default"], None))
        assert stated.ok().body == absent.ok().body, name


@pytest.mark.parametrize("method, path", [key for key in OPERATIONS if key[0] == "GET" and "/meshes" in key[1]])
def test_the_query_parameters_are_the_servers(server, method, path):
    refusal = server.get(path.format(id="0" * 64), query={UNKNOWN: 1})
    documented = {resolved(parameter)["name"] for parameter in OPERATIONS[method, path]["parameters"]}
    assert listed_after("the fields are", refusal) == documented
