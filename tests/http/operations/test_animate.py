"""/v1/animate against SciPy, /v1/deform and takes whose true motion is known."""

import json
import struct

import numpy as np
import pytest
from gltf_validator import assert_valid
from meshes import DOME, LANDMARKS, VERTICES, assert_close, obj_text
from scipy.interpolate import RBFInterpolator
from scipy.spatial.transform import Rotation

CENTRES = VERTICES[LANDMARKS]
MOVES = np.random.default_rng(2).normal(0, 0.03, (37, len(LANDMARKS), 3))
FRAMES = CENTRES + MOVES
NAMES = [f"m{i}" for i in range(len(LANDMARKS))]
NAMED = [{"vertex": vertex, "name": name} for vertex, name in zip(LANDMARKS, NAMES, strict=True)]
TURN = Rotation.from_rotvec([1.3, -0.5, 2.0])


def warped(moves, centres=CENTRES, at=VERTICES):
    return np.array([at + RBFInterpolator(centres, frame, kernel="cubic")(at) for frame in moves])


def pc2_frames(reply):
    signature, version, points, _, step, count = struct.unpack_from("<12siiffi", reply.ok().body)
    assert (signature, version, step) == (b"POINTCACHE2\0", 1, 1)
    return np.frombuffer(reply.body, "<f4", offset=32).reshape(count, points, 3).astype(float)


def report(reply):
    return json.loads(reply.ok().headers["Facewarp-Report"])


def warnings(reply):
    return {warning["code"]: warning["detail"] for warning in report(reply)["warnings"]}


def with_nulls(frames):
    return [[None if np.isnan(marker[0]) else marker for marker in frame] for frame in frames]


def in_studio(points):
    """The same motion from an actor who is measured in other units and faces another way."""
    return 25 * TURN.apply(points.reshape(-1, 3)).reshape(points.shape) + [300, 1600, -40]


def nodding(frames):
    """The head turns and wanders, starting from where it is."""
    times = np.linspace(0, 1, len(frames))
    return np.array(
        [
            Rotation.from_rotvec(np.sin(5 * t) * np.array([0.5, 0.7, -0.2])).apply(frame) + np.sin(3 * t)
            for t, frame in zip(times, frames, strict=True)
        ]
    )


def opening_jaw(points, is_jaw, angles):
    hinge = np.array([0, points[:, 1].mean(), points[:, 2].min() - np.ptp(points[:, 2]) / 2])
    frames = np.tile(points, (len(angles), 1, 1))
    for frame, angle in zip(frames, angles, strict=True):
        frame[is_jaw] = Rotation.from_rotvec([angle, 0, 0]).apply(points[is_jaw] - hinge) + hinge
    return frames


def cells(frame):
    return ["" if np.isnan(number) else repr(number) for number in frame.ravel().tolist()]


def csv_text(names, frames):
    rows = [[f"{name}_{axis}" for name in names for axis in "xyz"], *map(cells, frames)]
    return "".join(",".join(row) + "\r\n" for row in rows)


def trc_text(names, frames, fps):
    rows = [
        ["PathFileType", "4", "(X/Y/Z)", "take.trc"],
        ["DataRate", "CameraRate", "NumFrames", "NumMarkers", "Units"],
        [str(fps), str(fps), str(len(frames)), str(len(names)), "mm"],
        ["Frame#", "Time", *(cell for name in names for cell in (name, "", ""))],
        ["", "", *(f"{axis}{i + 1}" for i in range(len(names)) for axis in "XYZ")],
        [],
        *([str(i + 1), str(i / fps), *cells(frame)] for i, frame in enumerate(frames)),
    ]
    return "".join("\t".join(row) + "\n" for row in rows)


@pytest.fixture
def animate(server):
    def post(parts=None, on=server, **fields):
        request = {"mesh": DOME, "landmarks": LANDMARKS, "frames": FRAMES, "kernel": "cubic", **fields}
        request = {name: value for name, value in request.items() if value is not None and name not in (parts or {})}
        return on.multipart("/v1/animate", {"request": request, **(parts or {})})

    return post


@pytest.fixture
def follow(animate):
    """Where the landmarks themselves go."""
    return lambda points, **fields: pc2_frames(animate(mesh={"vertices": points}, landmarks=points, **fields))


def test_frames_match_scipy(animate):
    reply = animate()
    assert_close(pc2_frames(reply), warped(MOVES))
    assert warnings(reply) == {} and report(reply)["residual"] < 1e-12


@pytest.mark.parametrize(
    "fields",
    [
        {"kernel": "layered"},
        {"kernel": "gaussian", "c": 0.7, "polynomial": "constant", "smoothing": 0.1},
        {"kernel": "thin_plate", "strength": -0.5, "weights": {"half": "+x", "width": 1}},
        {"kernel": "wendland", "weights": 1.25},
    ],
)
def test_a_frame_is_what_deform_gives(server, animate, fields):
    found = pc2_frames(animate(**fields))
    for frame in (0, 20, 36):
        request = {"mesh": DOME, "landmarks": LANDMARKS, "targets": FRAMES[frame], "format": "f32", **fields}
        reply = server.post("/v1/deform", request)
        assert_close(found[frame], reply.vertices())
        assert reply.headers["Facewarp-Cache"] == "hit"


def test_mdd_and_f32_hold_the_same_frames(animate):
    points = animate(first=3).ok().body[32:]
    assert animate(first=3, format="f32").ok().body == points
    mdd = animate(first=3, format="mdd", fps=25).ok().body
    assert struct.unpack_from(">ii", mdd) == (34, len(VERTICES))
    assert_close(np.frombuffer(mdd, ">f4", 34, 8), np.arange(3, 37) / 25)
    assert np.frombuffer(mdd, ">f4", offset=8 + 4 * 34).astype("<f4").tobytes() == points


@pytest.mark.parametrize(("first", "count"), [(0, 1), (5, 7), (15, 2), (17, 283), (299, None)])
def test_a_range_has_the_bytes_of_the_whole_take(animate, first, count):
    frames = in_studio(nodding(np.resize(FRAMES, (300, *CENTRES.shape))))
    frames[3:20, 2] = frames[290:, 5] = np.nan
    # So wide a kernel magnifies any difference in rounding until a float shows it.
    fields = {"frames": with_nulls(frames), "rest": 8, "align": "rigid", "kernel": "gaussian", "c": 40}
    part = animate(first=first, count=count, **fields)
    assert struct.unpack_from("<f", part.ok().body, 20) == (first,)
    assert np.array_equal(pc2_frames(part), pc2_frames(animate(**fields))[first:][:count])


@pytest.mark.parametrize(("vertex_count", "landmark_count", "frame_count"), [(50_000, 200, 19), (710_000, 5, 3)])
def test_large_meshes_on_any_number_of_workers(start_server, animate, vertex_count, landmark_count, frame_count):
    """The first has a table too large to keep, and the second a frame too large for one piece."""
    rng = np.random.default_rng(3)
    points, centres = rng.integers(0, 100, (vertex_count, 3)), rng.uniform(0, 100, (landmark_count, 3))
    moves = rng.normal(0, 1, (frame_count, landmark_count, 3))
    fields = {"parts": {"mesh": obj_text(points)}, "landmarks": centres, "frames": centres + moves}
    found = pc2_frames(animate(on=start_server("--workers", 1), **fields))
    assert_close(found[:, ::101], warped(moves, centres, points[::101]), 1e-4)
    assert np.array_equal(pc2_frames(animate(on=start_server("--workers", 3), first=1, **fields)), found[1:])


@pytest.mark.parametrize("rest", [0, in_studio(CENTRES)])
def test_an_actor_in_other_units_and_pose(animate, rest):
    moves = np.concatenate([0 * MOVES[:1], MOVES[:4]])
    reply = animate(frames=in_studio(CENTRES + moves), rest=rest)
    assert_close(pc2_frames(reply), warped(moves))
    assert warnings(reply) == {}


def test_an_actor_of_another_shape_rests_on_the_mesh(animate):
    assert_close(pc2_frames(animate(frames=in_studio(FRAMES), rest=20))[20], VERTICES)


def test_likely_mistakes_get_warnings(animate):
    assert "rest" in warnings(animate(frames=in_studio(FRAMES)))["far_markers"]
    assert "order" in warnings(animate(frames=np.roll(FRAMES, 5, axis=1), rest=0))["rest_mismatch"]
    assert "overshoot" in warnings(animate(landmarks=[[0, 0, 0.8], [0.01, 0, 0.8]], frames=FRAMES[:, :2] - CENTRES[:2]))


@pytest.mark.parametrize("angles", [0.3 * np.sin(np.linspace(0, 3, 40)), 0.3 * (np.arange(500) == 333)])
@pytest.mark.parametrize("align", ["rigid", "similarity"])
def test_an_opening_jaw_does_not_tilt_the_head(follow, angles, align):
    points = VERTICES[::2]
    truth = opening_jaw(points, points[:, 1] < -0.1, angles)
    assert_close(follow(points, frames=in_studio(nodding(truth)), rest=0, align=align), truth, 1e-4)
    assert_close(follow(points, frames=nodding(truth), align=align), truth, 1e-4)


def test_a_real_face_keeps_its_head_still(follow, shared_data):
    """Each of ICT's expressions in turn, over a jaw that opens and shuts, with 0.1 mm of noise. Lengths are in cm."""
    model = np.load(shared_data / "ict-facekit" / "model.npz")
    points, shapes = model["vertices"][model["landmarks68"]], model["expressions"][:, model["landmarks68"]]
    jaw = np.sin(np.arange(len(shapes)))[:, None, None] ** 2 * shapes[list(model["names"]).index("jawOpen")]
    truth = points + jaw + shapes + np.random.default_rng(4).normal(0, 0.01, shapes.shape)
    found = follow(points, frames=in_studio(nodding(truth)), rest=in_studio(points), align="rigid")
    assert np.linalg.norm(found - truth, axis=2).mean() < 0.03


@pytest.mark.parametrize("align", ["none", "rigid"])
def test_gaps_are_bridged_in_the_frame_of_the_head(animate, align):
    truth = np.tile(CENTRES, (40, 1, 1))
    truth[:, 6, 2] += np.linspace(0, 0.2, 40)
    truth[:, 3, 0] += 0.1
    frames = nodding(truth)
    expected = truth if align == "rigid" else frames.copy()
    frames[10:30, 6] = frames[:8, 3] = frames[33:, 3] = np.nan
    reply = animate(frames=with_nulls(frames), align=align)
    assert_close(pc2_frames(reply)[:, LANDMARKS], expected, 1e-5)
    assert warnings(reply)["missing_markers"].startswith("35 ")


def test_the_head_does_not_jump_when_its_steady_markers_are_hidden(follow):
    points = VERTICES[::2]
    is_jaw = points[:, 1] < -0.1
    truth = opening_jaw(points, is_jaw, np.minimum(0.3, np.linspace(0, 0.9, 40)))
    frames = nodding(truth)
    frames[20:30, ~is_jaw] = np.nan
    assert_close(follow(points, frames=with_nulls(frames), align="rigid"), truth, 1e-4)


def test_a_glitch_in_one_marker_does_not_move_the_others(follow):
    points = VERTICES[::2]
    truth = np.tile(points, (400, 1, 1))
    truth[np.arange(400), np.arange(400) % len(points)] += 0.5
    assert_close(follow(points, frames=nodding(truth), align="rigid"), truth, 1e-3)


def test_a_bridge_keeps_a_markers_speed(follow):
    truth = np.tile(CENTRES, (60, 1, 1))
    truth[:, 6, 2] += 0.1 * (1 - np.cos(np.linspace(0, np.pi, 60)))
    frames = truth.copy()
    frames[5:55, 6] = np.nan
    assert_close(follow(CENTRES, frames=with_nulls(frames)), truth, 0.004)  # a straight line misses by 0.014


def test_frames_without_markers_are_bridged(follow):
    truth = CENTRES + np.linspace(0, 0.5, 6)[:, None, None]
    frames = [None, truth[1], None, [[None] * 3] * len(CENTRES), truth[4], None]
    assert_close(follow(CENTRES, frames=frames), truth[[1, 1, 2, 3, 4, 4]])


def test_a_marker_may_be_missing_in_the_rest_frame(follow):
    truth = opening_jaw(CENTRES, CENTRES[:, 1] < -0.9, [0, 0, 0, 0.1, 0.2])
    frames = in_studio(nodding(truth))
    frames[:2, 1] = np.nan
    assert_close(follow(CENTRES, frames=with_nulls(frames), rest=0, align="rigid"), truth, 1e-5)


def test_a_marker_that_is_never_seen_drops_out(animate):
    reply = animate(landmarks=NAMED, frames=[[None, *frame[1:]] for frame in FRAMES])
    assert_close(pc2_frames(reply), warped(MOVES[:, 1:], CENTRES[1:]))
    assert '"m0"' in warnings(reply)["dropped_markers"]


def test_unplaced_points_drop_out_with_their_markers(animate):
    def picked(points, unplaced):
        tags = (f'<point x="{x}" y="{y}" z="{z}" active="{int(i != unplaced)}"/>' for i, (x, y, z) in enumerate(points))
        return f"<PickedPoints>{''.join(tags)}</PickedPoints>"

    parts = {"landmarks": picked(CENTRES, 2), "rest": picked(in_studio(CENTRES), 7)}
    reply = animate(parts, frames=in_studio(FRAMES))
    assert_close(pc2_frames(reply), warped(np.delete(MOVES, [2, 7], 1), np.delete(CENTRES, [2, 7], 0)))
    assert list(warnings(reply)) == ["unplaced_landmark"]


@pytest.mark.parametrize("spelling", [str, lambda name: "Anna:" + name.upper()])
def test_markers_pair_by_name_and_extras_are_ignored(animate, spelling):
    names = [spelling(name) for name in ["headband", *NAMES[::-1]]]
    frames = in_studio(np.concatenate([FRAMES[:, :1] + 1, FRAMES[:, ::-1]], axis=1))
    rest = in_studio(np.concatenate([CENTRES[:1] + 1, CENTRES[::-1]]))
    named_rest = [{"name": name, "position": point} for name, point in zip(names, rest, strict=True)]
    for points in (rest, in_studio(CENTRES), named_rest[3:] + named_rest[:3]):
        reply = animate({"frames": trc_text(names, frames, 120)}, landmarks=NAMED, rest=points)
        assert_close(pc2_frames(reply), warped(MOVES))
        assert report(reply)["fps"] == 120


def test_csv_with_empty_cells_is_json_with_nulls(animate):
    frames = FRAMES.copy()
    frames[4:9, 7] = np.nan
    assert animate({"frames": csv_text(NAMES, frames)}).ok().body == animate(frames=with_nulls(frames)).ok().body


def test_names_that_do_not_all_match(animate):
    names = ["other", *NAMES[:0:-1]]
    animate({"frames": csv_text(names, FRAMES)}, landmarks=NAMED).problem(422, '"m0"', "order", code="unknown_name")
    reply = animate({"frames": csv_text(["other", *NAMES[1:]], FRAMES)}, landmarks=NAMED)
    assert_close(pc2_frames(reply), warped(MOVES))
    animate({"frames": csv_text(NAMES[1:], FRAMES[:, 1:])}, landmarks=NAMED).problem(422, '"m0"', "11", "12")


@pytest.mark.parametrize(
    ("fields", "code", "words"),
    [
        ({"frames": None}, "missing_field", "frames"),
        ({"frames": []}, "invalid_field", "one or more"),
        ({"frames": [CENTRES, CENTRES[1:]]}, "count_mismatch", "frames[1]"),
        ({"frames": [[[0, None, 0], *CENTRES[1:]]]}, "invalid_field", "frames[0][0][1]"),
        ({"frames": [None, None]}, "unsolvable", "seen"),
        ({"frames": [None] * 1_000_001, "landmarks": [0]}, "limit_exceeded", "frames"),
        ({"first": 37}, "out_of_range", "37 frames"),
        ({"first": 30, "count": 8}, "out_of_range", "37 frames"),
        ({"count": 0}, "invalid_field", "count"),
        ({"fps": 0}, "invalid_field", "fps"),
        ({"rest": 37}, "out_of_range", "rest"),
        ({"rest": CENTRES[1:]}, "count_mismatch", "rest"),
        ({"format": "obj"}, "unknown_format", "pc2"),
        ({"landmarks": [4, *LANDMARKS[1:]], "first": 2}, "conflicting_landmarks", "frame 2"),
        ({"landmarks": [0, 4, 4], "frames": [[None, *CENTRES[:2]]]}, "conflicting_landmarks", "[1] and landmarks[2]"),
        ({"kernel": "gaussian", "c": 1e4}, "ill_conditioned", "smaller c"),
        ({"strength": 1e30, "weights": 1e30}, "unsolvable", "strength"),
    ],
)
def test_errors_come_before_the_first_byte(animate, fields, code, words):
    reply = animate(**fields)
    assert 400 <= reply.status < 500
    reply.problem(reply.status, words, code=code)


def glb_playback(reply):
    """The document, the key times and each key's vertices, of a GLB with one primitive and no transforms."""
    body = reply.ok().body
    size = struct.unpack_from("<I", body, 12)[0]
    document = json.loads(body[20 : 20 + size])

    def numbers(place, component, count, width):
        view = document["bufferViews"][place["bufferView"]]
        offset = 28 + size + view.get("byteOffset", 0) + place.get("byteOffset", 0)
        kind = {5121: "u1", 5123: "<u2", 5125: "<u4", 5126: "<f4"}[component]
        return np.frombuffer(body, kind, count * width, offset).reshape(count, width)

    def read(index):
        accessor = document["accessors"][index]
        values = np.zeros((accessor["count"], {"SCALAR": 1, "VEC3": 3}[accessor["type"]]))
        if "bufferView" in accessor:
            values[:] = numbers(accessor, 5126, *values.shape)
        if sparse := accessor.get("sparse"):
            at = numbers(sparse["indices"], sparse["indices"]["componentType"], sparse["count"], 1).ravel()
            values[at] = numbers(sparse["values"], 5126, sparse["count"], values.shape[1])
        return values

    (primitive,) = document["meshes"][0]["primitives"]
    (sampler,) = document["animations"][-1]["samplers"]
    times = read(sampler["input"]).ravel()
    targets = [read(target["POSITION"]) for target in primitive["targets"]]
    motion = np.tensordot(read(sampler["output"]).reshape(len(times), -1), targets, 1)
    return document, times, read(primitive["attributes"]["POSITION"]) + motion


@pytest.mark.parametrize("rank", [0, 3, 20])
def test_a_glb_plays_the_take_with_few_targets(animate, rank):
    moves = np.tensordot(np.random.default_rng(5).uniform(-1, 1, (50, rank)), MOVES[:rank], 1)
    reply = animate(frames=CENTRES + moves, format="glb", first=10, fps=25, strength=0.5)
    document, times, frames = glb_playback(reply)
    assert_close(times, np.arange(10, 50) / 25)
    assert_close(frames, warped(0.5 * moves[10:]), 1e-5)
    assert document["meshes"][0]["extras"]["targetNames"] == [f"take1_{k:02}" for k in range(rank + 1)]
    assert_valid(reply.body)


def test_a_glb_on_the_surface_kernel_plays_as_the_point_cache_does(animate):
    assert_close(glb_playback(animate(kernel="surface", format="glb"))[2], pc2_frames(animate(kernel="surface")), 1e-4)


def test_a_second_take_joins_the_first(animate):
    reply = animate({"mesh": animate(format="glb").ok().body}, frames=FRAMES[:3], format="glb")
    document, _, frames = glb_playback(reply)
    assert [animation["name"] for animation in document["animations"]] == ["take1", "take2"]
    assert_close(frames, warped(MOVES[:3]), 1e-5)
    assert_valid(reply.body)


def test_a_take_too_rich_for_a_glb_gets_a_warning(animate):
    frames = VERTICES + np.random.default_rng(6).normal(0, 0.01, (100, *VERTICES.shape))
    reply = animate(landmarks=list(range(len(VERTICES))), frames=frames, format="glb")
    assert report(reply)["shape_count"] == 64 and "approximate_animation" in warnings(reply)
    assert_close(np.linalg.norm(glb_playback(reply)[2] - frames, axis=2).max(), report(reply)["shape_error"])
    assert_valid(reply.body)
