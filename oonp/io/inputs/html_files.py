"""Reads the visible text of HTML, without a site's navigation.

Elements are removed only for what their markup declares. Main-text extractors that score text or link density also
drop a report's headings, tables, form fields and lists of linked names.
"""

import re
import warnings
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from oonp.io.inputs.base import InputFile, InputItem, translate_errors
from oonp.io.inputs.formatting import CHECKBOXES, format_superscript, normalize_lines

if TYPE_CHECKING:
    from bs4.element import PageElement, Tag

_BLOCK_TAG = re.compile(
    "address|article|aside|blockquote|br|caption|center|d[dlt]|details|div|fieldset|figcaption|figure|footer|form"
    "|h[1-6r]|header|legend|li|main|[ou]l|p|pre|section|summary|t[dhr]|table|textarea"
)
_INVISIBLE_TAG = re.compile("button|canvas|datalist|del|iframe|noscript|r[pt]|s|script|strike|style|svg|template|title")
_INVISIBLE_STYLE = re.compile(
    r"(?<![\w-])(display\s*:\s*none|visibility\s*:\s*(hidden|collapse)|text-decoration[\w-]*\s*:[^;]*line-through"
    r"|opacity\s*:\s*0\s*(;|!|$)|(left|text-indent)\s*:\s*-\d{4})",
    re.IGNORECASE,
)
_NAVIGATION_ROLES = {"alertdialog", "banner", "complementary", "contentinfo", "menu", "menubar", "navigation", "search"}
_NAVIGATION_NAME = re.compile(
    r"((site|main|top|global|primary)[-_]?)?(nav(bar|igation)?|menu|sidebar|breadcrumbs?|footer)|site[-_]?header"
    r"|cookie[-_]?(banner|consent|notice|bar)|related[-_]?(posts|articles|links|stories|news)|skip[-_]?link",
    re.IGNORECASE,
)
_LINE_BREAK = "\u2029"


def read_html(file: InputFile) -> Iterator[InputItem]:
    """Yield the visible text of an HTML file as one document."""
    with translate_errors(file.path, "HTML"):
        text = extract_html_text(file.read_text())
    yield file.create_document(text)


def extract_html_text(html: str) -> str:
    """Return the visible text of `html`, with one line for each block element. No linked resource is loaded."""
    import bs4
    import css_inline

    # Applies the style sheets, and closes tags as a browser does.
    html = css_inline.inline(html, link_tags="remove")
    with warnings.catch_warnings(action="ignore"):
        soup = bs4.BeautifulSoup(html, "html.parser")  # libxml2 truncates deeply nested markup

    main = soup.find("main") or soup.find(role="main")
    main_ancestors = _collect_ancestors([main] if main else [])
    # A report's own header, footer or side panel has no links, or has its title.
    link_containers = _collect_ancestors(soup.find_all("a", href=True))
    link_containers -= _collect_ancestors(soup.find_all(["h1", "article"]))
    parts = []
    # Each entry is a node, and whether it is inside <main> or <article>.
    stack: list[tuple[PageElement | str, bool]] = [(soup, False)]
    while stack:
        node, in_content = stack.pop()
        if not isinstance(node, bs4.Tag):
            if not isinstance(node, bs4.element.PreformattedString):  # a comment or a doctype
                parts.append(str(node))
            continue
        is_navigation = _is_navigation(node, in_content=in_content, has_links=id(node) in link_containers)
        if id(node) in main_ancestors or not (is_navigation or _is_invisible(node)):
            separator = _LINE_BREAK if _BLOCK_TAG.fullmatch(node.name) else " " if node.name == "label" else ""
            in_content = in_content or node is main or node.name == "article"
            children = [separator, *_get_visible_children(node), separator]
            stack += [(child, in_content) for child in reversed(children)]
    return normalize_lines("".join(parts), _LINE_BREAK)


def _collect_ancestors(tags: Iterable[Tag]) -> set[int]:
    """Return the `id()` of each of `tags` and of all their ancestors."""
    identities = set()
    for tag in tags:
        node: Tag | None = tag
        while node is not None and id(node) not in identities:
            identities.add(id(node))
            node = node.parent
    return identities


def _is_invisible(tag: Tag) -> bool:
    return bool(
        _INVISIBLE_TAG.fullmatch(tag.name)
        or (tag.has_attr("hidden") and tag["hidden"] != "until-found")
        or (tag.name == "dialog" and not tag.has_attr("open"))
        or _INVISIBLE_STYLE.search(str(tag.get("style", "")))
    )


def _is_navigation(tag: Tag, *, in_content: bool, has_links: bool) -> bool:
    if tag.name == "nav" or tag.get("role") in _NAVIGATION_ROLES:
        return True
    if tag.name in ("html", "body"):
        return False
    is_landmark = tag.name in ("aside", "footer")
    if is_landmark and not in_content:
        return True
    names = [*tag.get_attribute_list("class"), *tag.get_attribute_list("id")]
    return has_links and (is_landmark or tag.name == "header" or any(map(_NAVIGATION_NAME.fullmatch, names)))


def _get_visible_children(tag: Tag) -> list[PageElement | str]:
    match tag.name, str(tag.get("type", "")).lower():
        case "input", "checkbox" | "radio":
            return [f" {CHECKBOXES[tag.has_attr('checked')]} "]
        case "input", "hidden" | "submit" | "button" | "reset" | "password" | "search" | "image":
            return []
        case "input", _:
            return [f" {tag.get('value', '')} "]
        case "select", _:
            options = tag.find_all("option", selected=True)
            return [f" {option.find(string=True) or ''} " for option in options]
        case "sup", _:
            return [format_superscript(tag.get_text())]
    return list(tag.children)
