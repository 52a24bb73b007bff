"""The tree stays one that a newcomer can search."""

import ast
from collections import Counter
from pathlib import Path

from annsim.gui.views.base import all_views
from annsim.project.templates.registry import TEMPLATES
from annsim.rules.registry import RULES

SOURCES = list((Path(__file__).parents[1] / "annsim").rglob("*.py"))


def repeated(things):
    return [thing for thing, count in Counter(things).items() if count > 1]


def test_no_two_classes_share_a_name():
    trees = [ast.parse(path.read_text("utf-8")) for path in SOURCES]
    names = [node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef)]
    assert len(names) > 100 and not repeated(names)


def test_the_order_of_views_rules_and_templates_does_not_depend_on_their_files():
    assert not repeated(view.order for view in all_views())
    assert not repeated(rule.order_in_list for rule in RULES.values())
    assert not repeated(template.order for template in TEMPLATES.values())
