"""A command on a folder of meshes."""

import json
import os
import re
import shutil
import signal
import subprocess
import time

import pytest
import yaml
from client import TIMEOUT
from conftest import BINARY, ROOT, environment
from meshes import TRIANGLE

HEAD = ROOT / "api" / "examples" / "meshes" / "other_head.obj"


@pytest.fixture
def run(run_facewarp, tmp_path):
    def run_with(*arguments, status=0):
        result = run_facewarp(*arguments, cwd=tmp_path)
        assert result.returncode == status and not result.stdout, result.stderr
        return result.stderr

    return run_with


def fill(folder, *names, content=TRIANGLE):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def files_in(folder, pattern="[!.]*"):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob(pattern) if path.is_file())


def counts(log):
    """Done, skipped and failed."""
    return tuple(map(int, re.search(r"(\d+) done .*, (\d+) skipped, (\d+) failed, in .*\n\Z", log).groups()))


def test_a_folder_is_rigged_past_its_bad_files_and_only_once(run, tmp_path):
    fill(tmp_path, "in/crowd/héro 1.OBJ", content=HEAD.read_bytes())
    fill(tmp_path, "in/prop.obj", "in/notes.txt", "in/._prop.obj", "in/.git/old.obj", "in/marks.json")
    fill(tmp_path, "in/cut.glb", content=b"glTF\x02\0\0\0")
    command = ["rig", "in/", "-o", "out", "--sets", "visemes", "--report", "reports", "--preview", "reports"]
    log = run(*command, status=3)
    assert counts(log) == (1, 0, 2) and "failed: in/cut.glb\n" in log and re.search(r"in/prop.obj: .*face", log)
    assert files_in(tmp_path / "out", "*") == ["crowd/.héro 1.glb.facewarp", "crowd/héro 1.glb"]
    assert (tmp_path / "reports/crowd/héro 1.glb.png").read_bytes().startswith(b"\x89PNG")
    assert json.loads((tmp_path / "reports/prop.glb.json").read_text())["error"]["code"] == "no_face"

    run("rig", HEAD, "--sets", "visemes", "-o", "alone.glb")
    assert (tmp_path / "out/crowd/héro 1.glb").read_bytes() == (tmp_path / "alone.glb").read_bytes()
    assert counts(run(*command, status=3)) == (0, 1, 2)


def test_a_result_is_made_again_only_if_what_it_was_made_from_has_changed(run, tmp_path):
    fill(tmp_path, "in/a.obj", "in/b.obj", "in/c.obj")
    command = ["convert", "in", "-o", "in/out", "--format", "ply"]
    assert counts(run(*command)) == (3, 0, 0)
    os.utime(tmp_path / "in/a.obj")
    assert counts(run(*command)) == (0, 3, 0)

    fill(tmp_path, "in/b.obj", content=TRIANGLE + b"v 7 8 9\n")
    os.utime(tmp_path / "in/b.obj", (0, 0))
    (tmp_path / "in/out/c.ply").unlink()
    assert counts(run(*command)) == (2, 1, 0) and b"element vertex 4" in (tmp_path / "in/out/b.ply").read_bytes()
    assert counts(run(*command, "--normals", "drop")) == (3, 0, 0)
    assert counts(run(*command, "--normals", "drop", "--report", "reports")) == (3, 0, 0)


def test_a_file_that_the_command_did_not_make_is_kept(run, tmp_path):
    fill(tmp_path, "in/a.obj")
    fill(tmp_path, "out/a.obj", content=b"a week's work")
    assert "out/a.obj is there already" in run("convert", "in", "-o", "out")
    assert (tmp_path / "out/a.obj").read_bytes() == b"a week's work"


def test_results_do_not_share_a_name(run, tmp_path):
    fill(tmp_path, "in/a.obj", "in/a.ply", "in/b.obj")
    (tmp_path / "in/loop").symlink_to(".")
    run("convert", "in", "-o", "out", "--format", "ply")
    assert files_in(tmp_path / "out") == ["a.obj.ply", "a.ply", "b.ply"]
    run("info", "in", "-o", "facts")
    assert files_in(tmp_path / "facts") == ["a.obj.json", "a.ply.json", "b.json"]


def test_a_link_to_nothing_is_a_failure_and_not_a_gap(run, tmp_path):
    fill(tmp_path, "in/a.obj")
    (tmp_path / "in/gone.fbx").symlink_to("nowhere")
    log = run("convert", "in", "-o", "out", status=1)
    assert counts(log) == (1, 0, 1) and "in/gone.fbx: No such file" in log


def test_shards_cover_the_folder_once(run, tmp_path):
    names = sorted(f"{number}.obj" for number in range(12))
    fill(tmp_path / "in", *names)
    done = [counts(run("convert", "in", "-o", "out", "--shard", f"{index}/3")) for index in range(3)]
    assert sum(count[0] for count in done) == 12 and all(count[0] > 0 and count[1] == 0 for count in done)
    assert files_in(tmp_path / "out") == names


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["in"], "results need one too"),
        (["in", "-o", "./in/"], "a folder other than in"),
        (["empty", "-o", "out"], "has no OBJ"),
        (["in", "-o", "out", "--source", "-"], "cannot be -"),
        (["in", "-o", "out", "--shard", "8/8"], "0/8 to 7/8"),
        (["in/a.obj", "-o", "a.glb", "--shard", "0/8"], "divides a folder"),
    ],
)
def test_a_slip_is_refused_before_anything_is_written(run, tmp_path, arguments, words):
    fill(tmp_path, "in/a.obj")
    (tmp_path / "empty").mkdir()
    assert words in run("rig", *arguments, status=2)
    assert files_in(tmp_path, "*") == ["in/a.obj"] and not (tmp_path / "out").exists()


@pytest.fixture
def stalled(tmp_path):
    """A run on two files whose first process waits on a pipe, and that process's id."""
    fill(tmp_path, "in/a.obj", "in/b.obj")
    (tmp_path / "reports").mkdir()
    os.mkfifo(tmp_path / "reports/a.obj.json")
    command = [BINARY, "convert", "in", "-o", "out", "--report", "reports", "--workers", "1"]
    with subprocess.Popen(command, cwd=tmp_path, env=environment(), stderr=subprocess.PIPE, text=True) as process:
        deadline = time.monotonic() + TIMEOUT
        while not files_in(tmp_path, ".facewarp-*"):
            assert time.monotonic() < deadline
            time.sleep(0.01)
        with open(f"/proc/{process.pid}/task/{process.pid}/children") as children:
            yield process, int(children.read())
        process.kill()


def test_a_signal_ends_all_processes_and_leaves_no_draft(stalled, run, tmp_path):
    process, _ = stalled
    process.terminate()
    assert "interrupted with 2 left" in process.stderr.read() and process.wait() == -signal.SIGTERM
    assert not files_in(tmp_path, ".facewarp-*") and not files_in(tmp_path / "out")
    assert counts(run("convert", "in", "-o", "out")) == (2, 0, 0)


def test_the_run_goes_on_past_a_process_that_is_killed(stalled, tmp_path):
    process, worker = stalled
    os.kill(worker, signal.SIGKILL)
    log = process.stderr.read()
    assert process.wait() == 1 and counts(log) == (1, 0, 1) and "in/a.obj: Killed" in log


def test_the_indexed_jobs_command_rigs_each_character_once(tmp_path):
    job = yaml.safe_load((ROOT / "docker/kubernetes/rig-job.yaml").read_text())["spec"]
    container = job["template"]["spec"]["containers"][0]
    (tmp_path / "characters").mkdir()
    shutil.copy(HEAD, tmp_path / "characters")
    done = 0
    for index in range(job["completions"]):
        arguments = [word.replace("$(INDEX)", str(index)) for word in container["args"]]
        result = subprocess.run([BINARY, *arguments], cwd=tmp_path, env=environment(), capture_output=True, text=True)
        assert result.returncode == 0 and f"{index}/{job['completions']}" in arguments, result.stderr
        done += sum(counts(result.stderr))
    assert done == 1 and b"jawOpen" in (tmp_path / "rigged/other_head.glb").read_bytes()
