"""Calls through the providers' batch APIs: half the price, for a wait of up to a day.

`calls` gathers a run's requests into rounds, `dispatch` sees one model's share of a round through, `apis` speaks to
each provider, and `ledger` remembers what was sent, for the next process.
"""
