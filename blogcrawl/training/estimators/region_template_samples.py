"""Turns a labelled blog into training samples for the scorers of templates."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from blogcrawl.extraction.html.table import JUNK, POST, TITLE
from blogcrawl.extraction.regions.prediction import get_undated_heading
from blogcrawl.extraction.template.induction import (
    PATH_NAME_SHARE,
    SAMPLE_SIZE,
    find_common_names,
    locate_bodies,
)
from blogcrawl.extraction.template.occurrences import (
    Occurrence,
    Parts,
    SampleBody,
    collect_blocks,
    collect_ranges,
    get_remaining_lengths,
)
from blogcrawl.extraction.template.part_features import compute_part_features
from blogcrawl.extraction.template.parts import get_prefix_key, get_suffix_key
from blogcrawl.extraction.template.paths import NodePath, build_path, locate_rows
from blogcrawl.extraction.template.sample_page import SamplePage, build_sample
from blogcrawl.extraction.template.template import Template
from blogcrawl.extraction.template.titles import UNKNOWN_FEED_SHARE, UNKNOWN_SIMILARITY, find_title_candidates
from blogcrawl.extraction.words import split_words
from blogcrawl.training.estimators.region_samples import PERFECT_F1, RegionExample, Samples

_LEVEL_WEIGHTS = (1.0, 0.5, 0.25)  # Of the container, its parent and its grandparent.
_IMPERFECT_SHARE = 2 * (1 - PERFECT_F1)  # Adding or losing this share of a text makes it imperfect.


def iter_title_samples(blog: Sequence[RegionExample]) -> Iterator[Samples]:
    """Yield the candidates for the title's path, with and without the evidence of the feed and <title>."""
    posts = {post.page: post for post in blog[:SAMPLE_SIZE] if post.page and post.title}
    if len(posts) < 2:
        return
    sample = build_sample([(page, post.classified) for page, post in posts.items()])
    paths, features = find_title_candidates(
        sample, find_common_names([page.table for page in posts], PATH_NAME_SHARE)
    )
    match_counts = [
        sum(
            split_words(get_undated_heading(page, row)) == split_words(post.title or "")
            for page, post in posts.items()
            for row in locate_rows(page.table, path)[:1]
        )
        for path in paths
    ]
    targets, ones = np.array(match_counts) > len(posts) / 2, np.ones(len(paths))
    for feed_shares in (features["feed_share"], ones * UNKNOWN_FEED_SHARE):
        for similarities in (features["similarity"], ones * UNKNOWN_SIMILARITY):
            yield Samples(features | {"feed_share": feed_shares, "similarity": similarities}, targets, ones)


def iter_part_samples(blog: Sequence[RegionExample], random: np.random.Generator) -> Iterator[Samples]:
    """Yield the parts of the blog's true container and of its ancestors, with and without the feed.

    Few blogs have junk in their containers, but the ancestors hold bylines, tags and comments.
    """
    posts = {post.page: post for post in blog[:SAMPLE_SIZE] if post.page}
    tables = [page.table for page in posts]
    path_names, stable_names = find_common_names(tables, PATH_NAME_SHARE), find_common_names(tables)
    paths = Counter(
        build_path(page.table, row, path_names) for page, post in posts.items() for row in post.containers
    )
    steps = max(paths, key=paths.__getitem__).steps
    title_paths = Counter(
        build_path(page.table, row, path_names)
        for page, post in posts.items()
        for row in np.flatnonzero(post.labels == TITLE).tolist()
    )
    title_path = max(title_paths, key=title_paths.__getitem__, default=None)
    pairs = [(page, post.classified) for page, post in posts.items()]
    samples = [build_sample(pairs)]
    if any(page.in_feed is not None for page in samples[0]):
        samples.append(build_sample(pairs, use_feed=False))
    for sample in samples:
        levels = _iter_levels(sample, steps, title_path)
        for weight, bodies in zip(_LEVEL_WEIGHTS, levels, strict=False):
            examples = [posts[page.page] for page, _, _ in bodies]
            if weight == 1 and (parts := _draw_author_parts(examples, bodies, random)):
                author_samples = _label_parts(examples, bodies, parts, {}).scale(0.5 / len(samples))
                yield author_samples
                yield _convert_to_notices(author_samples, random)
            if not (blocks := collect_blocks(bodies, stable_names)):
                continue
            block_samples = _label_parts(examples, bodies, blocks, {})
            yield block_samples.scale(weight / len(samples))
            junk_blocks = dict(compress(blocks.items(), block_samples.targets))
            if ranges := collect_ranges(bodies, junk_blocks):
                yield _label_parts(examples, bodies, ranges, junk_blocks).scale(weight / len(samples))


def _draw_author_parts(
    examples: Sequence[RegionExample], bodies: Sequence[SampleBody], random: np.random.Generator
) -> Parts:
    """Return parts that consist of blocks of the posts, as if the author's editor had given them a class.

    Link cards and callouts are such parts, and too few labelled blogs have them.
    """
    parts, page_share = defaultdict(list), random.uniform(0.15, 0.85)
    keys = [random.choice(["div ", "div ", "p>"]) + name for name in ("first", "last", "unlikely", "links")]
    for index, (example, (page, body, _)) in enumerate(zip(examples, bodies, strict=True)):
        table, (post_lengths, junk_lengths) = body.table, example.label_lengths
        children = table.iter_children(body.inner_containers[0])
        rows = [row for row in children if post_lengths[row] and not junk_lengths[row]]
        if len(rows) > 1 and random.random() < page_share:
            purity = table.sum_subtrees(table.char_counts * page.classified.post) / (post_lengths + 1)
            link_shares = table.sum_subtrees(table.link_char_counts) / (post_lengths + 1)
            choices = [rows[0], rows[-1], rows[purity[rows].argmin()], rows[link_shares[rows].argmax()]]
            ends, container = table.subtree_ends.tolist(), body.inner_containers[0]
            for key, row in zip(keys, choices, strict=True):
                parts[key].append(Occurrence(index, row, row, ends[row]))
            short_rows = sorted(rows, key=post_lengths.__getitem__)[: min(len(rows) // 3, 6)]
            parts["div short"] += [Occurrence(index, row, row, ends[row]) for row in short_rows]
            # A table of contents or an advertisement can separate these from the rest of the post.
            parts[get_prefix_key("div first")].append(Occurrence(index, container, rows[0], ends[rows[0]]))
            parts[get_suffix_key("div last")].append(Occurrence(index, container, rows[-1], ends[rows[-1]]))
    return {key: occurrences for key, occurrences in parts.items() if len(occurrences) > 1}


def _convert_to_notices(samples: Samples, random: np.random.Generator) -> Samples:
    """Return the author's parts at the edges as they would be if their text recurred, which makes them junk.

    Warnings on old posts and authors' biographies are such parts.
    """
    features, count = dict(samples.features), len(samples.targets)
    is_verbatim = random.random(count) < 0.5  # Otherwise a name or a number varies.
    features["text_recurrence"] = is_verbatim
    features["word_recurrence"] = np.where(is_verbatim, 1, random.uniform(0.5, 1, count))
    for name in ("mass_share", "min_mass_share", "max_mass_share"):
        features[name] = features[name] * ~is_verbatim
    is_block = ~(features["is_prefix"] | features["is_suffix"]) & (features["is_heading"] < 0.5)
    is_notice = is_block & features["is_named"] & (features["edge_distance"] < 0.01)
    return Samples(features, np.ones(count, np.bool_), samples.weights * is_notice)


def _iter_levels(
    sample: Sequence[SamplePage], steps: tuple[str, ...], title_path: NodePath | None
) -> Iterator[list[SampleBody]]:
    """Yield the bodies at `steps`, and at each ancestor that adds text."""
    previous_length = 0.0
    for level in range(len(steps) - 1):
        template = Template(NodePath(steps[level:]), title_path)
        bodies = locate_bodies(template, [page for page in sample if locate_rows(page.table, template.body)])
        if (
            length := sum(body.subtree_lengths[body.containers[0]] for _, body, _ in bodies)
        ) != previous_length:
            yield bodies
        previous_length = length


def _label_parts(
    examples: Sequence[RegionExample],
    bodies: Sequence[SampleBody],
    parts: Parts,
    removed_parts: Parts,
) -> Samples:
    """Label a part junk if keeping it makes more pages imperfect than removing it does."""
    lengths = get_remaining_lengths(bodies, removed_parts)
    shares = np.zeros((len(parts), len(examples), 2))
    for part_shares, occurrences in zip(shares, parts.values(), strict=True):
        for index, _, start, end in occurrences:
            label_lengths = (examples[index].labels[start:end] == [[POST], [JUNK]]) @ lengths[index][
                start:end
            ]
            part_shares[index] += label_lengths / examples[index].label_lengths[0, 0]
    # The parts inside this one can still remove its junk, but nothing restores its text.
    loss, gain = np.minimum(shares / _IMPERFECT_SHARE, [4, 1]).mean(axis=1).T
    features = compute_part_features(bodies, parts, removed_parts)
    return Samples(features, gain > loss, np.sqrt(np.minimum(np.abs(gain - loss), 1)))
