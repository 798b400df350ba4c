import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from ptxq.cli.answering import Reply, Writer, answer_each, sole
from ptxq.cli.options import completing, offering
from ptxq.cli.target_option import OUTCOMES, TargetsOption
from ptxq.errors import SUCCESS, PtxqError
from ptxq.lookup.support.answers import Answer, answers
from ptxq.lookup.support.pasted_names import is_glob
from ptxq.lookup.support.repro import Repro, repro_of
from ptxq.lookup.support.verdicts import checked_wave
from ptxq.lookup.targets.resolver import chosen_targets
from ptxq.model.versions import checked_ptx
from ptxq.output.records.support import Support, support_record
from ptxq.output.style import Style
from ptxq.output.writer import RecordWriter

EXAMPLES = [
    "support 'llvm.amdgcn.*dot4*'",
    "support llvm.nvvm.wgmma.fence.sync.aligned --target H100",
    "support llvm.amdgcn.ballot.i32 --target gfx1100 --wave 64",
    "support llvm.amdgcn.sdot4 --target gfx900 --repro",
]


def command(
    style: Style,
    names: Annotated[
        list[str],
        typer.Argument(
            metavar="NAME...",
            help="Names of any kind, or globs; - reads one a line from stdin.",
            autocompletion=completing("intrinsic", "function", "sreg", "instruction"),
        ),
    ],
    targets: TargetsOption = None,
    wave: Annotated[
        int | None,
        typer.Option(
            "--wave",
            metavar="32|64",
            help="Only this wave size. Default: either.",
            autocompletion=offering(lambda: ("32", "64")),
        ),
    ] = None,
    ptx: Annotated[
        str | None,
        typer.Option("--ptx", metavar="VERSION", help="This PTX version. Default: the newest."),
    ] = None,
    repro: Annotated[
        bool, typer.Option("--repro", help="Print the probe and the commands behind the answer.")
    ] = False,
) -> int:
    """On which GPUs does this compile, and into what?

    With --target, the exit status is the answer: 0 yes, 1 no, 3 unknown.
    """
    chosen = [each.name for each in chosen_targets(targets)]
    wave, ptx = checked_wave(wave), checked_ptx(ptx)
    if repro and not chosen:
        raise PtxqError("--repro needs a --target")

    def reply(query: str) -> Reply:
        found = answers(query, chosen, wave=wave, ptx=ptx)
        read_as = None if is_glob(query) else sole(each.question.subject.title for each in found)
        outcome = max(OUTCOMES[each.status] for each in found) if chosen else SUCCESS
        if not repro:
            return Reply([support_record(query, each) for each in found], read_as, outcome)
        repros = [(each, repro_of(query, each)) for each in found]
        unprobed = [_why_no_probe(each) for each, probe in repros if probe is None]
        return Reply([probe for _, probe in repros if probe], read_as, outcome, unprobed)

    return answer_each(names, reply, _repro_writer(style) if repro else _writer(style, chosen))


class _ScriptWriter:
    def write(self, records: Sequence[Repro]) -> None:
        sys.stdout.writelines(each.script() for each in records)

    def close(self) -> None:
        sys.stdout.flush()


def _writer(style: Style, chosen: Sequence[str]) -> Writer:
    return RecordWriter(Support._fields, style, "support", asked=bool(chosen))


def _repro_writer(style: Style) -> Writer:
    # A script is what people want, in a pipe too.
    if not style.chosen or (style.format == "table" and not style.columns):
        return _ScriptWriter()
    return RecordWriter(Repro._fields, style, "support")


def _why_no_probe(found: Answer) -> str:
    name = found.question.subject.title
    return f"{name} on {found.target.name} has no probe: {found.verdict.reason}"
