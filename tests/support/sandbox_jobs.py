"""Functions for `Sandbox.call`. This module travels into the sandbox, so it imports nothing."""


def count_then_run(argument, report):
    for number in range(argument["count"]):
        report({"number": number})
    exec(argument["source"], {})
    return {"text": "é\n\ud800", "numbers": (1.5, float("inf"), 10**30, None, True)}
