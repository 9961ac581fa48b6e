"""Taking off what models put round code, apart from fences: tags, a JSON object, quotation marks, a stop token."""

import json
import re

_STOP_TOKENS = (
    *("<|endoftext|>", "<|end_of_text|>", "<|im_end|>", "<|eot_id|>", "<|end|>", "<|EOT|>", "<end_of_turn>"),
    *("<eos>", "<EOT>", "</s>", "\n[DONE]", "\n[/PYTHON]", "\n[/SQL]"),
)
_TAG = re.compile(r"^[ \t]*+(?:<(answer|solution|code|python|sql|query)>|\[(PYTHON|SQL|BEGIN)\])", re.MULTILINE)
_KEYS = ("code", "sql", "query", "solution", "completion", "program", "answer")
_QUOTED_FENCE = re.compile(r"^> ?```", re.MULTILINE)
_QUOTE_MARK = re.compile(r"^>(?!>) ?", re.MULTILINE)


def unwrapped(reply: str) -> str:
    """Only what no program could start or end with is taken off, so code comes back as it is."""
    for _ in range(3):
        if not (token := next(filter(reply.rstrip().endswith, _STOP_TOKENS), None)):
            break
        reply = reply.rstrip().removesuffix(token)
    if _TAG.match(reply.lstrip()) and "```" not in reply and len(_TAG.findall(reply)) == 1:
        return within_tags(reply)
    return _member(reply) or reply


def within_tags(text: str) -> str:
    """What the last tag such as <answer> holds; or else the text."""
    if openings := list(_TAG.finditer(text)):
        angled, square = openings[-1].groups()
        closing = f"</{angled}>" if angled else "[DONE]" if square == "BEGIN" else f"[/{square}]"
        return text[openings[-1].end() :].rsplit(closing, 1)[0]
    return text


def unquoted(text: str) -> str:
    """Without Markdown's quotation marks, if a fenced block stands within them."""
    return _QUOTE_MARK.sub("", text) if _QUOTED_FENCE.search(text) else text


def _member(reply: str) -> str | None:
    """The code in a structured reply."""
    text = reply.strip().removeprefix("```json").removeprefix("```").removesuffix("```").strip()
    try:
        members = json.loads(text, strict=False) if text.startswith("{") else {}
    except (ValueError, RecursionError):
        return None
    return next((members[key] for key in _KEYS if isinstance(members.get(key), str)), None)
