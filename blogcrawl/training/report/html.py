"""Writes report.json, and renders it as one self-contained HTML page."""

import json
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from blogcrawl.training.report import Report
from blogcrawl.training.report.terminal import (
    describe_best_model,
    describe_corrections,
    describe_parts,
    format_number,
)


def write_report(report: Report, directory: Path, template_name: str) -> None:
    """Write report.json and report.html to `directory`. All text from a corpus is escaped."""
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": format_number, "file_name": lambda path: Path(path).name or path}
    environment.globals |= {
        "zip": zip,
        "describe_best_model": describe_best_model,
        "describe_corrections": describe_corrections,
        "describe_parts": describe_parts,
    }
    html = environment.get_template(template_name).render(report=report)
    (directory / "report.json").write_text(json.dumps(report, indent=1) + "\n")
    (directory / "report.html").write_text(html, "utf-8", "replace")
