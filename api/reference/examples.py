"""A curl command for each route."""

import json
import re
import shlex

from .schemas import Node

SERVER = "http://localhost:8080"
LINE_WIDTH = 54


def json_text(value: object, indent: str = "", lead: int = 0) -> str:
    """Like json.dumps with an indent, but what fits on a line stays on it."""
    flat = json.dumps(value, ensure_ascii=False)
    if len(indent) + lead + len(flat) <= LINE_WIDTH or not isinstance(value, dict | list):
        return flat
    inner = indent + "  "
    if isinstance(value, dict):
        lines = [f"{json.dumps(key)}: {json_text(item, inner, len(key) + 4)}" for key, item in value.items()]
    else:
        lines = [json_text(item, inner) for item in value]
    return f"{flat[0]}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{flat[-1]}"


def curl_command(method: str, path: str, request_content: Node, reply_content: Node) -> str:
    address = SERVER + re.sub(r"{(\w+)}", lambda match: f"${str(match[1]).upper()}", path)
    lines = [f"curl {address}" if method == "get" or request_content else f"curl -X {method.upper()} {address}"]
    if len(reply_content) > 1:
        lines.append("-o result")
    if example := request_content.get("application/json", {}).get("example"):
        lines += ["-H 'Content-Type: application/json'", f"-d {shlex.quote(json_text(example, '  '))}"]
    elif "application/json" in request_content and method == "post" and path != "/v1/meshes":
        lines.append("-F mesh=@head.obj")
    elif request_content:
        lines.append("--data-binary @head.obj")
    return " \\\n  ".join(lines)
