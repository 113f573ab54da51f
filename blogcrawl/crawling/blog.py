"""One blog during a run: its stored state, its scope and its extraction settings."""

from dataclasses import replace

from blogcrawl.crawling.context import CrawlContext
from blogcrawl.crawling.discovery.scope import Scope
from blogcrawl.crawling.discovery.traps import TrapDetector
from blogcrawl.extraction.model import load_model
from blogcrawl.extraction.page_type.evidence import BlogEvidence, Decision
from blogcrawl.extraction.page_type.fetch_estimates import FetchKind, estimate_fetch_kind
from blogcrawl.extraction.page_type.url_features import compute_url_pattern
from blogcrawl.pipelines.base import run_task
from blogcrawl.processing.document import Document
from blogcrawl.processing.tasks import ExtractionConfig, PageResult, extract_page
from blogcrawl.sources.seeds import Seed
from blogcrawl.storage.blogs import load_blog, load_evidence, save_evidence
from blogcrawl.storage.corrections import load_corrections
from blogcrawl.storage.documents import DocumentStore, load_templates
from blogcrawl.storage.frontier import Frontier
from blogcrawl.storage.frontier_entry import FrontierEntry, UrlKind
from blogcrawl.storage.posts import PostRecord, count_posts
from blogcrawl.timestamps import format_timestamp
from blogcrawl.urls import compute_url_key

URL_KINDS = {
    FetchKind.POST: UrlKind.PAGE,
    FetchKind.PAGINATION: UrlKind.PAGINATION,
    FetchKind.LISTING: UrlKind.LISTING,
}


class Blog:
    """One blog during a run. Create it, and change its stored parts, only inside a transaction."""

    def __init__(self, context: CrawlContext, seed: Seed) -> None:
        self.context = context
        self.arguments = context.arguments
        self.database = context.database
        self.seed = seed
        self.record = load_blog(self.database, compute_url_key(seed.url), seed.url)
        self.scope = Scope(self.record.home_url or seed.url, seed.url)
        self.frontier = Frontier(self.database, self.record.id)
        self.documents = DocumentStore(self.database, self.record.id)
        self.traps = TrapDetector(self.record, self.compute_pattern)
        self.config = ExtractionConfig(
            self.record.url,
            context.crawler.settings.get("BLOGCRAWL_MODEL"),
            seed.selectors,
            optional_fields=self.arguments.optional_fields,
            corrections=load_corrections(self.database, compute_url_key(seed.url)),
            abridges_items=True,
        )
        self.is_corrected = bool(self.config.corrections) or load_model(
            self.config.model
        ).corrections.covers_blog(self.record.home_url or seed.url)
        self.evidence = BlogEvidence.from_bytes(load_evidence(self.database, self.record.id) or b"")
        self._page_type_model = load_model(self.config.model).page_type
        self.had_posts = count_posts(self.database, self.record.id) > 0
        self.results: dict[str, PageResult] = {}  # Of stored documents, by key, with the present `config`.
        self.set_templates(tuple(template.json for template in load_templates(self.database, self.record.id)))
        self.incomplete_results: dict[str, PageResult] = {}  # Of stored documents that need follow-ups.
        self.started_at = format_timestamp()
        self._has_selector_results = False
        self.is_serving_posts = False  # A post has been served since the last one was missing.
        self.abort_reason: str | None = None  # Set to end this blog's run as failed.
        self.possible_origin: PostRecord | None = None  # Of an unlisted blog that may have moved here.
        self.distinct_blog_ids: set[int] = set()  # Unlisted blogs that have not.

    @property
    def has_complete_sitemap(self) -> bool:
        """Whether every post found so far is in a sitemap, or is a recent one in the feed."""
        return self.record.has_sitemap and not self.record.has_sitemap_gaps

    async def extract(self, document: Document) -> PageResult:
        """Extract `document` with this blog's model, selectors and templates."""
        return await run_task(self.context.select_executor(document), extract_page, document, self.config)

    def estimate_kind(self, entry: FrontierEntry) -> UrlKind | None:
        """Return the estimated kind of the page of `entry`, or None if it has no content."""
        in_sitemap = entry.sitemap_lastmod is not None
        if in_sitemap and self.traps.has_post_pattern(entry):
            return UrlKind.PAGE
        kind = estimate_fetch_kind(
            self.evidence, entry.url, entry.link_text, self._page_type_model, in_sitemap
        )
        return URL_KINDS.get(kind)

    def classify(self, result: PageResult, document: Document) -> Decision:
        """Return the final decision whether the page of `result` is a post."""
        return self.evidence.classify(result.profile, self._page_type_model, document.in_sitemap, final=True)

    def save_evidence(self) -> None:
        """Write `evidence` to the state."""
        save_evidence(self.database, self.record.id, self.evidence.to_bytes())

    def set_home(self, url: str) -> None:
        """Make `url` the home page, which defines the scope."""
        self.record.home_url = url
        self.scope = Scope(url, self.seed.url)

    def set_templates(self, templates: tuple[str, ...]) -> None:
        """Use `templates` from now on. Pages are no longer split if the sample showed no need."""
        self.config = replace(
            self.config,
            templates=templates,
            has_shared_pages=self.record.has_shared_pages,
            splits_pages=self.record.has_shared_pages or not templates,
        )
        self.results.clear()

    def record_unmatched_selectors(self, selectors: tuple[str, ...]) -> None:
        """Keep in the record the selectors that have matched on no post of this run."""
        previous = self.record.unmatched_selectors if self._has_selector_results else selectors
        self.record.unmatched_selectors = [selector for selector in previous if selector in selectors]
        self._has_selector_results = True

    def mark_visited(self, entry: FrontierEntry) -> None:
        """Record in `entry` that this run has visited it."""
        entry.visited_run = self.record.run_number

    def is_outdated(self, entry: FrontierEntry) -> bool:
        """Return whether the last download of `entry` was in an earlier run."""
        return 0 < entry.downloaded_at < self.record.started_at

    def is_visited(self, entry: FrontierEntry) -> bool:
        """Return whether this run has visited `entry`."""
        return entry.visited_run == self.record.run_number

    def may_have_post_at(self, key: str) -> bool:
        """Return whether `key`, outside the scope, may be a post, as /2020/05/spring/ is for /blog/."""
        return key.startswith("/") and self.compute_pattern(key) in self.record.outside_patterns

    def compute_pattern(self, key: str) -> str:
        """Return a value that is equal for the keys of pages of the same type."""
        return compute_url_pattern(f"{self.scope.origin}/{self.scope.get_relative_path(key)}")
