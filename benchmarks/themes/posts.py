"""Seeded posts and standalone pages in Markdown, with every structure that extractors get wrong."""

import random
import tomllib
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import lxml.html
from markdown_it import MarkdownIt

PHRASES = tomllib.loads(Path(__file__).with_name("phrases.toml").read_text(encoding="utf-8"))
TAGS = ["repairs", "tools", "weather", "travel", "software", "music", "garden"]
PAGE_SLUGS = ["about", "contact", "projects", "privacy"]

# One post is generated for each entry. The word NAME denotes the block that `generate_NAME` returns.
STRUCTURES = """line; picture; paragraph; picture line; figure; links; line links; bullets; line table; code
paragraph quote line; line code line; paragraph h1 paragraph h1 paragraph; h2 paragraph h2 steps line
paragraph figure paragraph figure; paragraph h2 table paragraph; paragraph paragraph h2 links; quote
paragraph h2 code paragraph h3 code bullets; line line line line; essay; essay links; essay essay line
figure essay table; essay code essay quote""".replace("\n", ";").split(";")


@dataclass
class Entry:
    slug: str
    title: str
    markdown: str
    date: datetime
    tags: list[str]

    @property
    def html(self) -> str:
        return MarkdownIt().enable("table").render(self.markdown)

    @property
    def text(self) -> str:
        return lxml.html.fragment_fromstring(self.html, create_parent=True).text_content().strip()


class Writer:
    def __init__(self, seed: str, language: str) -> None:
        self.random = random.Random(seed)
        self.phrases = PHRASES[language]
        self.space = self.phrases["space"]

    def pick(self, part: str) -> str:
        return self.random.choice(self.phrases[part].split("|"))

    def pick_optional(self, part: str) -> str:
        return self.pick(part) if self.random.random() < 0.6 else ""

    def generate_list(self, write, min_count: int, max_count: int) -> list[str]:
        return [write() for _ in range(self.random.randint(min_count, max_count))]

    def generate_topic(self) -> str:
        subject, setting = self.pick("things"), self.pick("settings")
        return capitalize_first(f"{subject} {setting}" if self.space else setting + subject)

    def generate_title(self) -> str:
        return self.random.choice([": ", " - ", ", "]).join(self.generate_list(self.generate_topic, 1, 2))

    def generate_line(self) -> str:
        markup = self.random.choice(
            ["{}"] * 8 + ["**{}**", "*{}*", "`{}`", "[{}](https://elsewhere.example/)"]
        )
        predicate = self.pick("deeds").format(markup.format(self.pick("things")))
        clause = self.space.join([self.pick_optional("openers"), self.pick("people"), predicate]).strip()
        return capitalize_first(clause + self.pick_optional("tails") + self.phrases["stop"]).strip()

    def generate_paragraph(self) -> str:
        return self.space.join(self.generate_list(self.generate_line, 2, 6))

    def generate_essay(self) -> str:
        sections = self.generate_list(
            lambda: [
                *self.generate_list(self.generate_paragraph, 1, 4),
                self.generate_h2(),
                self.generate_paragraph(),
            ],
            2,
            4,
        )
        return "\n\n".join(block for section in sections for block in section)

    def generate_h1(self) -> str:
        return "# " + self.generate_topic()

    def generate_h2(self) -> str:
        return "## " + self.generate_topic()

    def generate_h3(self) -> str:
        return "### " + self.generate_topic()

    def generate_quote(self) -> str:
        return "> " + self.generate_paragraph()

    def generate_bullets(self) -> str:
        return "\n".join(self.generate_list(lambda: "- " + self.generate_topic(), 3, 7))

    def generate_steps(self) -> str:
        return "\n".join(self.generate_list(lambda: "1. " + self.generate_line(), 3, 5))

    def generate_links(self) -> str:
        link = "- [{}](https://elsewhere.example/{})".format
        return "\n".join(
            self.generate_list(lambda: link(self.generate_topic(), self.random.randrange(999)), 4, 9)
        )

    def generate_picture(self) -> str:
        return f"![](https://pictures.example/{self.random.randrange(999)}.jpg)"

    def generate_figure(self) -> str:
        source = f"https://pictures.example/{self.random.randrange(999)}.jpg"
        return f'<figure><img src="{source}" alt=""><figcaption>{self.generate_topic()}</figcaption></figure>'

    def generate_table(self) -> str:
        number = self.random.randrange
        rows = self.generate_list(lambda: f"| {self.pick('things')} | {number(900)} | {number(40)} |", 3, 7)
        return "\n".join([f"| {self.generate_topic()} | kg | cm |", "| --- | --- | --- |", *rows])

    def generate_code(self) -> str:
        def generate_function() -> str:
            (name, item), limit = self.random.sample(TAGS, 2), self.random.randrange(99)
            return (
                f"def count_{name}({item}, limit={limit}):\n    # {self.generate_topic()}\n"
                f"    for row in {item}:\n        if row.{name} > {limit * 3}:\n            yield row\n"
            )

        return "```python\n" + "\n".join(self.generate_list(generate_function, 1, 3)) + "```"

    def generate_blocks(self, structure: str) -> str:
        return "\n\n".join(getattr(self, f"generate_{block}")() for block in structure.split())

    def generate_posts(self, untitled: bool, signoff: bool) -> list[Entry]:
        date, posts = datetime(2021, 1, 1, 12), []
        for structure in self.random.sample(STRUCTURES, len(STRUCTURES)):
            date += timedelta(days=self.random.randint(3, 70), minutes=self.random.randint(-20, 20))
            slug = "-".join([*self.random.sample(TAGS, 2), "notes", chr(ord("a") + len(posts))])
            title = (
                ""
                if untitled and structure.strip() in ("paragraph", "picture line")
                else self.generate_title()
            )
            suffix = f"\n\n{self.phrases['signoff']}" if signoff and "paragraph" in structure else ""
            posts.append(
                Entry(
                    slug, title, self.generate_blocks(structure) + suffix, date, self.random.sample(TAGS, 2)
                )
            )
        return posts

    def generate_pages(self) -> list[Entry]:
        structures = ["paragraph paragraph", "line", "line h2 links paragraph", "essay"]
        pages = zip(
            PAGE_SLUGS, self.phrases["pages"].split("|"), map(self.generate_blocks, structures), strict=True
        )
        return [Entry(*page, datetime(2020, 12, 24, 12), []) for page in pages]


def capitalize_first(text: str) -> str:
    return text[:1].upper() + text[1:]
