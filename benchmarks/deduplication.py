"""Measures the recall and the false merges of `blogcrawl export --dedupe` on the saved blogs' posts."""

import random
import re

from saved_blogs import load_blogs

from blogcrawl.corpus.deduplication import Duplicate, MinHashIndex
from blogcrawl.corpus.records import Record, build_record
from blogcrawl.extraction.words import split_words

MIN_WORD_COUNT = 50  # For the figure without the shortest posts.


def remove_end(post: Record, rng: random.Random) -> str:
    return post["text"][: round(len(post["text"]) * 0.9)]


def remove_middle(post: Record, rng: random.Random) -> str:
    text = post["text"]
    start = rng.randrange(round(len(text) * 0.9) + 1)
    return text[:start] + text[start + len(text) // 10 :]


def remove_scattered_words(post: Record, rng: random.Random) -> str:
    words = re.findall(r"\S+\s*", post["text"])
    removed_indexes = set(rng.sample(range(len(words)), len(words) // 10))
    return "".join(word for index, word in enumerate(words) if index not in removed_indexes)


def append_footer(post: Record, rng: random.Random) -> str:
    return (
        f"{post['text']}\n\nThis article first appeared on {post['blog']} and is republished here with "
        "permission. Subscribe to our newsletter for more stories like this one."
    )


def find_duplicates(posts: list[Record]) -> list[Duplicate]:
    return MinHashIndex(posts, range(len(posts))).find_duplicates(posts.__getitem__)


def load_saved_posts() -> list[Record]:
    return [
        build_record({"url": url, "blog": blog.name, "title": post["title"], "text": post["text"]})
        for blog in load_blogs()
        for url, post in blog.posts.items()
    ]


def measure_deduplication() -> None:
    """Print the merges among the posts, then the share of modified copies on another blog that are found."""
    posts = [post for post in load_saved_posts() if split_words(post["text"])]
    merges = find_duplicates(posts)
    print(f"{len(posts)} posts with text; {len(merges)} merged:")
    for position, original_position, similarity in merges:
        print(f"  {similarity:.2f} {posts[original_position]['url']} {posts[position]['url']}")
    is_long = [len(split_words(post["text"])) >= MIN_WORD_COUNT for post in posts]
    for modify in (remove_end, remove_middle, remove_scattered_words, append_footer):
        for keeps_title in (True, False):
            rng = random.Random(0)
            copies = [
                post
                | {"blog": f"mirror of {post['blog']}", "text": modify(post, rng), "published": None}
                | ({} if keeps_title else {"title": f"Repost {index}"})
                for index, post in enumerate(posts)
            ]
            detected_indexes = [
                d.position - len(posts) for d in find_duplicates(posts + copies) if d.position >= len(posts)
            ]
            long_recall = sum(is_long[index] for index in detected_indexes) / sum(is_long)
            print(
                f"{modify.__name__}, {keeps_title=}: {len(detected_indexes) / len(posts):.3f} of all posts, "
                f"{long_recall:.3f} of those with {MIN_WORD_COUNT} words or more"
            )
