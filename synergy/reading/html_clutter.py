"""Telling a web page's content from its menus, banners and scripts."""

import re
from collections.abc import Callable

from bs4 import BeautifulSoup, Tag

_NEVER_TEXT = frozenset(
    """audio canvas datalist iframe noscript object rp rt script select style svg template textarea
    title video""".split()
)
_AROUND = frozenset("aside button dialog footer header menu nav".split())
_ROLES = frozenset(
    "alertdialog banner complementary contentinfo dialog menu menubar navigation search".split()
)
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
# Whole names of classes and ids: "has-sidebar" and "cookie-recipe" are content.
_NAMES = re.compile(
    r"""
    ((site|page|main|top|global|primary|left|right)[-_]?)?
    (nav|navbar|navigation|menu|sidebar|footer|masthead|breadcrumbs?|pagination)
    | (site|global)[-_]?header | toc | table[-_]?of[-_]?contents | skip[-_]?(link|nav|to).*
    | .*(cookies?|consent|gdpr)[-_]*(banner|bar|notice|consent|popup|modal|dialog|law).*
    | cookies? | onetrust.* | cc-window | navbox | headerlink | hash-link | mw-editsection
    | sr-only | visually-?hidden | screen-reader-text | (social|share)[-_](links|buttons|share)
    """,
    re.IGNORECASE | re.VERBOSE,
)
_MAIN = "main, [role=main]"


def content(soup: BeautifulSoup) -> list[Tag]:
    """The elements to read. The clutter is taken out of the soup."""
    _prune(soup, _is_unseen)
    whole = _length(soup)
    titles = soup("h1")
    if len(titles) == 1 and (header := titles[0].find_parent("header")):
        header.insert_before(titles[0])  # The page's only title outlives the banner that it is in.
    _prune(soup, lambda tag: _is_clutter(tag) and not _is_content(tag, whole))
    _prune(soup, _is_contents_list)
    rest = _length(soup)
    for selector, share in ((_MAIN, 0.2), ("article", 0.7)):
        found = soup.select(selector)
        chosen = set(map(id, found))
        parts = [tag for tag in found if chosen.isdisjoint(map(id, tag.parents))]
        # An <article> may be a mere teaser beside the real text.
        if parts and sum(map(_length, parts)) >= share * rest:
            title = None if any(part.h1 for part in parts) else parts[0].find_previous("h1")
            return [title, *parts] if title else parts
    return [soup]


def _prune(root: Tag, unwanted: Callable[[Tag], bool]) -> None:
    stack = [root]
    while stack:
        for tag in [child for child in stack.pop().children if isinstance(child, Tag)]:
            if tag.name not in ("html", "body") and unwanted(tag):
                tag.clear()
                tag.attrs = {}
                tag.name = tag.name if tag.name in ("td", "th", "div") else "span"
            else:
                stack.append(tag)


def _is_unseen(tag: Tag) -> bool:
    hidden = (
        tag.get("hidden") not in (None, "until-found")
        or tag.get("aria-hidden") == "true"
        or _HIDDEN.search(str(tag.get("style", "")))
    )
    # A page saved with a dialog open has its whole content marked as hidden.
    return tag.name in _NEVER_TEXT or bool(hidden and not tag.select_one(_MAIN))


def _is_clutter(tag: Tag) -> bool:
    if tag.name == "a" and str(tag.get("href", "")).startswith("#"):
        return bool(re.fullmatch(r"[#¶§🔗↩\u200b\ufe0e]+|Skip to .*", tag.get_text(strip=True)))
    if tag.name in _AROUND or tag.get("role") in _ROLES:
        return True
    names = list(tag.get_attribute_list("class"))
    # Generators of documentation make the id of a section from its heading, such as "Cookies".
    if not re.fullmatch(r"h\d|section|d[td]", tag.name) and "section" not in names:
        names.append(str(tag.get("id", "")))
    return any(_NAMES.fullmatch(name) for name in names if name)


def _is_content(tag: Tag, whole: int) -> bool:
    """Whether what is marked as clutter holds the text after all."""
    if tag.name == "header" and tag.find_parent(("article", "main", "section")):
        return True
    if tag.name == "button":  # The question of an accordion.
        return tag.has_attr("aria-expanded") and _length(tag) > 15
    if tag.name == "footer" and tag.find_parent(("blockquote", "figure")):
        return True
    if "footnote" in str(tag.get("class", "")) or tag.select_one(_MAIN):
        return True
    unlinked = _length(tag) - sum(map(_length, tag("a")))
    return unlinked > 0.6 * whole and bool(tag.find(("h1", "article")) or unlinked == whole)


def _is_contents_list(tag: Tag) -> bool:
    """A list of nothing but links to places on the same page."""
    if tag.name not in ("ul", "ol"):
        return False
    links = [link for link in tag("a") if str(link.get("href", "")).startswith("#")]
    return len(links) > 1 and sum(map(_length, links)) >= 0.9 * _length(tag)


def _length(tag: Tag) -> int:
    return len(tag.get_text(strip=True))
