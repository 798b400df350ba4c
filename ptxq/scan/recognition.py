"""Which language a text is in, and whether it holds any code at all."""

import re

from ptxq.errors import PtxqError
from ptxq.scan.contents import HEAD, NoCodeError
from ptxq.scan.languages import LISTINGS, Language, by_ending
from ptxq.syntax.markdown import opens_with_prose_and_fence
from ptxq.syntax.wrapping import is_wrapped

_LINE = r"^(?:[^\s:]{0,300}:?\d+[:-])?[ \t]*+"  # with grep's prefix
_PTX_HEADER = re.compile(_LINE + r"\.(?:version \d+\.\d|target\s+sm_)", re.M)
_SIGNS = [
    (Language.MLIR, r"\b(?:llvm|func|gpu)\.func\b|\bllvm\.call_intrinsic\b"),
    (Language.MLIR, r"(?:= |^\s*+)\"?(?:nvvm|rocdl)\.\w"),
    (Language.LLVM, _LINE + r"(?:; ModuleID|target triple|(?:define|declare) [^\n@]{0,300}@)"),
    (Language.PTX, _PTX_HEADER.pattern),
    (Language.RUST, _LINE + r"(?:use (?:core|std)::|#!?\[\w|(?:pub |unsafe )*fn \w+[(<])"),
    (Language.OPENCL, r"\b__kernel\b|\bkernel void\b|\bget_(?:global|local)_id\b"),
    (Language.CUDA, r"\b__(?:global|device)__\b|\bthreadIdx\b"),
    (Language.CPP, _LINE + r"#\s*(?:include|define|if)"),
    (Language.LLVM, r"@\"?llvm\.\w|%[\w.]+ = (?:tail )?(?:call|load|getelementptr) "),
    (Language.GCN, _LINE + r"(?:[sv]|ds|buffer|flat|global)_[a-z0-9_]+(?:\s+[\w\[]|$)"),
    (Language.GCN, _LINE + r"\.amdgcn_target"),
    (Language.PTX, _LINE + r"(?:@!?%?\w+\s+)?[a-z]\w*(?>\.[\w:]+)++(?:\s[^\n(=]*)?;"),
    (Language.CUDA, r"\b(?:_\w+|asm|atomic\w+|v\w+_[supf]\d+)\s*(?:volatile\s*)?\("),
]  # fmt: skip
# Only a whole module has such a line.
_MODULE_HEADERS = {
    Language.LLVM: re.compile(r'^[ \t]*+(?:; ModuleID = |target (?:triple|datalayout) = ")', re.M),
    Language.PTX: re.compile(r"^[ \t]*+\.version \d+\.\d", re.M),
    Language.GCN: re.compile(r'^[ \t]*+\.amdgcn_target "', re.M),
}
_OPENING_COMMENTS = re.compile(
    r"(?>\s*+(?://[^\n]*+|;(?! ModuleID)[^\n]*+|/\*.*?\*/))*+\s*\n|", re.S
)
# Code that need have no uses. The readers of assembly report every instruction that they know.
_IR_LINE = r"""(?:define|declare|target|attributes|source_filename|call|tail|ret|store|br) """
_CODE_WITHOUT_USES = {
    Language.LLVM: rf"{_LINE}(?:{_IR_LINE}|; ModuleID|[%@!][^\n=]{{1,300}} = )",
    Language.PTX: _LINE + r"\.(?:reg|global|const|shared|visible|extern|weak|entry|func)\b",
    Language.GCN: _LINE + r"\.(?:amdgcn|amdhsa|amdgpu|macro)",
    Language.MLIR: _LINE + r"""(?:module\b|"?\w+\.\w+[ "]|[%#!][^\n=]{1,300} = )""",
    Language.RUST: _LINE + r"(?:use [\w:]+.*;|(?:pub |unsafe )*fn \w+[(<])",
}
_C_CODE = _LINE + r'#\s*(?:include\s*[<"]|(?:define|ifn?def|pragma) \w)|\)\s*\{|\);[ \t]*$'
_SOURCE_PUNCTUATION = re.compile(r"[;{(#,]")
_CUOBJDUMP = re.compile(r"^Fatbin \w+ code:|^\s*code for sm_\d", re.M)


def guess(path: str, text: str) -> Language:
    """By the ending, unless the text opens as a module of another language. Else by the text."""
    if language := by_ending(path):
        comments = _OPENING_COMMENTS.match(text, 0, HEAD)
        start = comments.end() if comments else 0
        opened = (each for each, header in _MODULE_HEADERS.items() if header.match(text, start))
        # llc names its PTX `.s` too.
        is_ptx = language == Language.GCN and _PTX_HEADER.search(text, 0, HEAD)
        return Language.PTX if is_ptx else next(opened, language)
    if not text.strip():
        raise NoCodeError("it is empty")
    modules = modules_in(text)
    if len(modules) > 1:
        raise PtxqError(f"it holds {' and '.join(modules)}; choose one with --lang")
    if language := next(iter(modules), None) or language_by_signs(text):
        return language
    _refuse_machine_code(text)
    raise NoCodeError(f"its language is not clear; give --lang {'|'.join(Language)}")


def modules_in(text: str) -> list[Language]:
    return [each for each, header in _MODULE_HEADERS.items() if header.search(text)]


def language_by_signs(text: str) -> Language | None:
    lines = "\n".join(line[:500] for line in text[:HEAD].split("\n") if line.strip())
    return next((name for name, sign in _SIGNS if re.search(sign, lines, re.M)), None)


def is_plain_ir(path: str, head: str, chosen: Language | None) -> bool:
    """Whether a file that starts so is LLVM IR with nothing around it."""
    try:
        is_ir = (chosen or guess(path, head)) == Language.LLVM
    except PtxqError:
        return False
    return is_ir and not (is_wrapped(head) or opens_with_prose_and_fence(head))


def check_holds_code(text: str, language: Language, is_guessed: bool) -> None:
    """Tells an honest file with no uses from one that was not understood."""
    comments = _OPENING_COMMENTS.fullmatch(text[:HEAD] + "\n")
    if not (is_guessed or language in LISTINGS):
        if comments or _SOURCE_PUNCTUATION.search(text):
            return
    elif not text.strip():
        raise NoCodeError("it is empty")
    elif comments or re.search(_CODE_WITHOUT_USES.get(language, _C_CODE), text, re.M):
        return
    _refuse_machine_code(text)
    raise NoCodeError(f"it was read as {language}, but holds no such code; see --lang")


def _refuse_machine_code(text: str) -> None:
    if _CUOBJDUMP.search(text, 0, HEAD):
        raise NoCodeError("it is cuobjdump's output with no PTX, and SASS is not read; use -ptx")
