"""The Lua script in a running darktable, 4.2 and 5.0, in both workflows."""

import struct
import time
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import truewhite
from tests.helpers import run
from tests.hosts.darktable.driving import started
from tests.hosts.rendering import GREY, WORKFLOWS, card_in, chroma, raw_photo, rendered_photo
from truewhite_hosts.darktable.steps import CALIBRATION, Step, calibration, white_balance
from truewhite_hosts.darktable.style import style

ODD_NAME = "it's \"d\N{LATIN SMALL LETTER E WITH ACUTE}j\N{LATIN SMALL LETTER A WITH GRAVE}\" $(x) 100%.dng"
DOUBLE = ("applied twice", "double application", "double CAT")


@pytest.fixture(scope="module", params=WORKFLOWS)
def darktable(request, tmp_path_factory):
    with started(request.param, tmp_path_factory.mktemp("dark table's")) as running:
        running.workflow = request.param
        yield running


def imported(darktable, name, light="tungsten", variable="image"):
    path = darktable.home / "in" / name
    (raw_photo if name.endswith(".dng") else rendered_photo)(path, light)
    darktable(f"{variable} = import([==[{name}]==])")
    return path


def shown(darktable, variable="image"):
    (darktable.home / "out.tif").unlink(missing_ok=True)
    darktable(f"export({variable})")
    return darktable.home / "out.tif"


def give(darktable, *steps):
    (darktable.home / "own.dtstyle").write_text(style("own", "", steps))
    darktable("apply_style(image, 'own.dtstyle', 'own')")


def as_the_command_makes_it(path, **options):
    truewhite.correct(path, path.parents[1] / "ours" / f"a{path.suffix.replace('dng', 'tif')}", overwrite=True, **options)
    return card_in(path.parents[1] / "ours" / f"a{path.suffix.replace('dng', 'tif')}")


def tint(lab):
    return lab[1:] / (lab[0] + 16) * 66  # as it would be at middle grey


def test_each_photo_gets_its_own_light_in_the_users_workflow(darktable):
    lights = {ODD_NAME: "tungsten", "b.dng": "shade", "c.jpg": "fluorescent", "d.tif": "fluorescent"}
    paths = [imported(darktable, name, light, f"i{n}") for n, (name, light) in enumerate(lights.items())]
    assert darktable("return balance({i0, i1, i2, i3})").startswith("4 balanced")
    for number, path in enumerate(paths):
        assert tint(card_in(shown(darktable, f"i{number}"))) == pytest.approx(tint(as_the_command_makes_it(path)), abs=1.5)
    adapts = [step.adapts for step in darktable.history("i0") if step.operation == CALIBRATION][-1]
    assert adapts == darktable.workflow.endswith("modern")
    assert darktable("return #dt.styles") == darktable("balance({i0}) return #dt.styles")
    assert not list((darktable.home / ".cache/darktable").glob("truewhite*"))


def test_a_reference_lights_the_others_and_strength_counts(darktable):
    imported(darktable, "card.dng", "fluorescent", "card")
    imported(darktable, "other.dng", "fluorescent")
    darktable("press('set_reference', {card})")
    try:
        darktable("balance({image})")
        full = chroma(shown(darktable))
        darktable("panel().strength.value = 50 balance({image})")
        half = chroma(shown(darktable))
    finally:
        darktable("panel().strength.value = 100 press('clear_reference')")
    assert half > full + 3
    assert darktable.history("image")[-1].instance == 0


def test_other_edits_stay_and_it_is_never_applied_twice(darktable):
    path = imported(darktable, "edited.dng")
    shown(darktable)
    mixer = calibration()
    mixer = replace(mixer, parameters=struct.pack("<4f", 0.9, 0.1, 0, 0) + mixer.parameters[16:])
    exposure = Step("exposure", 6, struct.pack("<i4fi", 0, 0, -2, 50, -4, 0))
    give(darktable, white_balance([3, 1, 1.1]), mixer, exposure)
    give(darktable, replace(mixer, instance=1, name="mine", is_named_by_hand=True, is_enabled=False))
    before = {step.instance: step for step in darktable.history("image") if step.operation == CALIBRATION}
    darktable("balance({image}) balance({image})")
    lab = card_in(shown(darktable))
    assert lab[0] < 30 and tint(lab) == pytest.approx(tint(as_the_command_makes_it(path)), abs=2)
    after = {step.instance: step for step in darktable.history("image") if step.operation == CALIBRATION}
    assert {number: (step.parameters[:96], step.is_enabled) for number, step in after.items()} == {
        number: (step.parameters[:96], step.is_enabled) for number, step in before.items()
    }
    darktable("open(image) close()")
    assert not any(words in darktable.log for words in DOUBLE)


def test_the_shortcut_in_the_darkroom_keeps_edits_that_are_not_saved_yet(darktable):
    path = imported(darktable, "open.dng")
    darktable("open(image) dt.gui.action('iop/exposure/exposure', 0, 'value', 'set', -2) dt.control.sleep(500)")
    darktable("panel().outcome.label = ''")
    darktable.shell("xdotool mousemove 600 400 sleep 0.3 key ctrl+shift+w")
    assert darktable("return wait_for_outcome()").startswith("1 balanced")
    darktable("dt.control.sleep(2500) close()")
    lab = card_in(shown(darktable))
    assert lab[0] < 30 and tint(lab) == pytest.approx(tint(as_the_command_makes_it(path)), abs=2)
    assert not any(words in darktable.log for words in DOUBLE)


def test_a_sidecar_that_darktable_wrote_is_merged_unless_it_was_set_by_hand(darktable):
    path = imported(darktable, "merged.dng")
    darktable("open(image) dt.gui.action('iop/exposure/exposure', 0, 'value', 'set', -2) dt.control.sleep(500) close()")
    darktable("image.rating = 4 image:attach_tag(dt.tags.create('places|Oslo')) dt.control.sleep(1500)")
    again = path.with_name("again.dng")
    again.write_bytes(path.read_bytes())
    again.with_suffix(".dng.xmp").write_bytes(path.with_suffix(".dng.xmp").read_bytes())
    assert "1 written" in run("sidecar", again, "--for", "darktable", "--grey", GREY).stderr
    assert darktable("image = import('again.dng') return image.rating .. tags(image)").startswith("4")
    assert "places|Oslo" in darktable("return tags(image)")
    lab = card_in(shown(darktable))
    assert lab[0] < 30 and np.hypot(*lab[1:]) < 1.5

    darktable("open(image) close() image.rating = 3 dt.control.sleep(1500)")
    assert not any(words in darktable.log for words in DOUBLE)
    assert "1 already done" in run("sidecar", again, "--for", "darktable", "--grey", GREY).stderr
    darktable("open(image) dt.gui.action('iop/temperature/red', 0, 'value', 'set', 1.9) dt.control.sleep(500) close()")
    darktable("image.rating = 2 dt.control.sleep(1500)")
    assert "set by hand" in run("sidecar", again, "--for", "darktable").stderr


def test_a_failure_is_named_and_an_unsure_photo_is_tagged(darktable):
    imported(darktable, "gone.dng", variable="gone").write_bytes(b"II*\0")
    path = darktable.home / "in/black.png"
    Image.new("RGB", (64, 64)).save(path)
    outcome = darktable("image = import('black.png') return balance({gone, image})")
    assert outcome.startswith("1 balanced, 1 tagged as unsure, 1 failed\ngone.dng: ")
    assert "truewhite|unsure" in darktable("return tags(image)")


def test_on_import_only_when_asked_and_not_over_a_white_balance(darktable):
    darktable("panel().outcome.label = ''")
    imported(darktable, "first.dng")
    time.sleep(2.5)
    assert darktable("return panel().outcome.label") == ""
    darktable("panel().on_import.value = true panel().on_import.clicked_callback()")
    try:
        run("sidecar", raw_photo(darktable.home / "in/set.dng"), "--for", "darktable", "--temperature", 4000)
        raw_photo(darktable.home / "in/second.dng")
        outcome = darktable("import('set.dng') import('second.dng') return wait_for_outcome()")
    finally:
        darktable("panel().on_import.value = false panel().on_import.clicked_callback()")
    assert outcome.startswith("1 balanced") and "1 left alone" in outcome
