"""The training report: its data, which is report.json, and its HTML and terminal forms."""

from typing import Any

type Report = dict[str, Any]

REPORT_HEADER: Report = {"format": "blogcrawl training report", "version": 1}
