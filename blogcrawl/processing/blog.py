"""Extracts the documents of one blog that are all available, with the same steps as a crawl."""

from collections.abc import Container, Sequence
from dataclasses import replace

from blogcrawl.extraction.model import load_model
from blogcrawl.extraction.page_type.evidence import BlogEvidence
from blogcrawl.extraction.template.induction import SAMPLE_SIZE
from blogcrawl.processing.document import Document
from blogcrawl.processing.sampling import (
    MAX_TEMPLATE_COUNT,
    STABLE_POST_COUNT,
    compute_sample_order,
    fit_template,
    order_candidates,
)
from blogcrawl.processing.tasks import ExtractionConfig, PageResult, complete_result, extract_page
from blogcrawl.urls import normalize_url

MAX_CANDIDATE_COUNT = 4 * SAMPLE_SIZE  # Some candidates are no posts.


def extract_blog(
    documents: Sequence[Document],
    config: ExtractionConfig,
    sample: Sequence[Document] = (),
    known_post_urls: Container[str] = frozenset(),
) -> list[PageResult]:
    """Return one result for each of `documents`, in the same order. That order affects no result.

    The first template is fitted to `sample`, or else to a sample of `documents`. Posts that do not fit
    it get further templates. Each `rejection` and confidence rests on the evidence of all the documents,
    except that one whose URL is in `known_post_urls` is a post, and one without a URL is judged alone.
    The item of a rejected page may have only the core fields.
    """
    if update := fit_template(sample or order_candidates(documents)[:MAX_CANDIDATE_COUNT], config):
        config = replace(config, templates=update.apply(config.templates))
    config = replace(config, abridges_items=True)
    results = [extract_page(document, config) for document in documents]
    while 0 < len(config.templates) < MAX_TEMPLATE_COUNT:
        misfits = [index for index, result in enumerate(results) if _is_misfit_post(result)]
        candidates = order_candidates([documents[index] for index in misfits])
        if not (update := fit_template(candidates, config, STABLE_POST_COUNT)):
            break
        config = replace(config, templates=update.apply(config.templates))
        for index in misfits:
            results[index] = extract_page(documents[index], config)
    return _classify_results(documents, results, config, known_post_urls)


def _classify_results(
    documents: Sequence[Document],
    results: list[PageResult],
    config: ExtractionConfig,
    known_urls: Container[str],
) -> list[PageResult]:
    indexes = [index for index, document in enumerate(documents) if normalize_url(document.url)]
    indexes.sort(
        key=lambda index: (compute_sample_order(documents[index].url), results[index].profile.record)
    )
    model, evidence = load_model(config.model).page_type, BlogEvidence()
    for index in indexes:
        evidence.add(results[index].profile, documents[index].in_sitemap)
    for index in indexes:
        document, result = documents[index], results[index]
        decision = evidence.classify(result.profile, model, document.in_sitemap, final=True)
        rejection = None if document.url in known_urls else decision.rejection
        result = result if rejection else complete_result(result, document, config)
        results[index] = replace(
            result, item=result.item | {"confidence": decision.confidence}, rejection=rejection
        )
    return results


def _is_misfit_post(result: PageResult) -> bool:
    return not result.rejection and not result.fits_template
