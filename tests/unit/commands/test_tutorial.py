"""Runs the commands of docs/connect-a-system.md as they are on the page."""

from markdown_it import MarkdownIt

from tests.harness import ROOT
from tests.helpers.commands.tutorial import commands


def test_the_readme_starts_with_commands_of_the_tutorial():
    shown = next(each for each in MarkdownIt().parse((ROOT / "README.md").read_text()) if each.info == "sh")

    assert [any(line in each for each in commands()) for line in shown.content.splitlines()] == [True] * 3
