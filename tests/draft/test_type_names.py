"""No module outside fields/ branches on a type's name."""

import ast
import re
from pathlib import Path
from typing import get_args

import pytest

import deburr
from deburr.fields.registry import built_in_names
from deburr.kinds import Kind

TYPE_NAMES = set(built_in_names())

PACKAGE = Path(deburr.__file__).parent
KINDS = set(get_args(Kind))
# In values/, below the types, these hold a token's role or meaning, or the grammar in use.
GRAMMAR = re.compile(r"wanted|used_as|role|^'number' (not )?in ")
# A column's kind, also in a database's wanted columns and in an expression's set of kinds.
KIND = re.compile(r"kind|_wanted\[| in times$")


def texts_in(node, constants):
    if isinstance(node, ast.Tuple | ast.List | ast.Set):
        return {text for item in node.elts for text in texts_in(item, constants)}
    if isinstance(node, ast.Name) and node.id in constants:
        return texts_in(constants[node.id], {})
    return {node.value} if isinstance(node, ast.Constant) else set()


def comparisons(tree):
    """Each comparison or case of a match, with its sides."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Compare):
            yield node, [node.left, *node.comparators]
        elif isinstance(node, ast.Match):
            patterns = (one for case in node.cases for one in ast.walk(case.pattern))
            yield node.subject, [one.value for one in patterns if isinstance(one, ast.MatchValue)]


def branches_on_types(source, is_grammar=False):
    tree = ast.parse(source)
    assigned = (node for node in tree.body if isinstance(node, ast.Assign))
    constants = {ast.unparse(node.targets[0]): node.value for node in assigned}
    for node, sides in comparisons(tree):
        names = {text for side in sides for text in texts_in(side, constants)} & TYPE_NAMES
        code = ast.unparse(node)
        is_kind = names <= KINDS and KIND.search(code)
        if names and not is_kind and not (is_grammar and GRAMMAR.search(code)):
            yield f"{node.lineno}: {code}"


@pytest.mark.parametrize(
    ("source", "count"),
    [
        ("spec.type == 'text'", 1),
        ("kind in ('money', 'date')", 1),
        ("PLAIN = {'url'}\nname in PLAIN", 1),
        ("match name:\n case 'gtin': pass", 1),
        ("column.kind == 'text'", 0),
    ],
)
def test_a_branch_on_a_type_is_found(source, count):
    assert len(list(branches_on_types(source))) == count


def test_no_module_outside_fields_compares_with_a_type_name():
    found = [
        f"{path.relative_to(PACKAGE)}:{branch}"
        for path in sorted(PACKAGE.rglob("*.py"))
        if path.parent != PACKAGE / "fields"
        for branch in branches_on_types(path.read_text("utf-8"), path.parent.name == "values")
    ]
    assert found == []
