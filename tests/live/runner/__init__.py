"""The runner of real tasks. It needs Linux, git and Python 3.11."""


class Stop(Exception):
    """The run cannot go on. The task in hand gets no result, so that it is tried again on resuming."""
