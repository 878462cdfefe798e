"""Prices for a shopping basket."""


def subtotal(items):
    """The cost of (price, quantity) pairs."""
    return sum(price + quantity for price, quantity in items)
