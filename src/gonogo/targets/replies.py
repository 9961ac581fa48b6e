"""Finding an output in the JSON that an application sent."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import BeforeValidator, ValidationError

from gonogo.core import jsonio
from gonogo.core.errors import InputError, describe, listing
from gonogo.core.options import Options
from gonogo.core.output import Output
from gonogo.core.secrets import Redactor
from gonogo.targets.base import Crash
from gonogo.text.printable import one_line

MOST_PATHS_SHOWN = 20

_USUAL_ANSWERS = ("answer", "output", "response")
_LISTS = ("passages", "retrieved", "tool_calls")


class ReplyPaths(Options):
    """Where each field of the output is in the reply, as JMESPath. A path that ends in `?` may find nothing."""

    text: str | None = None
    """The answer."""
    data: str | None = None
    """A structured answer; `@` is the whole reply."""
    reasoning: str | None = None
    """What the model thought before it answered."""
    passages: str | None = None
    """What the generator finally saw: texts, or objects with `text`, `doc_id` and `id`."""
    retrieved: str | None = None
    """What retrieval found, in the same form."""
    query: str | None = None
    """What was searched for."""
    tool_calls: str | None = None
    """Objects with `name`, `arguments` and `result`, or in OpenAI's form."""
    confidence: str | None = None
    """A number."""
    usage: str | None = None
    """An object with `input_tokens` and `output_tokens`, or in OpenAI's form."""
    cost: str | None = None
    """US dollars."""
    model: str | None = None
    """The model that answered."""


def _spelled_out(given: object) -> object:
    return {"text": given} if isinstance(given, str) else given


Paths = Annotated[ReplyPaths, BeforeValidator(_spelled_out, json_schema_input_type=ReplyPaths | str)]


class ReplyReader:
    """A reply that does not hold what it should is the application's failure, and so a Crash."""

    def __init__(self, paths: ReplyPaths) -> None:
        self._sources: dict[str, str] = {field: path.strip() for field, path in paths if path is not None}
        self._paths = {field: _compiled(field, path) for field, path in self._sources.items()}
        self.needs_json = bool(self._paths)

    def read(self, reply: Any, redact: Redactor) -> Output:
        try:
            output = self._read(reply)
            if isinstance(reply, dict) and reply.get("error") and not (output.text.strip() or output.tool_calls):
                raise Crash("the reply's answer is empty.")
            return output
        except Crash as crash:
            if isinstance(reply, dict) and reply.get("error"):
                raise Crash(f"{crash} Its `error`: {one_line(redact(jsonio.as_text(reply['error'])), 200)}") from None
            raise

    def _read(self, reply: Any) -> Output:
        fields = self._by_paths(reply) if self._paths else _by_names(reply)
        if isinstance(fields.get("text"), dict | list):
            fields.setdefault("data", fields["text"])
        if fields.get("text") is not None:
            fields["text"] = jsonio.as_text(fields["text"])
        elif fields.get("data") is None:
            fields["text"] = ""
        else:
            fields["text"] = jsonio.as_text(fields["data"])
        try:
            output = Output.of(fields)
        except ValidationError as error:
            field, *inside = (first := error.errors()[0])["loc"]
            problem = f"{'.'.join(map(str, [field, *inside]))}: {first['msg']}"
            raise Crash(f"the reply cannot be used ({problem}). {_holds(reply)} See `reply.{field}`.") from None
        except (ValueError, TypeError) as error:
            raise Crash(f"the reply cannot be used ({describe(error)})") from None
        for field in ("passages", "retrieved"):
            for passage in getattr(output, field) or ():
                if passage.model_extra and not passage.model_fields_set & {"text", "id", "doc_id"}:
                    raise Crash(
                        f"the reply's {field} have no text or id, only {one_line(listing(passage.model_extra))}. "
                        f"Name them in `reply.{field}`, as in sources[].{{doc_id: file, text: content}}."
                    )
        return output

    def _by_paths(self, reply: Any) -> dict[str, Any]:
        fields = {} if self._paths.keys() & {"text", "data"} else {"text": _usual_answer(reply)}
        for field, path in self._paths.items():
            source = self._sources[field]
            try:
                fields[field] = path.search(reply)
            except (ValueError, TypeError) as error:  # the path calls a function, which got the wrong type
                raise Crash(
                    f"`reply.{field}` does not fit the reply ({type(error).__name__}). {_holds(reply)}"
                ) from None
            if fields[field] is None and not source.endswith("?"):
                fix = f"Correct `reply.{field}`, or end it in ? if it may be absent."
                raise Crash(f"the reply has nothing at {source}. {_holds(reply)} {fix}")
            if fields[field] is None and field in _LISTS:
                fields[field] = []  # or metrics would take the case's own context for what was retrieved
        if fields.get("text") is None and self._paths.keys().isdisjoint({"text", "data", *_LISTS}):
            raise _no_answer(reply)
        return fields


def _compiled(field: str, source: str) -> Any:
    import jmespath

    path = source.removesuffix("?")
    if path.startswith("$"):  # as JSONPath has it
        path = path[1:].removeprefix(".") or "@"
    try:
        return jmespath.compile(path)
    except (ValueError, RecursionError):
        fix = 'Write it as in choices[0].message.content or sources[].text; a key such as "x-y" needs its quotes.'
        raise InputError(f"'{source:.80}' is not a JMESPath", fix, path=("reply", field)) from None


def _by_names(reply: Any) -> dict[str, Any]:
    """Other JSON is not taken for the answer: a match could then come from its sources, or from an error message."""
    if isinstance(reply, dict) and reply.get("text") is not None:
        return dict(reply)
    text = _usual_answer(reply)
    is_ours = isinstance(reply, dict) and text is None and reply.keys() <= Output.model_fields.keys()
    if is_ours and any(reply.get(field) is not None for field in ("data", *_LISTS)):
        return dict(reply)
    if text is None:
        raise _no_answer(reply)
    # In a form that is not ours, a key such as `latency` may mean something else.
    return {"text": text} | ({field: reply.get(field) for field in _LISTS} if isinstance(reply, dict) else {})


def _usual_answer(reply: Any) -> Any:
    if isinstance(reply, dict):
        return next((reply[key] for key in ("text", *_USUAL_ANSWERS) if reply.get(key) is not None), None)
    return None if isinstance(reply, list) else reply


def _no_answer(reply: Any) -> Crash:
    return Crash(f"the reply has no `text` or `answer`. {_holds(reply)} Say where the answer is, with `reply: PATH`.")


def _holds(reply: Any) -> str:
    paths = sorted(_leaves(reply, ""), key=lambda path: path.count("."))
    return f"It has: {one_line(listing(paths, MOST_PATHS_SHOWN), 600)}." if any(paths) else "It has no keys."


def _leaves(value: Any, path: str) -> Iterator[str]:
    if isinstance(value, dict) and value:
        for key, item in value.items():
            name = key if key.isidentifier() and key.isascii() else jsonio.dumps(key)
            yield from _leaves(item, f"{path}.{name}" if path else name)
    elif isinstance(value, list) and value:
        yield from _leaves(value[0], f"{path}[0]")
    else:
        yield f"{path} (null)" if value is None and path else path
