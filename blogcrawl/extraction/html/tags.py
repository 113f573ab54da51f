"""Sets of HTML tags, grouped by their effect on the rendered text."""

HEADING_TAGS = frozenset(["h1", "h2", "h3", "h4", "h5", "h6"])
CELL_TAGS = frozenset(["td", "th"])
PREFORMATTED_TAGS = frozenset(["pre", "xmp", "listing"])
BLOCK_TAGS = HEADING_TAGS.union(
    CELL_TAGS,
    PREFORMATTED_TAGS,
    """
    address article aside blockquote body button caption center dd details dialog dir div dl dt
    fieldset figcaption figure footer form header hgroup hr html legend li main menu nav ol p search
    section summary table tbody tfoot thead tr ul
    """.split(),
)
MEDIA_TAGS = frozenset(["img", "iframe", "video", "audio", "object", "embed", "canvas"])
# A browser does not render the text of these elements in the flow of the page.
UNRENDERED_TAGS = frozenset(
    """
    annotation annotation-xml audio canvas datalist head iframe input link meta noembed noframes noscript
    object rp rt select style svg template textarea title video
    """.split()
)
