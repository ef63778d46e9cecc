"""The table of methods for finding a photo's light."""

from typing import NamedTuple


class Method(NamedTuple):
    """One way to find the light.

    An `estimator` is a function from a `Sample` to the light's RGB, or to None if it finds nothing to go by.
    One that `has_model` takes the samples of a burst and the user's model, and returns a `Measurement`.
    """

    label: str  # for the editors' menus
    estimator: str | None  # as module:function, imported when it is first used; None if nothing is estimated
    has_model: bool = False
    is_everyday: bool = False  # menus list these first
    sample_side: int = 64  # the blocks along each side of the sample that it needs


def _ours(function: str) -> str:
    return f"truewhite.estimation.{function}"


# New methods go at the end: scripts in GIMP 2.10 and darktable pick a method by its place here.
METHODS = {
    "auto": Method("Automatic", _ours("auto:estimate"), has_model=True, is_everyday=True),
    "as-shot": Method("As shot", None, is_everyday=True),
    "grey-world": Method("Grey world", _ours("statistics:grey_world")),
    "white-patch": Method("White patch", _ours("statistics:white_patch")),
    "shades-of-grey": Method("Shades of grey", _ours("statistics:shades_of_grey")),
    "grey-edge": Method("Grey edge", _ours("statistics:grey_edge")),
    "grey-edge-2": Method("Grey edge, second order", _ours("statistics:second_order_grey_edge")),
    "grayness-index": Method("Grayness index", _ours("grayness_index:grayness_index")),
    "chart": Method("Colour chart or grey card in the photo", None, is_everyday=True),
    "luminance-table": Method("Luminance table", _ours("published:luminance_table"), has_model=True),
    "luminance-net": Method("Luminance network", _ours("published:luminance_net"), has_model=True),
    "shufflenet": Method("ShuffleNet", _ours("published:shufflenet"), has_model=True),
}

MENU = {  # the labels as the editors list them, everyday methods first
    name: method.label if method.is_everyday else f"Research: {method.label}"
    for name, method in sorted(METHODS.items(), key=lambda item: not item[1].is_everyday)
}

VARIANTS = {  # of the published learned methods, for `truewhite train`
    "luminance-table": ("counted",),
    "luminance-net": (
        *("sobel", "coordinates", "highlights", "matching", "frames"),
        *("rgb-input", "rgb-output", "mse-only"),
    ),
    "shufflenet": ("no-eca", "no-hard-sigmoid", "plain-input"),
}
