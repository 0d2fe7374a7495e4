"""The commands on local files, against the server's replies."""

import json
import os
import pty
import re
import resource
import shutil
import signal
import stat
import subprocess
import time

import numpy as np
import pytest
from client import TIMEOUT, obj_rows
from conftest import BINARY, ROOT, environment

MESHES = ROOT / "api" / "examples" / "meshes"
COMMANDS = ["deform", "blend", "transfer", "refit", "weights", "animate", "convert", "info"]
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
SMILE = ["deform", "head.obj", "--landmarks", "smile.landmarks.json"]
FRAMES = [[[0, 0, frame]] for frame in range(100)]
ANIMATE = ["animate", "head.obj", "--landmarks", "[0]", "--kernel", "gaussian", "--c", "3"]
ANIMATE += ["--frames", json.dumps(FRAMES)]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    shutil.copytree(MESHES, tmp_path, dirs_exist_ok=True)
    (tmp_path / "triangle.obj").write_text(TRIANGLE)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def cli(run_facewarp, folder):
    """Runs a command, and checks its exit code and that it left no draft."""

    def run(*arguments, code=0, **options):
        result = run_facewarp(*arguments, text=False, **options)
        assert result.returncode == code, result.stderr
        assert not list(folder.rglob(".facewarp-*"))
        return result

    return run


def part(name):
    return name, (MESHES / name).read_bytes()


def smile_reply(server, **fields):
    parts = {"mesh": part("head.obj"), "landmarks": part("smile.landmarks.json"), **fields}
    return server.multipart("/v1/deform", parts).ok()


def start(*arguments, **options):
    return subprocess.Popen([BINARY, *arguments], env=environment({"TERM": "xterm"}), **options)


def on_terminal(*arguments, stream="stderr", pause=0, after=1):
    """The exit code, and what a terminal on the stream shows. A pause after some bytes of output makes it long."""
    screen, device = pty.openpty()
    with start(*arguments, **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, stream: device}) as process:
        os.close(device)
        if pause:
            process.stdout.read(after)
            time.sleep(pause)
        process.communicate(timeout=TIMEOUT)
    with open(screen, "rb", buffering=0) as reader:
        try:
            return process.returncode, reader.read(65536)
        except OSError:
            return process.returncode, b""


@pytest.mark.parametrize("workers", [1, 3])
def test_deform_gives_the_servers_bytes_and_report(cli, server, folder, workers):
    result = cli(*SMILE, "--kernel=thin_plate", "--strength", "-0.5", "--workers", workers, "--report", "report.json")
    reply = smile_reply(server, kernel="thin_plate", strength="-0.5")
    assert result.stdout == reply.body
    report = json.loads((folder / "report.json").read_text())
    assert report.pop("inputs") and report == json.loads(reply.headers["Facewarp-Report"])


@pytest.mark.parametrize("flag", ["--as_shape", "--as-shape"])
def test_the_extension_gives_the_format(cli, server, folder, flag):
    assert cli(*SMILE, flag, "@smile", "-o", "out.JSON").stdout == b""
    assert (folder / "out.JSON").read_bytes() == smile_reply(server, format="json", as_shape="@smile").body


@pytest.mark.parametrize("flags", [["--format", "f32"], ["--request", '{"format": "f32"}']])
def test_a_named_format_wins_over_the_extension(cli, folder, flags):
    cli("convert", "triangle.obj", *flags, "--output=out.obj")
    assert np.fromfile(folder / "out.obj", "<f4").tolist() == [0, 0, 0, 1, 0, 0, 0, 1, 0]


def test_repeated_sources_are_a_list(cli, server):
    sources = [{"mesh": "@smile.obj"}, {"mesh": "@blink.obj"}, {"mesh": "@pucker.obj", "strength": 0.5}]
    files = [(name, part(name)) for name in ("smile.obj", "blink.obj", "pucker.obj")]
    base = [("mesh", part("head.obj")), ("combine", "add")]
    expected = server.multipart("/v1/blend", [*base, ("sources", sources), *files]).ok().body
    repeated = [("sources", part("smile.obj")), ("sources", server.upload(part("blink.obj")[1]))]
    assert server.multipart("/v1/blend", [*base, *repeated, ("sources", sources[2]), files[2]]).ok().body == expected
    blend = ["blend", "head.obj", "--combine", "add"]
    assert cli(*blend, "--sources", json.dumps(sources)).stdout == expected
    flags = ["--sources", "smile.obj", "--sources", "-", "--sources", json.dumps(sources[2])]
    assert cli(*blend, *flags, input=part("blink.obj")[1]).stdout == expected


def test_sources_come_as_a_list_or_as_parts(server):
    parts = [("mesh", TRIANGLE), ("sources", ("a.obj", TRIANGLE)), ("sources", [{"mesh": "@mesh"}])]
    server.multipart("/v1/blend", parts).problem(400, "sources is given twice")


def test_weights_and_info(cli, server, folder):
    half = {"half": "+x", "width": 2}
    reply = server.multipart("/v1/weights", {"mesh": part("head.obj"), "weights": half})
    assert cli("weights", "head.obj", "--weights", json.dumps(half)).stdout == reply.body
    assert json.loads(cli("weights", "triangle.obj", "--weights", "0.5").stdout)["weights"] == [0.5] * 3
    for mesh in part("head.obj")[1], (TRIANGLE + "f 1/9 2/9 3/9\n").encode():
        assert cli("info", "-", input=mesh).stdout == server.request("POST", "/v1/meshes", mesh).ok().body


def test_convert_gives_the_stores_conversion(cli, server):
    reply = server.get(f"/v1/meshes/{server.upload(part('head.obj')[1])}", query={"format": "json", "precision": 4})
    assert cli("convert", "head.obj", "--format", "json", "--precision", 4).stdout == reply.ok().body


def test_animate_gives_the_servers_stream(cli, server, folder):
    parts = {"mesh": part("head.obj"), "landmarks": [0], "kernel": "gaussian", "c": "3", "frames": FRAMES}
    cli(*ANIMATE, "-o", "out.mdd")
    assert (folder / "out.mdd").read_bytes() == server.multipart("/v1/animate", {**parts, "format": "mdd"}).ok().body


def test_references_look_beside_the_json_then_in_the_working_directory(cli, folder):
    (folder / "job").mkdir()
    (folder / "job" / "head.obj").write_text(TRIANGLE.replace("v 1 0 0", "v 2 0 0"))
    (folder / "marks.json").write_text('[{"name": "@tip", "vertex": 0, "displacement": [0, 0, 1]}]')
    request = {"mesh": "@head.obj", "landmarks": "@marks.json", "kernel": "linear"}
    (folder / "job" / "request.json").write_text(json.dumps(request))
    moved = obj_rows(cli("deform", "--request", "job/request.json").stdout, b"v")
    assert moved.tolist() == [[0, 0, 1], [2, 0, 1], [0, 1, 1]]


def write_gltf(folder, uri, bin_path, height=1):
    (folder / bin_path).parent.mkdir(parents=True, exist_ok=True)
    np.array([[0, 0, 0], [1, 0, 0], [0, height, 0]], "<f4").tofile(folder / bin_path)
    accessor = {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}
    gltf = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{**accessor, "min": [0, 0, 0], "max": [1, height, 0]}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": uri, "byteLength": 36}],
    }
    (folder / "scene.gltf").write_text(json.dumps(gltf))


def test_a_gltf_brings_its_side_files(cli, folder):
    write_gltf(folder / "model", "data/my%20mesh.bin", "data/my mesh.bin", height=7)
    assert json.loads(cli("info", "model/scene.gltf").stdout)["bounds"]["max"] == [1, 7, 0]


@pytest.mark.parametrize("uri", ["../private.bin", "%2e%2e/private.bin", "link.bin", "{folder}/private.bin"])
def test_a_gltf_reaches_nothing_outside_its_folder(cli, folder, uri):
    write_gltf(folder / "model", uri.format(folder=folder), "../private.bin")
    (folder / "model" / "link.bin").symlink_to("../private.bin")
    assert cli("info", "model/scene.gltf", code=3).stdout == b""


@pytest.mark.parametrize(
    "arguments, code, message",
    [
        ("deform", 2, "no mesh is given"),
        ("deform head.obj", 2, "landmarks is missing"),
        ("deform head.obj --landmark x", 2, "no flag --landmark;"),
        ("deform head.obj -o=out.obj", 2, "no flag -o=out.obj;"),
        ("serve --max_body lots", 2, '--max-body: "lots"'),
        ("deform head.obj --landmarks", 2, "--landmarks needs a value"),
        ("deform head.obj --landmarks --quiet", 2, "--landmarks needs a value"),
        ("deform - --landmarks -", 2, "only one input"),
        ("convert head.obj smile.obj", 2, "the output needs -o"),
        ("convert head.obj --precision many", 2, "precision must be"),
        ("convert head.obj -o out.usd", 2, "extension of out.usd"),
        ("convert head.obj --report -", 2, "same place"),
        ("info head.obj --max-body 1K", 3, "--max-body"),
        ("info head.obj --max_vertices 5", 3, "--max-vertices"),
        ("blend triangle.obj --sources triangle.obj --sources bad.obj", 3, "facewarp: bad.obj: line 2"),
        ("blend head.obj --sources triangle.obj", 3, "has 3 vertices"),
        ("deform triangle.obj --landmarks [0,0] --targets [1,2]", 4, "landmarks"),
        ("info absent.obj", 1, "cannot read absent.obj: No such file"),
        ("info head.obj -o absent/out", 1, "cannot write absent/out: No such file"),
        ("info head.obj -o /dev/full", 1, "No space left"),
    ],
)
def test_failures(cli, folder, arguments, code, message):
    (folder / "bad.obj").write_text("v 0 0 0\nv 1 x 0\n")
    before = set(folder.iterdir())
    result = cli(*arguments.split(), code=code, input=b"")
    assert message in result.stderr.decode() and result.stdout == b"" and set(folder.iterdir()) == before


def test_warnings_name_the_file_in_harmless_text(cli, folder):
    name = "a\x1b[2J\x9b\n.obj"
    (folder / name).write_text(TRIANGLE + "f 1/9 2/9 3/9\n")
    assert re.fullmatch(rb"facewarp: warning: a \[2J  \.obj: [ -~]+\n", cli("convert", name).stderr)
    assert cli("convert", name, "--quiet").stderr == b""


def test_an_input_may_be_the_output_through_a_link(cli, server, folder):
    (folder / "head.obj").chmod(0o640)
    (folder / "link.obj").symlink_to("head.obj")
    cli(*SMILE, "-o", "link.obj")
    assert (folder / "link.obj").is_symlink() and stat.S_IMODE((folder / "head.obj").stat().st_mode) == 0o640
    assert (folder / "head.obj").read_bytes() == smile_reply(server).body


def test_pipes_and_descriptors_are_written_in_place(cli, folder):
    (folder / "log").write_text("before\n")
    with open(folder / "log", "ab") as log:
        cli("convert", "triangle.obj", "-o", "/dev/stdout", capture_output=False, stdout=log)
    assert (folder / "log").read_text() == "before\n" + TRIANGLE
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        cli("convert", "triangle.obj", "-o", "pipe")
        assert pipe.read() == TRIANGLE


def test_a_failed_write_keeps_the_old_file(cli, folder):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    assert b"File too large" in cli(*SMILE, "-o", "triangle.obj", code=1, preexec_fn=limit_files).stderr
    assert (folder / "triangle.obj").read_text() == TRIANGLE


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_leaves_no_draft(folder, number):
    os.mkfifo("unread")  # holds the command once its draft is open
    arguments = [*SMILE, "-o", "triangle.obj", "--report", "unread"]
    with start(*arguments, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as process:
        while not list(folder.glob(".facewarp-*")):
            assert process.poll() is None
            time.sleep(0.005)
        process.send_signal(number)
    assert process.returncode == -number and not list(folder.glob(".facewarp-*"))
    assert (folder / "triangle.obj").read_text() == TRIANGLE


def test_a_terminal_gets_only_text():
    assert on_terminal("convert", "triangle.obj", "--format", "f32", stream="stdout") == (2, b"")
    assert on_terminal("convert", "triangle.obj", stream="stdout") == (0, TRIANGLE.replace("\n", "\r\n").encode())


def test_long_work_on_a_terminal_gets_a_bar():
    code, shown = on_terminal(*ANIMATE, pause=1, after=2_000_000)
    assert (
        code == 0 and re.search(rb"\ranimate \[#+ +\] +\d+%  write, \d+ s left", shown) and shown.endswith(b"\r\x1b[K")
    )
    assert on_terminal(*ANIMATE, "--quiet", pause=0.6) == (0, b"")
    assert on_terminal("info", "triangle.obj") == (0, b"")


def test_work_without_steps_shows_its_stage():
    code, shown = on_terminal(*ANIMATE, pause=1)
    assert code == 0 and re.search(rb"\ranimate: write, \d+ s", shown) and shown.endswith(b"\r\x1b[K")


@pytest.mark.parametrize("command", COMMANDS)
def test_every_field_has_help_and_a_place_in_the_manual(cli, command):
    text = cli(command, "--help").stdout.decode()
    assert cli("help", command).stdout.decode() == text
    manual = (ROOT / "docs" / "facewarp.1").read_text().replace("\\-", "-")
    flags = re.findall(r"^  (--\w+) [A-Z|]+$", text, re.M)
    assert "--mesh" in flags
    for flag in flags:
        assert f"Example: {flag} " in text and flag in manual
