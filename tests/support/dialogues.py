"""Short ways to write conversations."""

import gonogo


def says(content, **expected):
    return {"role": "user", "content": content, **expected}


def talk(*messages):
    """The user's messages and the replies, by turns."""
    roles = ("user", "assistant")
    return [
        each if isinstance(each, dict) else {"role": roles[at % 2], "content": each} for at, each in enumerate(messages)
    ]


def replying(*replies):
    """A target that gives these replies, one a turn."""
    return lambda message, history: replies[sum(each["role"] == "assistant" for each in history)]


def played(case, target, metrics, **settings):
    """The result of one case."""
    return next(gonogo.Suite([case], target, metrics, **settings).run().run.results())


def of_record(metric, *messages, judge=None, **case):
    """The scores of one recorded conversation."""
    report = gonogo.score([{"turns": talk(*messages), **case}], [metric], judge=judge)
    return next(report.run.results()).scores
