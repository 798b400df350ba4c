"""Before Python 3.11.5, `(?:ab)*+` keeps the `a` of a try that failed, and `(?>ab)*+` does not.

Debian 12 has 3.11.2. See https://github.com/python/cpython/issues/100061.
"""

import pkgutil
import re
from importlib import import_module
from re import _constants as opcodes
from re import _parser as parser

import pytest

import ptxq

RESTORING = opcodes.LITERAL, opcodes.NOT_LITERAL, opcodes.IN, opcodes.ANY, opcodes.ATOMIC_GROUP


def may_go_wrong(node):
    if not isinstance(node, tuple | list | parser.SubPattern):
        return False
    if len(node) == 2 and node[0] is opcodes.POSSESSIVE_REPEAT:
        repeated = node[1][2]
        if len(repeated) > 1 or repeated[0][0] not in RESTORING:
            return True
    return any(map(may_go_wrong, node))


@pytest.mark.parametrize("text", ["(?:ab)*+", "x(?=y|(a|bc)?+)", "(?>(?:a++b){1,2}+)"])
def test_the_check_finds_such_a_repeat(text):
    assert may_go_wrong(parser.parse(text))


def test_a_group_that_is_repeated_possessively_is_atomic():
    names = [each.name for each in pkgutil.walk_packages(ptxq.__path__, "ptxq.")]
    patterns = {
        f"{name}.{key}": value
        for name in names
        if not name.endswith("__main__")
        for key, value in vars(import_module(name)).items()
        if isinstance(value, re.Pattern)
    }
    assert len(patterns) > 300
    trees = {name: parser.parse(each.pattern, each.flags) for name, each in patterns.items()}
    assert [name for name, tree in trees.items() if may_go_wrong(tree)] == []
