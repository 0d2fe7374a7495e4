"""/v1/meshes."""

from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256

import pytest
from meshes import TRIANGLE, shift


def triangle(label):
    return TRIANGLE + f"# {label}\n".encode()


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
