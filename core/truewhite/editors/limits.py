"""What no editor's settings can hold."""


def too_much_for(holder: str, is_faded: bool) -> str:
    what = "the curves of a faded print" if is_faded else "a map of two lights"
    return f"{holder} cannot hold {what}; `truewhite correct` writes a corrected copy"


def beyond_sliders(editor: str) -> str:
    return (
        f"its light lies beyond {editor}'s sliders, so it keeps a cast at their nearest values; "
        "`truewhite correct` writes a copy without one"
    )
