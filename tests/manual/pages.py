"""What the README and the docs show: commands, code, links and headings."""

import re
import shlex
from functools import cache

from markdown_it import MarkdownIt
from samples import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@cache
def tokens(page):
    blocks = MarkdownIt().enable("table").parse(page.read_text("utf-8"))
    return [token for block in blocks for token in (block, *(block.children or ()))]


def fenced(language):
    return [
        (page, token.content)
        for page in PAGES
        for token in tokens(page)
        if token.type == "fence" and token.info == language
    ]


def shell_lines():
    """Each line of an indented block once, with the first page that shows it."""
    lines = {}
    for page in PAGES:
        for token in tokens(page):
            if token.type == "code_block" or token.info in ("sh", "bash"):
                for line in token.content.replace("\\\n", " ").splitlines():
                    lines.setdefault(" ".join(line.split()), page)
    return [(page, line) for line, page in lines.items() if line]


def dmf_arguments(line):
    """What follows `dmf`, also after a launcher or a variable; None if the line runs something else."""
    match = re.match(r"(?:accelerate launch .*|\w+=\S+ )?(?:scripts/)?dmf (.*)", line)
    return match and shlex.split(re.sub(r"\[(--[\w -]+)\]", r"\1", match[1]), comments=True)


def quoted_commands(page):
    """The words of each `dmf ...` in running text, which may leave out arguments."""
    quoted = (token.content for token in tokens(page) if token.type == "code_inline")
    return [text.split()[1:] for text in quoted if text.startswith("dmf ")]


def links(page):
    return [token.attrs[key] for token in tokens(page) for key in ("href", "src") if key in token.attrs]


def anchors(page):
    """As GitHub makes them."""
    found = tokens(page)
    titles = [found[index + 1].content for index, token in enumerate(found) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}
