"""What it costs to send an order."""

FREE_FROM = 50
FLAT_RATE = 5


def cost(amount):
    return 0 if amount >= FREE_FROM else FLAT_RATE
