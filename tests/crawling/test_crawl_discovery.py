"""Finding every post once. Blogs that need no second run share a crawl, to keep the suite quick."""

import gzip
import itertools
import random
import re

from blog_server import NOT_FOUND, make_post, redirect

XML = {"Content-Type": "application/xml"}
BARE = {"feed": False, "sitemap": False, "paging": False}


def build_sitemap_index(*urls):
    return f"<sitemapindex>{''.join(f'<sitemap><loc>{url}</loc></sitemap>' for url in urls)}</sitemapindex>"


def test_item_has_the_fields_of_its_post(blog, cli_runner):
    site = blog(3)
    cli_runner.crawl(site, "-a", "markdown=true")
    item = next(item for item in cli_runner.read_items() if item["url"].endswith("/walk-2/"))
    post = site.posts["/posts/walk-2/"]
    assert (item["title"], item["text"], item["markdown"].strip()) == (post.title, post.text, post.text)
    assert (item["blog"], item["revision"], item["language"]) == (site.home, 1, "en")
    assert item["published"].startswith("2020-01-03")
    assert {"id", "fetched_at", "content_hash", "fingerprint", "confidence", "author"} < set(item)


def test_every_discovery_route_finds_each_post_once(blog, cli_runner):
    by_sitemap, by_paging = blog(23, feed=False, paging=False), blog(23, feed=False, sitemap=False)

    by_feed = blog(15, sitemap=False, paging=False)
    for page in range(3):
        following = f'<link xmlns="http://www.w3.org/2005/Atom" rel="next" href="/feed.xml?p={page + 1}"/>'
        body = by_feed.render_feed(by_feed.list_newest_posts()[page * 5 : page * 5 + 5], following)
        by_feed.routes[f"/feed.xml?p={page}" if page else "/feed.xml"] = (200, XML, body)

    by_previous_links = blog(23, **BARE)
    for newer, older in itertools.pairwise(by_previous_links.list_newest_posts()):
        newer.footer = f'<a href="{older.path}">Older</a>'

    half_mapped = blog(120)
    half_mapped.routes["/sitemap.xml"] = (
        200,
        XML,
        half_mapped.render_sitemap(half_mapped.list_newest_posts()[:100]),
    )

    nested, external_site = blog(9, **BARE), blog(0)
    nested.routes["/robots.txt"] = (200, {}, f"Sitemap: {external_site.url}/maps.xml")
    external_site.routes["/maps.xml"] = (
        200,
        {},
        build_sitemap_index(f"{nested.url}/inner.xml", f"{external_site.url}/maps.xml"),
    )
    nested.routes["/inner.xml"] = (200, XML, build_sitemap_index("/all.xml.gz", "/tag-sitemap.xml"))
    nested.routes["/all.xml.gz"] = (
        200,
        {},
        gzip.compress(nested.render_sitemap(nested.list_newest_posts()).encode()),
    )

    misnamed = blog(9, **BARE)
    wrong_host = misnamed.render_sitemap(misnamed.list_newest_posts()).replace(
        misnamed.url, external_site.url
    )
    misnamed.routes["/sitemap.xml"] = (200, XML, wrong_host)

    catch_all_html = blog(9, feed=False, sitemap=False)
    catch_all_html.fallback = lambda path: (200, {}, catch_all_html.render_listing(1))

    listing_like = blog(0, feed=False, sitemap=False)
    for number in range(140):
        listing_like.publish(f"/category/walks/walk-{number}/")

    about_feeds = blog(3)
    about_feeds.publish("/rss/")

    framed = blog(0, **BARE)
    pages = [framed.publish(f"/index.php?page=walk-{number}").path for number in range(4)]
    framed.routes["/"] = (200, {}, '<frameset><frame src="menu.html"></frameset>')
    framed.routes["/menu.html"] = (200, XML, f'<?xml version="1.0"?>{framed.render_links(pages)}')

    sites = [by_sitemap, by_paging, by_feed, by_previous_links, half_mapped, nested, misnamed]
    sites += [catch_all_html, listing_like, framed, about_feeds]
    cli_runner.crawl([*sites, f"{external_site.url}/empty/"])
    for site in sites:
        assert cli_runner.read_urls(site) == site.post_urls
        assert sorted(site.requested_posts()) == sorted(site.posts)
    assert "/tag-sitemap.xml" not in nested.requests
    statuses = cli_runner.read_status()
    assert statuses[by_sitemap.home]["discovered_by"] == {"sitemap": 23}
    assert statuses[by_feed.home]["discovered_by"] == {"feed": 15}


def test_url_variants_and_copies_give_one_item(blog, cli_runner):
    variants = blog(4, **BARE)
    suffixes = ["?replytocom=5", "?share=x", "?showComment=1", "?m=1", "amp/", "?utm_source=a", "index.html"]
    suffixes += ["?view=wide", "#top", "reader/"]
    variants.sidebar = "".join(f'<a href="{path}{end}">.</a>' for path in variants.posts for end in suffixes)
    variants.fallback = lambda path: (
        variants.respond(m[0]) if (m := re.match(r"/posts/[^/]+/", path)) else NOT_FOUND
    )

    by_number = blog(0, **BARE)
    for path in ("/?p=1", "/?p=2", "/show.php?id=7", "/show.php?id=8", "/on-package.json/"):
        by_number.publish(path)

    all_name_home, all_name_one = blog(4, **BARE), blog(4, **BARE)
    for site, canonical in ((all_name_home, "/"), (all_name_one, "/posts/walk-1/")):
        for post in site.posts.values():
            post.head = f'<link rel="canonical" href="{canonical}">'

    lite_version = blog(3, **BARE)
    copy = make_post(1)
    copy.head, copy.paragraphs = '<link rel="canonical" href="/posts/walk-1/">', copy.paragraphs[:-1]
    lite_version.routes["/a-copy/"] = (200, {}, lite_version.render_post(copy))
    lite_version.routes["/"] = (200, {}, lite_version.render_links(["/a-copy/", *lite_version.posts]))

    short_links = blog(3)
    short_links.sidebar = '<a href="/?p=1">.</a><a href="/posts/walk-2">.</a>'
    short_links.routes["/?p=1"] = redirect("/posts/walk-1/")

    sites = [variants, by_number, all_name_home, all_name_one, lite_version, short_links]
    cli_runner.crawl(sites)
    for site in sites:
        assert cli_runner.read_urls(site) == site.post_urls
    assert not [path for path in variants.requests if re.search("replytocom|share|utm|m=1|amp|index.h", path)]


def test_links_and_redirects_stay_within_the_scope(blog, cli_runner):
    other_site = blog(3)
    in_directory = blog(3, path_prefix="/alice")
    in_directory.sidebar = (
        f'<a href="/bob/a-post/">.</a><a href="/alice-2/">.</a><a href="{other_site.home}">.</a>'
    )
    in_directory.sidebar += (
        '<a href="/alice/out/">.</a><a href="file:///etc/hostname">.</a><a href="http://[">.</a>'
    )
    in_directory.routes["/alice/out/"] = redirect(f"{other_site.url}/posts/walk-1/")

    old, moved = blog(0), blog(3)
    old.routes["/"] = redirect(moved.home)

    refreshes = blog(3, path_prefix="/notes")
    refreshes.routes["/"] = (200, {}, '<meta http-equiv="refresh" content="0; url=/notes/">')

    gated = blog(3)
    gate = redirect("/posts/walk-1/", 302, **{"Set-Cookie": "seen=1"})
    gated.routes["/posts/walk-1/"] = lambda request: (
        gated.respond(request.path) if request.headers["Cookie"] else gate
    )

    wrapped, wrapper = blog(7, sitemap=False, paging=False), blog(0)
    wrapped.routes["/feed.xml"] = (
        200,
        XML,
        wrapped.render_feed(wrapped.list_newest_posts()).replace(wrapped.url + "/p", wrapper.url + "/p"),
    )
    wrapper.fallback = lambda path: redirect(wrapped.url + path) if "posts" in path else NOT_FOUND

    by_feed, bare = blog(12, sitemap=False), blog(3)
    seeds = [in_directory, old, f"{refreshes.url}/", gated, wrapped, f"{by_feed.url}/feed.xml"]
    cli_runner.crawl([*seeds, bare.url.removeprefix("http://")])
    for seed, site in zip(
        [*seeds, bare], [in_directory, moved, refreshes, gated, wrapped, by_feed, bare], strict=True
    ):
        assert cli_runner.read_urls(seed) == site.post_urls
    assert not other_site.requests
    assert not [path for path in in_directory.requests if path.startswith(("/bob", "/alice-2"))]
    assert cli_runner.read_status()[old.home]["trouble"] == [f"moved to {moved.home}"]


def test_listed_posts_outside_the_path_prefix_belong_to_the_blog(blog, cli_runner):
    paged, on_one_page, misnamed = blog(0, path_prefix="/blog"), blog(0, path_prefix="/blog"), blog(9)
    for site, number in itertools.product((paged, on_one_page), range(17)):
        site.publish(f"/2020/05/walk-{number}/")
        site.sidebar = '<a href="/pricing/">.</a><a href="/docs/setup/">.</a>'
    feedless = blog(0, path_prefix="/blog", feed=False, sitemap=False)
    for number in range(12):
        feedless.publish(f"/post/walk-{number}")
    on_one_page.routes["/blog/"] = lambda _: (200, {}, on_one_page.render_links(on_one_page.posts))
    paged.list_newest_posts()[0].footer = '<a href="/2020/05/another-blogs-post/">.</a>'
    misnamed.routes["/blog/"] = (200, {}, misnamed.render_links([]))
    for _ in range(2):
        cli_runner.crawl([paged, on_one_page, feedless, f"{misnamed.url}/blog/"])
        for site in (paged, on_one_page):
            assert cli_runner.read_urls(site) == site.post_urls
            assert not [path for path in site.requests if re.search("pricing|docs|another", path)]
            site.publish("/2020/06/one-more/")
    assert cli_runner.read_urls(feedless) == feedless.post_urls
    assert [bool(status["trouble"]) for status in cli_runner.read_status().values()].count(True) == 1
    assert "is that its home page?" in cli_runner.read_status()[f"{misnamed.url}/blog/"]["trouble"][0]


def test_order_of_responses_and_job_count_change_no_item(blog, cli_runner):
    site, delays = blog(40, sitemap=False), random.Random(1)
    site.sidebar = "".join(f'<a href="{path}?view=wide">.</a>' for path in list(site.posts)[:5])
    site.fallback = lambda path: site.respond(path.partition("?")[0]) if "?view" in path else NOT_FOUND
    runs = []
    for concurrency, jobs in ((1, 1), (16, 2)):
        cli_runner.crawl(
            site,
            "-s",
            f"CONCURRENT_REQUESTS_PER_DOMAIN={concurrency}",
            "-a",
            f"jobs={jobs}",
            output=["-O", "posts.jsonl"],
        )
        runs.append([(item["id"], item["url"], item["text"]) for item in cli_runner.read_items()])
        site.latency = lambda: delays.random() / 50
    assert runs[0] == runs[1]
    assert cli_runner.read_urls() == site.post_urls


def test_slow_host_does_not_delay_other_blogs(blog, cli_runner):
    slow, fast = blog(3), blog(30)
    slow.routes["/robots.txt"] = (200, {}, "User-agent: *\nCrawl-delay: 60")
    cli_runner.start_crawl([slow, fast])
    cli_runner.wait_for_lines(30)
    assert cli_runner.read_urls() == fast.post_urls


def test_seed_selectors_override_the_model(blog, cli_runner):
    site = blog(3)
    (cli_runner.directory / "list.csv").write_text(
        f"url,body_selector\n{site.home},.entry-content p:first-child\n"
    )
    cli_runner.crawl(site, "-a", "seeds=list.csv")
    assert {item["text"] for item in cli_runner.read_items()} == {
        post.paragraphs[0] for post in site.posts.values()
    }


def test_shards_partition_the_blogs(blog, cli_runner):
    sites = [blog(1) for _ in range(6)]
    for number in (1, 2):
        cli_runner.crawl(
            sites, "-a", f"shard={number}/2", output=["-o", "part-%(part)s.jsonl", "-a", f"part={number}"]
        )
    urls = cli_runner.read_urls(name="part-1.jsonl") + cli_runner.read_urls(name="part-2.jsonl")
    assert sorted(urls) == sorted(url for site in sites for url in site.post_urls)


def test_listings_are_read_if_the_sitemap_lacks_old_feed_entries(blog, cli_runner):
    site = blog(16, paging=False)
    posts = site.list_newest_posts()
    site.routes["/sitemap.xml"] = 200, XML, site.render_sitemap(posts[6:])
    archives = {f"/tag/subject-{index}/": [posts[0].path] for index in range(8)}
    archives["/tag/subject-3/"] = [posts[5].path]
    site.routes |= {path: (200, {}, site.render_links([path, *paths])) for path, paths in archives.items()}
    site.sidebar = "".join(f'<a href="{path}">Subject</a>' for path in archives)
    cli_runner.crawl(site)
    assert cli_runner.read_urls() == site.post_urls
