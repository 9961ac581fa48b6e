"""Guessing at a text's length in a model's tokens, without its tokenizer."""


def estimated_tokens(text: str) -> int:
    """About four characters a token for ASCII, and one for anything else."""
    plain = len(text.encode("ascii", "ignore"))
    return (plain + 3) // 4 + len(text) - plain
