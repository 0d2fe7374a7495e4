"""The form with which a route can be tried from the page. reference.js sends it."""

from .examples import json_text
from .markup import Html, join, tag, void_tag
from .schemas import SCHEMA_PREFIX, Node, alternatives, resolve


def takes_file(document: Node, schema: Node) -> bool:
    if schema.get("$ref") == f"{SCHEMA_PREFIX}PartReference":
        return True
    return any(takes_file(document, form) for form in alternatives(resolve(document, schema)))


def labelled(name: str, control: Html) -> Html:
    return tag("label", tag("code", name), control)


def body_controls(document: Node, content: Node) -> list[Html]:
    if "application/json" not in content:
        return [labelled("file", void_tag("input.body", type="file", required=""))] if content else []
    media = content["application/json"]
    fields = resolve(document, media["schema"]).get("properties", {})
    files = [
        labelled(name, void_tag("input.part", type="file", name=name, multiple=""))
        for name, schema in fields.items()
        if takes_file(document, schema)
    ]
    request = tag("textarea", json_text(media.get("example", {})), rows="7", spellcheck="false")
    return [
        *files,
        labelled("linked files", void_tag("input.part", type="file", multiple="")),
        labelled("request", request),
    ]


def trial_form(document: Node, method: str, path: str, parameters: list[Node], content: Node) -> Html:
    """An operation's query parameters are fields of its request too, so they need no boxes of their own."""
    boxes = [
        labelled(node["name"], void_tag(f"input.{node['in']}", type="text", name=node["name"]))
        for node in parameters
        if node["in"] == "path" or (node["in"] == "query" and "application/json" not in content)
    ]
    token = labelled("token", void_tag("input.token", type="password", placeholder="if the server has one"))
    controls = join([*boxes, *body_controls(document, content), token, tag("button", "Send"), tag("output")])
    route = {"data-method": method.upper(), "data-path": path}
    return tag("details.trial", tag("summary", "Try it"), tag("form", controls, **route))
