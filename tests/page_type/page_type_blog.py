"""Small generated blogs for the page type tests."""

import random

from blogcrawl.extraction.entry import SourceEntry
from blogcrawl.extraction.page_type.evidence import BlogEvidence
from blogcrawl.extraction.page_type.model import load_page_type_model
from blogcrawl.processing.document import Document
from blogcrawl.processing.tasks import ExtractionConfig, extract_page

SITE = "https://kiln.example"
MODEL = load_page_type_model()
WORDS = (
    "the clay dried slowly while we mixed a green glaze and stacked shelves for an evening firing because "
    "nobody had tested these tall jugs or wide bowls since autumn when our neighbour lent us his wheel"
).split()
DATE = '<div class="entry-meta"><time datetime="2024-03-09">9 March 2024</time></div>'
MENU = '<nav><a href="/">Home</a> <a href="/about/">About</a> <a href="/visits/">Visits</a></nav>'


def generate_text(seed, word_count=40):
    return " ".join(random.Random(seed).choices(WORDS, k=word_count)).capitalize()


def render_page(title, main, head=""):
    return f"<title>{title} | Kiln</title>{head}<body>{MENU}<main>{main}</main><footer>Kiln</footer></body>"


def render_article(title="A second firing of the jugs", *, date=DATE, body=None, head=""):
    body = body or "".join(f"<p>{generate_text(f'{title} {index}')}.</p>" for index in range(3))
    main = f'<article><h1>{title}</h1>{date}<div class="entry-content">{body}</div></article>'
    return render_page(title, main, head)


def build_document(path, html, *, in_feed=False):
    return Document(
        SITE + path, "2024-06-01T00:00:00Z", html.encode(), entry=SourceEntry() if in_feed else None
    )


def build_profile(path, html, *, in_feed=False):
    return extract_page(build_document(path, html, in_feed=in_feed), ExtractionConfig(SITE)).profile


def build_post(number, permalink="/{slug}/", *, date=DATE, in_feed=False):
    title = generate_text(number, 5)
    path = permalink.format(slug=title.lower().replace(" ", "-"), number=number)
    return build_document(path, render_article(title, date=date), in_feed=in_feed)


def build_blog(permalink="/{slug}/", *, date=DATE, post_count=10, feed_count=0):
    """Return the documents of a home page and of the posts that it lists."""
    posts = [
        build_post(number, permalink, date=date, in_feed=number < feed_count) for number in range(post_count)
    ]
    items = [
        f'<li><a href="{post.url}">{generate_text(number, 5)}</a></li>' for number, post in enumerate(posts)
    ]
    return [build_document("/", render_page("Home", f"<ul>{''.join(items)}</ul>")), *posts]


def profile_document(document):
    return extract_page(document, ExtractionConfig(SITE)).profile


def build_evidence(documents):
    evidence = BlogEvidence()
    for document in documents:
        evidence.classify(profile_document(document), MODEL)
    return evidence
