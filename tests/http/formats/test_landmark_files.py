"""Landmark files. Each must give what the same points give as a JSON list."""

import json

import numpy as np
import pytest
from client import to_bytes
from meshes import FACES, VERTICES, assert_close, obj_text

MESH = obj_text(VERTICES, FACES)
POINTS = [[0.5, -0.25, 0.75], [-0.5, 0, 0.5], [0, 1, 0.25]]
MOVES = [[0.1, 0, 0], [0, 0.2, 0], [0, 0, -0.3]]
NAMES = ["nose", "eye L", "čelo"]
FCSV = "# Markups fiducial file version = 4.11\n# CoordinateSystem = {}\n# columns = id,x,y,z,label,desc\n"


def rows(pattern, points=POINTS):
    return "".join(pattern.format(n=n, i=i, x=x, y=y, z=z) for i, (n, (x, y, z)) in enumerate(zip(NAMES, points)))


def picked_points(points):
    return f"<!DOCTYPE PickedPoints>\n<PickedPoints>\n{points}</PickedPoints>\n"


def markups(system, points):
    return json.dumps({"markups": [{"coordinateSystem": system, "controlPoints": points}]})


RAS = [[-x, -y, z] for x, y, z in POINTS]
NAMED_FILES = {
    "name x y z": rows("{n} {x} {y} {z}\n"),
    "x y z name": rows("{x}\t{y}\t{z}\t{n}\r"),
    "header in another order": "Z (mm),Label,X (mm),Y (mm),note\r\n" + rows('{z},"{n}",{x},{y},"a,\nb"\r\n'),
    "European": "\ufeffTake 1;;;\n;;;\nName;X;Y;Z\n" + rows("{n};{x};{y};{z}\n").replace(".", ",") + ";;;\n",
    "sums below": "name,x,y,z\n" + rows("{n},{x},{y},{z}\n") + "Total,0,0.75,1.5\n",
    "units row": "name,x,y,z\n,mm,mm,mm\n" + rows("{n},{x},{y},{z}\n"),
    "stated separator": "sep=|\nname|x|y|z\n" + rows("{n}|{x}|{y}|{z}\n"),
    "index beside coordinates": "index,name,x,y,z\n" + rows("{i},{n},{x},{y},{z}\n"),
    "MeshLab": picked_points(rows('<point z="{z}" name="{n}" x="{x}" active="1" y="{y}"/>\n')),
    "markups LPS": markups("LPS", [{"label": n, "position": p} for n, p in zip(NAMES, POINTS)]),
    "markups RAS": markups("RAS", [{"label": n, "position": p} for n, p in zip(NAMES, RAS)]),
    "fcsv LPS": FCSV.format("LPS") + rows("{i},{x},{y},{z},{n},,2,0\n"),
    "table in RAS": "label,r,a,s\n" + rows("{n},{x},{y},{z}\n", RAS),
    "table in LPS": "label,l,p,s,defined,selected\n" + rows("{n},{x},{y},{z},1,0\n"),
    "colours beside positions": "name,x,y,z,r,g,b,a,s\n" + rows("{n},{x},{y},{z},1,1,1,1,1\n"),
    "names of several words": "name x y z\n" + rows("{n} {x} {y} {z}\n"),
    "fcsv 0": FCSV.format(0) + rows("{i},{x},{y},{z},{n},\n", RAS),
}
UNNAMED_FILES = {
    "plain": "# the x y z of three points\n" + rows("  {x}   {y} {z}  # remark\n\n"),
    "blanks and decimal commas": "Face 2\n" + rows("{x} {y} {z}\n").replace(".", ","),
    "quoted decimal commas": rows('"{x}","{y}","{z}"\n').replace(".", ","),
    "header in a comment": "# z y x\n" + rows("{z} {y} {x}\n"),
    "numbered": rows("{i}, {x}, {y}, {z}\n"),
    "Wrap positions": json.dumps([dict(zip("xyz", p)) for p in POINTS]),
}


@pytest.fixture
def deform(server):
    def run(request=None, **parts):
        request = {"kernel": "gaussian", "c": 1, "format": "json", "precision": 17, **(request or {})}
        return server.multipart("/v1/deform", {"mesh": MESH, "request": request, **parts})

    return run


def gaussian(points, moves):
    def kernel(a):
        return np.exp(-(np.linalg.norm(np.array(a)[:, None] - points, axis=2) ** 2))

    return VERTICES + kernel(VERTICES) @ np.linalg.solve(kernel(points), moves)


@pytest.mark.parametrize("text", NAMED_FILES.values(), ids=NAMED_FILES)
def test_named_points_pair_by_name(deform, text):
    moves = "name,dx,dy,dz\n" + "".join(reversed(rows("{n},{x},{y},{z}\n", MOVES).splitlines(True)))
    assert_close(deform(landmarks=text, displacements=moves).vertices(), gaussian(POINTS, MOVES))


@pytest.mark.parametrize("text", UNNAMED_FILES.values(), ids=UNNAMED_FILES)
def test_unnamed_points(deform, text):
    assert_close(deform(landmarks=text, displacements=MOVES).vertices(), gaussian(POINTS, MOVES))


@pytest.mark.parametrize("kind", ["markups LPS", "markups RAS", "fcsv LPS", "fcsv 0", "table in RAS", "table in LPS"])
@pytest.mark.parametrize("mesh_format", ["obj", "ply"])
def test_slicer_points_meet_a_mesh_that_is_marked_ras(server, kind, mesh_format):
    mark = b"3D Slicer output. SPACE=RAS\n"
    mesh = b"# " + mark + to_bytes(MESH)
    if mesh_format == "ply":
        mesh = server.get(f"/v1/meshes/{server.upload(MESH)}", query={"format": "ply"}).ok().body
        mesh = mesh.replace(b"element", b"comment " + mark + b"element", 1)
    parts = {"mesh": mesh, "landmarks": NAMED_FILES[kind], "displacements": MOVES, "kernel": "gaussian", "c": 1}
    assert_close(server.multipart("/v1/deform", {**parts, "format": "f32"}).vertices(), gaussian(RAS, MOVES), 1e-5)


@pytest.mark.parametrize(
    "text",
    ["4 a\n40 2\n72 c", "4 NA\n40 2 b\n72 c", "4 - a\n40 - b\n72 - c", "vertex label\n4 a\n40 left eye 2\n72 c"],
)
def test_a_label_may_look_like_a_value(deform, text):
    names = [line.split(None, 1)[1].strip("- ") for line in text.splitlines()[-3:]]
    moves = [{"name": name, "position": move} for name, move in zip(names, MOVES)][::-1]
    assert_close(deform(landmarks=text, displacements=moves).vertices(), gaussian(VERTICES[[4, 40, 72]], MOVES))


@pytest.mark.parametrize(
    "text",
    [
        "4\n40\n72\n",
        "Take 1\nVertex index\n4\n40\n72",
        "3 points\n4\n40\n72",
        "a,4\nb,40\nc,72",
        "index;vertex\n0;4\n1;40\n2;72",
        "4\n40 chin\n72",
        "Face\n4 1\n40 2\n72 3",
        "0,4\n1,40\n2,72",
    ],
)
def test_vertex_indices(deform, text):
    assert_close(deform(landmarks=text, displacements=MOVES).vertices(), gaussian(VERTICES[[4, 40, 72]], MOVES))


@pytest.mark.parametrize(
    "parts",
    [
        {"landmarks": "DZ,Vertex,DX,DY\n0.5,0,0,0\n"},
        {"landmarks": f"vertex,target_x,target_y,target_z\n0,-1,-1,{VERTICES[0, 2] + 0.5}"},
        {"landmarks": "0\n", "targets": f"-1 -1 {VERTICES[0, 2] + 0.5}"},
    ],
)
def test_goals(deform, parts):
    assert_close(deform(**parts).vertices(), gaussian(VERTICES[:1], [[0, 0, 0.5]]))


def test_wrap_triangles(deform):
    triples = [[0, 0.5, 0.25], [3, 0.125, 0.25], [126, 1, 0]]
    corners = [[0, 1, 10], [1, 11, 10], [70, 71, 80]]
    points = [[u, v, 1 - u - v] @ VERTICES[corner] for (_, u, v), corner in zip(triples, corners)]
    stated = {"file": "@points", "format": "wrap"}
    for reply in (
        deform({"landmarks": stated}, points=triples, displacements=MOVES),
        deform(landmarks=stated, points=triples, displacements=MOVES),
        deform(landmarks=dict(zip(NAMES, triples)), displacements=MOVES),
        deform(landmarks=triples, displacements=MOVES),
        deform({"landmarks": triples}, displacements=MOVES),
    ):
        assert_close(reply.vertices(), gaussian(points, MOVES))


def test_triples_that_fit_both_ways_need_their_format(server):
    triples = [[0, 0.5, 0], [1, 0.25, 0], [1, 0.75, 0]]
    square = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3\nf 1 3 4\n"

    def run(**parts):
        return server.multipart("/v1/deform", {"mesh": square, "displacements": MOVES, "kernel": "gaussian", **parts})

    run(landmarks=triples).problem(400, "[x, y, z]", "[triangle, u, v]", "both fit")
    as_positions = run(landmarks=[{"position": triple} for triple in triples]).ok().body
    assert run(landmarks={"file": "@points", "format": "json"}, points=triples).body == as_positions
    assert run(request={"landmarks": triples}).body == as_positions
    assert_close(run(landmarks=[[0, 0, 0], [1, 0, 0], [1, 1, 0]]).vertices()[1], [1, 0.2, 0])


def test_targets_off_the_mesh_are_not_taken_for_wraps(deform):
    assert_close(deform(landmarks=[4], targets=[[9, 0, 1]]).vertices()[4], [9, 0, 1])
    deform(landmarks=[4], targets=[[9, 0.5, 0.25]]).problem(400, "targets", "both fit")


def warning(reply, code):
    return next(warning["detail"] for warning in reply.json()["report"]["warnings"] if warning["code"] == code)


@pytest.mark.parametrize(
    "text",
    [
        NAMED_FILES["MeshLab"].replace('active="1"', 'active="0"', 1),
        NAMED_FILES["markups LPS"].replace('"label"', '"positionStatus": "undefined", "label"', 1),
        NAMED_FILES["fcsv LPS"].replace("0.5,-0.25,0.75", ",,"),
        NAMED_FILES["fcsv LPS"].replace("0.5,-0.25,0.75,nose,,2", "0,0,0,nose,,0"),
        NAMED_FILES["fcsv LPS"].replace(",,2", ",,3", 1),
        NAMED_FILES["table in LPS"].replace("0.5,-0.25,0.75,1", "0,0,0,0.0"),
        NAMED_FILES["name x y z"].replace("0.5 -0.25 0.75", "NaN NaN NaN"),
    ],
)
def test_unplaced_landmark_drops_out_with_its_partner(deform, text):
    reply = deform(landmarks=text, displacements=MOVES)
    assert_close(reply.vertices(), gaussian(POINTS[1:], MOVES[1:]))
    assert "landmarks[0] (nose)" in warning(reply, "unplaced_landmark")


def test_unplaced_points_in_both_lists(deform):
    reply = deform(
        landmarks="name,vertex\na,\nb,4\nc,40\nd,72", displacements="name,x,y,z\nd,0,0,1\nc,,,\nb,1,0,0\na,9,9,9"
    )
    assert_close(reply.vertices(), gaussian(VERTICES[[4, 72]], [[1, 0, 0], [0, 0, 1]]))
    deform(landmarks="name,vertex\na,\nb,4", displacements="1 1 1\nNaN NaN NaN").problem(400, "placed in both")


def test_messages_keep_the_users_numbering(deform):
    deform(landmarks="name,vertex\na,\nb,4\nc,4", displacements=MOVES).problem(422, "[1] (b) and landmarks[2] (c)")
    far = deform(landmarks="nan nan nan\n0 0 0.8\n50 0 0", displacements=MOVES)
    assert "landmarks[2]" in warning(far, "far_landmark")


@pytest.mark.parametrize(
    "text, words",
    [
        ("x,y,z\n1,2,3\n1,5,2,5,3,5\n", ["line 3", "decimal commas"]),
        ("x,y,z\r\n1,two,3\r\n", ["part landmarks", "line 2", '"two"']),
        ("x,y,z\n1,,3\n", ["line 2", "only some"]),
        ("x,y\n1,2\n", ["line 1", "each of x, y and z"]),
        ("x,y,z,X\n1,2,3,4\n", ["line 1", "column 4"]),
        ("1 2 3\n1 2\n4 5 6\n", ["line 2", "2 numbers"]),
        ("4 31\n40 9\n72 49\n", ["line 1", "vertex,label"]),
        ([[1, 0.5, 0.25], [500, 0.5, 0.25], [9, 0.5, 0.25]], ["[x, y, z]", "[triangle, u, v]", "neither"]),
        ("0.5 2 3 1\n0.7 2 3 1\n", ["line 1", "add a header"]),
        ("vertex\n1.000\n", ["line 2", "thousands"]),
        ("4\n81\n", ["landmarks[1]", "line 2", "81 vertices"]),
        ("name,x,y,z\n", ["no points"]),
        ("name,x,y,z\na,,,\n", ["no point that is placed"]),
        (FCSV.format("IJK"), ["line 2", "LPS or RAS"]),
        (picked_points('<point x="1" y="2"/>'), ["line 3", "z is"]),
        (picked_points("<point"), ["line 3", "malformed"]),
        ('<!DOCTYPE a [<!ENTITY e "1">]><PickedPoints><point x="&e;" y="0" z="0"/></PickedPoints>', ["entities"]),
        ({"a": [1.5, 2, 3]}, ["landmarks.a", "triangle"]),
        ({"a": [128, 0, 0]}, ["128 triangles"]),
        ({"file": "points.csv"}, ["landmarks.file", "part"]),
        ({"file": "@mesh", "format": "maya"}, ["meshlab, slicer, wrap"]),
    ],
)
def test_bad_files(deform, text, words):
    reply = deform(landmarks=text, displacements=MOVES)
    assert reply.status in (400, 422)
    reply.problem(reply.status, *words)


def test_limit(deform):
    deform(landmarks="0\n" * 10001, displacements=MOVES).problem(413, "10000", "max-landmarks")


def test_stroke_points(server):
    def spray(points, **parts):
        request = {"weights": {"strokes": [{"points": points, "radius": 0.5}]}}
        return server.multipart("/v1/weights", {"mesh": MESH, "request": request, **parts}).json()["weights"]

    found = spray("@path", path="vertex\n4\nNaN\n40\n")
    assert found[4] == found[40] == 0.25 and found == spray([4, 40])


@pytest.mark.parametrize(
    "name, count, first",
    [
        ("example.pp", 3, [0.044259, 0.467733, -0.060032]),
        ("docs_example.mrk.json", 3, [-53.388409961685827, -73.33572796934868, 0]),
        ("docs_example.fcsv", 3, [-19.9067, 13.9347, 29.442970822281154]),
        ("L1.fcsv", 2, [-43.3769, -23.1343, 0]),
        ("midsag.fcsv", 56, [-12.5, 93.5, 7.5]),
    ],
)
def test_public_files(deform, shared_data, name, count, first):
    targets = (shared_data / "formats" / "landmarks" / name).read_bytes()
    assert_close(deform({"c": 0.01}, landmarks=list(range(count)), targets=targets).vertices()[0], first)
