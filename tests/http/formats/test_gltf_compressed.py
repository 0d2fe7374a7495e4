"""glTF that requires meshopt or Draco. Other implementations compress the inputs and unpack the results."""

import json

import numpy as np
import pytest
from character import character
from gltf_codecs import DRACO, MESHOPT, recode, unpacked
from gltf_files import Glb, build, pack
from gltf_validator import assert_valid
from meshes import assert_close, shift
from test_gltf import FLAT, TRIANGLES, UP, deform
from test_serve import peak_memory

MODES = ["meshopt", "meshopt_filtered", "draco", "draco_sequential"]
PRIMITIVE = {"attributes": {"POSITION": 0, "NORMAL": 1}, "indices": 2}
SCENE = {"nodes": [{"mesh": 0}], "scenes": [{"nodes": [0]}]}
SHEET = build([FLAT, UP, TRIANGLES], meshes=[{"primitives": [PRIMITIVE]}], **SCENE)
QUANTIZED = dict.fromkeys(("extensionsUsed", "extensionsRequired"), ["KHR_mesh_quantization"])


def read(server, file):
    return deform(server, file, shift((0, 0, 0)), format="json").ok().json()


def packed_character(mode):
    file = recode(character(with_shapes=mode != "draco").glb, mode)
    if mode != "meshopt_filtered":
        return file
    glb = Glb(file)  # The filters quantize normals, and the packer leaves it to its caller to say so.
    return pack(glb.json | {key: glb.json[key] + names for key, names in QUANTIZED.items()}, glb.data)


def nose_edit(**fields):
    one = character()
    tip = one.points[one.landmarks["nose_tip"]]
    return {"landmarks": [tip], "displacements": [[0, 0, 0.01]], "kernel": "wendland", "c": 0.03, **fields}


def assert_same_mesh(found, expected, tolerance):
    assert_close(found["vertices"], expected["vertices"], tolerance)
    assert found["faces"] == expected["faces"]
    for ours, theirs in zip(found.get("shapes", []), expected.get("shapes", []), strict=True):
        assert ours["name"] == theirs["name"]
        assert_close(ours["deltas"], theirs["deltas"], tolerance)


def streams(file):
    """The compressed bytes of each meshopt view and Draco primitive."""
    glb = Glb(file)
    views = glb.json["bufferViews"]
    ranges = [view["extensions"][MESHOPT] for view in views if "extensions" in view]
    primitives = [primitive for mesh in glb.json["meshes"] for primitive in mesh["primitives"]]
    ranges += [views[each["extensions"][DRACO]["bufferView"]] for each in primitives if "extensions" in each]
    return {glb.data[each.get("byteOffset", 0) :][: each["byteLength"]] for each in ranges}


@pytest.mark.parametrize("mode", MODES)
def test_a_character_reads_as_another_decoder_reads_it(server, mode):
    file = packed_character(mode)
    assert_same_mesh(read(server, file), read(server, unpacked(file)), 1e-6)


@pytest.mark.parametrize("mode", MODES)
def test_a_reshaped_character_is_right_and_valid(server, mode):
    file = packed_character(mode)
    result = deform(server, file, nose_edit()).ok().body
    expected = deform(server, unpacked(file), nose_edit()).ok().body
    assert_same_mesh(read(server, unpacked(result)), read(server, expected), 1e-5)
    assert np.abs(np.subtract(read(server, result)["vertices"], read(server, file)["vertices"])).max() > 0.009
    assert len(streams(result) & streams(file)) > len(streams(file)) / 2
    if "meshopt" in mode:
        assert len(result) < 1.3 * len(file)
        assert_valid(unpacked(result), unpacked(file))


@pytest.mark.parametrize("mode", MODES)
def test_a_new_shape_leaves_the_compressed_data_as_it_was(server, mode):
    file = packed_character(mode)
    result = deform(server, file, nose_edit(as_shape="nose")).ok().body
    expected = deform(server, unpacked(file), nose_edit(as_shape="nose")).ok().body
    assert_same_mesh(read(server, unpacked(result)), read(server, expected), 2e-6)
    assert streams(result) >= streams(file)
    assert Glb(result).json["extensionsRequired"] == Glb(file).json["extensionsRequired"]
    assert len(result) < len(file) + 12000
    if "meshopt" in mode:
        assert len(streams(result)) > len(streams(file))
        assert_valid(unpacked(result), unpacked(file))


def test_a_draco_character_that_moves_whole_comes_back_plain(server):
    file = packed_character("draco")
    reply = deform(server, file, shift()).ok()
    assert DRACO.encode() not in reply.body and b"DRACO" not in reply.body
    assert DRACO in reply.headers["Facewarp-Report"]
    before, after = Glb(unpacked(file)), Glb(reply.body)
    assert_close(after.attribute("POSITION"), before.attribute("POSITION") + [0, 0, 1], 1e-6)
    assert np.array_equal(after.attribute("JOINTS_0"), before.attribute("JOINTS_0"))
    assert_close(after.attribute("WEIGHTS_0"), before.attribute("WEIGHTS_0"), 1e-3)
    assert_valid(reply.body)


@pytest.mark.parametrize("scale", [1e-3, 1, 1e3])
def test_a_quantized_mesh_stays_small_and_gains_little_error(server, scale):
    skin = character().meshes["skin"]
    low, size = skin.points.min(axis=0), np.ptp(skin.points, axis=0).max()
    arrays = [((skin.points - low) / size * 65535).round().astype("<u2"), (skin.normals * 127).round().astype("i1")]
    scene = SCENE | {"nodes": [{"mesh": 0, "scale": [scale / 65535] * 3}], "meshes": [{"primitives": [PRIMITIVE]}]}
    file = recode(build([*arrays, skin.triangles.ravel()], {1: {"normalized": True}}, **scene, **QUANTIZED), "meshopt")
    corners = scale * np.vstack([np.eye(3), np.zeros(3)])
    shear = np.array([[1, 0.2, 0], [0, 1.1, 0], [0.3, 0, 0.9]])
    result = deform(server, file, {"landmarks": corners, "targets": corners @ shear, "kernel": "linear"}).ok().body
    assert_close(Glb(unpacked(result)).attribute("POSITION"), arrays[0] @ shear, 0.05)
    assert len(result) < 1.5 * len(file)
    assert_valid(unpacked(result))


@pytest.mark.parametrize("mode", ["meshopt", "draco"])
def test_text_gltf_and_a_shared_mesh(server, mode):
    scene = {"nodes": [{"mesh": 0}, {"mesh": 0, "translation": [5, 0, 0]}], "scenes": [{"nodes": [0, 1]}]}
    file = recode(build([FLAT, UP, TRIANGLES], meshes=[{"primitives": [PRIMITIVE]}], **scene), mode)
    poke = {"landmarks": [40], "displacements": [[0, 0, 0.2]], "kernel": "wendland", "c": 0.4}
    text = deform(server, file, poke, format="gltf").ok().body
    assert json.loads(text)["extensionsRequired"] == Glb(file).json["extensionsRequired"]
    assert_close(read(server, text)["vertices"], deform(server, unpacked(file), poke, format="json").vertices(), 1e-6)


def test_draco_accessors_that_are_shared_or_miscounted(server):
    second = {"attributes": {"POSITION": 3, "NORMAL": 1}, "indices": 4}
    arrays = [FLAT, UP, TRIANGLES, FLAT + [0, 0, 1], TRIANGLES[:30]]
    file = recode(build(arrays, meshes=[{"primitives": [PRIMITIVE, second]}], **SCENE), "draco")
    glb = Glb(file)
    first, second = glb.json["meshes"][0]["primitives"]
    second["attributes"] = first["attributes"]
    del second["indices"]
    glb.json["accessors"][first["attributes"]["POSITION"]]["count"] -= 7
    assert_same_mesh(read(server, pack(glb.json, glb.data)), read(server, unpacked(file)), 1e-6)
    assert_valid(deform(server, pack(glb.json, glb.data), shift()).ok().body)


def meshopt_sheet(name=MESHOPT, first_byte=None, **changes):
    glb = Glb(recode(SHEET, "meshopt").replace(MESHOPT.encode(), name.encode()))
    extensions = (view["extensions"][name] for view in glb.json["bufferViews"])
    extension = next(each for each in extensions if each["mode"] == "ATTRIBUTES")
    data = bytearray(glb.data)
    data[extension["byteOffset"]] = first_byte or data[extension["byteOffset"]]
    extension |= changes
    return pack(glb.json, bytes(data))


def test_khr_meshopt_keeps_its_name(server):
    result = deform(server, meshopt_sheet("KHR_meshopt_compression"), shift()).ok().body
    assert Glb(result).json["extensionsRequired"] == ["KHR_meshopt_compression"] and MESHOPT.encode() not in result
    assert_close(Glb(unpacked(result)).attribute("POSITION"), FLAT + UP)


@pytest.mark.parametrize(
    ("changes", "status", "words"),
    [
        ({"name": "KHR_meshopt_compression", "first_byte": 0xA1}, 415, "version 1 of the codec"),
        ({"name": "KHR_meshopt_compression", "filter": "COLOR"}, 415, "the filter COLOR"),
        ({"first_byte": 7}, 400, "is damaged"),
        ({"byteLength": 40}, 400, "is damaged"),
        ({"byteLength": 10**6}, 400, "ends at byte"),
        ({"count": 3}, 400, "but its view has"),
        ({"byteStride": 14}, 400, "suits its filter"),
        ({"filter": "QUATERNION"}, 400, "suits its filter"),
        ({"mode": "TRIANGLES"}, 400, "suits its filter"),
        ({"count": 10**8}, 413, "bytes of unpacked meshopt data"),
    ],
)
def test_meshopt_refusals_name_the_cause(server, changes, status, words):
    deform(server, meshopt_sheet(**changes), shift()).problem(status, words)


def draco_sheet(at=0, new=b"", **changes):
    glb = Glb(recode(SHEET, "draco"))
    start = glb.data.index(b"DRACO") + at
    glb.json["meshes"][0]["primitives"][0]["extensions"][DRACO] |= changes
    return pack(glb.json, glb.data[:start] + new + glb.data[start + len(new) :])


@pytest.mark.parametrize(
    ("changes", "status", "words"),
    [
        ({"new": b"DRAKE"}, 400, "is damaged"),
        ({"at": 5, "new": b"\3"}, 415, "bitstream 2.2 or older"),
        ({"at": 7, "new": b"\0"}, 415, "not a triangle mesh"),
        ({"at": 20, "new": b"\xff" * 40}, 400, "is damaged"),
        ({"at": 12, "new": b"\1\xff\xff\xff\xff\3"}, 413, "max-vertices"),  # a billion triangles
        ({"bufferView": 9}, 400, "bufferView"),
        ({"attributes": {"POSITION": 9}}, 400, "no attribute 9"),
        ({"attributes": {}}, 400, "POSITION"),
    ],
)
def test_draco_refusals_name_the_cause(server, changes, status, words):
    deform(server, draco_sheet(**changes), shift()).problem(status, words)


def test_counts_deep_in_a_draco_stream_cannot_take_the_memory(start_server):
    # Each of 100 levels of metadata announces 262,144 more, for which Draco would set 600 MB aside.
    stream = b"DRACO\2\2\1\1\0\x80\0" + b"\0\x80\x80\x10\0" * 100 + bytes(1 << 18)
    glb = Glb(draco_sheet())
    glb.json["bufferViews"][0] |= {"byteOffset": 0, "byteLength": len(stream)}
    server = start_server()
    deform(server, pack(glb.json, stream), shift()).problem(400, "is damaged")
    assert peak_memory(server) < 300 << 20


@pytest.mark.parametrize("kind", ["meshopt", "draco"])
def test_a_real_character(server, shared_data, kind):
    file = (shared_data / "rocketbox" / f"man.{kind}.glb").read_bytes()
    result = deform(server, file, shift()).ok().body
    expected = read(server, unpacked(file))
    expected["vertices"] = np.add(expected["vertices"], [0, 0, 1])
    assert_same_mesh(read(server, unpacked(result)), expected, 1e-5)
    assert_valid(unpacked(result) if kind == "meshopt" else result, unpacked(file) if kind == "meshopt" else None)


@pytest.mark.parametrize("mode", MODES)
def test_compression_is_dropped_on_request(server, mode):
    file = packed_character(mode)
    plain = server.multipart("/v1/shapes", {"mesh": file, "compression": "drop", "strict": "true"}).ok().body
    assert b"_compression" not in plain and len(Glb(plain).json["buffers"]) == 1
    assert_same_mesh(read(server, plain), read(server, file), 0)
