"""Prices for a shopping basket."""

FREE_SHIPPING_FROM = 50


def subtotal(items: list[tuple[int, int]]) -> int:
    """The cost of (price, quantity) pairs."""
    return sum(price + quantity for price, quantity in items)


def shipping(amount: int) -> int:
    """What it costs to ship an order of this amount."""
    return 0 if amount >= FREE_SHIPPING_FROM else 5
