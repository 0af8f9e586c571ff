"""ODS, as LibreOffice and Google Sheets save it."""

import re
import zipfile
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import fromstring  # type: ignore[import-untyped]

from synergy.errors import InputError
from synergy.reading.content import Document
from synergy.reading.limits import check_package
from synergy.reading.sheets.cells import UNCOMPUTED, Raw, clean, stored
from synergy.reading.sheets.columns import Origin
from synergy.reading.sheets.tabs import Tab, raw, read_tabs
from synergy.text.numbers import is_identifier, read_cell_number

_OFFICE, _TABLE, _STYLE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "table", "style")
)


def read(path: Path) -> Document:
    check_package(path)
    with zipfile.ZipFile(path) as package:
        if b"encryption-data" in package.read("META-INF/manifest.xml"):
            raise InputError(
                f"Cannot read {path}: it is encrypted. Save a copy without the password."
            )
        content = fromstring(package.read("content.xml"))
    hidden = {
        style.get(f"{_STYLE}name")
        for style in content.iter(f"{_STYLE}style")
        if style.find(f"*[@{_TABLE}display='false']") is not None
    }
    return read_tabs(
        _tab(
            table,
            Tab(
                Origin(path, clean(table.get(f"{_TABLE}name", ""))),
                table.get(f"{_TABLE}style-name") not in hidden,
            ),
        )
        for table in content.findall(f".//{_OFFICE}spreadsheet/{_TABLE}table")
    )


def _tab(table: Element, tab: Tab) -> Tab:
    tab.hides = any(e.get(f"{_TABLE}visibility", "visible") != "visible" for e in table.iter())
    number = 1
    for row in table.iter(f"{_TABLE}table-row"):
        cells: list[Raw] = []
        column = 0
        for cell in row:
            repeats = _count(cell, "columns-repeated")
            if value := _raw(cell):  # An empty cell may be repeated to the edge of the sheet.
                tab.origin.check_size(column + repeats)
                cells += [""] * (column - len(cells)) + [value] * repeats
                if _count(cell, "rows-spanned") > 1 == _count(cell, "columns-spanned"):
                    tab.merged.append(
                        (number, column + 1, number + _count(cell, "rows-spanned") - 1)
                    )
            column += repeats
        repeats = _count(row, "rows-repeated")
        for copy in range(repeats if cells else 0):
            tab.add(number + copy, list(cells))
        number += repeats
    return tab


def _count(element: Element, name: str) -> int:
    return int(element.get(f"{_TABLE}number-{name}", "1"))


def _raw(cell: Element) -> Raw:
    kind = cell.get(f"{_OFFICE}value-type")
    text = clean(" ".join("".join(_words(paragraph)) for paragraph in cell.findall("{*}p")))
    if kind == "date":
        return raw(datetime.fromisoformat(cell.get(f"{_OFFICE}date-value", "")), "")
    if kind == "boolean":
        return cell.get(f"{_OFFICE}boolean-value", "")
    if kind == "time" and (
        span := re.fullmatch(r"PT(\d+)H(\d+)M([\d.]+)S", cell.get(f"{_OFFICE}time-value", ""))
    ):
        hours, minutes, seconds = map(float, span.groups())
        return str(raw(timedelta(hours=hours, minutes=minutes, seconds=seconds), "")).zfill(8)
    if (
        kind not in ("float", "percentage", "currency")
        or is_identifier(text)
        or re.match(r"#[A-Z]", text)
    ):
        return text or UNCOMPUTED * (
            not kind and cell.get(f"{_TABLE}formula") is not None and not len(cell)
        )
    figure, value = read_cell_number(text), float(cell.get(f"{_OFFICE}value", ""))
    if kind == "percentage":
        return raw(value, "0%")
    return stored(
        float(f"{value:.15g}"), figure.unit if figure else cell.get(f"{_OFFICE}currency", "")
    )


def _words(element: Element) -> Iterator[str]:
    yield " " if element.tag.endswith(("}s", "}tab", "}line-break")) else element.text or ""
    for child in element:
        yield from _words(child)
        yield child.tail or ""
