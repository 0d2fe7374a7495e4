"""File names in a form, as clients encode them, and the shape names that they become."""

import pytest
from client import BOUNDARY, multipart_body
from gltf_files import Glb
from meshes import FACES, VERTICES, obj_text, shift

HEAD = obj_text(VERTICES, FACES)


@pytest.mark.parametrize(
    "parameters, name",
    [
        ('filename="jaw č.obj"', "jaw č"),
        ('filename="jaw%20%C4%8D.obj"', "jaw č"),
        ('filename="heads%2Fjaw.obj"', "jaw"),
        ('filename="=?utf-8?B?amF3IMSNLm9iag==?="', "jaw č"),
        ('filename="=?UTF-8?q?jaw_?= =?UTF-8?Q?=C4=8D.obj?="', "jaw č"),
        ('filename="=?iso-8859-1?Q?ferm=E9.obj?="', "fermé"),
        ("filename=\"jaw _.obj\"; filename*=UTF-8''jaw%20%C4%8D.obj", "jaw č"),
        ("filename*=iso-8859-1'fr'ferm%E9.obj", "fermé"),
        ("filename*=koi8-r''%E9.obj; filename=plain.obj", "plain"),
        ('filename="say %22ah%22.obj"', 'say "ah"'),
        ('filename="say \\"ah\\".obj"', 'say "ah"'),
        ('filename="a%00b.obj"', "a b"),
        ('filename="smile_50%.obj"', "smile_50%"),
        ('filename="smile 50%25.obj"', "smile 50%25"),
        ('filename="100%bad.obj"', "100%bad"),
        ('filename="a+b=?.obj"', "a+b=?"),
        ('filename="=?utf-8?B?*?="', "=?utf-8?B?*?="),
    ],
)
def test_a_shape_is_named_as_its_file_is(server, parameters, name):
    parts = {"mesh": HEAD, "source": HEAD, "shapes": ("?", obj_text(1.1 * VERTICES, FACES)), "format": "json"}
    body = multipart_body(parts).replace(b'filename="?"', parameters.encode())
    reply = server.request("POST", "/v1/transfer", body, {"Content-Type": f"multipart/form-data; boundary={BOUNDARY}"})
    assert [shape["name"] for shape in reply.json()["shapes"]] == [name]


@pytest.mark.parametrize("library", ["my skin.mtl", "my%20skin.mtl"])
def test_a_companion_is_found_by_either_reading(server, library):
    mesh = f"mtllib {library}\nusemtl red\n".encode() + HEAD
    parts = {"mesh": mesh, "other": ("my%20skin.mtl", "newmtl red\nKd 1 0 0\n"), "request": shift() | {"format": "glb"}}
    [material] = Glb(server.multipart("/v1/deform", parts).ok().body).json["materials"]
    assert material["pbrMetallicRoughness"]["baseColorFactor"] == [1, 0, 0, 1]
