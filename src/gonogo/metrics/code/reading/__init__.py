"""Checks that read generated code and never run it."""
