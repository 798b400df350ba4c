"""The one resolver: from a pasted name to the entries that it means."""

from ptxq.errors import NotFoundError, OutOfScopeError
from ptxq.lookup.names.matches import Match, closest, in_any_case, on_arch, with_other_spellings
from ptxq.model.kinds import Kind
from ptxq.syntax.pasted import spellings

_MOST_SUFFIX_PARTS = 24


def resolve(
    text: str,
    arch: str | None = None,
    release: int | None = None,
    target: str | None = None,
    *,
    may_be_unfinished: bool = False,
) -> list[Match]:
    """The closest matches, one for each entry and overload. Raises NotFoundError.

    `target` is a processor's exact name. An unfinished text is the start of a PTX opcode.
    """
    find = _find_or_finish if may_be_unfinished else _find
    found = (
        match
        for query in queries_in(text)
        for match in _narrowed(query, find(query), arch, release, target)
    )
    return list(dict.fromkeys(found))


def queries_in(text: str) -> tuple[str, ...]:
    """Inline assembly asks for each of its instructions. A plain name is spared the parser."""
    if not any(mark in text for mark in '";(\n\\ '):
        return (text,)
    from ptxq.lookup.isa.lines import lines_in

    return lines_in(text)


def _narrowed(
    text: str, matches: list[Match], arch: str | None, release: int | None, target: str | None
) -> list[Match]:
    if arch is not None:
        homes = sorted({match.arch for match in matches})
        if not (matches := on_arch(matches, arch)):
            raise OutOfScopeError(text, f"it belongs to {', '.join(homes)}, not {arch}")
    if release is not None:
        from ptxq.lookup.names.releases import narrowed_to_release

        matches = narrowed_to_release(text, matches, release)
    if target is not None:
        from ptxq.lookup.names.on_target import narrowed_to_target

        matches = narrowed_to_target(text, matches, target)
    return closest(matches)


def with_suffix(name: str) -> list[Match]:
    """The longest overloaded intrinsic that a list of types extends to this name.

    Raises NotFoundError where the name extends an intrinsic that takes no such suffix.
    """
    from ptxq.lookup.names.history import took_suffix
    from ptxq.syntax.ir.overloads import suffix_problem

    problem = ""
    base = name
    for _ in range(min(name.count(".") - 1, _MOST_SUFFIX_PARTS)):
        base = base.rpartition(".")[0]
        suffix = name[len(base) + 1 :]
        if suffix.isupper():
            suffix = suffix.lower()
        found = [match for match in in_any_case(base) if match.kind == Kind.LLVM == match.name[:4]]
        for match in [match for match in found if match.matched == base] or found:
            own = suffix_problem(match.name, match.overloads.split(), suffix)
            if not own or (match.overloads and took_suffix(match.name, suffix)):
                return [match._replace(suffix=suffix)]
            problem = problem or own
    if problem:
        raise NotFoundError(name, problem)
    return []


def _find(text: str) -> list[Match]:
    pasted = spellings(text)
    bare = pasted[-1]
    if "," in bare and (found := _by_own_rules(text)):  # no name has a comma, but a line does
        return found
    prefixed = bare if bare[:5].lower() == "llvm." else f"llvm.{bare}"
    candidates = [*pasted, prefixed, f"%{bare}"]
    if bare[:4].lower() == "int_":
        candidates.append("llvm" + bare[3:].replace("_", "."))
    other_case: list[Match] = []
    for candidate in dict.fromkeys(candidates):
        matches = in_any_case(candidate)
        if exact := [match for match in matches if match.matched == candidate]:
            return with_other_spellings(exact)
        other_case = other_case or with_other_spellings(list(matches))
        # %r1 is a virtual register, and must not lose its % and become R1.
        is_register = candidate == f"%{bare}" and candidate in pasted
        if is_register and (registers := _by_own_rules(candidate)):
            return registers
    if not other_case:
        try:
            other_case = with_suffix(prefixed)
        except NotFoundError as error:
            # fma.ftz.rn.f32 is no overload of llvm.fma, but it is PTX.
            if not (other_case := _by_own_rules(text)):
                raise NotFoundError(text, error.reason) from None
    if not (found := other_case or _by_own_rules(text)):
        raise NotFoundError(text)
    return found


def _find_or_finish(text: str) -> list[Match]:
    try:
        return _find(text)
    except NotFoundError:
        if _has_no_rules(text):
            raise
        from ptxq.lookup.names.open_names import unfinished_matches

        if not (found := unfinished_matches(spellings(text)[-1])):
            raise
        return found


def _has_no_rules(text: str) -> bool:
    return text.lstrip("%@").startswith(("llvm.", "__"))


def _by_own_rules(text: str) -> list[Match]:
    """Registers and instructions have more spellings than a table could list."""
    if _has_no_rules(text):
        return []
    from ptxq.lookup.names.open_names import open_matches

    return open_matches(text)
