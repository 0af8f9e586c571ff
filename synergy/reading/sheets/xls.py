"""XLS, the format of Excel before 2007. Many programs give that name to other files too."""

import io
from pathlib import Path
from typing import Any

import xlrd
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

from synergy.errors import InputError
from synergy.reading.content import Document
from synergy.reading.limits import read_bytes
from synergy.reading.sheets import delimited, workbook
from synergy.reading.sheets.cells import Raw, clean
from synergy.reading.sheets.columns import Origin
from synergy.reading.sheets.tabs import Tab, raw, read_tabs


def read(path: Path) -> Document:
    data = read_bytes(path)
    if data.startswith(b"PK"):
        return workbook.read(path)
    if data[:200].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith((b"<", b"MIME-")):
        raise InputError(
            f"Cannot read {path}: it is a web page or XML inside. Open it and save it as .xlsx."
        )
    if not data.startswith((b"\xd0\xcf", b"\x09\x00", b"\x09\x02", b"\x09\x04", b"\x09\x08")):
        return delimited.read(path)
    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except xlrd.XLRDError as error:
        raise InputError(
            f"Cannot read {path}: {error}. Open it and save it as .xlsx, with no password."
        ) from error
    return read_tabs(_tab(sheet, book, Origin(path, clean(sheet.name))) for sheet in book.sheets())


def _tab(sheet: Any, book: Any, origin: Origin) -> Tab:
    tab = Tab(origin, visible=not sheet.visibility)
    tab.hides = any(
        line.hidden for line in [*sheet.rowinfo_map.values(), *sheet.colinfo_map.values()]
    )
    tab.merged = [
        (top + 1, right, end) for top, end, left, right in sheet.merged_cells if right == left + 1
    ]
    for number, row in enumerate(sheet.get_rows(), 1):
        tab.add(number, [_raw(cell, book) for cell in row])
        if first := next((cell for cell in row if cell.value != ""), None):
            tab.indents[number] = book.xf_list[first.xf_index].alignment.indent_level
    return tab


def _raw(cell: Any, book: Any) -> Raw:
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return str(xlrd.error_text_from_code[cell.value])
    style = book.format_map[book.xf_list[cell.xf_index].format_key].format_str or ""
    if cell.ctype == xlrd.XL_CELL_DATE:
        epoch = MAC_EPOCH if book.datemode else WINDOWS_EPOCH
        return raw(from_excel(cell.value, epoch, timedelta="[h" in style.lower()), "")
    return raw(bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value, style)
