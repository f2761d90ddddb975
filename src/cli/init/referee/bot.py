"""Reads some numbers, and picks the highest or, given `low`, the lowest."""

import sys

numbers = [int(word) for word in input().split()]
print(min(numbers) if "low" in sys.argv else max(numbers))
