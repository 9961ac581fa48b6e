"""Cases that a model writes from a folder of documents."""

from gonogo.curation.generating.writing import Generated, generate

__all__ = ["Generated", "generate"]
