"""In a running darktable: the user's own white balance stays, and a run can be taken back."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
import tifffile

from tests.helpers import run
from tests.hosts.darktable.driving import DARKER, give, imported, mixing, shown, started
from tests.hosts.rendering import card_in, chroma, raw_photo
from truewhite.editors.darktable.steps import (
    CALIBRATION,
    WHITE_BALANCE,
    Adaptation,
    Illuminant,
    present,
    white_balance,
)
from truewhite.editors.xmp_packet import Packet

BY_HAND = white_balance([3, 1, 1.1])
KEPT = "0 balanced, 1 skipped (set by hand)"


def pixels(darktable, variable="image"):
    return tifffile.imread(shown(darktable, variable)).astype(int)


def holder(darktable):
    """The present step of the module that holds the light in this workflow."""
    module = CALIBRATION if darktable.workflow.endswith("modern") else WHITE_BALANCE
    return present(darktable.history("image"), module)[0]


def new_photo(darktable, name, variable="image"):
    raw_photo(darktable.home / "in" / name)
    darktable(f"{variable} = import('{name}')")


def forget_history(darktable, variable):
    """darktable gives a photo its default steps when it first draws it, as for a thumbnail.

    The lighttable stays empty after this, so the darkroom cannot be entered any more.
    """
    darktable(f"hide_all() dt.control.sleep(1000) {variable}:reset()")
    assert darktable.history(variable) == []


def by_key(darktable, keys):
    darktable("panel().outcome.label = ''")
    darktable.shell(f"xdotool mousemove 600 400 sleep 0.3 key {keys}")
    return darktable("local outcome = wait_for_outcome() dt.control.sleep(1500) return outcome")


def test_a_locked_library_is_named(darktable):
    """It comes first: once 4.2 has been in the darkroom, it lets no other program write."""
    new_photo(darktable, "locked.dng")
    darktable("export(image) dt.control.sleep(1000)")
    with closing(sqlite3.connect(darktable.library, isolation_level=None)) as library:
        for lock in ("BEGIN", "BEGIN EXCLUSIVE"):  # as a program that reads, and as one that writes
            library.execute(lock)
            library.execute("SELECT count(*) FROM images").fetchall()
            assert "locked by another program" in darktable("return balance({image})")
            library.execute("ROLLBACK")
    assert darktable("return balance({image})").startswith("1 balanced")


@pytest.mark.parametrize("edit", ["changed", "switched off", "reset"])
def test_a_second_run_keeps_what_the_user_made_of_our_step(darktable, edit):
    imported(darktable, f"{edit}.dng")
    shown(darktable)
    default = holder(darktable)
    assert darktable("return balance({image})").startswith("1 balanced")
    ours = holder(darktable)
    lamp = Adaptation(Illuminant.CUSTOM, x=0.4, y=0.4)
    changed = BY_HAND if ours.operation == WHITE_BALANCE else ours.with_adaptation(lamp)
    give(
        darktable,
        {"changed": changed, "switched off": replace(ours, is_enabled=False), "reset": default}[edit],
    )
    give(darktable, replace(DARKER, is_enabled=False))  # darktable merges a step with a like one on top
    theirs = darktable.history("image")
    assert darktable("return balance({image})").startswith(KEPT) and darktable.history("image") == theirs
    assert darktable("return overwrite({image})").startswith("1 balanced") and chroma(shown(darktable)) <= 1.5
    assert darktable.history("image")[: len(theirs)] == theirs


def test_duplicates_are_judged_apart_and_a_discarded_history_starts_anew(darktable):
    new_photo(darktable, "twins.dng")
    darktable("twin = image:duplicate() export(image) export(twin) balance({image, twin})")
    give(darktable, BY_HAND)
    outcome = darktable("""
        panel().strength.value = 50
        local outcome = balance({image, twin})
        panel().strength.value = 100
        return outcome""")
    assert outcome.startswith("1 balanced") and "1 skipped (set by hand)" in outcome
    assert darktable.history("image")[-1].multipliers == pytest.approx(BY_HAND.multipliers)
    assert darktable("image:reset() export(image) return balance({image})").startswith("1 balanced")


def test_our_sidecars_light_is_replaced_unless_it_was_changed(darktable):
    for name, expected in [("marked.dng", "1 balanced"), ("marked, then off.dng", KEPT)]:
        run("sidecar", raw_photo(darktable.home / "in" / name), "--for", "darktable", "--temperature", 4000)
        darktable(f"image = import('{name}') export(image)")
        if expected == KEPT:
            give(darktable, replace(darktable.history("image")[-2], is_enabled=False))
        assert darktable("return balance({image})").startswith(expected)


def test_in_the_darkroom_the_shortcuts_see_edits_that_are_not_saved_yet(darktable):
    imported(darktable, "darkroom.dng")
    darktable("open(image)")
    assert by_key(darktable, "ctrl+shift+w").startswith("1 balanced")
    darktable("set_slider('iop/temperature/red', 1.9)")
    assert by_key(darktable, "ctrl+shift+w").startswith(KEPT)
    assert by_key(darktable, "ctrl+shift+alt+o").startswith("1 balanced")
    darktable("set_slider('iop/exposure/exposure', -2)")
    assert by_key(darktable, "ctrl+shift+alt+b").startswith("1 taken back")
    darktable("close()")
    assert present(darktable.history("image"), WHITE_BALANCE)[0].multipliers[0] == pytest.approx(
        1.9, abs=0.01
    )
    assert card_in(shown(darktable))[0] < 35


def test_taking_back_gives_each_photo_of_a_run_what_it_had(darktable):
    names = {"default": "default.dng", "jpeg": "back.jpg", "image": "by hand.dng"}
    for variable, name in names.items():
        imported(darktable, name, variable=variable)
    shown(darktable)
    give(darktable, BY_HAND, mixing())
    before = {variable: pixels(darktable, variable) for variable in names}
    new_photo(darktable, "culled.dng", "culled")
    imported(darktable, "unseen.dng", variable="unseen")
    forget_history(darktable, "unseen")
    before["unseen"] = before["default"]  # it is the same picture
    assert darktable("return balance({image})").startswith(KEPT)
    assert darktable("return overwrite({default, jpeg, image, unseen, culled})").startswith("5 balanced")
    assert all(np.abs(pixels(darktable, name) - was).mean() > 500 for name, was in before.items())

    outcome = darktable("culled:delete() dt.control.sleep(300) return take_back()")
    assert outcome.startswith("4 taken back, 1 no longer in the library")
    assert darktable.history("unseen") == []
    for name, was in before.items():
        assert np.array_equal(pixels(darktable, name), was), name
        assert "ruewhite" not in darktable(f"return tags({name})")
    outcome = darktable("return balance({default, jpeg, image, unseen})")
    assert outcome.startswith("3 balanced") and "1 skipped (set by hand)" in outcome


def test_taking_back_keeps_later_edits_and_goes_back_run_by_run(darktable):
    new_photo(darktable, "never balanced.dng")
    shown(darktable)
    give(darktable, DARKER, mixing(present(darktable.history("image"), CALIBRATION).get(0)))
    expected = pixels(darktable)

    new_photo(darktable, "later.dng")
    forget_history(darktable, "image")
    darktable("panel().strength.value = 50 balance({image}) panel().strength.value = 100")
    half = pixels(darktable)
    new_photo(darktable, "retouched.dng", "retouched")
    darktable("balance({image, retouched}) later, image = image, retouched")
    give(darktable, BY_HAND)
    theirs = darktable.history("image")
    assert darktable("return take_back()").startswith("1 taken back, 1 skipped (set by hand)")
    assert darktable.history("image") == theirs and np.array_equal(pixels(darktable, "later"), half)

    darktable("image = later")
    give(darktable, DARKER, mixing(present(darktable.history("image"), CALIBRATION)[0]))
    assert darktable("return take_back()").startswith("1 taken back")
    # Of 65,535. 4.2's default moves the camera's light to the nearest daylight, and Lua cannot ask for it.
    assert np.abs(pixels(darktable) - expected).max() <= (200 if darktable.workflow == "4.2 modern" else 16)


def test_undone_steps_are_not_dropped_by_the_button_or_on_import(darktable):
    path = raw_photo(darktable.home / "in/undone.dng")
    run("sidecar", path, "--for", "darktable", "--temperature", 4000)
    packet = Packet((sidecar := path.with_suffix(".dng.xmp")).read_bytes())
    packet.fields.set("darktable:history_end", 0)  # as after a click on the foot of the history stack
    packet.fields.remove("truewhite:WhiteBalance")
    sidecar.write_bytes(bytes(packet))
    darktable("panel().outcome.label = ''")
    darktable("panel().on_import.value = true panel().on_import.clicked_callback()")
    try:
        outcome = darktable("image = import('undone.dng') return wait_for_outcome()")
    finally:
        darktable("panel().on_import.value = false panel().on_import.clicked_callback()")
    assert outcome == "0 balanced, 1 left alone"
    assert darktable("return balance({image})").startswith("0 balanced, 1 skipped (undone history steps)")
    assert darktable("return overwrite({image})").startswith("1 balanced")


@pytest.mark.parametrize("workflow", ["4.2 legacy", "5.0 modern"])
@pytest.mark.parametrize("library", ["other/their library.db", ":memory:"])
def test_a_library_that_is_named_on_the_command_line(tmp_path, workflow, library):
    with started(workflow, tmp_path, library) as darktable:
        new_photo(darktable, "a.dng")
        shown(darktable)
        give(darktable, mixing())
        before = pixels(darktable)
        outcome = darktable("return overwrite({image})")
        if library == ":memory:":
            assert outcome.startswith("0 balanced") and "in memory" in outcome
            assert np.array_equal(pixels(darktable), before)
        else:
            assert outcome.startswith("1 balanced")
            assert present(darktable.history("image"), CALIBRATION)[0].mixes
