"""The file of --report: it names the inputs, tells of the latest run, and replaces no input."""

import json
import os
import subprocess
import time

import pytest
from conftest import BINARY, environment
from meshes import TRIANGLE

DEFORM = ["deform", "head.obj", "--request", "job.json"]
FILES = {"head.obj": TRIANGLE, "job.json": b'{"landmarks": "@marks.txt", "targets": [1]}', "marks.txt": b"0\n"}


@pytest.fixture
def run(run_facewarp, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in FILES.items():
        (tmp_path / name).write_bytes(content)
    yield run_facewarp
    assert {name: (tmp_path / name).read_bytes() for name in FILES} == FILES and not list(tmp_path.glob(".facewarp-*"))


def report():
    with open("report.json") as file:
        return json.load(file)


def test_it_names_the_inputs(run):
    assert run(*DEFORM, "--strength", "2", "--weights", "[1, 1, 1]", "--report", "report.json").returncode == 0
    files = {"mesh": "head.obj", "request": "job.json", "marks.txt": "marks.txt"}
    assert report()["inputs"] == [{"name": name, "file": file} for name, file in files.items()]
    assert report()["settings"]["strength"] == 2 and "error" not in report()


@pytest.mark.parametrize("path", ["head.obj", "./head.obj", "link", "hard", "job.json", "marks.txt"])
def test_it_never_replaces_an_input(run, path):
    os.symlink("head.obj", "link")
    os.link("head.obj", "hard")
    result = run(*DEFORM, "--report", path)
    assert result.returncode == 2 and "overwrite an input" in result.stderr and not result.stdout


def test_nor_standard_input_nor_the_output(run):
    with open("head.obj") as head:
        assert run("info", "-", "--report", "head.obj", stdin=head).returncode == 2
    result = run(*DEFORM, "-o", "out.obj", "--report", "./out.obj")
    assert result.returncode == 2 and "same place" in result.stderr and not os.path.exists("out.obj")


@pytest.mark.parametrize(
    "arguments",
    [
        ["info", "--report", "head.obj"],
        ["deform", "--landmarks", "[0]", "--report", "head.obj"],
        ["deform", "absent.obj", "--request", "job.json", "--report", "marks.txt"],
    ],
)
def test_a_failure_replaces_nothing_but_a_report(run, arguments):
    assert run(*arguments).returncode != 0


@pytest.mark.parametrize(
    "arguments, status, code, words",
    [
        (["deform", "head.obj", "--landmarks", "[7]"], 3, "out_of_range", "landmarks[0] is 7"),
        (["deform", "head.obj", "--landmarks", "absent.json"], 1, "io_error", "absent.json"),
        (["deform", "head.obj", "--landmark", "x"], 2, "unknown_field", "--landmark"),
        ([*DEFORM, "-o", "absent/out.obj"], 1, "io_error", "absent/out.obj"),
        ([*DEFORM, "--format", "obj", "-o", "/dev/full"], 1, "io_error", "No space"),
    ],
)
@pytest.mark.parametrize("has_run_before", [False, True])
def test_it_tells_of_a_failure(run, arguments, status, code, words, has_run_before):
    assert not has_run_before or run(*DEFORM, "--report", "report.json").returncode == 0
    assert run(*arguments, "--report", "report.json").returncode == status
    assert report()["error"]["code"] == code and words in report()["error"]["detail"]
    assert report()["inputs"][0] == {"name": "mesh", "file": "head.obj"} and "settings" not in report()


def test_a_run_that_is_killed_leaves_no_clean_report(run, tmp_path):
    assert run(*DEFORM, "--report", "report.json").returncode == 0
    (tmp_path / "large.obj").write_bytes(TRIANGLE + b"# more than a pipe holds\n" * 10000)
    command = [BINARY, "convert", "large.obj", "--report", "report.json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment()) as process:
        while "error" not in report():
            assert process.poll() is None
            time.sleep(0.005)
        process.terminate()
    assert report()["error"]["code"] == "cancelled" and report()["inputs"][0]["file"] == "large.obj"
