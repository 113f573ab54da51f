"""Small pages in a few common layouts, for extraction tests."""

import random

WORDS = (
    "the river path was muddy after rain so we carried our boots and counted herons near an old mill where "
    "someone had left apples for walkers while clouds moved slowly over fields full of sheep and late barley"
).split()
MENU = '<ul><li><a href="/">Home</a></li><li><a href="/about/">About</a></li></ul>'
PAGE_TEMPLATE = """<!doctype html><html><head><title>{title} | Towpath Diary</title>{head}</head><body>
<header><p class="site-title"><a href="/">Towpath Diary</a></p><nav>{menu}</nav></header>{main}
<aside><h3>Elsewhere</h3>{menu}</aside><footer><p>© 2024 Towpath Diary. All rights reserved.</p></footer>
</body></html>"""
DATE = '<time datetime="2024-03-09">9 March 2024</time>'
LAYOUTS = {
    "marked": '<main><article class="post"><header><h1 class="entry-title">{title}</h1>'
    + '<div class="entry-meta">'
    + DATE
    + '</div></header><div class="entry-content">{body}</div></article>{after}</main>',
    "flat": '<main><article><h1>{title}</h1><p class="date">' + DATE + "</p>{body}</article>{after}</main>",
    "unmarked": '<div class="w1"><div class="k2"><h2>{title}</h2><div class="k3">'
    + DATE
    + '</div><div class="k4">{body}</div></div>{after}</div>',
}


def build_sentence(seed, word_count=34):
    return " ".join(random.Random(seed).choices(WORDS, k=word_count)).capitalize() + "."


def build_paragraphs(seed, count=2):
    return "".join(f"<p>{build_sentence(f'{seed} {index}')}</p>" for index in range(count))


def build_html(body, title="A walk to the mill", layout="marked", after="", head=""):
    main = LAYOUTS[layout].format(title=title, body=body, after=after)
    return PAGE_TEMPLATE.format(title=title, head=head, menu=MENU, main=main)
