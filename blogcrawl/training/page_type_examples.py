"""Turns labelled pages, alone or as whole blogs, into examples for the page type model."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from blogcrawl.extraction.page_type.links import collect_site_links
from blogcrawl.extraction.page_type.profile import PageProfile, profile_page
from blogcrawl.processing.document import Document
from blogcrawl.processing.sampling import fit_template, order_candidates
from blogcrawl.processing.tasks import ExtractionConfig, extract_document_post
from blogcrawl.urls import compute_host_key

_NO_TEMPLATE_INTERVAL = 3


@dataclass(frozen=True, slots=True)
class LabelledDocument:
    """A page of a corpus. `blog_url` is set if the corpus has the whole blog, with its home page first."""

    document: Document
    is_post: bool | None  # None if unknown: such a page is still evidence about the others.
    blog_url: str | None = None


@dataclass(frozen=True, slots=True)
class PageExample:
    """A labelled page after extraction. It is picklable, and holds no HTML."""

    url: str
    site: str  # Cross-validation keeps the pages of a site in one fold.
    is_post: bool | None
    is_in_blog: bool
    in_sitemap: bool
    features: dict[str, float] = field(repr=False)
    profile: PageProfile = field(repr=False)
    link_texts: dict[int, str] = field(repr=False)  # By `hash_url` of the link's target.


def build_page_examples(pages: Iterable[LabelledDocument], model: str | None = None) -> Iterator[PageExample]:
    """Extract each page as a crawl does, with the `model` of that name or path, and yield its example.

    The pages of a blog must be consecutive. Only one blog is in memory at a time.
    """
    for blog_url, group in groupby(pages, lambda page: page.blog_url):
        config = ExtractionConfig(blog_url or "", model)
        blog_pages: Iterable[LabelledDocument] = group
        configs = [config]
        if blog_url:
            blog_pages = list(blog_pages)
            configs.append(_add_template(config, [page.document for page in blog_pages if page.is_post]))
        for index, page in enumerate(blog_pages):
            # A crawl extracts its sample without a template, and `extract` has none.
            post = extract_document_post(page.document, configs[-bool(index % _NO_TEMPLATE_INTERVAL)])
            yield PageExample(
                url=post.page.url or "",
                site=blog_url or compute_host_key(post.page.url or "") or f"page {index}",
                is_post=page.is_post,
                is_in_blog=blog_url is not None,
                in_sitemap=page.document.in_sitemap,
                features=post.assessment.features,
                profile=profile_page(post),
                link_texts={
                    target.url_hash: text[:60] for target, text in collect_site_links(post.page).texts.items()
                },
            )


def _add_template(config: ExtractionConfig, posts: Sequence[Document]) -> ExtractionConfig:
    update = fit_template(order_candidates(posts), config)
    return replace(config, templates=update.apply(config.templates)) if update else config
