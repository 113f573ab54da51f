"""Whether `extract` takes a single page for a post."""

import pytest
from page_type_blog import SITE, render_article, render_page

from blogcrawl import extract

POST = render_article()
ANUBIS_HEAD = '<meta name="robots" content="noindex,nofollow">'


@pytest.mark.parametrize(
    "path",
    [
        "/",
        "/index.html",
        "/page/2/",
        "/tag/clay/",
        "/category/jugs",
        "/2024/03/",
        "/?paged=2",
        "/?cat=3",
        "/archive",
    ],
)
def test_one_whole_post_at_a_listing_url_is_a_listing(path):
    assert extract(POST, SITE + path).rejection == "listing"


@pytest.mark.parametrize(
    "path",
    [
        "/2024/03/jugs/",
        "/?p=12",
        "/index.php?id=7",
        "/archives/1987",
        "/2024/03/09/",
        "/blog?article=7",
        "/about-clay/",
    ],
)
def test_dated_article_at_a_permalink_is_a_post(path):
    assert extract(POST, SITE + path).is_post


def test_dated_article_without_a_url_is_a_post():
    assert extract(POST).is_post


def test_heading_that_links_to_another_page_marks_a_listing():
    html = POST.replace(
        "<h1>A second firing of the jugs", '<h1><a href="/glazes/">Our long search for glazes</a>'
    )
    assert extract(html, SITE + "/pottery/").rejection == "listing"
    assert extract(html, SITE + "/glazes/").is_post


@pytest.mark.parametrize(
    ("url", "head"),
    [
        (
            "https://forum.kiln.example/t/cracked-jugs/812",
            '<script type="application/ld+json">{"@type": "QAPage"}</script>',
        ),
        ("https://docs.kiln.example/reference/controller", ""),
    ],
    ids=["forum", "documentation"],
)
def test_forum_thread_and_manual_are_no_posts(url, head):
    assert not extract(render_article(date="", head=head), url).is_post


@pytest.mark.parametrize(
    "url",
    [
        "https://community.kiln.example/blog/tall-jugs",
        "https://developer.kiln.example/2024/03/tall-jugs/",
        "https://kiln.example/questions/",
    ],
)
def test_dated_article_is_a_post_despite_a_forum_or_documentation_word_in_its_url(url):
    assert extract(POST, url).is_post


def test_page_of_excerpts_is_a_listing():
    excerpt = (
        '<article><h2><a href="/{0}/">Firing number {0}</a></h2><p>We lit the kiln early and…</p></article>'
    )
    assert extract(render_page("Firings", "".join(map(excerpt.format, range(10))))).rejection == "listing"


def test_about_page_is_rejected_but_keeps_its_title_and_text():
    post = extract(render_article("About", date="", body="<p>I make pots.</p>"), SITE + "/about/")
    assert (post.rejection, post.title, post.text) == ("not a post", "About", "I make pots.")


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (render_page("Page not found", "<h1>Oops!</h1><p>Try a search.</p>"), "not found"),
        ("<title>Kiln</title><h1>404</h1><p>Nothing here.</p>", "not found"),
        ("<title>Kiln</title><h1>Страница не найдена</h1>", "not found"),
        ("<title>Sorry</title><p>The page you were looking for is gone.</p>", "not found"),
        (POST.replace("<body>", '<body class="error404">'), "not found"),
        ("<title>Just a moment...</title><p>Enable JavaScript and cookies to continue.</p>", "bot wall"),
        ("<h1>Hold on</h1><p>Something made us think you were a bot.</p>", "bot wall"),
        (f"{ANUBIS_HEAD}<h1>Проверяем, что вы не робот</h1><p>Подождите немного.</p>", "bot wall"),
        ('<h1>Un instant</h1><p>Merci de patienter.</p><script src="/challenge.js"></script>', "bot wall"),
        ("<h1>確認中</h1><p>少々お待ちください。</p><script>window._cf_chl_opt={}</script>", "bot wall"),
        ('<h1>Ověření</h1><p>Zaškrtněte políčko níže.</p><div class="g-recaptcha"></div>', "bot wall"),
        ("<h1>Verifico che tu non sia un robot</h1><p>Attendi.</p><progress></progress>", "bot wall"),
        (f'<h1>Hetki</h1>{"<p>Selain laskee tehtävää.</p>" * 40}<script id="anubis_challenge">', "bot wall"),
        (render_article(body="<div><input type=password><label>请输入密码。</label></div>"), "login"),
        ("<title>Log In ‹ Kiln</title><form>Password <input type=password></form>", "login"),
        (render_article(body="<form><p>This post is private.</p><input type=password></form>"), "login"),
        (
            render_article(
                body="<p>内容は保護中です。</p><form><input name=post_password type=password></form>"
            ),
            "login",
        ),
        ("<title>Kiln</title><div id=app></div><script src=app.js></script>", "needs JavaScript"),
        (render_page("Kiln", "<div id=app>Loading…</div><script src=app.js></script>"), "needs JavaScript"),
        ("", "empty"),
        (POST.replace("<body>", '<body class="attachment single">'), "attachment"),
        (render_article(head='<meta property="og:type" content="product">'), "product"),
    ],
    ids=lambda value: value[:20],
)
def test_error_page_is_rejected_with_its_reason_and_no_confidence(html, expected):
    post = extract(html, SITE + "/2024/03/09/jugs/")
    assert (post.rejection, post.confidence) == (expected, 0)


@pytest.mark.parametrize("head", ["", ANUBIS_HEAD])
def test_coming_soon_page_is_not_a_bot_challenge(head):
    html = f"<title>Coming soon</title>{head}<h1>Coming soon</h1><p>We are working on it.</p>"
    assert extract(html, SITE + "/shop/").rejection == "not a post"


@pytest.mark.parametrize("title", ["Page not found", "Just a moment", "Access denied"])
def test_short_dated_post_with_the_title_of_an_error_is_a_post(title):
    html = render_article(title, body="<p>That is all that the kiln controller displayed this morning.</p>")
    assert extract(html, SITE + "/2024/03/controller-fault/").is_post


def test_password_form_in_a_sidebar_does_not_reject_a_short_post():
    html = render_article(body="<p>The jugs came out well, and two are already sold.</p>")
    html = html.replace("</main>", "</main><aside><form><input type=password></form></aside>")
    assert extract(html, SITE + "/2024/03/second-firing/").is_post


def test_short_undated_post_with_a_captcha_in_its_comment_form_is_a_post():
    html = render_article("My robot stirs glaze", date="")
    html = html.replace("</main>", '</main><form><div class="g-recaptcha"></div></form>')
    assert extract(html, SITE + "/2024/03/my-robot-stirs-glaze/").is_post


@pytest.mark.parametrize("url", [None, f"{SITE}/2024/03/09/mud/"])
@pytest.mark.parametrize(("title", "expected"), [("Mud", True), ("About", False)])
def test_minimal_page_without_a_url_or_at_a_dated_permalink_is_a_post(url, title, expected):
    html = f"<title>{title} | Towpath</title><h1>{title}</h1><p>The path to the mill was all mud.</p>"
    assert extract(html, url).is_post is expected
