"""The fenced blocks of a reply, in any language, read more forgivingly than Markdown does."""

import re
from typing import NamedTuple

from gonogo.text.code_wrappers import unquoted

PYTHON_TAG = re.compile(r"|i?py(?:thon)?[\d.]*")
OPENING = re.compile(r"(?P<before>[^`~]*+)(?P<fence>`{3,}+|~{3,}+)[ \t]*+(?P<rest>.*)")
_INFO = re.compile(r"\{?\.?(?P<language>[\w+#.-]*+)\}?(?::\S*+)?(?:\s++[\w-]++=(?:\"[^\"]*+\"|\S++))*+\s*+")
_TAGGED = re.compile(r"^[ \t]*+(?:\[/?PYTHON\]|\[BEGIN\]|\[DONE\]|</?code>)[ \t]*+$", re.MULTILINE)
CODE_START = re.compile(
    r"(?:async )?def \w+ ?[(\[]|class \w+ ?[(:\[]|import [\w.]+(?: as |,|\s*$)|from [\w.]+ import |@\w|[\w., ]{1,80}=|#"
)


class Block(NamedTuple):
    language: str
    """In lower case; empty if the fence has no tag."""
    code: str


def code_blocks(text: str) -> list[Block]:
    """The fenced blocks. The last may be unclosed, and the first may have been opened by the prompt."""
    lines = _TAGGED.sub("```", unquoted(with_plain_lines(text))).split("\n")
    blocks: list[Block] = []
    fence, language, depth = "```" if _starts_within_fence(lines) else "", "", 0
    held: list[str] = []
    for line in lines:
        if not fence:
            if not (opening := OPENING.match(line)) or (opening["fence"][0] == "~" and opening["before"].strip()):
                continue
            info = _INFO.fullmatch(opening["rest"])
            if not info and opening["before"].strip() and not line.rstrip().endswith(opening["fence"]):
                continue
            fence, held, depth = opening["fence"], [], indent_of(line)
            if info:
                language = info["language"].lower()
                continue
            tag, _, rest = opening["rest"].partition(" ")  # the code starts on the fence's own line
            language, line = (tag.lower(), rest) if PYTHON_TAG.fullmatch(tag.lower()) else ("", opening["rest"])
        bare = line.strip()
        is_fence = bare.startswith(fence) and not bare.strip(fence[0])
        if (is_fence and indent_of(line) < depth + 4) or (bare.endswith(fence) and not is_fence and "#" not in bare):
            held += [] if is_fence else [line.rstrip().removesuffix(fence)]
            blocks.append(Block(language, "\n".join(held)))
            fence = ""
        else:
            held.append(line[min(depth, indent_of(line)) :])
    if fence:
        blocks.append(Block(language, "\n".join(held)))
    return [block for block in blocks if block.code.strip()]


def python_blocks(text: str) -> list[str]:
    """The code of the blocks that are tagged as Python, or not at all."""
    return [block.code for block in code_blocks(text) if PYTHON_TAG.fullmatch(block.language)]


def with_plain_lines(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _starts_within_fence(lines: list[str]) -> bool:
    """Whether code comes first, and then a closing fence too many."""
    fences = [line.rstrip() for line in lines if line.startswith("```")]
    first = next((line for line in lines if line.strip()), "")
    is_code = first.startswith(("  ", "\t")) or (CODE_START.match(first) and not first.startswith("#"))
    return bool(len(fences) % 2 and fences[0] == "```" and is_code and "```" not in first)


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())
