"""Static site generators. Each `build_` function writes sources in `directory`, and pages in its public/."""

import json
import shutil
from pathlib import Path

from .posts import Entry
from .site import Site, run_offline, write_file

HEXO_PLUGINS = [
    *(f"hexo-renderer-{name}" for name in ("marked", "ejs", "pug", "stylus", "inferno")),
    *(f"hexo-generator-{name}" for name in ("index", "archive", "tag", "category")),
    *("hexo-wordcount", "hexo-symbols-count-time"),
]


def format_post(entry: Entry, heading: str = "", **fields) -> str:
    fields = {"title": entry.title, "date": entry.date, "tags": entry.tags} | fields
    lines = [
        f"{key}: {value if key == 'date' else json.dumps(value, ensure_ascii=False)}"
        for key, value in fields.items()
        if value is not None
    ]
    return "\n".join(["---", *lines, "---", heading, "", entry.markdown, ""])


def format_page(page: Entry, heading: str = "", **fields) -> str:
    return format_post(page, heading, date=None, tags=None, **fields)


def write_config(path: Path, **settings) -> None:
    if path.suffix == ".py":
        write_file(path, "".join(f"{key} = {value!r}\n" for key, value in settings.items()))
    else:
        write_file(path, json.dumps(settings, ensure_ascii=False))  # JSON is YAML too.


def build_hexo(site: Site, directory: Path, tools: Path) -> None:
    # Hexo loads the plugins that package.json names.
    plugins = HEXO_PLUGINS + [
        f"hexo-generator-{name}" for name in ("feed", "sitemap") if site.has_option(name)
    ]
    write_config(directory / "package.json", hexo={"version": "8"}, dependencies=dict.fromkeys(plugins, "*"))
    (directory / "node_modules").symlink_to(tools / "node_modules")
    for example in sorted(directory.glob(f"node_modules/hexo-theme-{site.theme}/*example*.yml"))[:1]:
        shutil.copy(example, directory / f"_config.{site.theme}.yml")  # Some themes have no defaults.
    write_config(
        directory / "_config.yml", title=site.title, author=site.author, url=site.url, theme=site.theme,
        language={"zh": "zh-CN"}.get(site.language, site.language), timezone="UTC", per_page=6,
        permalink=":year/:month/:day/:title/" if site.has_option("dated") else ":title/",
    )  # fmt: skip
    for post in site.posts:
        write_file(directory / f"source/_posts/{post.slug}.md", format_post(post, categories=post.tags[:1]))
    for page in site.pages:
        write_file(directory / f"source/{page.slug}/index.md", format_post(page))
    run_offline(directory, "node_modules/.bin/hexo", "generate")


def build_jekyll(site: Site, directory: Path, tools: Path) -> None:
    plugins = ["paginate", "seo-tag", "archives", "feed", *filter(site.has_option, ["sitemap"])]
    if packaged := next(tools.glob(f"node_modules/jekyll-theme-{site.theme}"), None):
        # Its Turkish locale is YAML that current Ruby rejects.
        ignored = shutil.ignore_patterns("_posts", "_plugins", "_tabs", "Gemfile", "assets", "*.md", "tr-*")
        shutil.copytree(packaged, directory, ignore=ignored, dirs_exist_ok=True)
    else:
        write_file(directory / "index.html", "---\nlayout: home\n---\n")
    write_config(
        directory / "_config.yml", title=site.title, author=site.author, url=site.url, lang=site.language,
        plugins=[f"jekyll-{name}" for name in plugins], paginate=6, social={"name": site.author, "links": []},
        permalink="date" if site.has_option("dated") else "/posts/:title/", timezone="UTC",
        **{} if packaged else {"theme": site.theme},
    )  # fmt: skip
    for post in site.posts:
        write_file(directory / f"_posts/{post.date:%F}-{post.slug}.md", format_post(post, layout="post"))
    for page in site.pages:
        write_file(directory / f"{page.slug}.md", format_page(page, layout="page"))
    run_offline(directory, "jekyll", "build", "--destination", "public")


def build_pelican(site: Site, directory: Path, tools: Path) -> None:
    packaged = next(tools.glob(f"venv/lib/*/*/pelican/themes/{site.theme}"), None)
    theme = packaged or next(tools.glob(f"venv/lib/*/*/pelican_{site.theme}_theme/theme"))
    path = "{date:%Y}/{date:%m}/{slug}.html" if site.has_option("dated") else "{slug}.html"
    write_config(
        directory / "pelicanconf.py", SITENAME=site.title, AUTHOR=site.author, SITEURL=site.url,
        TIMEZONE="UTC", THEME=str(theme), DEFAULT_LANG=site.language, DEFAULT_PAGINATION=6,
        FEED_ALL_ATOM="feed.xml" if site.has_option("feed") else None,
        CATEGORY_FEED_ATOM=None, AUTHOR_FEED_ATOM=None, AUTHOR_FEED_RSS=None,
        PLUGINS=list(filter(site.has_option, ["sitemap"])), ARTICLE_URL=path, ARTICLE_SAVE_AS=path,
        CC_LICENSE={"name": "Attribution", "version": "4.0", "slug": "by"},
    )  # fmt: skip
    for entry in site.posts + site.pages:
        head = f"Title: {entry.title}\nSlug: {entry.slug}\n"
        head += f"Date: {entry.date}\nTags: {', '.join(entry.tags)}\n" if entry.tags else ""
        write_file(
            directory / f"content/{'' if entry.tags else 'pages'}/{entry.slug}.md",
            f"{head}\n{entry.markdown}",
        )
    run_offline(directory, tools / "venv/bin/pelican", "content", "--output", "public")


def build_nikola(site: Site, directory: Path, tools: Path) -> None:
    write_config(
        directory / "conf.py", BLOG_TITLE=site.title, BLOG_AUTHOR=site.author, SITE_URL=site.url + "/",
        BLOG_EMAIL="", BLOG_DESCRIPTION="", THEME=site.theme, DEFAULT_LANG=site.language, TIMEZONE="UTC",
        POSTS=[("posts/*.md", "posts", "post.tmpl")], PAGES=[("pages/*.md", "", "page.tmpl")],
        COMPILERS={"markdown": [".md"]}, OUTPUT_FOLDER="public", COMMENT_SYSTEM="", COPY_SOURCES=False,
        NAVIGATION_LINKS={site.language: [(f"/{page.slug}/", page.title) for page in site.pages]},
        GENERATE_RSS=site.has_option("feed"), INDEX_DISPLAY_POST_COUNT=6,
        DISABLED_PLUGINS=[] if site.has_option("sitemap") else ["sitemap", "robots"],
    )  # fmt: skip
    for entry in site.posts + site.pages:
        write_file(directory / ("posts" if entry.tags else "pages") / f"{entry.slug}.md", format_post(entry))
    run_offline(directory, tools / "venv/bin/nikola", "build")


def build_mkdocs(site: Site, directory: Path, tools: Path) -> None:
    write_config(
        directory / "mkdocs.yml", site_name=site.title, site_url=site.url, site_dir="public",
        theme={"name": site.theme, "language": site.language}, markdown_extensions=["codehilite"],
        plugins=[{"blog": {"blog_dir": ".", "pagination_per_page": 6}}, "tags"],
    )  # fmt: skip
    author = {"name": site.author, "description": site.title, "avatar": "https://pictures.example/me.jpg"}
    write_config(directory / "docs/.authors.yml", authors={"me": author})
    for post in site.posts:
        source = format_post(post, f"# {post.title}", slug=post.slug, authors=["me"])
        write_file(directory / f"docs/posts/{post.slug}.md", source)
    for page in site.pages:
        write_file(directory / f"docs/{page.slug}.md", format_page(page))
    run_offline(directory, tools / "venv/bin/mkdocs", "build")


def build_ablog(site: Site, directory: Path, tools: Path) -> None:
    write_config(
        directory / "source/conf.py", project=site.title, author=site.author, language=site.language,
        extensions=["ablog", "myst_parser"], html_theme=site.theme, html_copy_source=False,
        blog_baseurl=site.url if site.has_option("feed") else "", blog_title=site.title,
        html_sidebars={"**": [f"ablog/{name}.html" for name in ("postcard", "recentposts", "archives")]},
    )  # fmt: skip
    menu = "\n".join(page.slug for page in site.pages)
    write_file(
        directory / "source/index.md", f"# {site.title}\n```{{postlist}}\n```\n```{{toctree}}\n{menu}\n```"
    )
    for post in site.posts:
        fields = {"blogpost": True, "author": site.author, "date": f"{post.date:%b %d, %Y}"}
        source = format_post(post, f"# {post.title}", tags=", ".join(post.tags), **fields)
        write_file(directory / f"source/posts/{post.slug}.md", source)
    for page in site.pages:
        write_file(directory / f"source/{page.slug}.md", format_page(page, f"# {page.title}"))
    run_offline(directory, tools / "venv/bin/sphinx-build", "-b", "dirhtml", "source", "public")
