"""Text as a model's tokens. Nothing is ever cut off or padded here, whatever the tokenizer's file asks for."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from gonogo.core.errors import InputError, describe

_SURROGATE = re.compile("[\ud800-\udfff]")
_WORD = re.compile(r"\w+")
_MOST_UNKNOWN = 0.25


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
        self._unknown = next((found for found in map(loaded.token_to_id, ("[UNK]", "<unk>")) if found is not None), -1)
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

    def windows(self, ids: Sequence[int], most: int) -> list[Encoded]:
        """The tokens in as few pieces of about one length as hold `most` each, with the marks round every piece."""
        count = max(1, -(-len(ids) // most))
        pieces = (ids[len(ids) * number // count : len(ids) * (number + 1) // count] for number in range(count))
        marked = [(*self.opening, *piece, *self.closing) for piece in pieces]
        return [Encoded(each, (0,) * len(each)) for each in marked]

    def can_read(self, text: str) -> bool:
        """False for a script that the vocabulary lacks, or has only as bytes. All such texts look alike to it."""
        ids = self.ids(" ".join(_WORD.findall(text)) or text)
        strange = {token for token in set(ids) if token == self._unknown or "\ufffd" in self.decode([token])}
        return sum(token in strange for token in ids) < _MOST_UNKNOWN * len(ids)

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
