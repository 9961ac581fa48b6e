"""Finding the Python program in a model's reply."""

import ast
import contextlib
import itertools
import re
import textwrap
import threading
import warnings
from collections.abc import Collection, Iterator
from types import CodeType
from typing import NamedTuple

from gonogo.text.code_fences import CODE_START, OPENING, PYTHON_TAG, code_blocks, indent_of, with_plain_lines
from gonogo.text.code_wrappers import unwrapped, within_tags

MAX_CHARACTERS = 200_000
"""Callers refuse a longer reply: Python's parser takes hundreds of bytes a character."""

_MAX_BLOCKS = 50
_PROSE = re.compile(r"[*#>\d. -]{0,8}+(?:[A-Z][\w'’]*+[,:!.*]*+(?: [^\s=(+*/%<>|&^-]|$)|[^\x00-\x7f])")
_RUN_ON = re.compile(r"^(?:def |class |if __name__|print\(|assert )", re.MULTILINE)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_PARSING = threading.Lock()  # neither `catch_warnings` nor, before Python 3.11.8, `ast.parse` is safe across threads


class Stub(NamedTuple):
    """A prompt that is code, and ends with the function to be written."""

    name: str
    source: str
    preamble: str
    """Its imports and helpers: all but that function."""


def parse(source: str) -> ast.Module:
    """Raises SyntaxError, whatever is wrong with the source, and prints no warning."""
    with _compiler():
        return ast.parse(source)


def compiled(tree: ast.Module, file_name: str) -> CodeType:
    """Likewise. Not for a reply, which is compiled in the sandbox: nested `finally` blocks take exponential time."""
    with _compiler():
        return compile(tree, file_name, "exec", dont_inherit=True, optimize=0)


def parsed(source: str) -> ast.Module | None:
    try:
        return parse(source)
    except SyntaxError:
        return None


def stub_in(prompt: str, name: str | None = None) -> Stub | None:
    """The code in the prompt that defines `name`; with no name, that which ends with a function."""
    prompt = with_plain_lines(prompt)
    for source in [prompt, *(block.code for block in reversed(code_blocks(prompt)[-_MAX_BLOCKS:]))]:
        tree = parsed(source) or parsed(f"{source.rstrip()}\n        pass")
        for node in reversed(tree.body if name else tree.body[-1:]) if tree else ():
            if isinstance(node, _DEFINITIONS) and (found := _name_among(node, name)):
                lines = source.split("\n")
                return Stub(found, source, "\n".join(lines[: _first_line(node)] + lines[node.end_lineno :]))
    return None


def python_in(reply: str, wanted: Collection[str] = (), stub: Stub | None = None) -> str:
    """The program that the reply gives; empty if it gives none. It may still not be valid.

    Of several blocks, the last that defines a `wanted` name counts, with what it needs from the others. A function's
    body is joined to the stub; a whole function keeps the stub's imports and helpers.
    """
    reply = with_plain_lines(unwrapped(reply))
    if not reply.strip():
        return ""
    whole = _completed(reply, wanted, stub)
    if parsed(whole):  # any fence is then within a string
        return whole
    blocks = code_blocks(reply)[-_MAX_BLOCKS:]
    pieces = [block.code for block in blocks if PYTHON_TAG.fullmatch(block.language)] or [each.code for each in blocks]
    if not pieces:
        if OPENING.match(reply.strip()) or _is_prose(reply):
            return ""
        code = _without_prose(within_tags(reply))
        program = _completed(code, wanted, stub)
        return _without_run_on(program, wanted) if stub and indent_of(code.lstrip("\n")) else program

    def rank(index: int) -> tuple[bool, bool, bool, int, int]:
        code = pieces[index]
        tree = parsed(_completed(code, wanted, stub))
        if any(re.search(rf"\b(?:def|class) {re.escape(name)}\b", code) for name in wanted):
            return True, tree is not None and not _is_outline(tree, wanted), True, 0, index
        return False, tree is not None, bool(tree and _defines(tree, wanted)), len(code), index

    best = max(range(len(pieces)), key=rank)
    program = _completed(pieces[best], wanted, stub)
    if reply.count("```") == 1:
        program = _without_run_on(program, wanted)
    return _with_needs(program, pieces[:best] + pieces[best + 1 :])


def names_bound(node: ast.AST) -> set[str]:
    """Every name that it assigns, defines, imports or takes as a parameter, at any depth."""
    names = set()
    for each in ast.walk(node):
        if isinstance(each, ast.Name) and not isinstance(each.ctx, ast.Load):
            names.add(each.id)
        elif isinstance(each, ast.alias):
            names.add(each.asname or each.name.partition(".")[0])
        elif isinstance(each, ast.arg):
            names.add(each.arg)
        elif isinstance(each, (*_DEFINITIONS, ast.ExceptHandler, ast.MatchAs, ast.MatchStar)) and each.name:
            names.add(each.name)
    return names


def names_used(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Load)}


@contextlib.contextmanager
def _compiler() -> Iterator[None]:
    with _PARSING, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            yield
        except (RecursionError, MemoryError):
            raise SyntaxError("the code is nested too deeply") from None
        except ValueError as error:
            raise SyntaxError(str(error)) from None


def _first_line(node: ast.stmt) -> int:
    decorators = node.decorator_list if isinstance(node, _DEFINITIONS) else []
    return (decorators[0] if decorators else node).lineno - 1


def _name_among(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef, name: str | None) -> str | None:
    """LeetCode's problems make their function a method of `Solution`."""
    members = node.body if isinstance(node, ast.ClassDef) and node.name == "Solution" != name else [node]
    names = [each.name for each in members if isinstance(each, _DEFINITIONS)]
    return name if name in names else names[-1] if names and not name else None


def _top_names(node: ast.stmt) -> set[str]:
    return {node.name} if isinstance(node, _DEFINITIONS) else names_bound(node)


def _defines(tree: ast.Module, wanted: Collection[str]) -> bool:
    return any(
        name in _top_names(node) or (isinstance(node, ast.ClassDef) and _name_among(node, name))
        for node in tree.body
        for name in wanted
    )


def _is_outline(tree: ast.Module, wanted: Collection[str]) -> bool:
    """Whether a wanted function has only a docstring, `...` or `pass`, as when an explanation repeats its signature."""
    return any(
        all(isinstance(each, ast.Pass) or isinstance(getattr(each, "value", None), ast.Constant) for each in node.body)
        and not any(isinstance(each, ast.Return) for each in node.body)
        for node in tree.body
        if isinstance(node, _DEFINITIONS) and node.name in wanted
    )


def _returns(tree: ast.Module) -> bool:
    """Whether it returns or yields outside any function, as only a body can."""
    pending: list[ast.AST] = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Return | ast.Yield | ast.YieldFrom):
            return True
        pending += [] if isinstance(node, (*_DEFINITIONS, ast.Lambda)) else ast.iter_child_nodes(node)
    return False


def _completed(code: str, wanted: Collection[str], stub: Stub | None) -> str:
    first = next((line for line in code.split("\n") if line.strip() and not line.lstrip().startswith("#")), "")
    flush = code
    if indent_of(first):  # all of it; or only its first line, after a model's leading space
        flush = textwrap.dedent(code) if parsed(textwrap.dedent(code)) else code.lstrip()
    if stub is None or not first:
        return flush
    tree = parsed(flush)
    if tree is None or _returns(tree) or (indent_of(first) and not _defines(tree, wanted)):
        head = stub.source.rstrip("\n ") + "\n"
        bodies = [code] if indent_of(first) else [textwrap.indent(code, "    "), "    " + code.lstrip("\n")]
        bodies += [textwrap.indent(flush, " " * width) for width in (4, 8)]
        is_function = re.search(rf"^(?:async )?def {re.escape(stub.name)}\b", flush, re.MULTILINE)
        if indent_of(first) or not is_function:
            joined = next((head + body for body in bodies if parsed(head + body)), None)
            if joined or not is_function:
                return joined or head + bodies[0]
    return _joined(stub.preamble, flush)


def _joined(before: str, code: str) -> str:
    if not before.strip():
        return code
    future = re.compile(r"^from __future__ import [\w, ]+(?:#.*)?\n", re.MULTILINE)  # which must come first
    return "".join(future.findall(code)) + before.strip("\n") + "\n\n\n" + future.sub("", code)


def _without_run_on(program: str, wanted: Collection[str]) -> str:
    """Less a last statement that the limit on tokens cut off, if the model had finished the function by then."""
    starts = [match.start() for match in _RUN_ON.finditer(program)]
    if not starts or parsed(program):
        return program
    before, rest = program[: starts[-1]], program[starts[-1] :]
    tree, name = parsed(before), re.match(r"(?:def|class) (\w+)", rest)
    if not (tree and _defines(tree, wanted)) or (name and name[1] in {*wanted, *names_used(tree)}):
        return program
    return before


def _is_prose(text: str) -> bool:
    return "def " not in text and all(_PROSE.match(line) for line in text.split("\n") if line.strip())


def _without_prose(text: str) -> str:
    """Unfenced code, less the sentences before and after it. Code that is merely broken is left as it is."""
    lines = text.split("\n")
    start = 0
    if _PROSE.match(text.lstrip("\n")):
        start = next((n for n, line in enumerate(lines) if CODE_START.match(line) or line.startswith("    ")), 0)
    ends = (n for n in range(start + 1, len(lines)) if _PROSE.match(lines[n]) and not lines[n].startswith((" ", "#")))
    for end in itertools.islice(ends, 5):
        if parsed(textwrap.dedent(code := "\n".join(lines[start:end]))):
            return code
    return "\n".join(lines[start:])


def _with_needs(program: str, others: list[str]) -> str:
    """With the imports, helpers and constants that it uses but that stand in other blocks."""
    tree = parsed(program)
    if tree is None:
        return program
    offers = list(_offers(others))
    by_name = {name: index for index, (node, _) in enumerate(offers) for name in _top_names(node)}
    own, pending, taken = names_bound(tree), list(names_used(tree)), set()
    while pending:
        if (name := pending.pop()) not in own and name in by_name and by_name[name] not in taken:
            taken.add(by_name[name])
            pending += names_used(offers[by_name[name]][0])
    return _joined("\n".join(offers[index][1] for index in sorted(taken)), program)


def _offers(pieces: list[str]) -> Iterator[tuple[ast.stmt, str]]:
    for code in map(textwrap.dedent, pieces):
        tree, lines, taken_to = parsed(code), code.split("\n"), 0
        for node in tree.body if tree else ():
            is_offer = isinstance(node, (*_DEFINITIONS, ast.Import, ast.ImportFrom, ast.Assign, ast.AnnAssign))
            if is_offer and node.lineno > taken_to:
                taken_to = node.end_lineno or node.lineno
                yield node, "\n".join(lines[_first_line(node) : taken_to])
