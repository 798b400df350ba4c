"""Records the interface of a release in released.json, which later code is held against.

Run it by hand at each release, from the root of a checkout of that release:

    python -m tests.interface.record

First give samples.py a sample of each new command, mode and function. Then read the diff, which
should only add. The recorder writes nothing if the release breaks the present record.

A corrected wrong result is no break. Where a correction changes a sample's exit status, text or
words, replace the sample by one that shows the same of both releases, and edit its line.
"""

import json
import sys
from pathlib import Path

from tests.interface.compare import RULES, breaks
from tests.interface.observe import observe

RECORD = Path(__file__).with_name("released.json")
WIDTH = 100


def released():
    return json.loads(RECORD.read_text())


def as_json(interface):
    """Sorted, with each subject on lines of its own, so that a diff shows what changed."""

    def entry(subject, fact):
        line = f"  {json.dumps(subject)}: {json.dumps(fact)}"
        if len(line) < WIDTH or not isinstance(fact, list):
            return line
        rows = [""]
        for item in map(json.dumps, fact):
            if rows[-1] and len(rows[-1]) + len(item) > WIDTH - 6:
                rows.append("")
            rows[-1] += f"{item}, "
        body = "\n".join(f"   {row.rstrip()}" for row in rows).removesuffix(",")
        return f"  {json.dumps(subject)}: [\n{body}\n  ]"

    def section(name):
        entries = ",\n".join(entry(*each) for each in sorted(interface[name].items()))
        return f" {json.dumps(name)}: {{\n{entries}\n }}"

    return "{\n" + ",\n".join(map(section, RULES)) + "\n}\n"


def keep_nullable(records, interface):
    """A field that today's samples happen to fill is not thereby promised never to be null."""
    for subject, fields in records.items():
        interface["records"][subject][: len(fields)] = fields


def main():
    interface = observe()
    if RECORD.exists():
        if found := breaks(released(), interface):
            sys.exit("\n".join(["This breaks the last release:", *found]))
        keep_nullable(released()["records"], interface)
    RECORD.write_text(as_json(interface))


if __name__ == "__main__":
    main()
