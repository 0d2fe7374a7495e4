"""`make deb` and `make dist`. tests/farm/release installs both on a clean system."""

import re
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest
from conftest import BINARY, ROOT
from test_install import HEAD, files_in, make, run

BUILD = Path(BINARY).resolve().parent


@pytest.fixture(scope="module")
def version():
    return run(BINARY, "--version").stdout.decode().split()[1]


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory, version):
    if not shutil.which("dpkg-deb") or re.search(rb"__[at]san_init|\.gcda", Path(BINARY).read_bytes()):
        pytest.skip("a package is made on Debian, of a release build")
    make("deb")
    (package,) = BUILD.glob(f"facewarp_{version}_*.deb")
    folder = tmp_path_factory.mktemp("package") / "root"
    run("dpkg-deb", "--raw-extract", package, folder)
    return folder


def test_the_packages_program_rigs_a_head(unpacked, tmp_path):
    run(unpacked / "usr/bin/facewarp", "rig", HEAD, "--sets", "visemes", "-o", "rigged.glb", cwd=tmp_path)
    assert b'"viseme_aa"' in (tmp_path / "rigged.glb").read_bytes()


def test_the_package_depends_on_what_it_loads(unpacked):
    depends = re.search(r"^Depends: (.*)", (unpacked / "DEBIAN/control").read_text(), re.M)[1]
    assert all(name in depends for name in ("libopenblas0-pthread", "libcholmod", "libdraco", "libmicrohttpd"))


def test_the_package_has_the_licences_of_what_is_compiled_in(unpacked):
    folder = unpacked / "usr/share/doc/facewarp/licences"
    words = {"mediapipe": "Apache License", "unifont": "Roman Czyborra", "stb": "Sean Barrett", "three": "three.js"}
    assert all(text in (folder / name).read_text() for name, text in words.items())


def test_the_unit_starts_the_packages_program_with_options_that_exist(unpacked):
    unit = (unpacked / "lib/systemd/system/facewarp.service").read_text()
    settings = unpacked / re.search(r"^EnvironmentFile=-/(.*)", unit, re.M)[1]
    assert re.search(r"^ExecStart=/(\S+) serve$", unit, re.M)[1] in files_in(unpacked)
    assert settings.stat().st_mode & 0o077 == 0
    known = run(BINARY, "serve", "--help").stdout.decode().split()
    assert set(re.findall(r"FACEWARP_\w+", unit + settings.read_text())) <= set(known)


def test_the_source_archive_has_all_that_the_build_reads(version, tmp_path):
    if not (ROOT / ".git").exists():
        pytest.skip("an archive is made from a clone")
    make("dist")
    with tarfile.open(BUILD / f"facewarp-{version}.tar.gz") as archive:
        archive.extractall(tmp_path)
    plan = subprocess.run(["make", "--dry-run"], cwd=tmp_path / f"facewarp-{version}", capture_output=True, text=True)
    assert plan.returncode == 0 and "src/ops/rig.c" in plan.stdout, plan.stderr
