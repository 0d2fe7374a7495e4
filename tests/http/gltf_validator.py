"""Khronos's glTF validator, which `npm ci --prefix tests` installs."""

import json
import os
import subprocess
from pathlib import Path

import pytest

PACKAGE = Path(__file__).resolve().parents[1] / "node_modules" / "gltf-validator"
SCRIPT = """require(process.argv[1]).validateBytes(new Uint8Array(require("fs").readFileSync(0)), {maxIssues: 0})
    .then(report => console.log(JSON.stringify(report.issues.messages)))"""


def errors(file):
    if not PACKAGE.is_dir():
        stop = pytest.fail if os.environ.get("REQUIRE_GLTF_VALIDATOR") else pytest.skip
        stop("gltf-validator is absent; run npm ci --prefix tests")
    result = subprocess.run(["node", "-e", SCRIPT, PACKAGE], input=file, capture_output=True, check=True, timeout=120)
    return [message for message in json.loads(result.stdout) if message["severity"] == 0]


def assert_valid(output, source=None):
    """The output has no kind of error that its source did not have. Call it last, since it may skip the test."""
    found = errors(output)
    known = {error["code"] for error in errors(source)} if found and source else set()
    new = [error for error in found if error["code"] not in known]
    assert not new, new[:5]
