"""Finds out what interface the importable ptxq has, as {section: {subject: fact}}."""

import contextlib
import functools
import inspect
import json
import os
import pty
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import typer

import ptxq
from tests.interface import samples

INPUTS = Path(__file__).parent / "inputs"
# These complete to rows of the tables, which are no fixed list of choices.
OPEN_ENDED_OPTIONS = {"--target", "--class"}


def observe():
    interface = defaultdict(dict)
    observe_grammar(interface)
    observe_output(interface)
    observe_environment(interface)
    observe_definitions(interface)
    with contextlib.chdir(INPUTS):
        observe_calls(interface)
    return dict(interface)


def root_command():
    """The only look inside the package: `ptxq.cli.app.run` builds a Typer app and calls it."""
    from ptxq.cli.app import run

    with mock.patch.object(typer.Typer, "__call__", autospec=True) as call:
        run([])
    return typer.main.get_command(call.call_args.args[0])


def observe_grammar(interface):
    root = root_command()
    root_context = root.context_class(root, **root.context_settings)
    commands = {f"ptxq {name}": command for name, command in root.commands.items()}
    for name, command in {"ptxq": root, **commands}.items():
        context = command.context_class(command, parent=root_context)
        interface["arguments"][name] = []
        for parameter in command.get_params(context):
            facts = parameter_facts(parameter)
            if parameter.param_type_name == "argument":
                interface["arguments"][name].append(facts)
                continue
            spellings = sorted(parameter.opts + parameter.secondary_opts, key=len, reverse=True)
            if not parameter.is_flag and spellings[0] not in OPEN_ENDED_OPTIONS:
                # ptxq checks most values itself, so only completion tells which there are.
                offered = [str(each.value) for each in parameter.shell_complete(context, "")]
                facts |= {"choices": sorted(offered)} if offered else {}
            for spelling in spellings:
                interface["options"][f"{name} {spelling}"] = facts


def parameter_facts(parameter):
    takes = "integer" if parameter.type.name.startswith("int") else "text"
    facts = {
        "takes": "nothing" if getattr(parameter, "is_flag", False) else takes,
        "required": parameter.required,
        "repeatable": parameter.multiple or parameter.nargs == -1,
        "default": parameter.default,
    }
    return {key: fact for key, fact in facts.items() if fact is not None and fact is not False}


def environment(**variables):
    unusual = ("PTXQ_", "PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED", "NO_COLOR", "FORCE_COLOR")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(unusual)}
    return kept | {"PYTHONPATH": str(Path(ptxq.__file__).parents[1]), "TERM": "xterm"} | variables


def run(line, stdout=subprocess.PIPE, **variables):
    arguments, _, stdin = line.partition(" < ")
    done = subprocess.run(
        [sys.executable, "-m", "ptxq", *shlex.split(arguments)],
        input=(INPUTS / stdin).read_text() if stdin else "",
        stdout=stdout,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        cwd=INPUTS,
        env=environment(**variables),
        timeout=300,
    )
    # A crash exits with 1 or 2, and would pass for a refusal.
    crashed = "Traceback" in done.stderr or "internal fault" in done.stderr
    assert not crashed or "PTXQ_TRACEBACK" in variables, f"ptxq {line}\n{done.stderr}"
    return done


def observe_output(interface):
    @functools.cache
    def output(line):
        done = run(line)
        interface["exit statuses"][line] = done.returncode
        return done.stdout

    def header(text):
        return text.partition("\n")[0].split("\t")

    for name, mode in samples.MODES.items():
        shape = Shape()
        for line in mode.questions:
            text = output(f"{line.removesuffix(' --format tsv')} --json")
            shape.add(json.loads(text or "null"))
        shape.enter(interface, f"ptxq {name}", mode.vocabularies)
        first = mode.questions[0]
        interface["columns"][name] = header(output(first))
        # Backwards, since a --columns that was ignored would otherwise go unnoticed.
        chosen = run(f"{first} --columns {','.join(reversed(shape.keys('[]')))}")
        interface["columns"][f"{name} --columns"] = header(chosen.stdout)[::-1]
    interface["columns"]["scan's report"] = header(output(samples.SCAN_REPORT))

    sarif = Shape()
    sarif.add(json.loads(output(samples.SARIF) or "null"))
    sarif.enter(interface, "SARIF", samples.SARIF_VOCABULARIES)

    for line, pattern in samples.TEXTS.items():
        found = re.findall(pattern, output(line), re.MULTILINE)
        interface["texts"][line] = list(dict.fromkeys(found))
    for line in samples.STATUSES:
        output(line)


def observe_environment(interface):
    refused = "map llvm.amdgcn.sdot4 --llvm 99"
    failing = "scan portable.cu --target gfx942"
    as_json = run("sreg tid.x", PTXQ_FORMAT="jsonl").stdout
    interface["environment"] = {
        "PTXQ_TRACEBACK shows a traceback": "Traceback" in run(refused, PTXQ_TRACEBACK="1").stderr,
        "NO_COLOR removes colour": is_coloured(failing) and not is_coloured(failing, NO_COLOR="1"),
        "PTXQ_JOBS is read by a scan": "PTXQ_JOBS" in variables_read_by_a_scan(),
        "PTXQ_FORMAT sets the default format": as_json.startswith("{"),
    }


def is_coloured(line, **variables):
    screen, terminal = pty.openpty()
    with open(screen, "rb", buffering=0) as shown, open(terminal, "wb", buffering=0) as stdout:
        run(line, stdout, **variables)
        stdout.write(b"\n")  # so that the read returns even where nothing was printed
        return bool(re.search(rb"\x1b\[(\d+;)*3\d", shown.read(4096)))


def variables_read_by_a_scan():
    environ = type(os.environ)
    with mock.patch.object(
        environ, "__getitem__", autospec=True, side_effect=environ.__getitem__
    ) as read:
        list(ptxq.scan_paths([INPUTS]))
    return {call.args[1] for call in read.call_args_list}


def observe_definitions(interface):
    interface["words"]["ptxq.__all__"] = sorted(ptxq.__all__)
    for name in sorted(ptxq.__all__):
        value = getattr(ptxq, name)
        if isinstance(value, type) and issubclass(value, BaseException):
            interface["words"][f"bases of {name}"] = public_bases(value)
        elif hasattr(value, "_fields"):
            interface["fields"][name] = list(value._fields)
        elif callable(value) and not isinstance(value, type):
            parameters = inspect.signature(value).parameters.values()
            interface["parameters"][name] = [parameter_text(each) for each in parameters]


def parameter_text(parameter):
    """`name`, with `=default`, and after `keyword ` or the like unless it goes both ways."""
    kind = {
        parameter.POSITIONAL_ONLY: "positional ",
        parameter.POSITIONAL_OR_KEYWORD: "",
        parameter.VAR_POSITIONAL: "*",
        parameter.KEYWORD_ONLY: "keyword ",
        parameter.VAR_KEYWORD: "**",
    }[parameter.kind]
    default = parameter.default
    if default is parameter.empty:
        return kind + parameter.name
    return f"{kind}{parameter.name}={plain(default)!r}"


def public_bases(error_class):
    return sorted(
        each.__name__
        for each in error_class.__mro__
        if each not in (object, BaseException)
        and (each.__module__ == "builtins" or getattr(ptxq, each.__name__, None) is each)
    )


def observe_calls(interface):
    def call(source):
        return eval(f"ptxq.{source}", {"ptxq": ptxq, "Path": Path})

    for name, mode in samples.CALLS.items():
        shape = Shape()
        function = name.split()[0]
        for arguments in mode.questions if hasattr(ptxq, function) else ():
            shape.add(call(f"{function}({arguments})"))
        shape.enter(interface, f"{name}()", mode.vocabularies)
    for source in samples.FAILING_CALLS:
        traits = []
        try:
            list(call(source))
        except Exception as error:
            attributes = [name for name in ("query", "reason") if hasattr(error, name)]
            traits = public_bases(type(error))
            traits += [f".{name}: {type_name(getattr(error, name))}" for name in attributes]
        interface["errors"][source] = traits


def plain(value):
    """Without its subclass, if it is a string or an integer."""
    if isinstance(value, str):
        return str.__str__(value)
    return int(value) if isinstance(value, int) and not isinstance(value, bool) else value


def type_name(value):
    if value is None:
        return "null"
    if isinstance(value, str | int):
        base = plain(value)
        views = (str, format, hash, json.dumps)
        is_alike = value == base and all(view(value) == view(base) for view in views)
        return type(base).__name__ if is_alike else f"{type(value).__name__} (not plain)"
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        name = type(value).__name__
        return name if getattr(ptxq, name, None) is type(value) else "named tuple"
    for base in (dict, list, tuple, Iterator):
        if isinstance(value, base):
            return base.__name__
    return type(value).__name__


class Shape:
    """The types and strings seen at each path, such as `[].links[].kind`, of some values."""

    def __init__(self):
        self.types = defaultdict(set)
        self.strings = defaultdict(set)
        self.key_orders = defaultdict(dict)

    def add(self, value, path=""):
        self.types[path].add(type_name(value))
        if isinstance(value, str):
            self.strings[path].add(plain(value))
        elif isinstance(value, dict) or hasattr(value, "_fields"):
            keys = list(getattr(value, "_fields", value))
            self.key_orders[path] |= dict.fromkeys(keys)
            for key in keys:
                item = value[key] if isinstance(value, dict) else getattr(value, key)
                self.add(item, f"{path}.{key}")
        elif isinstance(value, list | tuple | Iterator):
            for item in value:
                self.add(item, f"{path}[]")

    def keys(self, path):
        return list(self.key_orders.get(path, ()))

    def notation(self, path):
        """Such as `null|str` or `list[str]`."""
        items = f"[{self.notation(f'{path}[]')}]" if f"{path}[]" in self.types else ""
        sequences = ("list", "tuple", "Iterator")
        return "|".join(name + items * (name in sequences) for name in sorted(self.types[path]))

    def enter(self, interface, subject, vocabularies):
        def label(path):
            return f"{subject} {path.removeprefix('[]').removeprefix('.')}".rstrip()

        interface["results"][subject] = self.notation("")
        for path, keys in self.key_orders.items():
            typed = [f"{key}: {self.notation(f'{path}.{key}')}" for key in keys]
            interface["records"][label(path)] = typed
        for path, strings in self.strings.items():
            if label(path).removeprefix(f"{subject} ") in vocabularies.split():
                interface["words"][label(path)] = sorted(strings)
