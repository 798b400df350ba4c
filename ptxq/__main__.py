"""The entry point: signals, the pager, the quick path, then the Typer app."""

import _signal  # type: ignore[import-not-found]  # `signal` takes a millisecond to build its enums
import gc
import io
import os
import sys
from contextlib import suppress

from ptxq.errors import FAULT, PtxqError, exit_status
from ptxq.output.messages import tell

# Little of what ptxq makes is cyclic garbage, and no command's imports make this much.
_ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000
_QUICK_COMMANDS = ("map", "sreg", "search", "scan")
# A pager would hold up the program at the other end of their input.
_NEVER_PAGED = ("translate", "lsp")


def main() -> None:
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    if hasattr(_signal, "SIGPIPE"):
        _signal.signal(_signal.SIGPIPE, _signal.SIG_DFL)
    try:
        status = _run(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = 130
    except Exception as error:
        if os.environ.get("PTXQ_TRACEBACK"):
            raise
        status = exit_status(FAULT)
        _report(error)
    # All is flushed, and tearing the interpreter down would take a tenth of a look-up's time.
    os._exit(status)


def _run(arguments: list[str]) -> int:
    if not isinstance(sys.stdout, io.TextIOWrapper):
        raise PtxqError("cannot write to stdout: it is closed")
    sys.stdout.reconfigure(errors="backslashreplace")
    first = arguments[0] if arguments else ""
    if first == "--no-pager":
        return _dispatch(arguments[1:])
    if first in _NEVER_PAGED or not sys.stdout.isatty():
        return _dispatch(arguments)
    from ptxq.output.pager import paging

    with paging():
        return _dispatch(arguments)


def _dispatch(arguments: list[str]) -> int:
    if arguments and arguments[0] not in _QUICK_COMMANDS and arguments[0][:1] != "-":
        from ptxq.cli.command_list import command_names

        if arguments[0] not in command_names():
            from ptxq.cli.front_door import with_command

            arguments = with_command(arguments)
    if arguments[:1] == ["rewrite"]:
        gc.disable()  # it keeps nearly all that it makes
    if (outcome := _quick_path(arguments)) is not None:
        return exit_status(outcome)
    from ptxq.cli.app import run

    try:
        run(list(map(_as_path, arguments)) if arguments[:1] == ["scan"] else arguments)
    except SystemExit as end:
        return int(end.code or 0)
    return 0


def _as_path(argument: str) -> str:
    """pre-commit and the shell's `*` put no `--` before the names of files."""
    is_file = argument.startswith("-") and "." in argument and os.path.isfile(argument)
    return os.path.join(os.curdir, argument) if is_file else argument


def _quick_path(arguments: list[str]) -> int | None:
    """Serves `map|sreg|search NAME... [--to KIND]` and `scan PATH...` without importing Typer."""
    command, *names = arguments or [""]
    to = names[-1] if names[-2:-1] == ["--to"] and command != "scan" else None
    names = names if to is None else names[:-2]
    if command not in _QUICK_COMMANDS or any(name[:1] == "-" != name for name in names):
        return None
    from ptxq.output.style import Style

    module = __import__(f"ptxq.cli.run_{command}", fromlist=["run"])
    if command == "scan":
        return int(module.run(module.Request(names), Style()))
    return int(module.run(names, Style(), to))


def _report(error: Exception) -> None:
    with suppress(OSError, AttributeError):
        sys.stdout.flush()
    if isinstance(error, PtxqError):
        tell(str(error))
    elif isinstance(error, OSError):
        tell(": ".join(map(str, filter(None, [error.filename, error.strerror or error]))))
    else:
        tell(f"internal fault: {error!r}; set PTXQ_TRACEBACK=1 to see where")


if __name__ == "__main__":
    main()
