"""Metrics that split a text into claims and check each one, with a judge or with a local model."""
