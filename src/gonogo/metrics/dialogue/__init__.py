"""Metrics of whole conversations."""
