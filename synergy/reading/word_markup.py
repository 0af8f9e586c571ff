"""A Word file's markup as its reader sees it: no hidden text, and equations and boxes as text."""

import io
import re
import zipfile
from pathlib import Path
from typing import Any

from lxml import etree

_TEXT_PARTS = re.compile(r"word/(?:document\d*|footnotes|endnotes)\.xml")
_FORMS = {
    "f": "{num}/{den}",
    "sSup": "{e}^{sup}",
    "sSub": "{e}_{sub}",
    "sSubSup": "{e}_{sub}^{sup}",
    "rad": "{deg}√{e}",
    "limLow": "{e}_{lim}",
}


def as_seen(path: Path) -> tuple[io.BytesIO, set[str]]:
    """The package's markup, and what was taken out of it."""
    seen, left_out = io.BytesIO(), set[str]()
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(seen, "w") as target:
        names = dict.fromkeys(source.namelist())
        sheet = _parsed(source.read("word/styles.xml")) if "word/styles.xml" in names else []
        styles = {
            _value(style, ".", "styleId"): style for style in sheet if isinstance(style.tag, str)
        }
        for name in names:
            data = source.read(name) if name.endswith((".xml", ".rels")) else b""
            if _TEXT_PARTS.fullmatch(name):
                root = _parsed(data)
                left_out |= _hide(root, styles)
                _reveal(root)
                data = etree.tostring(root)
            target.writestr(name, data)
    return seen, left_out


def _parsed(data: bytes) -> Any:
    return etree.fromstring(data, etree.XMLParser(resolve_entities=False, no_network=True))


def _value(element: Any, path: str, attribute: str = "val", default: str = "") -> str | None:
    """An attribute in any namespace, since Word has two. None if there is no such element."""
    if (found := element.find(path)) is None:
        return None
    return next((v for key, v in found.items() if key.rpartition("}")[2] == attribute), default)


def _hide(root: Any, styles: dict[str | None, Any]) -> set[str]:
    deleted = root.find(".//{*}delText") is not None
    left_out = {"text deleted in tracked changes"} if deleted else set()
    for run in list(root.iter("{*}r")):
        if _is_hidden(run, styles):
            if any((text.text or "").strip() for text in run.iter("{*}t")):
                left_out.add("hidden text")
            run.getparent().remove(run)
    return left_out


def _is_hidden(run: Any, styles: dict[str | None, Any]) -> bool:
    """The run's own setting decides, then its style's, then its paragraph's style's."""
    paragraph = next(run.iterancestors("{*}p"), run)
    sources = [run]
    for name in (_value(run, "{*}rPr/{*}rStyle"), _value(paragraph, "{*}pPr/{*}pStyle")):
        while name and name in styles and styles[name] not in sources:
            sources.append(styles[name])
            name = _value(styles[name], "{*}basedOn")
    settings = (_value(source, "{*}rPr/{*}vanish", default="1") for source in sources)
    return next(filter(None, settings), "0") not in ("0", "false", "off")


def _reveal(root: Any) -> None:
    w = root.tag.rpartition("}")[0] + "}"
    etree.strip_tags(root, f"{w}moveTo", "{*}oMathPara")
    for choice in root.findall(".//{*}AlternateContent"):
        # The fallback holds the same box again, for older programs.
        if choice.find("{*}Choice//{*}txbxContent") is not None:
            etree.strip_elements(choice, "{*}Fallback")
    for equation in list(root.iter("{*}oMath")):
        run = etree.Element(f"{w}r")
        etree.SubElement(run, f"{w}t").text = _linear(equation)
        equation.getparent().replace(equation, run)
    for box in reversed(list(root.iter(f"{w}txbxContent"))):
        gone = next(box.iterancestors(f"{w}del", f"{w}moveFrom"), None) is not None
        for block in reversed([] if gone else list(box)):
            next(box.iterancestors(f"{w}p")).addnext(block)


def _linear(element: Any) -> str:
    """An equation on one line, such as (a+b)/2."""
    name = etree.QName(element).localname
    if name in ("t", "del") or name.endswith("Pr"):
        return str(element.text or "") if name == "t" else ""
    parts = [(etree.QName(child).localname, _linear(child)) for child in element.iterchildren("*")]
    texts = [text for _, text in parts if text]
    named = {key: text if re.fullmatch(r"[\d.]*|\w+", text) else f"({text})" for key, text in parts}
    named = dict.fromkeys(("num", "den", "e", "sub", "sup", "deg", "lim"), "") | named
    if name in _FORMS:
        # After a digit, a fraction would join it: 2 1/4 is not 21/4.
        return (
            f" {_FORMS[name].format_map(named)} " if name == "f" else _FORMS[name].format_map(named)
        )
    if name == "nary":
        limits = "".join(
            f"{mark}{named[key]}" for mark, key in (("_", "sub"), ("^", "sup")) if named[key]
        )
        return f"{_value(element, '{*}naryPr/{*}chr') or '∫'}{limits} {named['e']}"
    if name == "d":
        left, right = (_value(element, f"{{*}}dPr/{{*}}{side}Chr") for side in ("beg", "end"))
        return f"{'(' if left is None else left}{', '.join(texts)}{')' if right is None else right}"
    return {"func": " ", "mr": ", ", "m": "; ", "eqArr": "; "}.get(name, "").join(texts)
