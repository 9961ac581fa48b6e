"""A reply without the Markdown that sways a judge. Not a parser's job: CommonMark would turn 2*3*4 into 234."""

import re

VERSION = "1"

_FENCE = re.compile(r"[ \t]*+(`{3,}+|~{3,}+)[^`]*+")
_RULE = re.compile(r"(?=.*?[-*_=]{3}|(?:[-*_] ){2})[-*_=|: \t]++")
_OPENING = re.compile(r"(?:[ \t]*+(?:#{1,6}+|>++(?! *+[\d=])|[-*+•])[ \t]++)++")
_INLINE = re.compile(
    r"`(?P<code>[^`]{1,500}+)`"
    r"|\[(?P<label>[^\[\]]{1,300}+)\]\((?P<address>(?:https?:|mailto:|[/#])[^()\s]{0,500}+)\)"
    r"|(?<![A-Za-z0-9*\\)])(?P<stars>\*{1,3}+)(?P<starred>[^\s*][^*]{0,500}+)(?<![\s\\/(])(?P=stars)(?![A-Za-z0-9*])"
    r"|(?<![\w\\/])_(?P<slanted>[^\W_][^_]{0,500}+)(?<=\S)_(?!\w)"
    r"|(?<!\w)__(?P<bold>[^\W_]{1,40}+ [^_]{1,500}+)__(?!\w)"
)


def without_formatting(text: str) -> str:
    """Code, lists' numbers, links' addresses and struck-out text stay as they are, since they carry meaning."""
    lines, fence = [], ""
    for line in text.splitlines():
        marks = match[1] if (match := _FENCE.fullmatch(line)) else ""
        if fence:
            if marks.startswith(fence):
                fence = ""
            else:
                lines.append(line)
        elif marks:
            fence = marks
        elif line.strip() and not _RULE.fullmatch(line):
            lines.append(_plain(line))
    return "\n".join(lines)


def _plain(line: str) -> str:
    opening = _OPENING.match(line)
    line = _INLINE.sub(_inside, line[opening.end() if opening else 0 :]).strip()
    if line.startswith("|") and line.endswith("|") and line.count("|") > 2 and " | " in line:
        return "; ".join(cell.strip() for cell in line[1:-1].split("|"))
    return line


def _inside(match: re.Match[str]) -> str:
    if match["label"]:
        return f"{match['label']} ({match['address']})"
    return match["code"] or _INLINE.sub(_inside, match["starred"] or match["slanted"] or match["bold"])
