"""The description of one post by a feed or an API."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self


class SourceComment(NamedTuple):
    """A reader's comment as an API gives it. `published` is ISO 8601."""

    author: str | None
    published: str | None
    html: str


@dataclass(frozen=True, slots=True)
class SourceEntry:
    """`html` is the post's body or an excerpt of it. `published` and `modified` are ISO 8601."""

    title: str = ""
    html: str = ""
    author: str | None = None
    published: str | None = None
    modified: str | None = None
    tags: tuple[str, ...] = ()
    guid: str | None = None
    author_id: str | None = None  # Of an author whose name the API withholds.
    image: str | None = None
    license: str | None = None  # As the sampled pages of the blog declare it.
    is_summary: bool = False  # `html` came from a field that may hold an excerpt, such as RSS's description.
    is_from_api: bool = False  # From a listing of all posts, as opposed to an ordinary feed.
    is_part: bool = False  # Not from a source: `html` is one post of a page that has several.
    comments: tuple[SourceComment, ...] | None = None  # None unless the source gives all of them.

    def to_json(self) -> dict[str, Any]:
        """Return the form that is stored in a crawl state and in WARC metadata."""
        return {
            "title": self.title,
            "html": self.html,
            "author": self.author,
            "published": self.published,
            "modified": self.modified,
            "tags": list(self.tags),
            "guid": self.guid,
            "author_id": self.author_id,
            "image": self.image,
            "license": self.license,
            "is_summary": self.is_summary,
            "is_from_api": self.is_from_api,
            "is_part": self.is_part,
            "comments": self.comments
            and [[each.author, each.published, each.html] for each in self.comments],
        }

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Self:
        """Read the result of `to_json`. Version 1 stored only the first four keys."""
        comments = values.get("comments")
        return cls(
            title=values["title"],
            html=values["html"],
            author=values.get("author"),
            published=values.get("published"),
            modified=values.get("modified"),
            tags=tuple(values.get("tags", ())),
            guid=values.get("guid"),
            author_id=values.get("author_id"),
            image=values.get("image"),
            license=values.get("license"),
            is_summary=values.get("is_summary", False),
            is_from_api=values.get("is_from_api", False),
            is_part=values.get("is_part", False),
            comments=None if comments is None else tuple(SourceComment(*each) for each in comments),
        )
