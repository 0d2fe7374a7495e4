"""The page: navigation, routes by tag, and schemas."""

from dataclasses import dataclass

from .examples import curl_command
from .markup import Html, entries, entry, join, prose, tag
from .schemas import Node, explain, field, fields, resolve, schema_link, type_of
from .trial import trial_form

METHODS = ("get", "put", "post", "delete", "patch", "head", "options")
HEAD = Html(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    '<link rel="icon" href="data:,"><link rel="stylesheet" href="docs/reference.css">'
    '<script type="module" src="docs/reference.js"></script>'
)


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    operation: Node
    parameters: list[Node]

    def label(self) -> Html:
        return join([tag(f"span.method.{self.method}", self.method.upper()), tag("span.path", self.path)], " ")


def routes_by_tag(document: Node) -> dict[str, list[Route]]:
    groups: dict[str, list[Route]] = {group["name"]: [] for group in document.get("tags", [])}
    for path, item in document["paths"].items():
        for method, operation in item.items():
            if method in METHODS:
                parameters = [resolve(document, node) for at in (item, operation) for node in at.get("parameters", [])]
                route = Route(method, path, operation, parameters)
                groups.setdefault(operation.get("tags", ["Other"])[0], []).append(route)
    return groups


def parameter(document: Node, name: str, node: Node) -> Html:
    """A header too, which OpenAPI describes like a parameter."""
    schema = node["schema"] | {key: node[key] for key in node.keys() & {"description"}}
    return field(document, name, schema, node.get("required", False), node.get("in", ""))


def folded(title: str, content: Html) -> Html:
    return tag("details", tag("summary", title), content) if content else content


def request_body(document: Node, content: Node) -> Html:
    """The first media type is laid out, and the others fold away."""
    parts: list[Html] = []
    for media_type, media in content.items():
        schema = resolve(document, media["schema"])
        body = join([prose(schema.get("description", "")), entries(fields(document, schema))])
        parts.append(
            folded(f"As {media_type}", body) if parts else join([tag("h4", "Body ", tag("code", media_type)), body])
        )
    return join(parts)


def reply(document: Node, status: str, response: Node) -> Html:
    contents = [field(document, name, media.get("schema", {})) for name, media in response.get("content", {}).items()]
    headers = [parameter(document, name, resolve(document, node)) for name, node in response.get("headers", {}).items()]
    return entry(
        [tag("span.status", status)],
        prose(response["description"]),
        entries(contents),
        folded("Headers", entries(headers)),
    )


def failure(status: str, response: Node) -> Html:
    schemas = [type_of(media["schema"]) for media in response.get("content", {}).values()]
    headers = [tag("code", name) for name in response.get("headers", {})]
    cells = [tag("span.status.failure", status), prose(response["description"]), join([*schemas, *headers], " ")]
    return tag("tr", *(tag("td", cell) for cell in cells))


def route_article(document: Node, route: Route) -> Html:
    operation = route.operation
    content = resolve(document, operation.get("requestBody", {})).get("content", {})
    responses = {status: resolve(document, node) for status, node in sorted(operation["responses"].items())}
    successes = {status: response for status, response in responses.items() if status < "400"}
    failures = [failure(status, response) for status, response in responses.items() if status not in successes]
    command = curl_command(route.method, route.path, content, next(iter(successes.values())).get("content", {}))
    details = [
        prose(operation.get("description", "")),
        request_body(document, content),
        entries([parameter(document, node["name"], node) for node in route.parameters], "Parameters"),
        entries([reply(document, status, response) for status, response in successes.items()], "Replies"),
        folded("Errors", tag("table", *failures) if failures else Html()),
    ]
    trial = trial_form(document, route.method, route.path, route.parameters, content)
    example = tag("figure", tag("figcaption", "Example"), tag("pre", command), trial)
    return tag(
        "article",
        tag("h3", tag("a", route.label(), href=f"#{operation['operationId']}")),
        tag("p.summary", operation["summary"]),
        tag("div.columns", tag("div", *details), example),
        id=operation["operationId"],
    )


def schema_article(document: Node, name: str, schema: Node) -> Html:
    heading = tag("h3", schema_link(name), " ", tag("span.type", type_of(schema)))
    return tag("article.schema", heading, explain(document, schema), id=f"schema-{name}")


def navigation(document: Node, groups: dict[str, list[Route]]) -> Html:
    links = [tag("a.brand", document["info"]["title"], href="#top"), tag("a", "Open the studio", href="./")]
    links.append(tag("a", "OpenAPI document", href="v1/openapi.json"))
    for name, routes in groups.items():
        links.append(tag("p", name))
        links += [tag("a", route.label(), href=f"#{route.operation['operationId']}") for route in routes]
    return tag("nav", *links, tag("p", "Schemas"), *map(schema_link, sorted(document["components"]["schemas"])))


def page(document: Node) -> str:
    info, groups = document["info"], routes_by_tag(document)
    descriptions = {group["name"]: group.get("description", "") for group in document.get("tags", [])}
    title = f"{info['title']} API"
    heading = tag("h1", title, " ", tag("span.version", info["version"]))
    parts = [tag("header", heading, tag("p.summary", info["summary"]), prose(info["description"]))]
    for name, routes in groups.items():
        parts += [tag("h2", name), prose(descriptions.get(name, ""))]
        parts += [route_article(document, route) for route in routes]
    parts.append(tag("h2", "Schemas"))
    parts += [schema_article(document, name, schema) for name, schema in document["components"]["schemas"].items()]
    body = tag("body", navigation(document, groups), tag("main", *parts, id="top"))
    return f"<!doctype html>\n{tag('html', tag('head', HEAD, tag('title', title)), body, lang='en')}\n"
