"""Builds the items of crawl outputs."""

import json
import random
import string

from blogcrawl.urls import compute_post_id

BLOG = "https://towpath.example/"


def generate_text(seed, word_count=200, alphabet=string.ascii_lowercase, separator=" "):
    rng = random.Random(seed)
    return separator.join("".join(rng.choices(alphabet, k=rng.randint(2, 8))) for _ in range(word_count))


def build_item(name, blog=BLOG, **fields):
    url = f"{blog}{name}/"
    item = {"id": compute_post_id(url), "url": url, "blog": blog, "title": f"Title {name}"}
    item |= {"text": generate_text(name), "author": None, "published": "2024-03-09", "language": "en"}
    return item | {"confidence": 0.9, "revision": 1, "fetched_at": "2026-01-01T00:00:00+00:00"} | fields


def write_items(path, items):
    path.write_text("".join(f"{json.dumps(item)}\n" for item in items))
    return path
