"""/v1/meshes, and the store behind it."""

import fcntl
import os
import resource
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path

import numpy as np
import pytest
from client import TIMEOUT
from conftest import ROOT
from meshes import TRIANGLE, assert_close, grid, shift


def triangle(label):
    return TRIANGLE + f"# {label}\n".encode()


def of_size(size, label=""):
    return (triangle(label) + b"#").ljust(size - 1) + b"\n"


def send(server, file):
    return server.request("POST", "/v1/meshes", file)


def deform(server, mesh_id):
    return server.post("/v1/deform", {"mesh": mesh_id, **shift()})


def listed(server):
    return [item["id"] for item in server.get("/v1/meshes").json()["meshes"]]


def file_of(server, mesh_id):
    return server.store / "meshes" / mesh_id[:2] / mesh_id


def files_in(folder):
    return sorted(path.name for path in folder.rglob("*") if path.is_file())


def until(condition):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_the_life_of_a_mesh(server):
    file = b"g lips\n" + triangle("life")
    mesh_id = sha256(file).hexdigest()
    path = f"/v1/meshes/{mesh_id}"
    assert server.request("HEAD", path).status == 404
    created, again = server.request("POST", "/v1/meshes", file), server.multipart("/v1/meshes", {"mesh": file})
    assert (created.status, again.status, created.headers["Location"]) == (201, 200, path)
    bounds = {"min": [0, 0, 0], "max": [1, 1, 0]}
    expected = {"id": mesh_id, "vertex_count": 3, "face_count": 1, "bounds": bounds, "groups": ["lips"], "shapes": []}
    assert created.json() == again.json() and expected.items() <= created.json().items()

    assert server.get(path).body == file
    assert server.request("HEAD", path).ok().headers["Content-Length"] == str(len(file))
    assert server.get(path, query={"format": "json"}).json()["faces"] == [[0, 1, 2]]
    assert server.multipart("/v1/deform", {"mesh": mesh_id + "\n", **shift((0, 0, 0))}).body == file

    assert server.request("DELETE", path).status == 204
    for reply in server.get(path), server.request("DELETE", path), server.post("/v1/deform", {"mesh": mesh_id}):
        reply.problem(404, mesh_id)


def test_a_download_honours_precision(server):
    path = f"/v1/meshes/{server.upload({'vertices': [[1.23456, 0, 0]]})}"
    assert server.get(path, query={"precision": 3}).json()["vertices"] == [[1.23, 0, 0]]


def test_pages_after_a_restart(start_server):
    first = start_server()
    ids = sorted(first.upload(triangle(i)) for i in range(6))
    first.request("POST", "/v1/meshes", b"v 1 2\n").problem(400, "line 1")
    first.stop()
    second = start_server("--mesh-cache", 0, store=first.store)
    page = second.get("/v1/meshes", query={"limit": 3}).json()
    last = second.get("/v1/meshes", query={"limit": 3, "after": page["next"]}).json()
    assert [item["id"] for item in page["meshes"] + last["meshes"]] == ids and last["next"] is None
    assert second.post("/v1/weights", {"mesh": ids[0], "weights": 2}).json() == {"weights": [2, 2, 2], "warnings": []}


def test_uploads_at_once_store_one_whole_file(server):
    file = triangle("at once") * 2000
    with ThreadPoolExecutor(4) as pool:
        (mesh_id,) = set(pool.map(server.upload, [file] * 4))
    assert server.get(f"/v1/meshes/{mesh_id}").body == file


@pytest.mark.parametrize(
    "path, status", [("?limit=0", 400), ("?after=x", 400), ("?page=2", 400), ("/abc", 404), ("/..%2Fformat", 404)]
)
def test_bad_addresses(server, path, status):
    server.get("/v1/meshes" + path).problem(status)


@pytest.mark.parametrize("has_ledger", [True, False])
def test_a_store_of_format_1_opens(start_server, tmp_path, has_ledger):
    """Users have such stores, so no release may change what this test writes."""
    mesh_id = "32dfb0a798728f3cb486b0ca5743a437e28c7594f8a63c630fa23b47407d7278"
    file = b"v 0 0 0\nv 2 0 0\nv 0 3 0\nf 1 2 3\n"
    ledger = bytes(16 * 0x32) + b"\x01\0\0\0\0\0\0\0" + b"\x20\0\0\0\0\0\0\0"
    (tmp_path / "meshes/32").mkdir(parents=True)
    (tmp_path / "meshes/32" / mesh_id).write_bytes(file)
    (tmp_path / "format").write_bytes(b"facewarp store 1\n")
    if has_ledger:
        (tmp_path / "usage").write_bytes(ledger)
    server = start_server("--store-quota", 32, "--store-expiry", 3600, store=tmp_path)
    assert server.get("/v1/meshes").json() == {"meshes": [{"id": mesh_id, "size": 32}], "next": None}
    assert server.get(f"/v1/meshes/{mesh_id}").body == file and send(server, file).status == 200
    assert_close(deform(server, mesh_id).vertices(), [[0, 0, 1], [2, 0, 1], [0, 3, 1]])
    send(server, TRIANGLE).problem(507, "holds 32 bytes")
    assert (tmp_path / "usage").read_bytes() == ledger and (tmp_path / "format").read_bytes() == b"facewarp store 1\n"


def test_a_store_that_release_fe1871b_wrote_opens_whole(start_server, tmp_path):
    """That release's server was sent the dome of meshes.py in each format, and left this folder."""
    store = shutil.copytree(Path(__file__).parent / "store_fe1871b", tmp_path / "store")
    files = {path.name: path.read_bytes() for path in store.glob("meshes/*/*")}
    ledger = (store / "usage").read_bytes()
    server = start_server("--store-quota", "1M", "--store-expiry", 3600, store=store)
    assert len(files) == 6 and listed(server) == sorted(files)
    lifted = grid(3, bulge=0.5)[0] + [0, 0, 1]
    for mesh_id, file in files.items():
        assert server.get(f"/v1/meshes/{mesh_id}").body == file and send(server, file).status == 200
        found = server.post("/v1/deform", {"mesh": mesh_id, **shift(), "format": "f32"}).vertices()
        assert_close(np.unique(found.round(4), axis=0), np.unique(lifted, axis=0), 1e-3)
    assert (store / "usage").read_bytes() == ledger
    assert server.upload(TRIANGLE) in listed(server)


@pytest.mark.parametrize("folder_mode, group", [(None, 0), (0o755, 0), (0o777, 0), (0o2770, 0o070), (0o2777, 0o070)])
def test_new_files_are_private_unless_the_folder_is_set_up_for_a_group(start_server, tmp_path, folder_mode, group):
    store = tmp_path / "store"
    if folder_mode:
        store.mkdir()
        store.chmod(folder_mode)
    start_server(store=store).upload(TRIANGLE)
    made = [*store.rglob("*"), *([] if folder_mode else [store])]
    assert len(made) >= 6
    for path in made:
        assert path.stat().st_mode & 0o777 == (0o700 | group) & (0o777 if path.is_dir() else 0o666), path


def test_replicas_start_at_once_and_see_each_others_changes(start_server, tmp_path):
    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(lambda _: start_server("--store-quota", "1M", store=tmp_path / "a/b"), range(4))
    mesh_id = first.upload(TRIANGLE)
    for other in others:
        deform(other, mesh_id).ok()
    first.request("DELETE", f"/v1/meshes/{mesh_id}").ok()
    for other in others:
        deform(other, mesh_id).problem(404, mesh_id)


def test_uploads_at_once_to_two_replicas_fill_the_quota_exactly(start_server, tmp_path):
    replicas = [start_server("--store-quota", 500_000, "--workers", 4, store=tmp_path) for _ in range(2)]
    files = [of_size(100_000, i) for i in range(24)]
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(send, replicas * 12, files))
    stored = [file for file, reply in zip(files, replies) if reply.status == 201]
    for reply in replies:
        assert reply.status == 201 or reply.problem(507, "--store-quota", code="store_full")
    assert len(stored) == 5 and files_in(tmp_path / "drafts") == []
    assert files_in(tmp_path / "meshes") == sorted(sha256(file).hexdigest() for file in stored)

    again = send(replicas[0], stored[0])
    assert again.status == 200
    replicas[0].request("DELETE", again.headers["Location"]).ok()
    send(replicas[1], of_size(100_001)).problem(507)
    assert send(replicas[1], of_size(100_000)).status == 201


def test_each_kind_of_use_is_recorded_and_listing_is_not(start_server):
    server = start_server("--store-expiry", 3600)
    uses = {
        "upload": lambda mesh_id: send(server, triangle("upload")),
        "download": lambda mesh_id: server.get(f"/v1/meshes/{mesh_id}"),
        "head": lambda mesh_id: server.request("HEAD", f"/v1/meshes/{mesh_id}"),
        "operation from the cache": lambda mesh_id: deform(server, mesh_id),
        "listing": lambda mesh_id: server.get("/v1/meshes"),
    }
    ids = {name: server.upload(triangle(name)) for name in uses}
    later = int(time.time()) + 1
    until(lambda: time.time() > later + 0.05)  # files are stamped by a clock that lags a little
    for name, use in uses.items():
        use(ids[name]).ok()
    assert [name for name in uses if file_of(server, ids[name]).stat().st_ctime < later] == ["listing"]


def test_an_unused_mesh_expires_and_strays_stay(start_server):
    server = start_server("--store-expiry", 1, "--store-quota", 100)
    strays = ["notes", "drafts/notes", "meshes/cd", "meshes/ab/.DS_Store", f"meshes/ef/{'ef' * 32}/in a folder"]
    strays += [f"meshes/ab/{name}" for name in ("AB" * 32, "ab" * 32 + ".bak", "12" * 32)]
    for path in (server.store / name for name in strays):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(of_size(200))
        os.utime(path, (0, 0))
    draft = server.store / "drafts/0123456789abcdef"
    draft.touch()
    os.utime(draft, (0, 0))

    before = time.time()
    mesh_id = server.upload(of_size(100))
    until(lambda: not file_of(server, mesh_id).exists() and not draft.exists())
    assert time.time() - before > 0.95
    deform(server, mesh_id).problem(404, mesh_id)
    for stray_id in "cd" * 32, "ef" * 32:
        server.request("DELETE", f"/v1/meshes/{stray_id}").problem(404)
    assert listed(server) == [] and send(server, of_size(100, "next")).status == 201
    assert all((server.store / name).exists() for name in strays)


def test_an_expired_mesh_is_gone_before_it_is_swept(start_server):
    server = start_server("--store-expiry", 1)
    mesh_id = server.upload(TRIANGLE)
    with (server.store / "usage").open() as ledger:
        fcntl.flock(ledger, fcntl.LOCK_EX)  # keeps the sweep out
        until(lambda: listed(server) == [])
        for reply in deform(server, mesh_id), server.get(f"/v1/meshes/{mesh_id}"):
            reply.problem(404, mesh_id)
    server.request("DELETE", f"/v1/meshes/{mesh_id}").problem(404)
    assert send(server, TRIANGLE).status == 201


def test_an_old_backup_does_not_expire_when_it_is_restored(start_server, tmp_path):
    server = start_server()
    mesh_id = server.upload(TRIANGLE)
    os.utime(file_of(server, mesh_id), (0, 0))
    shutil.copytree(server.store, tmp_path / "restored")
    restored = start_server("--store-expiry", 3600, "--store-quota", "1M", store=tmp_path / "restored")
    assert file_of(restored, mesh_id).stat().st_mtime == 0
    assert restored.get(f"/v1/meshes/{mesh_id}").body == TRIANGLE


@pytest.mark.parametrize(
    "damaged", [TRIANGLE.replace(b"v 1", b"v 3"), TRIANGLE[:-8], b""], ids=["flipped", "truncated", "emptied"]
)
def test_a_damaged_file_is_never_served_and_an_upload_repairs_it(start_server, damaged):
    cached = start_server("--store-quota", len(TRIANGLE))
    cold = start_server(store=cached.store)
    mesh_id = cached.upload(TRIANGLE)
    path, moved = f"/v1/meshes/{mesh_id}", [[0, 0, 1], [1, 0, 1], [0, 1, 1]]
    file_of(cached, mesh_id).write_bytes(damaged)
    assert_close(deform(cached, mesh_id).vertices(), moved)
    deform(cold, mesh_id).problem(404, "damaged")
    for server in cold, cached:
        assert server.request("HEAD", path).status == 404
        for reply in server.get(path), server.get(path, query={"format": "json"}), deform(server, mesh_id):
            reply.problem(404, "damaged")
    until(lambda: f"{mesh_id} is damaged" in cold.log())
    assert send(cached, TRIANGLE).status == 201 and cold.get(path).body == TRIANGLE
    assert_close(deform(cold, mesh_id).vertices(), moved)


class Disk:
    """A tmpfs of 256 KiB, mounted in a shell's own namespace, so that it goes when the shell does."""

    def __init__(self, shell, folder):
        self.shell, self.folder = shell, folder
        self.path = Path(f"/proc/{shell.pid}/root{folder}")

    def mount(self, options):
        print(f"mount -t tmpfs -o {options} tmpfs '{self.folder}'; echo $?", file=self.shell.stdin, flush=True)
        return self.shell.stdout.readline() == "0\n"

    def fill(self):
        with pytest.raises(OSError, match="No space"):
            (self.path / "filler").write_bytes(bytes(1 << 20))


@pytest.fixture
def disk(tmp_path):
    unshare = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*unshare, "mount", "-t", "tmpfs", "tmpfs", tmp_path]).returncode != 0:
        pytest.skip("mounting is not allowed here, so no test runs on a really full or read-only disk")
    with subprocess.Popen([*unshare, "sh"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as shell:
        mounted = Disk(shell, tmp_path)
        assert mounted.mount("size=256k")
        yield mounted


def test_a_full_disk(disk, start_server):
    server = start_server("--store-expiry", 3600, store=disk.path / "store")
    file = of_size(150_000)
    mesh_id = server.upload(file)
    send(server, of_size(150_000, "second")).problem(507, "disk is full", code="store_full")
    disk.fill()
    send(server, TRIANGLE).problem(507, "disk is full")
    assert files_in(server.store) == sorted([mesh_id, "format", "usage"])
    assert send(server, file).status == 200 and deform(server, mesh_id).ok()
    server.request("DELETE", f"/v1/meshes/{mesh_id}").ok()
    assert send(server, of_size(130_000, "second")).status == 201


def test_without_a_quota_a_twentieth_of_the_disk_stays_free(disk, start_server):
    server = start_server(store=disk.path / "store")
    free = shutil.disk_usage(disk.path).free
    send(server, of_size(free - 8192)).problem(507, "kept free", code="store_full")
    server.upload(of_size(free - 20480))
    assert shutil.disk_usage(disk.path).free >= 256 * 1024 / 20


def test_a_disk_that_is_full_at_the_first_start(disk, start_server):
    disk.fill()
    server = start_server("--store-quota", "1M", store=disk.path / "store")
    send(server, TRIANGLE).problem(507, "disk is full")
    assert listed(server) == [] and files_in(server.store / "drafts") == []
    (disk.path / "filler").unlink()
    assert server.get(f"/v1/meshes/{server.upload(TRIANGLE)}").body == TRIANGLE
    assert (server.store / "format").read_text() == "facewarp store 1\n"


def test_a_write_past_the_file_size_limit(start_server):
    server = start_server()
    limits = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (100_000, limits[1]))
    send(server, of_size(150_000)).problem(507, code="store_full")
    assert files_in(server.store) == ["format", "usage"]
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, limits)
    assert send(server, of_size(150_000)).status == 201


def test_a_read_only_store_serves_what_it_has(disk, start_server, run_facewarp):
    writer = start_server(store=disk.path / "store")
    mesh_id = writer.upload(TRIANGLE)
    writer.stop()
    assert disk.mount("remount,ro")
    server = start_server("--store-expiry", 1, "--store-quota", "1M", store=writer.store)
    until(lambda: time.time() > file_of(server, mesh_id).stat().st_ctime + 2.1)
    assert listed(server) == [mesh_id] and server.get(f"/v1/meshes/{mesh_id}").body == TRIANGLE
    assert deform(server, mesh_id).ok() and send(server, TRIANGLE).status == 200
    for reply in send(server, triangle("new")), server.request("DELETE", f"/v1/meshes/{mesh_id}"):
        reply.problem(403, "read-only", code="store_read_only")
    no_store = run_facewarp("serve", "--port", 0, "--store", disk.path)
    assert no_store.returncode == 1 and "read-only" in no_store.stderr


def test_acknowledged_meshes_outlive_kills():
    command = [sys.executable, "-B", ROOT / "tests/farm/crash.py", "--kills", "5"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=5 * TIMEOUT)
    assert result.returncode == 0 and "all whole" in result.stdout, result.stderr
