"""Does the output mean what the reference does? By models that run on this machine."""
