"""Posts that are not one page each, and pages that restrict or misdirect the crawl."""

from dataclasses import replace

from blog_server import NOT_FOUND, make_post, redirect


def split_post(site, path, page_paths):
    """Serve the post at `path` as one page for each two paragraphs."""
    post = site.posts[path]
    post.paragraphs += make_post(77).paragraphs[:2]
    paths = [path, *page_paths]
    pager = " ".join(f'<a href="{other}">{number}</a>' for number, other in enumerate(paths, 1))
    for index, page_path in enumerate(paths):
        html = site.render_post(replace(post, paragraphs=post.paragraphs[2 * index : 2 * index + 2]))
        site.routes[page_path] = (
            200,
            {},
            html.replace("</article>", f'<div class="page-links">Pages: {pager}</div></article>'),
        )


def test_post_on_several_pages_gives_one_whole_item(blog, cli_runner):
    site = blog(6, feed=False)
    split_post(site, "/posts/walk-1/", ["/posts/walk-1/2/", "/posts/walk-1/3/"])
    split_post(site, "/posts/walk-2/", ["/posts/walk-2/?page=2", "/posts/walk-2/?page=3"])
    last_page, site.routes["/posts/walk-2/?page=3"] = site.routes["/posts/walk-2/?page=3"], (503, {}, "")
    cli_runner.crawl(site)
    assert len(cli_runner.read_items()) == 5
    site.routes["/posts/walk-2/?page=3"] = last_page
    cli_runner.crawl(site, "-a", "full=true")
    assert (cli_runner.read_corpus(), len(cli_runner.read_items())) == (site.corpus, 6)


def test_several_posts_on_a_page_give_an_item_each_with_a_stable_id(blog, cli_runner):
    site, posts = blog(0, feed=False, sitemap=False), [make_post(number) for number in range(1, 8)]

    def build_page(page_posts):
        articles = "".join(
            f'<article id="n{post.published.day}"><h2>{post.title}</h2>'
            f"<time>{post.published:%d %B %Y}</time>{post.html}</article>"
            for post in reversed(page_posts)
        )
        return 200, {}, site.render_page("Diary", articles + '<a href="/older.html">Older entries</a>')

    site.routes = {"/": build_page(posts[3:6]), "/older.html": build_page(posts[:3])}
    cli_runner.crawl(site)
    site.routes = {"/": build_page(posts[4:]), "/older.html": build_page(posts[:4])}
    for arguments in ([], ["-a", "full=true"]):
        cli_runner.crawl(site, *arguments)
        items = sorted(
            (item["title"], item["text"], item["url"].partition("#")[2]) for item in cli_runner.read_items()
        )
        assert items == [(post.title, post.text, f"n{post.published.day}") for post in posts]


def test_robots_directive_applies_only_if_it_names_this_crawler(blog, cli_runner):
    site = blog(5)
    site.posts["/posts/walk-1/"].head = '<meta name="blogcrawl" content="none">'
    for number, value in ((2, "blogcrawl: noindex"), (3, "otherbot: none"), (4, "noindex")):
        path = f"/posts/walk-{number}/"
        site.routes[path] = 200, {"X-Robots-Tag": value}, site.respond(path)[2]
    cli_runner.crawl(site)
    assert cli_runner.read_urls() == site.post_urls[2:]


def test_selector_that_matches_nothing_gives_a_warning(blog, cli_runner):
    site = blog(3)
    (cli_runner.directory / "list.csv").write_text(f"url,body_selector\n{site.home},.absent\n")
    assert "matched nothing" in cli_runner.crawl(site, "-a", "seeds=list.csv").stderr
    assert ".absent" in cli_runner.read_status()[site.home]["warnings"][0]


def test_tag_page_that_shows_one_whole_post_does_not_replace_it(blog, cli_runner):
    site = blog(12, feed=False, sitemap=False)
    site.routes["/tag_rivers.html"] = site.respond("/posts/walk-1/")
    site.sidebar = '<a href="/tag_rivers.html">Rivers</a>'
    cli_runner.crawl(site)
    assert cli_runner.read_urls() == site.post_urls


def test_page_of_dated_sections_is_not_split_on_a_blog_of_ordinary_posts(blog, cli_runner):
    site = blog(8, feed=False)
    sections = "".join(
        f'<article id="q{post.published.day}"><h2>{post.title}</h2>'
        f"<time>{post.published:%d %B %Y}</time>{post.html}</article>"
        for post in map(make_post, (50, 51, 52))
    )
    site.routes[site.publish("/posts/some-quotes/").path] = 200, {}, site.render_page("Quotes", sections)
    cli_runner.crawl(site)
    assert len(cli_runner.read_items()) in (8, 9)
    assert not [url for url in cli_runner.read_urls() if "#" in url]


def test_post_reached_again_through_a_feed_alias_is_written_once(blog, cli_runner):
    site, alias = blog(30), blog(0)
    second_page = site.render_feed(site.list_newest_posts()[5:]).replace(
        f"{site.url}/posts", f"{alias.url}/posts"
    )
    second_page = second_page.replace("<pubDate>", "<author>Ada Lovelace</author><pubDate>")
    next_link = '<link xmlns="http://www.w3.org/2005/Atom" rel="next" href="/feed.xml?p=2"/>'
    site.routes["/feed.xml"] = 200, {}, site.render_feed(site.list_newest_posts()[:5], next_link)
    site.routes["/feed.xml?p=2"] = 200, {}, second_page
    alias.fallback = lambda path: redirect(site.url + path) if "/posts/" in path else NOT_FOUND
    cli_runner.crawl(site)
    assert cli_runner.read_urls() == site.post_urls
