"""Corpora and examples that the training tests share."""

import json
from functools import cache

from blogcrawl.training.corpus import BUNDLED_CORPUS, read_corpora
from blogcrawl.training.labelling import label_page


def write_corpus(path, records):
    path.write_text("\n".join(map(json.dumps, records)))
    return path


def label_corpora(*paths):
    return [label_page(source) for source in read_corpora(paths)]


@cache
def load_bundled_posts():
    return [page for page in label_corpora(BUNDLED_CORPUS) if page.labels is not None]


@cache
def load_bundled_examples():
    return [page.build_example(site=page.source.name) for page in load_bundled_posts()]
