"""The files that browsers load: the studio, its samples and the API reference."""

import html
import os
import re
import shutil
import subprocess
import sys
from urllib.parse import urljoin

import pytest
import yaml
from conftest import ROOT

SAMPLES = ROOT / "api" / "examples" / "meshes"
SPEC_TEXT = (ROOT / "api" / "openapi.yaml").read_text(encoding="utf-8")
SPEC = yaml.safe_load(SPEC_TEXT)
OPERATIONS = [operation for item in SPEC["paths"].values() for key, operation in item.items() if key != "parameters"]


def policy(reply):
    directives = (directive.split() for directive in reply.headers["Content-Security-Policy"].split(";"))
    return {name: set(values) for name, *values in directives}


def article(page, name):
    return re.search(rf'<article id="{name}".*?</article>', page, re.S)[0]


def field_names(markup):
    return re.findall(r'<code class="name">(.*?)</code>', markup)


@pytest.fixture(scope="module")
def reference(server):
    return server.get("/docs").ok().body.decode()


@pytest.mark.parametrize("path", ["/", "/docs"])
def test_a_page_is_locked_down_and_all_that_it_links_to_is_served(server, path):
    reply = server.get(path).ok()
    assert reply.headers["Content-Type"] == "text/html; charset=utf-8"
    assert reply.headers["X-Content-Type-Options"] == "nosniff"
    rules = policy(reply)
    assert rules.pop("default-src") == {"'self'"} and rules.pop("img-src") == {"'self'", "blob:", "data:"}
    assert rules == {name: {"'none'"} for name in ("object-src", "base-uri", "form-action", "frame-ancestors")}
    links = re.findall(r'(?:href|src)="(?!#|data:)(.*?)"', reply.body.decode())
    assert any(link.endswith(".css") for link in links)
    for link in links:
        assert not re.match(r"/|\w+:", link), "a proxy may serve the pages under a prefix"
        media_type = server.get(urljoin(path, link)).ok().headers.get_content_type()
        assert media_type == {".css": "text/css", ".js": "text/javascript"}.get(os.path.splitext(link)[1], media_type)


@pytest.mark.parametrize("path", ["/v1/info", "/v1/openapi.json", "/v1/mistyped"])
def test_nothing_may_run_in_an_api_reply(server, path):
    rules = policy(server.get(path))
    assert rules["default-src"] == {"'none'"} and "allow-scripts" not in rules["sandbox"]


def test_every_sample_is_served_whole_under_its_own_etag(server):
    replies = {file: server.get(f"/studio/samples/{file.name}").ok() for file in SAMPLES.iterdir()}
    for file, reply in replies.items():
        assert reply.body == file.read_bytes()
        assert reply.headers["Content-Type"] == {".obj": "model/obj", ".json": "application/json"}[file.suffix]
    assert len({reply.headers["ETag"] for reply in replies.values()}) == len(replies) > 0


@pytest.mark.parametrize("condition, status", [("{}", 304), ("W/{}", 304), ('"old", {}', 304), ('"old"', 200)])
def test_a_file_that_the_browser_has_is_not_sent_again(server, condition, status):
    first = server.get("/docs")
    etag = first.headers["ETag"]
    assert re.fullmatch(r'"\w+"', etag) and first.headers["Cache-Control"] == "no-cache"
    with server.connect() as connection:
        headers = f"Host: x\r\nConnection: close\r\nIf-None-Match: {condition.format(etag)}"
        connection.sendall(f"GET /docs HTTP/1.1\r\n{headers}\r\n\r\n".encode())
        head, _, body = connection.makefile("rb").read().partition(b"\r\n\r\n")
    assert int(head.split()[1]) == status and etag.encode() in head
    assert body == (first.body if status == 200 else b"")


def test_files_answer_get_and_head_alone(server):
    assert int(server.request("HEAD", "/").ok().headers["Content-Length"]) == len(server.get("/?mode=blend").body)
    refusal = server.post("/", {})
    refusal.problem(405)
    assert refusal.headers["Allow"] == "GET, HEAD"
    for path in ("/studio/", "/studio/samples/none.obj", "/studio/samples/../README.md"):
        server.get(path).problem(404, "/docs")


def test_the_reference_has_every_route_field_and_status(reference):
    for operation in OPERATIONS:
        markup = article(reference, operation["operationId"])
        assert set(re.findall(r'class="status[^"]*">(\d+)', markup)) == set(operation["responses"])
        if body := operation.get("requestBody", {}).get("content", {}).get("application/json"):
            schema = SPEC["components"]["schemas"][body["schema"]["$ref"].split("/")[-1]]
            assert set(schema["properties"]) <= set(field_names(markup))
    assert field_names(article(reference, "deform"))[:2] == ["mesh", "landmarks"]
    for code in SPEC["components"]["schemas"]["ErrorCode"]["oneOf"]:
        assert f"<code>{code['const']}</code>" in article(reference, "schema-ErrorCode")


def test_every_link_within_the_reference_has_one_target(reference):
    targets = re.findall(r' id="(.*?)"', reference)
    assert sorted(targets) == sorted(set(re.findall(r'href="#(.*?)"', reference)))
    assert "$ref" not in reference and reference.count("<script") == 1 and " style=" not in reference


def test_the_examples_of_the_reference_run(start_server, reference, tmp_path):
    server = start_server()
    shutil.copy(SAMPLES / "head.obj", tmp_path)
    for operation in OPERATIONS:
        command = html.unescape(re.search(r"<pre>(.*?)</pre>", article(reference, operation["operationId"]), re.S)[1])
        command = command.replace("http://localhost:8080", server.url) + " --fail-with-body --silent"
        variables = {**os.environ, "ID": server.upload((SAMPLES / "head.obj").read_bytes())}
        result = subprocess.run(["sh", "-c", command], cwd=tmp_path, env=variables, capture_output=True)
        assert result.returncode == 0, (command, result.stdout)


def test_the_reference_shows_markup_in_the_document_as_text():
    text = '<i id="x">&'
    operation = {"operationId": text, "tags": [text], "summary": text, "description": text}
    operation["responses"] = {"200": {"description": text}}
    schema = {"type": "object", "properties": {text: {"enum": [text], "default": text, "description": text}}}
    info = dict.fromkeys(("title", "version", "summary", "description"), text)
    document = {"info": info, "paths": {text: {"get": operation}}, "components": {"schemas": {text: schema}}}
    command = [sys.executable, "-B", "-m", "api.reference"]
    page = subprocess.check_output(command, input=yaml.dump(document), cwd=ROOT, encoding="utf-8")
    assert "<i " not in page and 'id="x"' not in page
    assert '<code class="name">&lt;i id=&quot;x&quot;&gt;&amp;</code>' in page


def test_a_build_without_the_studio_picks_it_up_and_follows_its_changes(tmp_path):
    packages = ROOT / "src" / "studio" / "node_modules"
    if not packages.is_dir() or not shutil.which("npm"):
        pytest.skip("the studio's packages are not installed")
    for folder in ("api", "src/http", "src/studio"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("node_modules"))

    def embedded():
        target = "build/generated/files.c"
        command = ["make", "-s", "-f", ROOT / "Makefile", "CONFIG=release", "BUILD=build", target]
        subprocess.run(command, cwd=tmp_path, check=True)
        return (tmp_path / target).read_text(), (tmp_path / target).stat().st_mtime_ns

    assert "no_studio.html" in embedded()[0]
    (tmp_path / "src" / "studio" / "node_modules").symlink_to(packages)
    bundled = embedded()
    assert "/studio/studio.js" in bundled[0] and "no_studio.html" not in bundled[0]
    assert embedded() == bundled
    with (tmp_path / "src" / "studio" / "main.ts").open("a") as source:
        source.write("document.title = 'changed';\n")
    assert embedded()[0] != bundled[0]
