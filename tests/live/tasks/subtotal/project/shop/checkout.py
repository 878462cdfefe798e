"""What the customer pays."""

from shop.basket import subtotal


def total(items, voucher=0):
    return max(subtotal(items) - voucher, 0)
