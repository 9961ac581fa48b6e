"""Metrics of generated code."""
