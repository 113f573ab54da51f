"""One run of `scrapy train --base`: corrects an existing model with annotated pages, and reports on it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from blogcrawl.extraction.corrections.labels import expand_page, transfer_labels
from blogcrawl.extraction.html.table import JUNK
from blogcrawl.extraction.model import Model, save_model
from blogcrawl.training.annotations import Annotation, load_annotation
from blogcrawl.training.corpus import CorpusPage, read_corpora
from blogcrawl.training.corrections.fitting import fit_site, group_by_site
from blogcrawl.training.corrections.verification import verify_site
from blogcrawl.training.files import TrainingError
from blogcrawl.training.labelling import CONTAINER_ONLY_REASON, label_page
from blogcrawl.training.report import REPORT_HEADER, Report
from blogcrawl.training.report.html import write_report
from blogcrawl.training.report.terminal import print_skipped_pages


def correct_base_model(base: Model, corpus_paths: Sequence[Path], output_directory: Path) -> Report:
    """Write the corrected NAME.model and its report. Raise TrainingError if no page has usable labels."""
    results = {source.name: _load_annotation(source) for source in read_corpora(corpus_paths)}
    names = {result: name for name, result in results.items() if isinstance(result, Annotation)}
    skip_reasons = {name: result for name, result in results.items() if isinstance(result, str)}
    print_skipped_pages(skip_reasons)
    if not names:
        raise TrainingError(f"No labelled page was found in {', '.join(map(str, corpus_paths))}.")
    groups = {fit_site(group, base): group for group in group_by_site(names)}
    model = replace(base, corrections=base.corrections.extend(tuple(groups)))
    pages = [
        {"page": names[annotation]} | entry
        for site, group in groups.items()
        for annotation, entry in zip(group, verify_site(site, group, base, model), strict=True)
    ]
    report = REPORT_HEADER | {"base": base.name, "pages": pages, "skipped": skip_reasons}
    save_model(model, output_directory / f"{base.name}.model")
    write_report(report, output_directory, "corrections.html")
    return report


def _load_annotation(source: CorpusPage) -> Annotation | str:
    """Return the annotation of `source`, or the reason for skipping it."""
    if source.annotation_path:
        annotation = load_annotation(source.annotation_path)
        has_content = annotation.page.table.has_content[annotation.labels != JUNK].any()
        return annotation if has_content or not annotation.is_post else CONTAINER_ONLY_REASON
    labelled = label_page(source)
    if labelled.skip_reason:
        return labelled.skip_reason
    table, page = labelled.page.table, expand_page(labelled.page)
    labels = np.full(len(table), JUNK) if labelled.labels is None else labelled.labels
    return Annotation(page, transfer_labels(table, labels, page.table), source.blog_url)
