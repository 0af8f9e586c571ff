"""The report as format 1 wrote it. Its seal does not cover the report, so `verify` needs this."""

import re

from synergy.journal.history import History
from synergy.report.document import record_values
from synergy.report.markup import HTML, MARKDOWN, Citations, parser
from synergy.report.result import RunResult


def report_files(history: History, result: RunResult) -> dict[str, str]:
    values = record_values(history, result, Citations(history.sources, history))
    text = MARKDOWN.get_template("format1/report.md.jinja").render(values)
    body = re.sub(r" ⟨([\d, ]+)⟩", r"<sup>⟨\1⟩</sup>", parser().render(text))
    page = HTML.get_template("format1/report.html.jinja").render(title=result.title, body=body)
    return {result.report.name: text, result.report_html.name: page}
