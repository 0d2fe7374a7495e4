"""shapes, and what info says of them."""

import io
import json
import zipfile

import numpy as np
import pytest
from character import character
from client import obj_rows
from fbx_files import Fbx, array
from gltf_files import Glb, build
from meshes import DOME, FACES, VERTICES, assert_close, obj_text, warning_codes
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation
from transfer_heads import MESHES, SOURCE, fans, shape_list, shapes_of

FLIP = np.array([-1, 1, 1])
OWN = {name: VERTICES * [0, 0, height] for height, name in enumerate(["eye_l", "eye_r", "jaw"], 1)}
SHAPED = DOME | {"shapes": shape_list(OWN)}


def edit(server, mesh=SHAPED, **fields):
    return server.post("/v1/shapes", {"mesh": mesh, "format": "json", **fields})


def edit_file(server, file, **fields):
    return server.multipart("/v1/shapes", {"mesh": ("file", file), "request": fields}).ok().body


def assert_shapes(reply, expected):
    shapes = shapes_of(reply)
    assert list(shapes) == list(expected)
    assert_close(list(shapes.values()), list(expected.values()))


def test_the_fields_apply_in_their_order(server):
    lift = {"name": "lift", "mesh": DOME | {"vertices": VERTICES + [0, 0.1, 0]}}
    reply = edit(server, add=[lift], keep=["l*", "jaw", "eye_*"], drop="eye_l", rename={"jaw": "lift", "lift": "jaw"})
    assert_shapes(reply, {"jaw": 0 * VERTICES + [0, 0.1, 0], "lift": OWN["jaw"], "eye_r": OWN["eye_r"]})
    assert list(shapes_of(edit(server, rename={"eye_*": "*_lid"}))) == ["l_lid", "r_lid", "jaw"]
    assert not edit(server, drop="*").json().get("shapes")


@pytest.mark.parametrize(
    "existing, expected",
    [
        ("backup", OWN | {"eye_l": OWN["jaw"], "eye_l.original": OWN["eye_l"]}),
        ("replace", OWN | {"eye_l": OWN["jaw"]}),
        ("keep", OWN),
    ],
)
def test_a_name_that_is_taken(server, existing, expected):
    reply = edit(server, add=[{"name": "eye_l", "shape": "jaw"}], existing=existing)
    assert_shapes(reply, expected)
    assert reply.json()["report"]["existing_shapes"] == ["eye_l"]


@pytest.mark.parametrize(
    "fields, status, words",
    [
        ({"keep": ["jaw", "mouth*"]}, 422, ["keep", '"mouth*"', "eye_l, eye_r, jaw"]),
        ({"mirror": {"jaw": "chin"}}, 422, ["mirror", '"chin"']),
        ({"mirror": {"one": "eye_*"}}, 400, ['"one" twice']),
        ({"mirror": "jaw"}, 400, ["new=old"]),
        ({"rename": {"jaw": "eye_l"}}, 400, ['two shapes would be named "eye_l"']),
        ({"rename": {"jaw": ""}}, 400, ["1 to 255 bytes"]),
        ({"rename": {"jaw": 3}}, 400, ["rename", '"jaw"']),
        ({"add": [{"name": "few", "mesh": {"vertices": VERTICES[1:]}}]}, 422, ["80 vertices"]),
    ],
)
def test_a_slip_is_named(server, fields, status, words):
    edit(server, **fields).problem(status, *words)


def test_apples_spelling(server):
    names = ["AK_25_JawOpen", "eyeBlink_L", "cheekPuff_L", "cheekPuff_R", "sneeze"]
    given = {name: VERTICES * height for height, name in enumerate(names, 1)}
    expected = {"jawOpen": 1, "eyeBlinkLeft": 2, "cheekPuff_L": 3, "cheekPuff_R": 4, "sneeze": 5, "cheekPuff": 7}
    reply = edit(server, DOME | {"shapes": shape_list(given)}, rename="arkit")
    assert_shapes(reply, {name: VERTICES * height for name, height in expected.items()})
    assert len(reply.json()["report"]["missing_shapes"]) == 49


LEFT_SIDE = np.clip(SOURCE.points[:, :1] / 2 + 0.5, 0, 1)
TWINS = KDTree(SOURCE.points).query(SOURCE.points * FLIP)[1]
ONE_SIDED = {name + "_L": LEFT_SIDE * SOURCE.shapes[name] for name in ("smile", "blink", "jaw_open")}


@pytest.mark.parametrize("lopsided, limit", [(0, 1e-3), (0.3, 0.25)])
def test_a_mirror_goes_by_the_faces_own_plane(server, lopsided, limit):
    """The second head has one side 6 mm higher than the other, where the nearest point is on the wrong lid and lip."""
    turn = Rotation.from_rotvec([0.4, 2, 0.3])
    points = SOURCE.points + lopsided * np.sin(SOURCE.points[:, :1] * 0.8) * [0, 1, 0]
    shapes = shape_list({name: turn.apply(deltas) for name, deltas in ONE_SIDED.items()})
    found = shapes_of(edit(server, SOURCE.mesh(vertices=turn.apply(points) + 40, shapes=shapes), mirror="*_R=*_L"))
    for name, deltas in ONE_SIDED.items():
        truth = turn.apply(deltas[TWINS] * FLIP)
        assert np.linalg.norm(found[name[:-1] + "R"] - truth) < limit * np.linalg.norm(truth), name


def test_solids_are_mirrored_exactly_on_a_lopsided_face(server):
    """The skin's shape is cloned from the head's mirror image, but an eyeball that pops out is no part of that."""
    points = SOURCE.points + 0.3 * np.sin(SOURCE.points[:, :1] * 0.8) * [0, 1, 0]
    shape = ONE_SIDED["smile_L"].copy()
    shape[SOURCE.parts["eye_left"]] = [0.2, 0, 0.5]
    image = shapes_of(edit(server, SOURCE.mesh(vertices=points, shapes=shape_list({"a": shape})), mirror="b=a"))["b"]
    eye = image[SOURCE.parts["eye_right"]]
    assert_close(eye[0], [-0.2, 0, 0.5], 0.05)
    assert np.ptp(eye, axis=0).max() < 1e-5


def test_a_mesh_with_no_face_is_mirrored_in_x(server):
    ramp = VERTICES[:, :1] * [1, 2, 3] + 1
    for mesh in DOME, {"vertices": VERTICES}:
        reply = edit(server, mesh | {"shapes": shape_list({"ramp": ramp})}, mirror={"image": "ramp"})
        assert_shapes(reply, {"ramp": ramp, "image": (2 - ramp) * FLIP})
        assert warning_codes(reply) == []
    slope = SHAPED | {"vertices": VERTICES + VERTICES[:, :1] * [0, 0, 1]}
    assert warning_codes(edit(server, slope, mirror={"image": "jaw"})) == ["no_symmetry"]


def test_a_loose_piece_takes_its_motion_from_one_twin(server):
    """Two pairs of teeth. The right is higher, so that its lower tooth reaches the left's upper one."""
    centres = [[0.5, 0.1, 1], [0.5, -0.1, 1], [-0.5, 0.14, 1], [-0.5, -0.06, 1]]
    points = np.concatenate([VERTICES * 0.095 + centre for centre in centres])
    faces = np.concatenate([np.add(FACES, k * len(VERTICES)) for k in range(4)])
    drop = np.repeat([0, -1, 0, 0], len(VERTICES))[:, None] * [0, 1, 0]
    reply = edit(
        server, {"vertices": points, "faces": faces, "shapes": shape_list({"drop": drop})}, mirror="image=drop"
    )
    assert_close(shapes_of(reply)["image"], np.roll(drop, 2 * len(VERTICES), 0))


def test_halves_add_up_and_are_on_the_characters_own_sides(server):
    """The head faces -z, so its left is at -x."""
    about = np.array([-1, 1, -1])
    wholes = {name: SOURCE.shapes[name] * about for name in ("blink", "smile")}
    found = shapes_of(edit(server, SOURCE.mesh(vertices=SOURCE.points * about, shapes=shape_list(wholes)), split="*"))
    assert list(found) == ["blinkLeft", "blinkRight", "smileLeft", "smileRight"]
    is_left = SOURCE.points[:, 0] > 0
    for name, whole in wholes.items():
        assert_close(found[name + "Left"] + found[name + "Right"], whole, 1e-5)
    assert_close(found["blinkLeft"], wholes["blink"] * is_left[:, None], 0.01)
    assert abs(found["smileLeft"][SOURCE.points[:, 0] < -2.5]).max() == 0


def avatar():
    """Targets a, b and c, with their weights set in every way that glTF and VRM have."""
    pointer = {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": "/nodes/0/weights/1"}}}
    primitive = {"attributes": {"POSITION": 0}, "indices": 1, "targets": [{"POSITION": 2}] * 3}
    binds = {name: {"morphTargetBinds": [{"node": 0, "index": i, "weight": 0.5}]} for i, name in enumerate("abc")}
    return build(
        [VERTICES, fans(FACES).ravel(), 0.1 * VERTICES, np.array([0.0, 1.0]), np.arange(6) / 8],
        nodes=[{"mesh": 0}],
        meshes=[{"primitives": [primitive], "weights": [0.1, 0.2, 0.3], "extras": {"targetNames": list("abc")}}],
        animations=[
            {
                "samplers": [{"input": 3, "output": 4}],
                "channels": [{"sampler": 0, "target": {"node": 0, "path": "weights"}}],
            },
            {"samplers": [{"input": 3, "output": 3}], "channels": [{"sampler": 0, "target": pointer}]},
        ],
        extensionsUsed=["VRMC_vrm", "KHR_animation_pointer"],
        extensions={"VRMC_vrm": {"expressions": {"preset": {"aa": binds["a"], "oh": binds["b"]}, "custom": binds}}},
    )


def test_weights_animations_and_expressions_follow(server):
    file = Glb(edit_file(server, avatar(), keep=["c", "b"], split="b", rename={"c": "d"}))
    [mesh], (dense, single) = file.json["meshes"], file.json["animations"]
    assert (mesh["extras"]["targetNames"], mesh["weights"]) == (["d", "bLeft", "bRight"], [0.3, 0.2, 0.2])
    assert (8 * file.accessor(dense["samplers"][0]["output"]).ravel()).tolist() == [2, 1, 1, 5, 4, 4]
    pointers = {each["target"]["extensions"]["KHR_animation_pointer"]["pointer"] for each in single["channels"]}
    assert pointers == {"/nodes/0/weights/1", "/nodes/0/weights/2"}
    driven = {
        name: {bind["index"]: bind["weight"] for bind in expression.get("morphTargetBinds", [])}
        for group in file.json["extensions"]["VRMC_vrm"]["expressions"].values()
        for name, expression in group.items()
    }
    halves = {1: 0.5, 2: 0.5}
    assert driven == {"aa": {}, "oh": halves, "b": halves, "c": {0: 0.5}, "bLeft": {1: 1}, "bRight": {2: 1}}


def test_both_halves_keep_an_fbx_curve(server):
    take = {"mesh": SHAPED, "frames": ("take.csv", "jaw,eye_l\n0.25,0\n0.75,1\n"), "format": "fbx"}
    before = server.multipart("/v1/animate", take).ok().body
    after = edit_file(server, before, split="jaw", drop="eye_l")
    assert list(shapes_of(server.multipart("/v1/shapes", {"mesh": after, "format": "json"}))) == [
        "eye_r",
        "jawLeft",
        "jawRight",
    ]
    fbx = Fbx(after)
    fbx.check_counts()
    driven = {
        channel[1][1].removeprefix("SubDeformer::"): array(curve, "KeyValueFloat").tolist()
        for channel in fbx.all("BlendShapeChannel")
        for node in fbx.below(channel, "AnimationCurveNode")
        for curve in fbx.below(node, "AnimationCurve")
    }
    assert driven == {"jawLeft": [25, 75], "jawRight": [25, 75]}
    assert len(fbx.below(*fbx.all("AnimationLayer"), "AnimationCurveNode")) == 2


def test_a_zip_has_the_neutral_and_each_shape_and_goes_back_in(server, run_facewarp, tmp_path):
    reply = edit(server, format="zip", strict=True).ok()
    zipfile.ZipFile(io.BytesIO(reply.body)).extractall(tmp_path)
    files = {file.stem: obj_rows(file.read_bytes(), b"v") for file in tmp_path.iterdir()}
    assert set(files) == {"neutral", *OWN}
    assert_close([files[name] - VERTICES for name in ("neutral", *OWN)], [0 * VERTICES, *OWN.values()])
    words = ["--drop", "eye_l", "--drop", "eye_r", "--rename", "jaw=chin", "--format", "json"]
    [shape] = json.loads(run_facewarp("shapes", tmp_path / "neutral.obj", "--add", tmp_path, *words).stdout)["shapes"]
    assert shape["name"] == "chin"
    assert_close(shape["deltas"], OWN["jaw"])


@pytest.mark.parametrize(
    "words, names",
    [
        ("--source kit/model/my_neutral.obj --shapes kit/model", ["up2", "up10"]),
        ("--source kit", ["up2", "up10"]),
        ("--shapes kit/model/", ["up2", "up10"]),
        ("--source kit/model/my_neutral.obj --shapes kit/model/*0.obj", ["up10"]),
        ("--source kit/model/rig.json --shapes jaw --shapes eye*", ["jaw", "eye_l", "eye_r"]),
    ],
)
def test_shapes_on_the_command_line_are_a_folder_a_pattern_or_a_name(run_facewarp, tmp_path, words, names):
    (model := tmp_path / "kit" / "model").mkdir(parents=True)
    for name, height in ("my_neutral", 0), ("up10", 0.1), ("up2", 0.02):
        (model / f"{name}.obj").write_bytes(obj_text(VERTICES + [0, 0, height], FACES))
    (model / "rig.json").write_text(json.dumps(SHAPED, default=np.ndarray.tolist))
    (tmp_path / "dome.obj").write_bytes(obj_text(VERTICES, FACES))
    result = run_facewarp("transfer", "dome.obj", *words.split(), "--format", "json", cwd=tmp_path)
    assert [shape["name"] for shape in json.loads(result.stdout)["shapes"]] == names


def test_a_rigs_template_is_a_folder_whose_other_files_are_not_read(run_facewarp, tmp_path):
    for name, sample in ("generic_neutral_mesh", "head"), ("jawOpen", "jaw_open"):
        (tmp_path / f"{name}.obj").write_bytes((MESHES / f"{sample}.obj").read_bytes())
    (tmp_path / "identity000.obj").write_text("not read")
    result = run_facewarp("rig", MESHES / "other_head.obj", "--source", tmp_path, "--sets=arkit", "--format=json")
    assert [shape["name"] for shape in json.loads(result.stdout)["shapes"]] == ["jawOpen"]
    assert "cannot read smiel.obj" in run_facewarp("shapes", MESHES / "head.obj", "--add", "smiel.obj").stderr


def test_a_pose_from_a_text_file_moves_only_what_was_sculpted(server):
    mesh = server.multipart("/v1/shapes", {"mesh": character().glb, "format": "json"}).json()
    pose = np.array(mesh["vertices"])
    pose[pose[:, 2].argmax()] += [0, 0, 0.01]
    file = (
        server.multipart("/v1/shapes", {"mesh": character().glb, "add": ("poke.obj", obj_text(pose.round(6)))})
        .ok()
        .body
    )
    assert sum("weights" in each for each in Glb(file).json["meshes"]) == 1


def test_a_backup_keeps_the_artists_own_target(server):
    file = Glb(edit_file(server, avatar(), drop="a", mirror={"c": "b"}))
    [mesh] = file.json["meshes"]
    assert mesh["extras"]["targetNames"] == ["b", "c", "c.original"]
    first, _, backup = mesh["primitives"][0]["targets"]
    assert backup == first


def test_info_has_each_meshs_shapes_the_empty_ones_and_the_skeleton(server):
    one = character(with_shapes=True)
    file = edit_file(server, one.glb, add=[{"name": "nothing", "mesh": "@mesh"}])
    info = server.request("POST", "/v1/meshes", file).json()
    moved = {mesh["name"]: mesh["shapes"] for mesh in info["meshes"]}
    assert info["empty_shapes"] == ["nothing"]
    assert sum(mesh["vertex_count"] for mesh in info["meshes"]) == info["vertex_count"]
    assert moved["trousers"] == [] and "jaw_open" in moved["beard"] and "blink" not in moved["beard"]
    nodes = Glb(file).json["nodes"]
    parents = {nodes[child]["name"]: node["name"] for node in nodes for child in node.get("children", [])}
    joints = info["skeleton"]
    assert len(joints) >= len(Glb(file).json["skins"][0]["joints"])
    assert all(parents[joint["name"]] == joints[joint["parent"]]["name"] for joint in joints[1:])
