"""The one mechanism under every judged metric."""
