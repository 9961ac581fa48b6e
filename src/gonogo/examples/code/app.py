"""A stand-in for your coding assistant. It looks its answer up, and two of its answers have a flaw to find."""

ANSWERS = {
    "order_total": """
def order_total(lines):
    return sum(price * quantity for price, quantity in lines)
""",
    "slug": """
import re

def slug(title):
    return "-".join(re.findall("[a-z0-9]+", title.lower()))
""",
    # It passes its tests, but not on an even number of prices.
    "median_price": """
def median_price(prices):
    return sorted(prices)[len(prices) // 2]
""",
    # It is right, but its time grows with the square of the list.
    "distinct": """
def distinct(codes):
    seen = []
    for code in codes:
        if code not in seen:
            seen.append(code)
    return seen
""",
    "due_date": """
from datetime import date, timedelta

def due_date(day, days):
    return (date.fromisoformat(day) + timedelta(days=days)).isoformat()
""",
    "best_seller": """
from collections import Counter

def best_seller(items):
    return Counter(items).most_common(1)[0][0]
""",
}
QUERY = "SELECT product, SUM(quantity) AS sold FROM sales GROUP BY product ORDER BY sold DESC;"


def answer(request: str) -> str:
    if "SQL" in request:
        return f"```sql\n{QUERY}\n```"
    code = next((code for name, code in ANSWERS.items() if f"{name}(" in request), None)
    return f"Here it is:\n\n```python{code}```" if code else "I don't know how to write that."
