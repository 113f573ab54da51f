"""Post-or-not decisions on whole sites whose structure the training data has few examples of."""

from dataclasses import replace
from datetime import date, timedelta

import pytest
from page_type_blog import SITE, build_document, generate_text

from blogcrawl.processing.blog import extract_blog
from blogcrawl.processing.tasks import ExtractionConfig

THEMES = {
    "bare": "<title>{title}</title><p>{menu}</p><h1>{title}</h1>{date}{body}<hr><p>Made by hand</p>",
    "semantic": "<title>{title} | Kiln</title><header><nav>{menu}</nav></header><main><article>"
    '<h1>{title}</h1>{date}<div class="content">{body}</div></article></main><footer>© 2024 Kiln</footer>',
    "open graph": '<title>{title} - Kiln</title><meta property="og:type" content="article">'
    '<div class="menu">{menu}</div><div class="post"><h1 class="post-title">{title}</h1>'
    '<div class="post-meta">{date}</div><div class="post-content">{body}</div></div>',
}


class Site:
    """Builds the pages of one site in one theme, and records which of them are posts."""

    def __init__(self, theme, has_feed):
        self.theme, self.has_feed = theme, has_feed
        self.pages, self.menu, self.post_urls = [], {"/": "Home"}, set()

    def add_page(self, path, title, body=None, *, date_html="", in_menu=False, in_feed=False):
        body = body or "".join(f"<p>{generate_text(f'{path} {index}')}.</p>" for index in range(3))
        self.pages.append((path, {"title": title, "date": date_html, "body": body}, in_feed))
        self.menu |= {path: title} if in_menu else {}

    def add_section(self, path, title, permalink, count, *, is_blog=True, is_dated=True, body=None):
        """Add `count` pages, and a page at `path` that lists them."""
        items = []
        for number in range(count):
            heading = generate_text(f"{permalink} {number}", 2 + number % 4)
            day = date(2024, 5, 1) - timedelta(days=17 * number)
            page_path = permalink.format(slug=heading.lower().replace(" ", "-"), day=day, number=number + 1)
            date_html = f'<time datetime="{day}">{day:%B %d, %Y}</time>' * is_dated
            page_body = body and body.format(number=number, text=generate_text(heading, 9))
            in_feed = is_blog and self.has_feed and number < 10
            self.add_page(page_path, heading, page_body, date_html=date_html, in_feed=in_feed)
            self.post_urls |= {SITE + page_path} if is_blog else set()
            items.append(f'<li><a href="{page_path}">{heading}</a> {date_html}</li>')
        self.add_page(path, title, f"<ul>{''.join(items)}</ul>", in_menu=path != "/")

    def build_documents(self):
        menu = " ".join(f'<a href="{path}">{title}</a>' for path, title in self.menu.items())
        documents = [
            build_document(path, THEMES[self.theme].format(menu=menu, **values), in_feed=in_feed)
            for path, values, in_feed in self.pages
        ]
        return [replace(document, in_sitemap=self.has_feed) for document in documents]


def add_one_post(site):
    site.add_section("/", "Kiln", "/posts/{slug}/", 1)
    site.add_page("/about/", "About", in_menu=True)


def add_three_posts_and_static_pages(site):
    site.add_section("/", "Kiln", "/{slug}/", 3)
    for title in ("About", "Studio", "Opening hours", "Commissions"):
        site.add_page(f"/{title.lower().replace(' ', '-')}/", title, in_menu=True)


def add_undated_essays(site):
    site.add_section("/", "Kiln", "/{slug}.html", 14, is_dated=False)
    site.add_page("/contact.html", "Contact", "<p>Write to me at the studio.</p>", in_menu=True)


def add_photo_posts(site):
    site.add_section("/", "Kiln", "/photo/{number}/", 14, body='<p><img src="/{number}.jpg" width="900"></p>')
    site.add_page("/about/", "About", in_menu=True)


def add_one_line_notes(site):
    site.add_section("/", "Kiln", "/posts/{slug}/", 12)
    site.add_section("/notes/", "Notes", "/notes/{day:%Y%m%d}/", 14, body="<p>{text}.</p>")


def add_blog_in_company_site(site):
    site.add_page("/", "Kiln")
    site.add_section("/blog/", "Blog", "/blog/{slug}/", 6)
    site.add_section("/solutions/", "Solutions", "/solutions/{slug}/", 12, is_blog=False, is_dated=False)
    site.add_page("/pricing/", "Pricing", in_menu=True)


def add_language_sections(site):
    site.add_section("/", "Kiln", "/posts/{slug}/", 12)
    site.add_page("/about/", "About", in_menu=True)
    site.has_feed = False
    site.add_section("/fi/", "Suomeksi", "/fi/kirjoitukset/{slug}/", 4)
    site.add_page("/fi/tietoa/", "Tietoa", in_menu=True)


def add_digital_garden(site):
    body = '<p>{text}, and <a href="/garden/">other notes</a> say more.</p><p>So {text}.</p>'
    site.add_section("/garden/", "Garden", "/garden/{slug}", 20, is_dated=False, body=body)
    site.add_page("/", "Kiln")
    site.add_page("/now", "Now", in_menu=True)


def add_documentation_beside_blog(site):
    site.add_page("/", "Kiln")
    site.add_section("/blog/", "Blog", "/blog/{day:%Y/%m/%d}/{slug}", 4)
    site.add_section("/docs/", "Docs", "/docs/guide/{slug}", 25, is_blog=False, is_dated=False)


def add_sidebar_of_every_post(site):
    site.add_section("/", "Kiln", "/posts/{slug}/", 6)
    site.menu |= {path: values["title"] for path, values, _ in site.pages}
    site.add_page("/about/", "About", in_menu=True)


def add_feed_of_every_page(site):
    site.add_section("/", "Kiln", "/posts/{slug}/", 12)
    for title in ("About", "Studio", "Comment policy"):
        path = f"/{title.lower().replace(' ', '-')}/"
        site.add_page(path, title, in_menu=True, in_feed=site.has_feed)


@pytest.mark.parametrize("has_feed", [True, False], ids=["feed", "no feed"])
@pytest.mark.parametrize("theme", THEMES)
@pytest.mark.parametrize(
    "add_pages",
    [
        add_one_post,
        add_three_posts_and_static_pages,
        add_undated_essays,
        add_photo_posts,
        add_one_line_notes,
        add_blog_in_company_site,
        add_language_sections,
        add_digital_garden,
        add_documentation_beside_blog,
        add_sidebar_of_every_post,
        add_feed_of_every_page,
    ],
)
def test_site_gives_exactly_its_posts(add_pages, theme, has_feed):
    site = Site(theme, has_feed)
    add_pages(site)
    results = extract_blog(site.build_documents(), ExtractionConfig(SITE))
    assert {result.item["url"] for result in results if not result.rejection} == site.post_urls
