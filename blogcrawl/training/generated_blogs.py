"""Generates small, plain blogs with the kinds of page that the saved blogs lack, for the page type model.

Static copies have no endless calendars and no notices that a server repeats at many URLs. Few of them have
only one or two posts, posts of one photo or line, or a manual that is larger than the blog.
"""

import random
from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any

BLOG_COUNT = 24
WORDS = """harbour lantern meadow kettle orchard winter bridge letter engine garden window market valley
paper mended crossed watched carried opened followed quiet early broken narrow yellow distant the a of
and in we""".split()
PERMALINKS = (
    "/posts/{slug}/",
    "/{slug}.html",
    "/{word}.html",
    "/{day:%Y/%m}/{slug}/",
    "/notes/{number}",
    "/?p={number}",
)
DATES = ('<time datetime="{0}">{0:%d %B %Y}</time>', '<p class="date">{0}</p>', "<p>{0:%B %d, %Y}</p>", "")
DAY_PATHS = ("/calendar/{0}", "/events?day={0}", "/{0:%Y/%m/%d}/", "/agenda/{0:%Y%m%d}/", "/day/{0}/")
DAY_TEXTS = (
    "No events on {0}.",
    "There is nothing in the calendar for {0:%A, %d %B %Y}. Please choose another day.",
    "{0:%d.%m.%Y}: keine Termine.",
)
SECTION_PATHS = ("/docs/", "/handbook/start/", "/what-we-do/", "/projects/", "/kurse/")
TAG_PATHS = ("/tag-{0}.html", "/tag_{0}.html", "/tags/{0}/", "/category-{0}/", "")
NOTICES = (
    ("Coming soon", "This page is being written. Please come back later."),
    ("Niet beschikbaar", "Deze inhoud is op dit moment niet beschikbaar. Probeer het later opnieuw."),
    ("Moved", "This part of the site has closed. Thank you to everybody who read it over the years."),
)


class GeneratedBlog:
    """One blog, whose conventions are chosen by `seed`."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.url = f"https://generated-{seed}.example"
        self.has_classes, self.has_metadata, self.has_index = (self.random.random() < 0.6 for _ in range(3))
        self.menu_paths = self.random.sample(["/about/", "/elsewhere/", "/my-bicycles/", "/who.html"], 2)
        self.date_format = self.random.choice(DATES)
        # Only its lack of dates distinguishes a section of static pages from posts.
        has_section = bool(self.date_format) and self.random.random() < 0.6
        self.section_path = self.random.choice(SECTION_PATHS) if has_section else None
        self.short_post_share = self.random.choice([0, 0, 0.3, 1])

    def build_records(self) -> Iterator[dict[str, Any]]:
        """Yield a corpus record for each page, with the home page first."""
        permalink, posts = self.random.choice(PERMALINKS), {}
        for number in range(self.random.choice([2, 4, 8, 15, 25])):
            title, day = self._write_words(2, 6), date(2024, 6, 1) - timedelta(days=9 * number)
            posts[_format_path(permalink, title, number + 1, day)] = title, day
        items = [f'<li><a href="{path}">{title}</a></li>' for path, (title, _) in posts.items()]
        for start in range(0, len(items), 8):
            older = f'<a href="/page/{start // 8 + 2}/">Older</a>' * (start + 8 < len(items))
            path = f"/page/{start // 8 + 1}/" if start else "/"
            yield self._build_record(path, "Notes", f"<ul>{''.join(items[start : start + 8])}</ul>{older}")
        tag_path = self.random.choice(TAG_PATHS)
        for number, (path, (title, day)) in enumerate(posts.items()):
            is_short = self.random.random() < self.short_post_share
            paragraphs = [self._write_words(3, 15)] if is_short else self._write_paragraphs()
            photo = f'<img src="/{number}.jpg" width="800">' * (is_short and number % 2)
            html = self._render_article(title, self.date_format.format(day), [photo] if photo else paragraphs)
            record = self._build_record(path, title, html, is_post=True) | {"in_sitemap": self.has_index}
            record |= {"title": title, "text": "" if photo else "\n\n".join(paragraphs)}
            yield record | ({"entry": {"title": title, "html": ""}} if self.has_index and number < 5 else {})
            if tag_path and number < 6:  # The page of a tag that only this post has shows all of it.
                linked_html = html.replace(f"<h1>{title}", f'<h1><a href="{path}">{title}</a>')
                yield self._build_record(tag_path.format(WORDS[number]), "Notes", linked_html)
        for path in self.menu_paths[: 1 + bool(self.date_format)]:
            title = path.strip("/").removesuffix(".html").replace("-", " ").capitalize()
            yield self._build_record(path, title, self._render_article(title, "", self._write_paragraphs()))
        yield from self._build_section()
        yield from self._build_calendar()
        yield from self._build_notices(permalink)

    def _build_section(self) -> Iterator[dict[str, Any]]:
        if not self.section_path:
            return
        titles = [self._write_words(1, 5) for _ in range(self.random.choice([4, 12, 30]))]
        paths = {self.section_path + title.lower().replace(" ", "-"): title for title in titles}
        items = "".join(f'<li><a href="{path}">{title}</a></li>' for path, title in paths.items())
        yield self._build_record(self.section_path, "Contents", f"<ul>{items}</ul>")
        for path, title in paths.items():
            html = self._render_article(title, "", self._write_paragraphs())
            yield self._build_record(path, title, html) | {"in_sitemap": self.has_index}

    def _build_calendar(self) -> Iterator[dict[str, Any]]:
        path, text = self.random.choice(DAY_PATHS), self.random.choice(DAY_TEXTS)
        title = self.random.choice(["Events on {0}", "{0:%d %B %Y}", "Calendar"])
        for offset in range(self.random.choice([0, 3, 25])):
            day = date(2024, 6, 20) + timedelta(days=offset)
            links = "".join(
                f'<a href="{path.format(day + timedelta(days=step))}">{step:+}</a>' for step in (-1, 1)
            )
            html = f"<h1>{title.format(day)}</h1>{DATES[0].format(day)}<p>{text.format(day)}</p>{links}"
            yield self._build_record(
                path.format(day), title.format(day), f'<div class="calendar">{html}</div>'
            )

    def _build_notices(self, permalink: str) -> Iterator[dict[str, Any]]:
        title, text = self.random.choice(NOTICES)
        has_frame = self.random.random() < 0.5
        for number in range(self.random.choice([1, 4])):
            path = _format_path(permalink, f"x{self._write_words(2, 4)}", 100 + number, date(2023, 1, 1))
            record = self._build_record(path, title, html := f"<h1>{title}</h1><p>{text}</p>")
            yield record | {"in_sitemap": self.has_index} | ({} if has_frame else {"html": html})

    def _render_article(self, title: str, byline: str, paragraphs: list[str]) -> str:
        body = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
        if self.has_classes:
            return (
                f'<article class="post"><h1>{title}</h1>{byline}<div class="content">{body}</div></article>'
            )
        return f"<h1>{title}</h1>{byline}{body}"

    def _build_record(self, path: str, title: str, main: str, *, is_post: bool = False) -> dict[str, Any]:
        head = '<meta property="og:type" content="article">' * (is_post and self.has_metadata)
        menu = "".join(
            f'<a href="{link}">{link.strip("/") or "home"}</a> '
            for link in filter(None, ["/", *self.menu_paths, self.section_path])
        )
        html = f"<title>{title} | Notebook</title>{head}<nav>{menu}</nav><main>{main}</main>"
        kind = "article" if is_post else "other"
        return {
            "id": self.url + path,
            "url": self.url + path,
            "blog": f"{self.url}/",
            "kind": kind,
            "html": html,
        }

    def _write_words(self, min_count: int, max_count: int) -> str:
        return " ".join(self.random.choices(WORDS, k=self.random.randint(min_count, max_count))).capitalize()

    def _write_paragraphs(self) -> list[str]:
        return [f"{self._write_words(15, 70)}." for _ in range(self.random.randint(1, 6))]


def _format_path(permalink: str, title: str, number: int, day: date) -> str:
    words = title.lower().split()
    return permalink.format(slug="-".join(words), word=words[0], number=number, day=day)


def build_generated_records() -> Iterator[dict[str, Any]]:
    """Yield the corpus records of BLOG_COUNT blogs. They are the same in every call."""
    for seed in range(BLOG_COUNT):
        yield from GeneratedBlog(seed).build_records()
