"""JSON Schemas in words."""

import json
from typing import Any

from .markup import Html, entries, entry, join, prose, tag

Node = dict[str, Any]

SCHEMA_PREFIX = "#/components/schemas/"
BOUNDS = {
    "minimum": "at least {}",
    "exclusiveMinimum": "above {}",
    "maximum": "at most {}",
    "exclusiveMaximum": "below {}",
    "minItems": "{} or more items",
    "maxItems": "up to {} items",
    "minLength": "{} or more characters",
    "maxLength": "up to {} characters",
}


def resolve(document: Node, node: Node) -> Node:
    """Follows $ref. What stands beside it wins over what it refers to."""
    if "$ref" not in node:
        return node
    target = document
    for key in node["$ref"].split("/")[1:]:
        target = target[key]
    return resolve(document, target) | {key: value for key, value in node.items() if key != "$ref"}


def schema_link(name: str) -> Html:
    return tag("a", name, href=f"#schema-{name}")


def literal(value: object) -> Html:
    return tag("code", value if isinstance(value, str) else json.dumps(value))


def alternatives(schema: Node) -> list[Node]:
    """The forms that a value may take. Those of an object only say which of its fields go together."""
    return [] if "properties" in schema else schema.get("oneOf", schema.get("anyOf", []))


def is_code_list(schema: Node) -> bool:
    return bool(alternatives(schema)) and all("const" in form for form in alternatives(schema))


def fixed_length(schema: Node) -> int | None:
    return schema.get("minItems") if schema.get("minItems") == schema.get("maxItems") else None


def type_of(schema: Node) -> Html:
    if "$ref" in schema:
        return schema_link(schema["$ref"].removeprefix(SCHEMA_PREFIX))
    if "const" in schema:
        return literal(schema["const"])
    if alternatives(schema) and not is_code_list(schema):
        return join(dict.fromkeys(map(type_of, alternatives(schema))), " or ")
    kinds = schema.get("type", "file" if "contentMediaType" in schema else [])
    kinds = [kinds] if isinstance(kinds, str) else kinds
    return join((list_type(schema) if kind == "array" else kind for kind in kinds), " or ")


def list_type(schema: Node) -> Html:
    items = schema.get("items", {})
    count = f"{fixed_length(schema)} × " if fixed_length(schema) else ""
    is_mixed = alternatives(items) or isinstance(items.get("type"), list)
    return join(["list of ", count, *(["(", type_of(items), ")"] if is_mixed else [type_of(items) or "values"])])


def facts(schema: Node) -> Html:
    found: list[str] = []
    if "enum" in schema:
        found.append(join(["one of", *map(literal, schema["enum"])], " "))
    if "default" in schema:
        found.append(join(["default ", literal(schema["default"])]))
    if not fixed_length(schema):
        found += [words.format(f"{schema[key]:,}") for key, words in BOUNDS.items() if key in schema]
    if "pattern" in schema:
        found.append(join(["matches ", literal(schema["pattern"])]))
    if "contentSchema" in schema:
        found.append(join(["holds ", type_of(schema["contentSchema"])]))
    groups = [form["required"] for form in schema.get("oneOf", []) if "required" in form]
    if groups and "properties" in schema:
        found.append(join(["needs either ", join((join(map(literal, group), " + ") for group in groups), " or ")]))
    return tag("p.facts", join(found, " · ")) if found else Html()


def field(document: Node, name: str, schema: Node, is_required: bool = False, place: str = "") -> Html:
    marks = [tag("span.type", type_of(schema)), place and tag("span.place", place)]
    return entry(
        [tag("code.name", name), *marks, tag("span.required", "required") if is_required else ""],
        explain(document, schema),
    )


def fields(document: Node, schema: Node) -> list[Html]:
    required = schema.get("required", [])
    rows = [field(document, name, member, name in required) for name, member in schema.get("properties", {}).items()]
    if isinstance(others := schema.get("additionalProperties"), dict):
        rows.append(field(document, "any other name", others))
    return rows


def explain(document: Node, schema: Node) -> Html:
    """All that the type's name leaves unsaid. A named schema's tables and members stay behind its link."""
    if "$ref" in schema:
        whole = resolve(document, schema)
        description = whole.get("description", "").strip()
        return join([prose(description if "description" in schema or "\n" not in description else ""), facts(whole)])
    return join([prose(schema.get("description", "")), facts(schema), members(document, schema)])


def members(document: Node, schema: Node) -> Html:
    if is_code_list(schema):
        rows = [(literal(form["const"]), prose(form.get("description", ""))) for form in alternatives(schema)]
        return tag("table", *(tag("tr", tag("td", code), tag("td", meaning)) for code, meaning in rows))
    if forms := alternatives(schema):
        return entries([alternative(document, form) for form in forms])
    if "items" in schema:
        return members(document, schema["items"])
    return entries(fields(document, schema))


def alternative(document: Node, form: Node) -> Html:
    title = tag("strong", form["title"]) if "title" in form else ""
    return entry([tag("span.place", "as"), title, tag("span.type", type_of(form))], explain(document, form))
