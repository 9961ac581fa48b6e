"""Turning a promptfoo configuration into cases and a suite. Its files are only read: nothing in them is run."""

from gonogo.curation.promptfoo.project import Imported, import_promptfoo

__all__ = ["Imported", "import_promptfoo"]
