"""Writing JSON, without the 10 ms that importing `json` takes."""

from _json import encode_basestring_ascii as _quoted

_INFINITY = float("inf")


def as_json(value: object) -> str:
    if value is None or isinstance(value, bool):
        return "null" if value is None else "true" if value else "false"
    if isinstance(value, str):
        return _quoted(value)
    if isinstance(value, int):
        return int.__repr__(value)
    if isinstance(value, float):
        if -_INFINITY < value < _INFINITY:
            return float.__repr__(value)
        return "Infinity" if value > 0 else "-Infinity" if value < 0 else "NaN"
    if isinstance(value, list | tuple):
        return f"[{','.join([as_json(item) for item in value])}]"
    if isinstance(value, dict):
        return f"{{{','.join([f'{_quoted(str(key))}:{as_json(item)}' for key, item in value.items()])}}}"
    raise TypeError(f"JSON cannot hold a {type(value).__name__}")
