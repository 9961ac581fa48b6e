"""Replies of each model API, whole and streamed, and strict checks against the official SDKs' types."""

import collections.abc
import functools
import json
import types
import typing

import typing_extensions as extensions

from tests.support.chat_server import Reply, completion

LOGPROBS = [{"token": "Oslo", "bytes": [79], "logprob": -0.25, "top_logprobs": []}]
ARGUMENTS = {"city": "Oslo"}


def chat(text="Oslo", calls=False):
    """Like `response` and `message`: 100 fresh tokens, of which 40 go to the cache, 900 cached, and 50 out."""
    usage = {"prompt_tokens": 1000, "completion_tokens": 50, "total_tokens": 1050}
    usage["prompt_tokens_details"] = {"cached_tokens": 900, "cache_write_tokens": 40}
    usage["completion_tokens_details"] = {"reasoning_tokens": 30}
    call = {"id": "c1", "type": "function", "function": {"name": "weather", "arguments": json.dumps(ARGUMENTS)}}
    body = completion(text, usage=usage, **({"tool_calls": [call]} if calls else {}))
    body["choices"][0]["logprobs"] = {"content": LOGPROBS}
    return body


def response(text="Oslo", calls=False):
    part = {"type": "output_text", "text": text, "annotations": [], "logprobs": LOGPROBS}
    output = [
        {"type": "reasoning", "id": "r1", "summary": [{"type": "summary_text", "text": "hm"}]},
        {"type": "message", "id": "m1", "role": "assistant", "status": "completed", "content": [part]},
        *[{"type": "function_call", "call_id": "c1", "name": "weather", "arguments": json.dumps(ARGUMENTS)}] * calls,
    ]
    usage = {"input_tokens": 1000, "output_tokens": 50, "total_tokens": 1050}
    usage["input_tokens_details"] = {"cached_tokens": 900, "cache_write_tokens": 40}
    usage["output_tokens_details"] = {"reasoning_tokens": 30}
    about = {"id": "1", "object": "response", "created_at": 0, "model": "m-1", "status": "completed"}
    settings = {"parallel_tool_calls": True, "tool_choice": "auto", "tools": [], "incomplete_details": None}
    return about | settings | {"output": output, "usage": usage}


def message(text="Oslo", calls=False):
    content = [
        {"type": "thinking", "thinking": "hm", "signature": "s"},
        {"type": "text", "text": text},
        *[{"type": "tool_use", "id": "c1", "name": "weather", "input": ARGUMENTS}] * calls,
    ]
    usage = {"input_tokens": 60, "cache_creation_input_tokens": 40, "cache_read_input_tokens": 900}
    usage |= {"output_tokens": 50, "output_tokens_details": {"thinking_tokens": 30}}
    about = {"id": "1", "type": "message", "role": "assistant", "model": "m-1", "stop_reason": "end_turn"}
    return about | {"content": content, "usage": usage}


def _halves(text):
    return [text[:2], text[2:]]


def chat_events(body):
    (choice,) = body["choices"]
    deltas = [{"role": "assistant", "content": ""}, *({"content": x} for x in _halves(choice["message"]["content"]))]
    for index, call in enumerate(choice["message"].get("tool_calls", ())):
        deltas.append({"tool_calls": [call | {"index": index, "function": call["function"] | {"arguments": ""}}]})
        pieces = _halves(call["function"]["arguments"])
        deltas += [{"tool_calls": [{"index": index, "function": {"arguments": piece}}]} for piece in pieces]
    choices = [{"index": 0, "delta": delta} for delta in deltas]
    choices[1]["logprobs"] = choice.get("logprobs")
    choices.append({"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]})
    about = {"id": "1", "object": "chat.completion.chunk", "created": 0, "model": body["model"]}
    return [*(about | {"choices": [each]} for each in choices), about | {"choices": [], "usage": body["usage"]}]


def response_events(body):
    item, place = body["output"][1], {"item_id": "m1", "output_index": 0, "content_index": 0}
    part = item["content"][0]
    events = [
        {"type": "response.created", "response": body | {"status": "in_progress", "output": [], "usage": None}},
        {"type": "response.output_item.added", "output_index": 0, "item": item | {"content": []}},
        {"type": "response.content_part.added", **place, "part": part | {"text": ""}},
        *({"type": "response.output_text.delta", **place, "delta": x, "logprobs": []} for x in _halves(part["text"])),
        {"type": f"response.{body['status']}", "response": body},
    ]
    return [event | {"sequence_number": number} for number, event in enumerate(events)]


def message_events(body):
    opening = body | {"content": [], "stop_reason": None, "usage": body["usage"] | {"output_tokens": 1}}
    events = [{"type": "message_start", "message": opening}]
    for index, block in enumerate(body["content"]):
        kind = block["type"]
        if kind == "tool_use":
            empty = block | {"input": {}}
            deltas = [{"type": "input_json_delta", "partial_json": x} for x in _halves(json.dumps(block["input"]))]
        else:
            empty, deltas = block | {kind: ""}, [{"type": f"{kind}_delta", kind: x} for x in _halves(block[kind])]
        events.append({"type": "content_block_start", "index": index, "content_block": empty})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    usage = {"output_tokens": body["usage"]["output_tokens"], "input_tokens": None}
    ending = {"type": "message_delta", "delta": {"stop_reason": body["stop_reason"]}, "usage": usage}
    return [*events, ending, {"type": "message_stop"}]


def encoded(events):
    names = [f"event: {event['type']}\n" if "type" in event else "" for event in events]
    return "".join(f"{name}data: {json.dumps(e)}\n\n" for name, e in zip(names, events, strict=True)).encode()


def stream(events):
    return Reply(body=encoded(events), headers={"Content-Type": "text/event-stream"})


APIS = {
    "openai": (chat, chat_events),
    "openai-responses": (response, response_events),
    "anthropic": (message, message_events),
}


def answering(api, text="Oslo", calls=False):
    """A `respond` for the test server, which streams when it is asked to."""
    whole, events = APIS[api]

    def respond(request):
        body = whole(text, calls)
        if request.body.get("stream"):
            return stream(events(body))
        return Reply(body=body, headers={"Content-Type": "application/json"})

    return respond


def check_request(api, body):
    if api == "anthropic":
        from anthropic.types.message_create_params import MessageCreateParams as Params
    elif api == "openai-responses":
        from openai.types.responses.response_create_params import ResponseCreateParams as Params
    else:
        from openai.types.chat.completion_create_params import CompletionCreateParams as Params
    assert fits(body, Params), body


@functools.cache
def _fields(shape):
    return extensions.get_type_hints(shape, include_extras=True)


def fits(value, shape):
    """Unlike pydantic, it refuses unknown keys at every depth, and looks inside an Iterable."""
    origin, inner = extensions.get_origin(shape), extensions.get_args(shape)
    if origin in (typing.Union, types.UnionType):
        return any(fits(value, each) for each in inner)
    if origin in (extensions.Required, extensions.NotRequired, typing.Annotated):
        return fits(value, inner[0])
    if origin in (typing.Literal, extensions.Literal):
        return value in inner
    if extensions.is_typeddict(shape):
        if not isinstance(value, dict):
            return False
        fields = _fields(shape)
        required = {name for name, each in fields.items() if extensions.get_origin(each) is extensions.Required}
        return required <= value.keys() <= fields.keys() and all(fits(value[key], fields[key]) for key in value)
    if origin is dict:
        return isinstance(value, dict) and all(fits(each, inner[1]) for each in value.values())
    if origin in (list, collections.abc.Iterable, collections.abc.Sequence):
        return isinstance(value, list) and all(fits(each, inner[0]) for each in value)
    return isinstance(value, int | float if shape is float else origin or shape)
