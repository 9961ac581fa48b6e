"""Text as a model's tokens. Nothing is ever cut off or padded here, whatever the tokenizer's file asks for."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from gonogo.core.errors import InputError, describe

_SURROGATE = re.compile("[\ud800-\udfff]")


class Encoded(NamedTuple):
    ids: tuple[int, ...]
    types: tuple[int, ...]


class Tokenizer:
    def __init__(self, path: Path) -> None:
        import tokenizers

        try:
            loaded: Any = tokenizers.Tokenizer.from_file(str(path))
            self._compiled = hasattr(loaded, "compile")  # tokenizers 1.0 and later
            if self._compiled:
                loaded = loaded.compile()
            else:
                loaded.no_padding()
                loaded.no_truncation()
                loaded.encode_special_tokens = True
        except Exception as error:
            raise InputError(f"cannot read {path} ({describe(error):.200})") from None
        self._tokenizer = loaded
        self.unknown: int | None = loaded.token_to_id("[UNK]") or loaded.token_to_id("<unk>")
        marked, bare = self.encode("a"), self.ids("a")
        start = marked.ids.index(bare[0]) if bare else 0
        self.opening, self.closing = marked.ids[:start], marked.ids[start + len(bare) :]
        self.marks_in_pair = len(self.encode("a", "a").ids) - 2 * len(bare)

    def encode(self, *texts: str) -> Encoded:
        """One text or a pair, with the model's marks round them."""
        encoding = self._encoding(texts, marks=True)
        return Encoded(tuple(encoding.ids), tuple(encoding.type_ids))

    def ids(self, text: str) -> list[int]:
        """Without the marks."""
        return list(self._encoding((text,), marks=False).ids)

    def marked(self, ids: list[int]) -> Encoded:
        whole = (*self.opening, *ids, *self.closing)
        return Encoded(whole, (0,) * len(whole))

    def decode(self, ids: list[int]) -> str:
        return str(self._tokenizer.decode(ids, skip_special_tokens=False))

    def _encoding(self, texts: tuple[str, ...], marks: bool) -> Any:
        texts = tuple(_SURROGATE.sub("\ufffd", text) for text in texts)
        if not self._compiled:
            return self._tokenizer.encode(*texts, add_special_tokens=marks)
        # A "[SEP]" in an answer is text, and must not end the answer early.
        given = texts if len(texts) > 1 else texts[0]
        return self._tokenizer.encode(
            given, add_special_tokens=marks, encode_special_tokens=True, padding=None, truncation=None
        )
