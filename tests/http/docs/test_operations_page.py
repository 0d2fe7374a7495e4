"""Holds docs/operations.md to the program's own help and metrics."""

import re

import pytest
from conftest import ROOT

PAGE = (ROOT / "docs" / "operations.md").read_text(encoding="utf-8")


def rows_of(heading, start):
    """The cells of the section's table rows that begin with `start`."""
    section = PAGE.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    lines = [line for line in section.splitlines() if line.startswith(f"| `{start}")]
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]


@pytest.fixture(scope="module")
def defaults(run_facewarp):
    """Each flag of the server, with its default if the help gives a plain value."""
    entries = re.findall(r"^  (--[\w-]+)[ ,].*\n +(.*)$", run_facewarp("serve", "--help").stdout, re.M)
    return {flag: (re.findall(r"\(default: (?!none)(\S+)\)$", text) or [None])[0] for flag, text in entries}


def test_every_option_is_listed_once_with_its_default(defaults):
    rows = rows_of("Options", "--") + rows_of("Limits", "--")
    listed = [(flag, row[1]) for row in rows for flag in re.findall(r"`(--[\w-]+)`", row[0])]
    assert sorted(flag for flag, _ in listed) == sorted(defaults)
    plain = {flag: cell.strip("`") for flag, cell in listed if re.fullmatch(r"`[^`]+`", cell)}
    assert plain == {flag: value for flag, value in defaults.items() if value}


def test_the_text_names_only_flags_and_variables_that_exist(defaults):
    assert set(re.findall(r"`(--[\w-]+)", PAGE)) - defaults.keys() == {"--long"}  # which is zstd's
    variables = {"FACEWARP_" + flag[2:].upper().replace("-", "_") for flag in defaults}
    assert set(re.findall(r"FACEWARP_\w+", PAGE)) <= variables


def test_every_metric_is_listed_once_with_its_labels(server):
    server.get("/v1/info").ok()  # so that the series of routes and stages exist
    text = server.get("/metrics").ok().body.decode()
    served = {name: set() for name in re.findall(r"^# TYPE (\w+)", text, re.M)}
    for name, labels in re.findall(r"^(\w+?)(?:_bucket|_sum|_count)?\{(.*)\} ", text, re.M):
        served[name] |= set(re.findall(r'(\w+)="', labels)) - {"le"}
    listed = [
        (name, set(re.findall(r"`(\w+)`", row[1])))
        for row in rows_of("Metrics", "facewarp_")
        for name in re.findall(r"`(\w+)`", row[0])
    ]
    assert len(listed) == len(served) and dict(listed) == served
