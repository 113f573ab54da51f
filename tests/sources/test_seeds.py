import random

import pytest

from blogcrawl.extraction.selectors import Selectors
from blogcrawl.sources.seeds import SeedError, load_seeds

A, B = "https://a.example/", "https://b.example/blog"
OPML = f"""<?xml version="1.0" encoding="ISO-8859-1"?>
<opml><body><outline text="R&D">
<outline text="Café" htmlUrl="{A}" xmlUrl="{A}feed"/>
<outline htmlUrl="" xmlurl="{B}"/>
</outline></body></opml>"""
SEED_FILES = {
    "comments.txt": f"# Mine\n\n  {A}  # the best\r\n{B}\n",
    "repeats.txt": f"a.example\n{A}\nhttp://www.A.example\n{B}#top\n{B}/",
    "bullets.txt": f"- <{A}>\n2. Second blog: {B}",
    "one-line.txt": f"{A}, {B}",
    "old-mac.txt": f"{A}\r{B}",
    "unicode-text.txt": f"Name\tAddress\nCafé\t{A}\nNode.js\t{B}",
    "headless.csv": f"First,{A}\n{B},Second",
    "one-column.csv": f"My blog list\n\nURL\n{A}\n{B}",
    "titled.csv": f'Blogs to read;;\n;;\nTitle;Website;Notes\n"Café; etc";a.example;\n;;\nB;{B};"two\nlines"',
    "sep.csv": f"sep=;\nNr;Adresse\n1;{A}\n2;{B}",
    "numbered.csv": f"#,Title,URL\n1,a,{A}\n# dropped,,https://c.example\n2,b,{B}",
    "other-links.csv": f"Twitter URL,Feed,Blog\nhttps://t.example/a,{A}feed,a.example\nhttps://t.example/b,{B},",
    "names-like-domains.csv": f"Title,Contact,Link\nfirst.io,me@a.example,{A}\nsecond.io,me@b.example,{B}",
    "reader.opml": OPML,
}


@pytest.fixture(autouse=True)
def load_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load_text(text, name="list.txt", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding, "replace"))
        return load_seeds(name)

    return load_text


def get_urls(seed_list):
    return [seed.url for seed in seed_list.seeds]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", SEED_FILES)
def test_load_seeds_reads_every_layout_in_every_encoding(load_text, name, encoding):
    seed_list = load_text(SEED_FILES[name], name, encoding)
    assert (get_urls(seed_list), seed_list.errors, seed_list.is_sample) == ([A, B], [], False)
    assert not any(seed.selectors for seed in seed_list.seeds)


@pytest.mark.parametrize(
    ("source", "url", "is_scheme_guessed"),
    [
        ("example.org", "https://example.org/", True),
        ("Example.org/Blog/feed.xml", "https://example.org/Blog/feed.xml", True),
        ("localhost:8000", "https://localhost:8000/", True),
        ("HTTP://[::1]:80/?page_id=2", "http://[::1]/?page_id=2", False),
        ("https://bücher.example/ü", "https://xn--bcher-kva.example/%C3%BC", False),
        ("https://a.example:8443/@writer", "https://a.example:8443/@writer", False),
    ],
)
def test_load_seeds_with_url_returns_normalized_seed(source, url, is_scheme_guessed):
    [seed] = load_seeds(source).seeds
    assert (seed.url, seed.is_scheme_guessed) == (url, is_scheme_guessed)


@pytest.mark.parametrize(
    "source",
    ["blogs.txt", "blogs.cvs", "blogs.md", "seeds/mine", "my.blog/list.csv", "blogs", "ftp://a.example"],
)
def test_load_seeds_with_missing_file_raises_instead_of_assuming_domain(source):
    with pytest.raises(SeedError, match="neither a file that exists"):
        load_seeds(source)


@pytest.mark.parametrize("text", ["", "# nothing yet\n", "not an address", "<opml><body/></opml>"])
def test_load_seeds_with_no_valid_line_raises(load_text, text):
    with pytest.raises(SeedError, match="names no blogs"):
        load_text(text)


def test_load_seeds_with_workbook_raises_and_suggests_csv(load_text):
    with pytest.raises(SeedError, match="save the list as CSV"):
        load_text("PK\x03\x04...", "list.xlsx")


@pytest.mark.parametrize("name", ["list.txt", "list.csv"])
@pytest.mark.parametrize(
    "invalid_line", ["not a url", "ftp://c.example", "http://", "https://exa mple", "http://c.example:99999"]
)
def test_invalid_line_is_reported_with_its_line_number(load_text, name, invalid_line):
    seed_list = load_text(f"{A}\n\n{invalid_line}\n{B}", name)
    assert get_urls(seed_list) == [A, B]
    assert seed_list.errors == [f"{name}, line 3: no http or https URL in {invalid_line!r}"]


def test_text_list_keeps_comma_inside_url(load_text):
    assert get_urls(load_text(f"{A}one,two\n{B}")) == [f"{A}one,two", B]


def test_opml_outline_sets_feed_url(load_text):
    assert load_text(OPML).seeds[0].feed_url == f"{A}feed"


def test_password_is_removed_from_urls_and_error_messages(load_text):
    invalid_lines = [
        "ftp://me:hush@b.example",
        "https://me:hush/x@b.example",
        "https://me:1/hush@b.example",
        "http://me:hush",
    ]
    seed_list = load_text("\n".join(["https://me:hush%21@a.example", *invalid_lines]))
    assert (get_urls(seed_list), seed_list.seeds[0].credentials) == ([A], ("me", "hush!"))
    assert len(seed_list.errors) == len(invalid_lines)
    assert "hush" not in repr(seed_list)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.txt", f'{A} title=h1.name body="#main > div" junk=".ad, #share" # why\n{B}'),
        ("list.csv", f'url,title,body,junk\n{A},h1.name,#main > div,".ad, #share"\n{B},,,'),
        ("list.csv", f"Title;URL;Title selector;body_css;Junk\nA;{A};h1.name;#main > div;.ad, #share\nB;{B}"),
        ("list.csv", f'body,junk,title,url\n#main > div,".ad, #share",h1.name,{A}\n,,,{B}'),
    ],
)
def test_selectors_are_read_from_text_and_tables(load_text, name, text):
    first, second = load_text(text, name).seeds
    assert (first.selectors, second.selectors) == (Selectors("h1.name", "#main > div", ".ad, #share"), None)


def test_invalid_selector_is_reported_as_invalid_line(load_text):
    seed_list = load_text(f"{A} body=div[\n{B}")
    assert get_urls(seed_list) == [B]
    assert "line 1" in seed_list.errors[0]


def test_default_list_is_the_samples_unless_working_directory_has_one(load_text, tmp_path):
    samples = load_seeds(None)
    assert (samples.is_sample, len(samples.seeds)) == (True, 3)
    (tmp_path / "seeds").mkdir()
    load_text("\n".join([*get_urls(samples), A]), "seeds/blogs.txt")
    assert (get_urls(load_seeds(None)), load_seeds(None).is_sample) == ([A], False)


@pytest.mark.parametrize("title", ['The "best" blog', "a > b", "I <3 <b>tea</b>", "R&D", '5" disks', "\x08"])
def test_opml_with_unescaped_title_loses_no_blog(load_text, title):
    assert get_urls(load_text(OPML.replace("Café", title))) == [A, B]


def test_opml_ignores_comments_and_reports_invalid_url_with_its_line_number(load_text):
    outlines = (
        f'<!-- <outline\nhtmlUrl="{B}"/> -->\n<outline url="{A}?a=1&amp;b&copy=2"/>\n<outline url="x y"/>'
    )
    seed_list = load_text(f"<opml>{outlines}</opml>")
    assert get_urls(seed_list) == [f"{A}?a=1&b&copy=2"]
    assert seed_list.errors == ["list.txt, line 4: no http or https URL in 'x y'"]


@pytest.mark.parametrize(
    ("name", "header", "line_format"),
    [
        ("list.txt", "# Blogs", "{url}"),
        ("list.csv", "Name,URL", "Name,{url}"),
        ("list.opml", "<opml>", '<outline text="Name" htmlUrl="{url}"/>'),
    ],
)
def test_corrupt_line_does_not_affect_other_lines(load_text, name, header, line_format):
    generator = random.Random(name)
    for _ in range(100):
        first, corrupt, last = (line_format.format(url=url) for url in (A, "https://c.example/", B))
        for character in generator.choices("\0\n\"',;:@[]#%<>&/. é", k=3):
            index = generator.randrange(len(corrupt))
            corrupt = corrupt[:index] + character + corrupt[index + 1 :]
        urls = get_urls(load_text("\n".join([header, first, corrupt, last]), name))
        assert (urls[0], urls[-1]) == (A, B), corrupt


def test_load_seeds_with_sequence_returns_distinct_seeds_or_raises():
    assert get_urls(load_seeds([A, B, "a.example"])) == [A, B]
    for urls, message in (([], "empty list"), ([A, "x y"], "contains 'x y'")):
        with pytest.raises(SeedError, match=message):
            load_seeds(urls)


def test_comment_delimiter_in_an_opml_title_hides_no_blog(tmp_path):
    (tmp_path / "blogs.opml").write_text(
        """<opml><body><outline title="a <!-- b" htmlUrl="https://a.example/"/>
        <!-- <outline htmlUrl="https://b.example/"/> --><outline htmlUrl="https://c.example/"/></body></opml>"""
    )
    seeds = load_seeds(str(tmp_path / "blogs.opml")).seeds
    assert [seed.url for seed in seeds] == ["https://a.example/", "https://c.example/"]
