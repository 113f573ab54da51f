import pytest

from blogcrawl.extraction.entry import SourceComment, SourceEntry
from blogcrawl.extraction.fields.comments import find_comments

EXPECTED = [
    {"author": "Pavel Orr", "published": "2021-03-05", "text": "Did it crack?"},
    {"author": "Ida Roos", "published": "2021-03-06", "text": "Only the lid."},
]
FORM = '<div id="respond"><h3>Leave a reply</h3><form><p>Your name</p><button>Send</button></form></div>'

# Each layout's container, and one comment. `{replies}` is where a threaded layout nests the second comment.
LAYOUTS = {
    "threaded": (
        '<div id="comments"><ol>{}</ol></div>',
        '<li id="comment-{day}" class="comment"><article class="comment-body"><footer class="comment-meta">'
        '<div class="comment-author"><b class="fn">{author}</b> <span class="says">says:</span></div>'
        '<time datetime="2021-03-0{day}">Friday</time></footer>'
        '<div class="comment-content"><p>{text}</p></div>'
        '<div class="reply"><a href="#r">Reply</a></div></article><ol class="children">{replies}</ol></li>',
    ),
    "date joined to name": (
        '<div class="comments"><ol>{}</ol></div>',
        '<li class="comment" id="c{day}"><div class="comment-header"><cite class="user">{author}</cite>'
        '<span class="datetime">March {day}, 2021 at 9:04 AM</span></div>'
        '<p class="comment-content">{text}</p>'
        '<span class="comment-actions"><a>Reply</a><a>Delete</a></span>'
        '<div class="comment-replies"><ol>{replies}</ol></div></li>',
    ),
    "definition list": (
        '<dl id="comments-block">{}</dl>',
        '<dt class="comment-author" id="c{day}">{author} said...</dt>'
        '<dd class="comment-body"><p>{text}</p></dd>'
        '<dd class="comment-footer">10:12 AM, March {day}, 2021</dd>{replies}',
    ),
    "signature after text": (
        "<h2>Comments</h2>{}",
        '<div id="c{day}"><p>{text}</p></div>'
        '<p class="posted">Posted by: {author} at March {day}, 2021 02:26 PM</p>{replies}',
    ),
    "signature in a text run": (
        "<div>{}</div>",
        '<div class="comments-body"><p>{text}</p><span class="comments-post">Posted by: <a>{author}</a> at '
        "March {day}, 2021 10:02 PM</span></div>{replies}",
    ),
}


def build_section(layout):
    container, comment = LAYOUTS[layout]
    reply = comment.format(day=6, replies="", **EXPECTED[1])
    return container.format(comment.format(day=5, replies=reply, **EXPECTED[0])) + FORM


@pytest.mark.parametrize("layout", LAYOUTS)
def test_find_comments_reads_each_layout(build_body, layout):
    assert find_comments(*build_body(outside=build_section(layout))) == EXPECTED


@pytest.mark.parametrize(
    "parts",
    [
        {"outside": FORM},
        {
            "outside": '<li class="pingback" id="comment-7"><cite>A blog</cite> 5 March 2021'
            "<p>It links here.</p></li>"
        },
        {"outside": '<div id="c12"><header>More news</header><p>The shop opens on Friday.</p></div>'},
        {"body": '<pre class="comment"># Ida, 5 March 2021</pre>'},
    ],
)
def test_find_comments_ignores_forms_pingbacks_and_code(build_body, parts):
    assert find_comments(*build_body(**parts)) == []


def test_find_comments_falls_back_to_entry(build_body):
    comments = tuple(
        SourceComment(each["author"], each["published"], f"<p>{each['text']}</p>") for each in EXPECTED
    )
    assert find_comments(*build_body(entry=SourceEntry(comments=comments))) == EXPECTED
