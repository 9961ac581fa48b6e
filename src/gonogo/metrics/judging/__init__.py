"""Metrics that ask a judge about an output as a whole."""
