"""`make install`, and the installed files as a user outside the checkout meets them."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pytest
from client import obj_rows
from conftest import BINARY, ROOT, environment
from meshes import assert_close

HEAD = ROOT / "api" / "examples" / "meshes" / "head.obj"
HEADERS = sorted(path.name for path in (ROOT / "include" / "facewarp").glob("*.h"))
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror"]
COMPILERS = {"c": ["cc", "-std=c99", "-xc"], "c++": ["g++", "-std=c++11", "-xc++"]}
SMILE = {
    "landmarks": [2841, 2865, 854, 344, 1731, 2188, 2661],
    "displacements": [[0.6, 0.6, -0.3], [-0.6, 0.6, -0.3], *[[0, 0, 0]] * 5],
}


def run(*command, env=None, status=0, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, env=environment(env), **options)
    assert result.returncode == status, result.stderr.decode()
    return result


def make(*arguments):
    """Runs make on the build that is under test."""
    build = Path(BINARY).resolve().parent
    marks = {"asan": b"__asan_init", "tsan": b"__tsan_init", "coverage": b".gcda"}
    config = next((name for name, mark in marks.items() if mark in Path(BINARY).read_bytes()), "release")
    folder = build.relative_to(ROOT) if build.is_relative_to(ROOT) else build
    run("make", "-C", ROOT, f"CONFIG={config}", f"BUILD={folder}", *arguments)


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


def pkg_config(prefix, *options):
    found = run("pkg-config", *options, "facewarp", env={"PKG_CONFIG_PATH": str(prefix / "lib" / "pkgconfig")})
    return shlex.split(found.stdout.decode())


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed") / "my tools"
    make("install", f"PREFIX={folder}", "DESTDIR=")
    return folder


@pytest.fixture(scope="module", params=COMPILERS)
def build_example(request, prefix, tmp_path_factory):
    """Builds one of the programs in docs/library.md, and gives a function that runs it."""

    def build(index):
        folder = tmp_path_factory.mktemp("example")
        sources = re.findall(r"```c\n(.*?)```", (ROOT / "docs" / "library.md").read_text(), re.S)
        (folder / "example.c").write_text(sources[index])
        flags = pkg_config(prefix, "--cflags", "--libs")
        run(*COMPILERS[request.param], *STRICT, "example.c", *flags, "-o", "example", cwd=folder)

        def run_on(data, *arguments, status=0, **variables):
            env = {"LD_LIBRARY_PATH": str(prefix / "lib"), "OPENBLAS_NUM_THREADS": "1", **variables}
            return run(folder / "example", *arguments, input=data, env=env, status=status, cwd=folder)

        return run_on

    return build


@pytest.fixture(scope="module")
def run_example(build_example):
    return build_example(0)


@pytest.fixture(scope="module")
def served_smile(server):
    reply = server.multipart("/v1/deform", {"mesh": ("head.obj", HEAD.read_bytes()), "request": SMILE})
    moves = reply.vertices() - obj_rows(HEAD.read_bytes(), b"v")
    assert_close(moves[SMILE["landmarks"]], np.array(SMILE["displacements"]), 1e-5)
    return reply.body


def test_the_documented_program_gives_the_servers_face(run_example, served_smile):
    assert run_example(HEAD.read_bytes()).stdout.splitlines() == served_smile.splitlines()


def test_the_documented_program_names_a_fault(run_example):
    result = run_example(b"v 0 0 0\n", status=1, ASAN_OPTIONS="detect_leaks=0")
    assert b"error: landmarks[0] is vertex 2841" in result.stderr and not result.stdout


def test_a_program_with_only_the_library_transfers_shapes_as_the_server_does(build_example, server):
    def file(name):
        return name, (HEAD.parent / name).read_bytes()

    def places(name):
        by_name = {mark["name"]: mark["vertex"] for mark in json.loads(file(name)[1])}
        return [by_name[name] for name in sorted(by_name)]

    shapes = [("sources", file("smile.obj")), ("as_shape", "smile"), ("format", "json")]
    rig = server.multipart("/v1/blend", [("mesh", file("head.obj")), *shapes]).ok().body
    shapes = [("sources", file("jaw_open.obj")), ("as_shape", "jaw_open")]
    rig = server.multipart("/v1/blend", [("mesh", ("rig.json", rig)), *shapes]).ok().body
    own, source = places("other_head.landmarks.json"), places("head.landmarks.json")
    pairs = [f"{a}:{b}" for a, b in zip(own, source, strict=True)]
    result = build_example(1)(rig, HEAD.parent / "other_head.obj", "/dev/stdin", *pairs)

    parts = {"mesh": file("other_head.obj"), "source": ("rig.json", rig), "landmarks": own, "source_landmarks": source}
    reply = server.multipart("/v1/transfer", parts).ok()
    assert result.stdout == reply.body and b'"targetNames":["smile","jaw_open"]' in result.stdout
    fit_error = json.loads(reply.headers["Facewarp-Report"])["fit_error"]
    assert result.stderr.decode().splitlines()[-1] == f"2 shapes, fit error {fit_error:g}"


def test_the_same_program_rigs_a_head_as_the_server_does(build_example, server):
    reply = server.multipart("/v1/rig", {"mesh": ("head.obj", HEAD.read_bytes())}).ok()
    assert build_example(1)(b"", HEAD).stdout == reply.body


def test_gsl_is_bound_to_openblas(run_example):
    log = run_example(HEAD.read_bytes(), LD_DEBUG="bindings", LD_BIND_NOW="1").stderr.decode()
    providers = re.findall(r"binding file \S*libgsl\.so\S* \[0\] to (\S+) .*`cblas_dgemm'", log)
    assert providers and all("openblas" in Path(provider).name for provider in providers)


def test_the_installed_binary_gives_the_servers_face(prefix, served_smile, tmp_path):
    pairs = zip(SMILE["landmarks"], SMILE["displacements"], strict=True)
    (tmp_path / "smile.json").write_text(json.dumps([{"vertex": v, "displacement": move} for v, move in pairs]))
    run(prefix / "bin" / "facewarp", "deform", HEAD, "--landmarks", "smile.json", "-o", "smile.obj", cwd=tmp_path)
    assert (tmp_path / "smile.obj").read_bytes().splitlines() == served_smile.splitlines()


def test_the_library_exports_exactly_what_the_headers_declare(prefix):
    text = "".join((prefix / "include" / "facewarp" / name).read_text() for name in HEADERS)
    symbols = run("nm", "--dynamic", "--defined-only", "--just-symbols", prefix / "lib" / "libfacewarp.so").stdout
    # AddressSanitizer adds markers of its own.
    exported = {name for name in symbols.decode().split() if not name.startswith("__odr_asan")}
    assert exported == set(re.findall(r"^FW_API [^(]*\b(fw_\w+)\(", text, re.M)) and "fw_warp_apply" in exported


def test_the_library_has_its_soname_and_no_server(prefix):
    dynamic = run("readelf", "--dynamic", prefix / "lib" / "libfacewarp.so").stdout.decode()
    assert re.search(r"SONAME.*\[libfacewarp\.so\.1\]", dynamic) and "microhttpd" not in dynamic


@pytest.mark.parametrize("language", COMPILERS)
def test_each_header_stands_alone(prefix, language):
    headers = [prefix / "include" / "facewarp" / name for name in HEADERS]
    compiler = [*COMPILERS[language], *STRICT, *pkg_config(prefix, "--cflags"), "-fsyntax-only", "-"]
    for header in headers:
        run(*compiler, input=f"#include <facewarp/{header.name}>\n".encode())


def test_pkg_config_gives_the_binarys_version(prefix):
    version = run(prefix / "bin" / "facewarp", "--version").stdout.decode().split()[1]
    assert pkg_config(prefix, "--modversion") == [version]


def test_a_staged_install_names_the_final_prefix_and_uninstalls(tmp_path):
    variables = ["PREFIX=/opt/facewarp", f"DESTDIR={tmp_path}"]
    staged = tmp_path / "opt" / "facewarp"
    make("install", *variables)
    assert files_in(staged) == {
        "bin/facewarp",
        "lib/libfacewarp.so",
        "lib/libfacewarp.so.1",
        "lib/pkgconfig/facewarp.pc",
        "share/man/man1/facewarp.1",
        *(f"include/facewarp/{name}" for name in HEADERS),
    }
    assert pkg_config(staged, "--cflags") == ["-I/opt/facewarp/include"]
    (staged / "lib" / "libother.so").touch()
    make("uninstall", *variables)
    assert files_in(tmp_path) == {"opt/facewarp/lib/libother.so"}
