"""A small blog whose posts share a layout, for tests of templates."""

from layouts import build_html, build_paragraphs, build_sentence

from blogcrawl import load_model
from blogcrawl.extraction.entry import SourceEntry
from blogcrawl.extraction.extractor import extract_post
from blogcrawl.extraction.page import Page
from blogcrawl.extraction.template.induction import induce_template
from blogcrawl.extraction.template.template import Template

MODEL = load_model()
PROMOTION = (
    '<div class="zq"><p>If you enjoyed this walk, you will love the printed guide, which gathers forty '
    "of our favourite routes, with maps, in one handsome volume that fits in a coat pocket.</p></div>"
)
NEW_POST = 99  # A post that is in no sample.


def get_title(number):
    return build_sentence(f"title {number}", 4)[:-1]


def get_text(number):
    return "\n\n".join(build_sentence(f"{number} {index}") for index in range(3))


def build_page(number, layout="marked", prefix="", suffix="", body=None, in_feed=False, after=""):
    """`prefix` and `suffix` surround the post in its container. In them, {n} is a number that varies."""
    body = body or build_paragraphs(number, 3)
    values = {"n": 2 + number * 7 % 26, "words": build_sentence(f"words {number}", 5)[:-1]}
    html = build_html(
        prefix.format(**values) + body + suffix.format(**values), get_title(number), layout, after
    )
    entry = SourceEntry(get_title(number), body) if in_feed else None
    return Page(html, f"https://towpath.example/walk-{number}/", entry)


def induce_from_pages(pages):
    """The template goes through its stored form, as it does in a crawl."""
    return Template.from_json(induce_template(pages, MODEL).to_json())


def induce_sample(**options):
    return induce_from_pages([build_page(number, **options) for number in range(8)])


def extract_new_post(**options):
    return extract_post(build_page(NEW_POST, **options), MODEL, [induce_sample(**options)])
