"""HTML in which every plain string is escaped."""

import html
from collections.abc import Iterable

from markdown_it import MarkdownIt

MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")


class Html(str):
    """Markup, as opposed to text."""


def join(parts: Iterable[str], separator: str = "") -> Html:
    return Html(html.escape(separator).join(part if isinstance(part, Html) else html.escape(part) for part in parts))


def void_tag(selector: str, **attributes: str) -> Html:
    """The selector is an element's name and then its classes, as in "span.method.get"."""
    name, *classes = selector.split(".")
    if classes:
        attributes["class"] = " ".join(classes)
    written = "".join(f' {key}="{html.escape(value)}"' for key, value in attributes.items())
    return Html(f"<{name}{written}>")


def tag(selector: str, *children: str, **attributes: str) -> Html:
    return Html(f"{void_tag(selector, **attributes)}{join(children)}</{selector.partition('.')[0]}>")


def prose(markdown: str) -> Html:
    return Html(MARKDOWN.render(markdown))


def entry(head: Iterable[str], *body: str) -> Html:
    """One row of a list of fields, headers or replies."""
    return tag("div.entry", tag("div.head", join(filter(None, head), " ")), *body)


def entries(rows: list[Html], title: str = "") -> Html:
    return join([tag("h4", title) if title else "", tag("div.entries", *rows)] if rows else [])
