"""A program written against a release keeps working in every later one. See record.py."""

import collections
import copy
import enum
import re

import pytest

from tests.interface.compare import RULES, breaks
from tests.interface.observe import observe, type_name
from tests.interface.record import RECORD, as_json, released

RELEASED = released()


def test_nothing_released_has_changed():
    found = breaks(RELEASED, observe())
    assert not found, "\n".join(found)


def test_the_record_is_as_the_recorder_writes_it():
    assert list(RELEASED) == list(RULES)
    assert RECORD.read_text() == as_json(RELEASED)


def test_the_samples_showed_every_type_and_text():
    fields = [field for record in RELEASED["records"].values() for field in record]
    unshown = [field for field in fields if re.search(r": (null|list|tuple)$|not plain", field)]
    # Only a call has a function, and the modes of calls show its type.
    assert unshown == ["function: null"] * 2
    assert fields.count("function: null|str") == 2
    assert all(RELEASED["texts"].values())
    assert all(RELEASED["errors"].values())
    assert all(RELEASED["environment"].values())


def test_every_command_has_samples_of_success_and_of_bad_usage():
    statuses = collections.defaultdict(set)
    for line, status in RELEASED["exit statuses"].items():
        statuses[f"ptxq {line.split()[0]}"].add(status)
    assert [name for name in RELEASED["arguments"] if not statuses[name] >= {0, 2}] == ["ptxq"]


def test_every_function_has_a_sample():
    assert not [name for name in RELEASED["parameters"] if f"{name}()" not in RELEASED["results"]]


def changed(section, subject, change):
    interface = copy.deepcopy(RELEASED)
    interface[section][subject] = change(interface[section].get(subject))
    return interface


def removed(_):
    return None


def swapped(items):
    return [items[1], items[0], *items[2:]]


def appending(item):
    return lambda items: [*items, item]


def replacing(old, new):
    return lambda items: [new if item == old else item for item in items]


def setting(**facts):
    return lambda old: (old or {}) | facts


@pytest.mark.parametrize(
    ("section", "subject", "change"),
    [
        ("arguments", "ptxq reg", removed),
        ("arguments", "ptxq abi", lambda arguments: arguments[:1]),
        ("arguments", "ptxq explain", appending({"takes": "text", "required": True})),
        ("options", "ptxq scan -D", removed),
        ("options", "ptxq scan --target", setting(repeatable=False)),
        ("options", "ptxq scan --strict", setting(takes="text")),
        ("options", "ptxq scan --lang", setting(required=True)),
        ("options", "ptxq scan --format", setting(choices=["tsv"])),
        ("options", "ptxq scan --new", setting(takes="text", required=True)),
        ("options", "ptxq abi --code-object", setting(default=5)),
        ("exit statuses", "map banana --json", lambda _: 2),
        ("columns", "map", swapped),
        ("columns", "map", lambda columns: columns[:-1]),
        ("columns", "map", lambda columns: ["new", *columns]),
        ("results", "scan_paths()", lambda _: "list[Finding]"),
        ("records", "ptxq map links[]", swapped),
        ("records", "ptxq scan", replacing("line: int", "line: str")),
        ("records", "ptxq scan", replacing("line: int", "line: int|null")),
        ("records", "ptxq scan", replacing("line: int", "row: int")),
        ("records", "ptxq scan", replacing("fix: null|str", "fix: dict|null")),
        ("records", "ptxq support", replacing("waves: list[int]", "waves: list[str]")),
        ("words", "ptxq support cause", replacing("wrong-target", "wrong_target")),
        ("words", "ptxq.__all__", replacing("port", "port_name")),
        ("words", "bases of NotFoundError", replacing("LookupError", "ValueError")),
        ("texts", "map banana --json", lambda _: []),
        ("environment", "NO_COLOR removes colour", lambda _: False),
        ("fields", "Finding", swapped),
        ("parameters", "translate_name", swapped),
        ("parameters", "port", replacing("target=None", "keyword target=None")),
        ("parameters", "port", replacing("target=None", "target")),
        ("parameters", "port", appending("keyword new")),
        ("parameters", "abi_fields", replacing("keyword code_object=6", "keyword code_object=5")),
        ("errors", "map_name('banana')", replacing(".reason: str", ".reason: null")),
    ],
)
def test_a_break_is_reported(section, subject, change):
    found = breaks(RELEASED, changed(section, subject, change))
    assert found
    assert all(each.startswith(f"{section}: {subject}: ") for each in found)


@pytest.mark.parametrize(
    ("section", "subject", "change"),
    [
        ("arguments", "ptxq new", lambda _: [{"takes": "text", "required": True}]),
        ("options", "ptxq new --to", setting(takes="text", required=True)),
        ("options", "ptxq scan --new", setting(takes="text")),
        ("options", "ptxq export --lang", setting(choices=["c", "go", "python", "rust"])),
        ("options", "ptxq export --lang", setting(required=False, default="c")),
        ("columns", "map", appending("new")),
        ("records", "ptxq map links[]", appending("new: int")),
        ("records", "ptxq scan", replacing("fix: null|str", "fix: str")),
        ("words", "ptxq support cause", appending("new")),
        ("fields", "Finding", appending("new")),
        ("parameters", "port", appending("keyword new=None")),
        ("parameters", "history", replacing("name", "name=None")),
    ],
)
def test_an_addition_is_allowed(section, subject, change):
    assert breaks(RELEASED, changed(section, subject, change)) == []


def test_an_enum_counts_as_a_string_only_if_it_behaves_as_one():
    assert type_name(enum.StrEnum("Status", {"YES": "yes"}).YES) == "str"
    assert type_name(enum.Enum("Status", {"YES": "yes"}, type=str).YES) != "str"
    assert type_name(enum.Enum("Status", {"YES": "yes"}).YES) != "str"
