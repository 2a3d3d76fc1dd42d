"""A class's name says which class it is, in a search as in a traceback."""

import ast
from collections import defaultdict
from pathlib import Path

import application_connector

SOURCE = Path(application_connector.__file__).parent


def test_no_two_classes_share_a_name():
    places = defaultdict(list)
    for file in SOURCE.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ClassDef):
                places[node.name].append(f"{file.relative_to(SOURCE)}:{node.lineno}")
    assert "Client" in places
    assert {name: found for name, found in places.items() if len(found) > 1} == {}
