"""What `from_torch` raises."""


class UnsupportedModel(Exception):
    """The module cannot be converted, or the result did not agree with it.

    The message names the submodule, the source line, and what to write in its place.
    """

    __module__ = "graphcam"
