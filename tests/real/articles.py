"""Generates the articles that the real engines publish. Each has a distinct title and text."""

import random
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

PHRASES = (
    "the ferry|our neighbour|a heron|the night train|the old pump|a late frost|the market|my bicycle",
    "woke|puzzled|delayed|cheered|outlasted|surprised|followed|interrupted",
    "the whole street|every visitor|the choir|two surveyors|the harvest|a wedding party|the postman|us all",
    "before dawn|on the way home|for most of a week|without any warning|by the river|after the storm",
)


@dataclass
class Article:
    slug: str
    title: str
    paragraphs: list[str]
    published: datetime
    modified: datetime | None = None

    @property
    def text(self):
        return "\n\n".join(self.paragraphs)

    @property
    def html(self):
        return "".join(f"<p>{paragraph}</p>" for paragraph in self.paragraphs)


def generate_article(number, published=None):
    generator = random.Random(number)

    def generate_sentence():
        return " ".join(generator.choice(choices.split("|")) for choices in PHRASES).capitalize()

    paragraphs = [
        ". ".join(generate_sentence() for _ in range(4)) + "." for _ in range(generator.randint(2, 5))
    ]
    published = published or datetime(2024, 1, 1, 9, tzinfo=UTC) + timedelta(days=9 * number)
    return Article(f"river-notes-{number}", f"{generate_sentence()}, part {number}", paragraphs, published)


def get_expected_contents(articles):
    return sorted((post.title, post.text) for post in articles)


def get_contents(items):
    return sorted((item["title"], item["text"]) for item in items)
