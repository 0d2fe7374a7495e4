"""Compresses and unpacks GLB files independently of the server, with what `npm ci --prefix tests` installs."""

import os
import subprocess
from functools import cache
from pathlib import Path

import pytest
from gltf_files import Glb, pack
from gltf_validator import PACKAGE

MESHOPT, DRACO = "EXT_meshopt_compression", "KHR_draco_mesh_compression"


@cache
def recode(file, mode):
    """The mode is plain, meshopt, meshopt_filtered, draco or draco_sequential."""
    if not (PACKAGE.parent / "@gltf-transform").is_dir():
        stop = pytest.fail if os.environ.get("REQUIRE_GLTF_VALIDATOR") else pytest.skip
        stop("glTF Transform is absent; run npm ci --prefix tests")
    script = Path(__file__).with_suffix(".mjs")
    return subprocess.run(["node", script, mode], input=file, stdout=subprocess.PIPE, check=True).stdout


def without_meshopt(file):
    """The same accessors over plain views. The validator cannot look into compressed ones."""
    glb = Glb(file)
    for view in glb.json["bufferViews"]:
        if view.pop("extensions", None):
            view |= {"buffer": 0, "byteOffset": len(glb.data) + view.get("byteOffset", 0)}
    for key in ("extensionsUsed", "extensionsRequired"):
        glb.json[key] = [name for name in glb.json[key] if "meshopt" not in name]
        if not glb.json[key]:
            del glb.json[key]
    data = glb.data + recode(file, "fallback")
    return pack(glb.json | {"buffers": [{"byteLength": len(data)}]}, data)


def unpacked(file):
    return without_meshopt(file) if "meshopt" in str(Glb(file).json.get("extensionsUsed")) else recode(file, "plain")
