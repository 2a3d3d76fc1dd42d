import re

from markdown_it import MarkdownIt

from tests.harness import ROOT

PAGE = (ROOT / "docs/connect-a-system.md").read_text()


def commands():
    blocks = [token.content for token in MarkdownIt().parse(PAGE) if token.info == "sh"]
    return [command for block in blocks for command in re.split(r"(?<!\\)\n", block.strip())]
