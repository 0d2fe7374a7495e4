"""Usage: python3 api/generate.py FACEWARP [--check]

Rewrites the generated parts of api/openapi.yaml and docs/facewarp.1 from what `FACEWARP fields` prints. With --check it
writes nothing, and fails if a file is out of date.
"""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import yaml

Node = dict[str, Any]

ROOT = Path(__file__).resolve().parents[1]
SCHEMA_OF_KIND = {
    "mesh": "Mesh",
    "landmarks": "Locations",
    "weights": "Weights",
    "names": "Names",
    "pairs": "NamePairs",
    "shapes": "Shapes",
}
TYPED_KINDS = {"number", "integer", "boolean", "string", "choice", "format"}
# Bounds from here on only keep a number within what the program can hold, so the documents leave them out.
PRACTICALLY_UNBOUNDED = 2**32 - 1
LINE_WIDTH = 116


def reference(name: str) -> Node:
    return {"$ref": f"#/components/schemas/{name}"}


def typed_schema(field: Node) -> Node:
    kind, choices = field["kind"], field["choices"]
    schema: Node = {"type": "string", "enum": list(choices)} if choices else {"type": kind}
    for key, keyword in ("low", "min"), ("high", "max"):
        if key in field and abs(field[key]) < PRACTICALLY_UNBOUNDED:
            bound = field[key] if isinstance(field[key], int) else float(f"{field[key]:g}")
            schema[keyword + ("Length" if kind == "string" else "imum")] = bound
    if "default" in field:
        schema["default"] = field["default"] if choices else json.loads(field["default"])
    schema["description"] = field["help"]
    if any(choices.values()):
        rows = "".join(f"| `{choice}` | {text} |\n" for choice, text in choices.items())
        schema["description"] += f"\n\n| Choice | Meaning |\n|---|---|\n{rows}"
    return schema


def request_schemas(commands: list[Node]) -> Node:
    """A schema for each route's request, and then those of the typed fields that have a name for theirs."""
    requests: Node = {}
    named: Node = {}
    for command in (command for command in commands if command["is_route"]):
        properties = {}
        for field in command["fields"]:
            if field["kind"] not in TYPED_KINDS:
                name = field.get("schema") or SCHEMA_OF_KIND[field["kind"]]
                properties[field["name"]] = reference(name) | {"description": field["help"]}
            elif "schema" in field:
                if named.setdefault(field["schema"], typed_schema(field)) != typed_schema(field):
                    sys.exit(f"{command['name']} amends {field['name']}, so it needs a schema name of its own")
                properties[field["name"]] = reference(field["schema"])
            else:
                properties[field["name"]] = typed_schema(field)
        requests[f"{command['name'].title()}Request"] = {
            "type": "object",
            "required": [field["name"] for field in command["fields"] if field["required"]],
            "additionalProperties": False,
            "properties": properties,
        }
    return requests | named


class Dumper(yaml.SafeDumper):
    """Writes text of several lines as a block, and lists of words on one line."""

    def represent_text(self, text: str) -> yaml.Node:
        return self.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None)

    def represent_words(self, words: list[str]) -> yaml.Node:
        return self.represent_sequence("tag:yaml.org,2002:seq", words, flow_style=True)


Dumper.add_representer(str, Dumper.represent_text)
Dumper.add_representer(list, Dumper.represent_words)


def openapi_part(commands: list[Node]) -> str:
    text = yaml.dump(request_schemas(commands), Dumper=Dumper, sort_keys=False, allow_unicode=True, width=LINE_WIDTH)
    return re.sub(r"^(?=.)", "    ", text, flags=re.M)


def roff(text: str) -> str:
    escaped = text.replace("\\", "\\e").replace("-", "\\-")
    return "\\&" + re.sub(r"`(.*?)`", r"\\fB\1\\fR", escaped)


def manual_part(commands: list[Node]) -> str:
    """A field that an earlier command has in the same words is only named."""
    lines = []
    described: dict[tuple[str, str], str] = {}
    for command in commands:
        lines += [f".SS {command['name']}", roff(command["summary"] + ".")]
        repeated: dict[str, list[str]] = {}
        for field in command["fields"]:
            text = field["help"] + field["particulars"]
            first = described.setdefault((field["name"], text), command["name"])
            if first == command["name"]:
                value = f" \\fI{field['placeholder'].lower()}\\fR" if field["placeholder"] else ""
                lines += [".TP", roff(f"`--{field['name']}`") + value, roff(text)]
            else:
                repeated.setdefault(first, []).append(f"`--{field['name']}`")
        for first, flags in repeated.items():
            lines += [".TP", roff(", ".join(flags)), roff(f"As for `{first}`.")]
    return "".join(line + "\n" for line in lines)


def with_part(text: str, part: str) -> str:
    """Replaces what stands between the two lines that mark the generated part."""
    head, _, tail = re.split(
        r"(?<=Generated by make docs\n)(.*?)(?=^[^\n]*End of the generated part)", text, flags=re.S | re.M
    )
    return head + part + tail


def main(binary: str, *flags: str) -> None:
    commands = json.loads(subprocess.run([binary, "fields"], capture_output=True, check=True).stdout)
    for name, part in ("api/openapi.yaml", openapi_part(commands)), ("docs/facewarp.1", manual_part(commands)):
        old = (ROOT / name).read_text("utf-8")
        new = with_part(old, part)
        if new != old and "--check" in flags:
            sys.exit(f"{name} is out of date; run make docs")
        if new != old:
            (ROOT / name).write_text(new, "utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
