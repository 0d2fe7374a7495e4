"""An OBJ's MTL and textures, in the glTF that is made from it."""

import io
import struct
import zlib

import pytest
from gltf_files import Glb
from gltf_validator import assert_valid
from mesh_formats import warnings_of
from meshes import shift
from PIL import Image


def png(*rgba):
    def chunk(data):
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    header = b"IHDR" + struct.pack(">IIBBBBB", 1, 1, 8, 6, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, [header, b"IDAT" + zlib.compress(bytes([0, *rgba])), b"IEND"]))


SKIN, BUMPS = png(200, 150, 120, 255), png(128, 128, 255, 255)
FACES = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nusemtl skin\nf 1/1 2/2 3/3\nusemtl wet eye\nf 1/1 3/3 2/2\n"
OBJ = "mtllib my head.mtl\n" + FACES
MTL = "newmtl skin\nKd 0 0 0\nmap_Kd maps\\Skin 1.png\n\nnewmtl wet eye\nKd 0.1 0.2 0.3\nNs 250\nd 0.5\nKe 0.25\n"
FILES = {"my head.mtl": MTL, "skin 1.png": SKIN}


def convert(server, files, mesh=OBJ):
    parts = [(f"file{i}", file) for i, file in enumerate(files.items())]
    return server.multipart("/v1/deform?format=glb", [("mesh", mesh), ("request", shift()), *parts])


def image_of(glb, reference):
    image = glb.json["images"][glb.json["textures"][reference["index"]]["source"]]
    view = glb.json["bufferViews"][image["bufferView"]]
    return glb.data[view["byteOffset"] :][: view["byteLength"]]


def assert_dressed(file):
    glb = Glb(file)
    skin, eye = (glb.json["materials"][primitive["material"]] for primitive in glb.json["meshes"][0]["primitives"])
    assert image_of(glb, skin["pbrMetallicRoughness"]["baseColorTexture"]) == SKIN
    assert skin["pbrMetallicRoughness"]["baseColorFactor"] == [1, 1, 1, 1] and "alphaMode" not in skin
    expected = {"baseColorFactor": [0.1, 0.2, 0.3, 0.5], "metallicFactor": 0, "roughnessFactor": 0.5}
    assert eye["pbrMetallicRoughness"] == expected
    assert (eye["name"], eye["alphaMode"], eye["emissiveFactor"]) == ("wet eye", "BLEND", [0.25] * 3)


@pytest.mark.parametrize(
    "text",
    [MTL, "\ufeff" + MTL.replace("\n", " \r\n\t"), MTL.replace("\n", " # note\r"), MTL.replace("Kd ", "KD\t")[:-1]],
)
def test_colours_and_textures_are_carried_over(server, text):
    reply = convert(server, FILES | {"my head.mtl": text})
    assert_dressed(reply.ok().body)
    assert not warnings_of(reply)


def test_a_stored_obj_takes_them_from_each_request(server):
    stored = server.upload(OBJ)
    assert_dressed(convert(server, FILES, stored).ok().body)
    assert "my head.mtl" in warnings_of(convert(server, {}, stored))


def test_a_statement_may_list_several_libraries(server):
    first, second = MTL.split("\n\n")
    files = {"a.mtl": first, "b.mtl": second, "skin 1.png": SKIN}
    assert_dressed(convert(server, files, "mtllib a.mtl b.mtl\n" + FACES).ok().body)


def test_map_options_alpha_and_normals(server):
    text = (
        "newmtl skin\nTr 1\nmap_Kd -s 2 4 1 -o 0.5 0.25 -clamp on a.png\nmap_d a.png\nmap_Bump -bm 0.5 a_Normal.png\n"
    )
    text += "newmtl wet eye\nTr 0.25\nmap_Kd a.png"
    reply = convert(server, {"my head.mtl": text, "a.png": SKIN, "a_Normal.png": BUMPS})
    glb = Glb(reply.ok().body)
    skin, eye = glb.json["materials"]
    color = skin["pbrMetallicRoughness"]["baseColorTexture"]
    assert color["extensions"]["KHR_texture_transform"] == {"offset": [0.5, -3.25], "scale": [2, 4]}
    assert glb.json["samplers"][glb.json["textures"][color["index"]]["sampler"]]["wrapT"] == 33071
    assert image_of(glb, skin["normalTexture"]) == BUMPS and skin["normalTexture"]["scale"] == 0.5
    assert skin["alphaMode"] == "MASK" and eye["pbrMetallicRoughness"]["baseColorFactor"][3] == 0.75
    assert len(glb.json["images"]) == 2 and not warnings_of(reply)


@pytest.mark.parametrize(
    "files, words",
    [
        ({}, "my head.mtl"),
        ({"my head.mtl": MTL}, "Skin 1.png"),
        (FILES | {"skin 1.png": b"BM a bitmap"}, "PNG, JPEG or TGA"),
        ({"my head.mtl": "newmtl skin\n"}, "wet eye"),
        ({"my head.mtl": "newmtl skin\nKd 0,5 0,5 0,5\n"}, "decimal points"),
        ({"my head.mtl": "newmtl skin\nmap_Ks shine.png\n", "shine.png": SKIN}, "shine.png"),
    ],
)
def test_what_is_left_out_is_named(server, files, words):
    reply = convert(server, files)
    document = Glb(reply.ok().body).json
    assert words in warnings_of(reply) and "images" not in document
    assert document["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] == [0.8, 0.8, 0.8, 1]


def test_the_server_opens_no_path(server, tmp_path):
    (tmp_path / "skin.png").write_bytes(SKIN)
    reply = convert(server, {"my head.mtl": f"newmtl skin\nmap_Kd {tmp_path}/skin.png\n"})
    assert SKIN not in reply.ok().body and "did not come" in warnings_of(reply)


@pytest.mark.parametrize("image", ["maps/Skin 1.png", "maps/SKIN 1.PNG", "Skin 1.png"])
def test_the_command_finds_them_beside_the_obj(run_facewarp, tmp_path, image):
    (tmp_path / "maps").mkdir()
    for name, content in {"head.obj": OBJ.encode(), "my head.mtl": MTL.encode(), image: SKIN}.items():
        (tmp_path / name).write_bytes(content)
    result = run_facewarp("convert", tmp_path / "head.obj", "-o", tmp_path / "head.glb")
    assert (result.returncode, result.stderr) == (0, "")
    assert_dressed((tmp_path / "head.glb").read_bytes())
    assert_valid((tmp_path / "head.glb").read_bytes())


def test_the_command_stays_inside_the_objs_folder(run_facewarp, tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "private.png").write_bytes(SKIN)
    (tmp_path / "model" / "head.obj").write_text(OBJ)
    (tmp_path / "model" / "my head.mtl").write_text("newmtl skin\nmap_Kd ../private.png\n")
    result = run_facewarp("convert", tmp_path / "model" / "head.obj", "-o", tmp_path / "head.glb")
    assert "outside its folder" in result.stderr and SKIN not in (tmp_path / "head.glb").read_bytes()


@pytest.mark.parametrize("mode, options", [("RGB", {}), ("RGBA", {"compression": "tga_rle"})])
def test_a_tga_becomes_a_png_of_the_same_pixels(server, mode, options):
    picture, file = Image.frombytes(mode, (3, 2), bytes(range(0, 240, 10))), io.BytesIO()
    picture.save(file, "TGA", **options)
    glb = Glb(convert(server, {"my head.mtl": MTL.replace(".png", ".tga"), "skin 1.tga": file.getvalue()}).ok().body)
    found = Image.open(io.BytesIO(image_of(glb, glb.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"])))
    assert (found.format, found.size, found.tobytes()) == ("PNG", (3, 2), picture.convert("RGBA").tobytes())
