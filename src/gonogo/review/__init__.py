"""Holding metrics against labels."""
