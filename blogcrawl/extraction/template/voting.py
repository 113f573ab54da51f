"""Chooses the path of a blog's body by a vote of its sample pages."""

from collections import defaultdict
from collections.abc import Container, Sequence
from heapq import nlargest

from blogcrawl.extraction.html.markup import Hint
from blogcrawl.extraction.regions.container import CONTAINER_TAGS, find_candidates
from blogcrawl.extraction.regions.model import Scorer
from blogcrawl.extraction.template.paths import NodePath, build_paths, locate_rows, locate_titles
from blogcrawl.extraction.template.sample_page import SamplePage

_CANDIDATE_COUNT = 3  # For each page.
_RESCORED_PATH_COUNT = 6


def vote_for_body(
    sample: Sequence[SamplePage], title_path: NodePath | None, stable_names: Container[str], scorer: Scorer
) -> tuple[NodePath, float] | None:
    """Return the path whose element has the highest mean score on the pages, and that score."""
    page_scores = []
    votes = defaultdict[NodePath, float](float)
    for page in sample:
        title_row = next(iter(locate_titles(page.page, title_path)), None)
        candidates = find_candidates(page.table, page.post, title_row, page.is_recurring)
        scores = dict(
            zip(candidates.rows.tolist(), scorer.predict_proba(candidates.features).tolist(), strict=True)
        )
        page_scores.append(scores)
        rows = (
            row
            for row in scores
            if page.table.tags[row] in CONTAINER_TAGS or page.table.hints[row] == Hint.BODY
        )
        for row in nlargest(_CANDIDATE_COUNT, rows, key=scores.__getitem__):
            for path in build_paths(page.table, row, stable_names):
                votes[path] += scores[row]

    def compute_mean_score(path: NodePath) -> float:
        total = 0.0
        for page, scores in zip(sample, page_scores, strict=True):
            rows = locate_rows(page.table, path)
            # If a path has several matches, the others are probably junk.
            total += max((scores.get(row, 0) for row in rows), default=0) / max(len(rows), 1)
        return total / len(sample)

    top_paths = nlargest(_RESCORED_PATH_COUNT, sorted(votes, key=repr), key=votes.__getitem__)
    means = {path: compute_mean_score(path) for path in top_paths}
    # An index is less robust than a path alone, so it must improve the score.
    best = max(means, key=lambda path: (means[path], path.nth is None), default=None)
    return None if best is None else (_widen_path(sample, best), means[best])


def _widen_path(sample: Sequence[SamplePage], path: NodePath) -> NodePath:
    """Return `path` without its innermost wrappers that have no class and no text beside them.

    Such a wrapper may be the author's, and other posts may lack it.
    """
    while path.steps[0] in ("div", "section") and len(path.steps) > 2:
        parent = NodePath(path.steps[1:])
        for page in sample:
            table = page.table
            lengths = table.sum_subtrees(table.char_counts)
            if lengths[locate_rows(table, path)].sum() != lengths[locate_rows(table, parent)].sum():
                return path
        path = parent
    return path
