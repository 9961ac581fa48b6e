"""Summaries against their source: what they keep, what they distort, and how short they are."""
