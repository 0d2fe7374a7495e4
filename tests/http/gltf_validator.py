"""Khronos's glTF validator, which `npm ci --prefix tests` installs, run on every glTF that a server sends."""

import gzip
import hashlib
import json
import os
import re
import subprocess
import tempfile
import warnings
from pathlib import Path

import pytest

PACKAGE = Path(__file__).resolve().parents[1] / "node_modules" / "gltf-validator"
ABSENT = "gltf-validator is absent, so glTF files are not validated; run npm ci --prefix tests"
SCRIPT = """
const fs = require("fs"), validator = require(process.argv[1]);
const load = path => new Uint8Array(fs.readFileSync(path));
(async () => {
    for (const [path, companions] of JSON.parse(fs.readFileSync(0))) {
        const options = {maxIssues: 0};
        if (Object.keys(companions).length)
            options.externalResourceFunction = async uri => load(companions[decodeURIComponent(uri)]);
        console.log(JSON.stringify(await validator.validateBytes(load(path), options).then(
            report => report.issues.messages.filter(message => message.severity === 0),
            error => [{code: "UNREADABLE", message: String(error)}])));
    }
})()"""


def is_gltf(file):
    return file.startswith(b"glTF") or (b"{" in file[:64] and b'"asset"' in file)


def is_installed():
    if not PACKAGE.is_dir() and os.environ.get("REQUIRE_GLTF_VALIDATOR"):
        pytest.fail(ABSENT)
    return PACKAGE.is_dir()


class Batch:
    """Files wait on disk, since starting the validator takes longer than checking most of them."""

    def __init__(self):
        self.folder = tempfile.TemporaryDirectory(prefix="facewarp-gltf-")
        self.outputs = {}  # path: (test, paths of its sources)
        self.companions = {}  # path of a source: {file name: path}
        self.stored = {}  # mesh id: paths of its sources

    def keep(self, file):
        path = Path(self.folder.name, hashlib.sha256(file).hexdigest())
        if not path.exists():
            path.write_bytes(file)
        return str(path)

    def keep_sources(self, uploads):
        sources = [self.keep(file) for _, file in uploads if is_gltf(file)]
        for source in sources:
            self.companions[source] = {name: self.keep(file) for name, file in uploads if name and not is_gltf(file)}
        return sources

    def add(self, output, sources):
        self.outputs.setdefault(self.keep(output), (os.environ.get("PYTEST_CURRENT_TEST"), sources))

    def watch(self, reply, target, uploads):
        """Sees one exchange. `uploads` has (file name or None, content) for the body, or for each of its parts."""
        body, coding = reply.body, reply.headers.get("Content-Encoding")
        is_stored_as_utf_16 = body[:2] in (b"\xff\xfe", b"\xfe\xff")
        if reply.status not in (200, 201) or not body or is_stored_as_utf_16:
            return
        if reply.headers.get_content_type().startswith("model/gltf"):
            if coding == "gzip":
                body = gzip.decompress(body)
            elif coding == "zstd":
                from test_compression import zstd_decompress  # which imports this module

                body = zstd_decompress(body)
            cited = b" ".join([target.encode(), *(file for _, file in uploads)])
            stored = [path for key, paths in self.stored.items() if key in cited for path in paths]
            self.add(body, self.keep_sources(uploads) + stored)
        elif target.startswith("/v1/meshes") and (key := re.search(rb'"id":\s*"(\w+)"', body)):
            if sources := self.keep_sources(uploads):
                self.stored[key[1]] = sources

    def errors(self, paths):
        if not paths:
            return {}
        jobs = json.dumps([[path, self.companions.get(path, {})] for path in paths]).encode()
        result = subprocess.run(["node", "-e", SCRIPT, PACKAGE], input=jobs, capture_output=True, check=True)
        return dict(zip(paths, map(json.loads, result.stdout.splitlines()), strict=True))

    def new_errors(self):
        """For each output that has a kind of error which its sources did not have: its test and those errors."""
        faulty = {path: found for path, found in self.errors(list(self.outputs)).items() if found}
        known = self.errors(list({source for path in faulty for source in self.outputs[path][1]}))
        report = []
        for path, found in faulty.items():
            test, sources = self.outputs[path]
            codes = {error["code"] for source in sources for error in known[source]}
            if new := [error for error in found if error["code"] not in codes]:
                report.append((test, new[:3]))
        return report

    def finish(self):
        with self.folder:
            if self.outputs and not is_installed():
                warnings.warn(ABSENT, stacklevel=1)
            elif report := self.new_errors():
                pytest.fail("\n".join(f"{test}: {errors}" for test, errors in report), pytrace=False)


REPLIES = Batch()


def assert_valid(output, source=None):
    """For a file that did not come through the client. Call it last, since it may skip the test."""
    if not is_installed():
        pytest.skip(ABSENT)
    batch = Batch()
    batch.add(output, batch.keep_sources([(None, source)] if source else []))
    batch.finish()
