"""A whole rig from one head, and transfers with no landmarks."""

import numpy as np
import pytest
from character import WORN, character
from gltf_files import Glb
from meshes import assert_close, grid, warning_codes
from scipy.spatial.distance import pdist
from sealed_heads import LIPS, MARKS, TEMPLATE, look, scanned
from template_heads import SHAPES, TRIANGLES, anime, json_mesh, lengths, relative_error, rescanned
from transfer_heads import shape_list, shapes_of

# isort: split
from generator.template.strangers import build_stranger

VISEMES = [
    f"viseme_{name}" for name in ["sil", "PP", "FF", "TH", "DD", "kk", "CH", "SS", "nn", "RR", "aa", "E", "I", "O", "U"]
]
INSIDE = ("teeth_upper", "teeth_lower", "gums_upper", "gums_lower", "tongue")


def rig(server, mesh, **fields):
    return server.post("/v1/rig", {"mesh": mesh, "format": "json", **fields})


def clone(server, points, shapes, **fields):
    source = json_mesh(TEMPLATE.points, shapes=shape_list(shapes))
    request = {"source": source, "source_landmarks": MARKS, "mesh": json_mesh(points), "landmarks": MARKS}
    return shapes_of(server.post("/v1/transfer", request | {"format": "json"} | fields))


def pixels_of(groups, points, centre, width):
    """For each pixel of a view from the front, whether it shows one of these groups."""
    seen = look(points, TRIANGLES, centre, width, 80)[0]
    return ((seen >= 0) & TEMPLATE.within(*groups)[TRIANGLES[seen, 0]]).reshape(80, 80)


@pytest.fixture(scope="module")
def stranger(server):
    head = build_stranger(5)
    reply = rig(server, json_mesh(head.points, head.triangles))
    return head, reply, shapes_of(reply)


def test_a_stranger_in_any_pose_gets_its_own_true_shapes(stranger):
    head, reply, shapes = stranger
    assert set(shapes) == {*SHAPES, *VISEMES} and len(shapes) == 67
    assert warning_codes(reply) == []
    found, true = (np.array([each[name][head.face] for name in SHAPES]) for each in (shapes, head.shapes))
    assert relative_error(found, true) < 0.15


def test_a_shape_leaves_out_the_vertices_that_it_barely_moves(server):
    smile = SHAPES["mouthSmileLeft"]
    found = clone(server, TEMPLATE.points * (1.1, 1, 1), {"smile": smile + 1e-3})["smile"]
    assert relative_error(found, smile * (1.1, 1, 1)) < 0.1
    assert not found[TEMPLATE.points[:, 1] > 8].any()


def test_the_report_has_the_landmarks_and_the_fit_in_eye_spans(stranger):
    head, reply, _ = stranger
    report = reply.json()["report"]
    assert len(report["settings"]["landmarks"]) == 68
    span = lengths(head.landmarks[36] - head.landmarks[45])
    assert report["fit_error_in_eye_spans"] == pytest.approx(report["fit_error"] / span, rel=0.15)


def test_a_dressed_character_is_rigged_in_its_own_file(server):
    one = character()
    glb = Glb(server.multipart("/v1/rig", {"mesh": one.glb, "sets": "arkit"}).ok().body)
    names = {mesh["name"]: mesh.get("extras", {}).get("targetNames", []) for mesh in glb.json["meshes"]}
    assert set(names["skin"]) == set(SHAPES)
    assert [names[part] for part in WORN] == [[]] * len(WORN)


def test_a_mesh_without_a_face_is_refused(server):
    points, faces = grid(30)
    rig(server, {"vertices": points, "faces": faces}).problem(422, "landmarks", code="no_face")


def test_a_template_is_known_by_any_spelling_and_its_eyeballs_need_not_turn(server):
    left = TEMPLATE.points[:, :1] > 0
    is_eye = TEMPLATE.within("eye_left")
    given = {
        "AK_25_JawOpen": SHAPES["jawOpen"],
        "cheekPuff_L": SHAPES["cheekPuff"] * left,
        "cheekPuff_R": SHAPES["cheekPuff"] * ~left,
        "eyeLookOut_L": SHAPES["eyeLookOutLeft"] * ~is_eye[:, None],
    }
    source = json_mesh(TEMPLATE.points, shapes=shape_list(given))
    reply = rig(server, json_mesh(TEMPLATE.points * (1.03, 1, 1)), source=source, sets=["arkit"])
    shapes = shapes_of(reply)
    assert set(shapes) == {"jawOpen", "cheekPuff", "eyeLookOutLeft"}
    assert len(reply.json()["report"]["missing_shapes"]) == 49
    assert relative_error(shapes["cheekPuff"], SHAPES["cheekPuff"]) < 0.1
    assert relative_error(shapes["eyeLookOutLeft"][is_eye], SHAPES["eyeLookOutLeft"][is_eye]) < 0.3


def test_a_transfer_needs_no_landmarks(server):
    head, names = build_stranger(6), ("jawOpen", "mouthSmileLeft", "eyeBlinkLeft")
    source = json_mesh(TEMPLATE.points, shapes=shape_list({name: SHAPES[name] for name in names}))
    request = {"source": source, "mesh": json_mesh(head.points, head.triangles), "format": "json"}
    shapes = shapes_of(server.post("/v1/transfer", request))
    for name in names:
        assert relative_error(shapes[name][head.face], head.shapes[name][head.face]) < 0.2


def test_a_receding_chin_and_a_full_forehead_are_no_nod(server):
    x, y, z = TEMPLATE.points.T
    points = np.c_[x, y, z + 0.15 * y * np.clip(z / 8, 0, 1)]
    chin = clone(server, points, {"jawOpen": SHAPES["jawOpen"]}, adapt=0)["jawOpen"][MARKS[8]]
    assert np.arctan2(*chin[1:]) == pytest.approx(np.arctan2(*SHAPES["jawOpen"][MARKS[8], 1:]), abs=0.03)


def test_a_chin_that_shrugs_leaves_the_teeth(server):
    chin = TEMPLATE.points[MARKS[8]]
    shrug = np.outer(TEMPLATE.within("skin") * np.exp(-((lengths(TEMPLATE.points - chin) / 6) ** 6)), (0, 1.0, 0))
    shrug[TEMPLATE.points[:, 1] > LIPS[1] - 0.5] = 0
    found = clone(server, TEMPLATE.points * (1.1, 1, 1), {"shrug": shrug})["shrug"]
    assert found[MARKS[8], 1] > 0.8
    assert not found[TEMPLATE.within("teeth_lower")].any()


def test_a_headset_is_no_beard(server):
    box = np.array([(x, y, z) for x in (2.2, 3.2) for y in (-5.0, -4.4) for z in (11.3, 11.8)])
    sides = [(0, 1, 3), (0, 3, 2), (4, 6, 7), (4, 7, 5), (0, 4, 5), (0, 5, 1)]
    sides += [(2, 3, 7), (2, 7, 6), (0, 2, 6), (0, 6, 4), (1, 5, 7), (1, 7, 3)]
    count = len(TEMPLATE.points)
    mesh = json_mesh(np.r_[TEMPLATE.points, box], np.r_[TRIANGLES, np.array(sides) + count])
    jaw = clone(server, TEMPLATE.points, {"jaw": SHAPES["jawOpen"]}, mesh=mesh)["jaw"]
    assert jaw[MARKS[8], 1] < -1.5 and not jaw[count:].any()


@pytest.fixture(scope="module")
def cartoon(server):
    points = anime(TEMPLATE.points)
    return points, shapes_of(rig(server, json_mesh(points), sets=["arkit"]))


def test_the_tall_eyes_of_a_cartoon_close(cartoon):
    points, shapes = cartoon
    view = (points[MARKS[42:48]].mean(0), 5)
    assert pixels_of(["eye_left"], points, *view).sum() > 600
    assert pixels_of(["eye_left"], points + shapes["eyeBlinkLeft"], *view).sum() == 0


def test_the_teeth_of_a_cartoon_show_only_between_its_lips(cartoon):
    points, shapes = cartoon
    posed = points + shapes["jawOpen"]
    lower_lip = posed[MARKS[57]]
    shown = pixels_of(INSIDE, posed, lower_lip, 8)
    assert shown[:40].sum() > 50 and shown[40:].sum() == 0
    teeth = TEMPLATE.within("teeth_lower")
    assert_close(pdist(posed[teeth][::20]), pdist(points[teeth][::20]), 1e-4)


def test_the_tongue_of_a_cartoon_comes_out_between_its_lips(cartoon):
    points, shapes = cartoon
    posed = points + shapes["tongueOut"]
    tongue = posed[TEMPLATE.within("tongue")]
    tip, (upper, lower) = tongue[tongue[:, 2].argmax()], posed[MARKS[[51, 57]]]
    assert tip[2] > lower[2] and lower[1] < tip[1] < upper[1]


def test_eyes_and_a_mouth_that_are_only_cards_close_and_open(server):
    head, marks = scanned(), TEMPLATE.points[MARKS]
    points, faces = [head.points], [head.triangles]
    circle = np.exp(2j * np.pi * np.arange(12) / 12)
    for middle, width, height in [(marks[36:42].mean(0), 1.2, 1.2), (marks[42:48].mean(0), 1.2, 1.2), (LIPS, 2, 0.05)]:
        first = sum(map(len, points))
        points.append(
            middle + (0, 0, 0.7) + np.r_[[(0, 0, 0)], np.c_[width * circle.real, height * circle.imag, [0] * 12]]
        )
        faces.append(first + np.array([(0, 1 + i, 1 + (i + 1) % 12) for i in range(12)]))
    mesh = json_mesh(np.vstack(points), np.vstack(faces))
    given = {name: SHAPES[name] for name in ("eyeBlinkLeft", "jawOpen")}
    shapes = clone(server, TEMPLATE.points, given, mesh=mesh, landmarks=marks)

    def heights(shape):
        return np.ptp((mesh["vertices"] + shapes[shape])[-39:, 1].reshape(3, 13), axis=1)

    assert_close(heights("eyeBlinkLeft"), [2.4, 0.2, 0.1], 0.1)
    assert heights("jawOpen")[2] > 1.5


def test_lips_part_on_a_mesh_that_is_solved_on_a_coarse_copy(server):
    mesh, marks, shapes = rescanned(4.5)
    assert len(mesh.points) > 60_000
    request = {"landmarks": marks, "displacements": shapes["jawOpen"][marks], "format": "f32"}
    reply = server.post("/v1/deform", {"mesh": json_mesh(mesh.points, mesh.triangles()), **request})
    motion = np.frombuffer(reply.ok().body, "<f4").reshape(-1, 3) - mesh.points
    lips = mesh.within("skin") & (lengths(mesh.points - LIPS) < 1.5)
    assert lengths(motion - shapes["jawOpen"])[lips].max() < 0.1 * lengths(shapes["jawOpen"]).max()


@pytest.mark.parametrize("rule, share", [("still", 0), ("upper_jaw", 0), ("lower_jaw", 1)])
def test_a_caller_says_which_jaw_a_group_goes_with(server, rule, share):
    names = ["skin", *(name for name in TEMPLATE.groups if name != "skin")]
    faces = [face for name in names for face in TEMPLATE.groups[name]]
    starts = np.cumsum([0, *(len(TEMPLATE.groups[name]) for name in names)])
    groups = [{"name": n, "first_face": a, "face_count": b - a} for n, a, b in zip(names, starts, starts[1:])]
    group = "teeth_upper" if share else "teeth_lower"
    mesh = json_mesh(TEMPLATE.points * (1.02, 1, 1), [list(face) for face in faces], groups=groups)
    jaw = clone(server, TEMPLATE.points, {"jaw": SHAPES["jawOpen"]}, mesh=mesh, **{rule: [group]})["jaw"]
    drop = SHAPES["jawOpen"][TEMPLATE.within("teeth_lower"), 1].mean()
    assert jaw[TEMPLATE.within(group), 1].mean() == pytest.approx(share * drop, abs=0.2 * abs(drop) * share + 0.01)


def test_a_scan_whose_eyes_are_shut_is_reported(server, shared_data):
    scan = (shared_data / "lee-perry-smith/head_triangulated.obj").read_bytes()
    report = server.multipart("/v1/rig", {"mesh": scan, "format": "json", "sets": "arkit"}).json()["report"]
    flaws = {(flaw["code"], flaw["shape"]) for flaw in report["flaws"]}
    assert {("already_closed", "eyeBlinkLeft"), ("already_closed", "eyeBlinkRight")} <= flaws
