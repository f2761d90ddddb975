"""Limits that several processes must agree on."""

MOST_IN_FLIGHT = 4096
MOST_SEATS = 16
