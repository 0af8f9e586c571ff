"""XLSX: every visible tab, with the values that Excel last showed.

python-calamine is faster, but gives no formats or formulas, here or for XLS and ODS: 7% would be
0.07, `00042` would be 42, and a formula that was never computed could be 0.
"""

import re
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from defusedxml.ElementTree import iterparse  # type: ignore[import-untyped]
from openpyxl import load_workbook
from openpyxl.utils.cell import coordinate_to_tuple
from openpyxl.worksheet.cell_range import CellRange

from synergy.errors import InputError
from synergy.reading.content import Document
from synergy.reading.limits import check_package
from synergy.reading.sheets.cells import clean
from synergy.reading.sheets.columns import Origin
from synergy.reading.sheets.tabs import Tab, raw, read_tabs


def read(path: Path) -> Document:
    check_package(path)
    with path.open("rb") as file, zipfile.ZipFile(path) as package, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # About styles and extensions, which change no value.
        return read_tabs(_tabs(path, file, package))


def _tabs(path: Path, file: IO[bytes], package: zipfile.ZipFile) -> Iterator[Tab]:
    books = [name for name in package.namelist() if re.search(r"workbook\d*\.xml$", name)]
    if not books:
        raise InputError(f"Cannot read {path}: it is not an Excel workbook. Save it as .xlsx.")
    stale = re.search(rb'fullCalcOnLoad="(1|true)"', package.read(books[0])) is not None
    sheet: Any  # The stubs describe a tab that is loaded whole, not a streamed one.
    for sheet in load_workbook(file, read_only=True, data_only=True, keep_links=False).worksheets:
        tab = Tab(Origin(path, clean(sheet.title)), sheet.sheet_state == "visible")
        if tab.visible:
            with package.open(sheet._worksheet_path) as source:
                _read_layout(source, stale, tab)
            sheet.reset_dimensions()  # Some programs declare a range that is smaller than the data.
            for number, row in enumerate(sheet.iter_rows(), 1):
                tab.add(
                    number, ["" if c.value is None else raw(c.value, c.number_format) for c in row]
                )
                if first := next((cell for cell in row if cell.value is not None), None):
                    tab.indents[number] = int(first.alignment.indent)
        yield tab


def _read_layout(source: IO[bytes], stale: bool, tab: Tab) -> None:
    """What openpyxl does not tell when it streams values."""
    zeros: list[tuple[int, int]] = []
    count = results = 0
    for _, element in iterparse(source):
        tag = element.tag.rpartition("}")[2]
        if tag == "c":
            count += 1
            tab.origin.check_size(count)
            if len(element) > 0 and element[0].tag.endswith("}f") and element.get("r"):
                result, place = element.findtext("{*}v"), coordinate_to_tuple(element.get("r"))
                if result == "0":
                    zeros.append(place)
                elif result or (result is not None and element.get("t") == "str"):
                    results += 1
                else:
                    tab.uncomputed.append(place)
        elif tag == "mergeCell":
            area = CellRange(element.get("ref"))
            if area.min_col == area.max_col:
                tab.merged.append((area.min_row, area.min_col, area.max_row))
        elif tag in ("row", "col"):
            tab.hides |= element.get("hidden") in ("1", "true")
            element.clear()
    # Programs that cannot compute save 0 for every formula and ask Excel to recalculate.
    if stale and not results:
        tab.uncomputed += zeros
