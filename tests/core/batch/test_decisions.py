"""Decisions stay with their photos, and every command and call uses them."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tifffile
from PIL import Image

import truewhite
from tests.helpers import WARM, corrected, files_in, run, still_life, warm
from tests.shoots import shoot
from truewhite.batch.batch import Batch
from truewhite.batch.copies import write_copy
from truewhite.batch.shoots.decisions import Change, Decisions, central_file, save_decisions
from truewhite.formats.source import open_source
from truewhite.storage.decisions import NAME, Decision

MINE, OTHER = Decision("grey", (0.9, 1.0, 0.6)), Decision("grey", (0.8, 1.0, 0.7))


def decide(photo, decision=MINE):
    return save_decisions([Change(photo, truewhite.read(photo).info.time, decision)])


def decision_on(photo):
    return Decisions().of(photo)


@pytest.fixture
def jpeg(tmp_path):
    shoot(tmp_path / "raw/a.dng", still_life(0), 3000, seconds=60, jpeg=tmp_path / "card/a.jpg")
    return tmp_path / "card/a.jpg"


def test_it_follows_a_moved_folder_and_a_renamed_photo(jpeg, tmp_path):
    assert decide(jpeg) == [jpeg.parent / NAME]
    moved = jpeg.parent.rename(tmp_path / "moved")
    assert decision_on(moved / "a.jpg") == MINE
    second = shutil.copy(moved / "a.jpg", moved / "second.jpg")
    assert decision_on(second) is None
    second.unlink()
    renamed = (moved / "a.jpg").rename(moved / "b.jpg")
    Image.fromarray(warm()).save(moved / "a.jpg")
    assert (decision_on(renamed), decision_on(moved / "a.jpg")) == (MINE, None)
    (moved / "picks").mkdir()
    picked = renamed.rename(moved / "picks/b.jpg")
    assert decision_on(picked) == MINE
    decide(picked, None)
    assert decision_on(picked) is None


def test_it_outlasts_new_metadata_but_is_not_applied_twice(jpeg):
    decide(jpeg)
    data = jpeg.read_bytes()
    jpeg.write_bytes(data[:2] + b"\xff\xfe\0\7title" + data[2:])
    assert decision_on(jpeg) == MINE
    corrected(jpeg).replace(jpeg)
    assert decision_on(jpeg) is None


def test_for_a_card_that_cannot_be_written_it_is_kept_centrally(jpeg, tmp_path):
    (jpeg.parent / NAME).mkdir()  # unlike permissions, this stops root too
    assert decide(jpeg) == [central_file()]
    (tmp_path / "disk").mkdir()
    imported = shutil.copy(jpeg, tmp_path / "disk/holiday-1.jpg")
    assert (decision_on(jpeg), decision_on(imported)) == (MINE, MINE)
    assert decide(imported, OTHER) == [imported.parent / NAME]
    assert decision_on(imported) == OTHER


def test_one_in_a_read_only_file_can_be_changed_and_taken_back(jpeg):
    decide(jpeg)
    (jpeg.parent / NAME).chmod(0o444)
    for decision in (OTHER, None):
        assert decide(jpeg, decision) == [central_file()]
        assert decision_on(jpeg) == decision


def test_nothing_is_written_in_a_library(jpeg, tmp_path):
    library = jpeg.parent.rename(tmp_path / "My.photoslibrary")
    decide(library / "a.jpg")
    assert (files_in(library), decision_on(library / "a.jpg")) == (["a.jpg"], MINE)


def test_runs_that_save_at_once_lose_nothing(tmp_path):
    photos = [tmp_path / f"{number}.png" for number in range(12)]
    for number, photo in enumerate(photos):
        Image.fromarray(warm(seed=number)).save(photo)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda photo: save_decisions([Change(photo, None, MINE)]), photos))
    assert list(map(decision_on, photos)) == [MINE] * 12


def test_it_outranks_the_options_of_every_call(tmp_path):
    photo, options = shoot(tmp_path / "a.dng", still_life(0), 3000), {"temperature": 9000, "strength": 0.5}
    decide(photo)
    found = truewhite.estimate(photo, **options)
    assert (found.method, found.illuminant, found.applied) == ("review", MINE.light, None)
    wanted = truewhite.apply(photo, truewhite.find_correction(photo, decisions=False).with_light(MINE.light))
    assert np.array_equal(truewhite.correct(photo, **options), wanted)
    (tmp_path / "b.tif").write_bytes(truewhite.correct_to_bytes(photo, **options))
    assert np.array_equal(tifffile.imread(tmp_path / "b.tif"), wanted)
    assert truewhite.write_style(photo, tmp_path / "a.dtstyle", **options).correction.light == MINE.light
    assert truewhite.estimate(photo, decisions=False, **options).method == "temperature"


def test_it_replaces_a_light_that_was_given_for_a_sidecar(tmp_path):
    photo = shoot(tmp_path / "a.dng", still_life(0), 3000)
    truewhite.write_sidecars(photo, "darktable", temperature=9000)
    decide(photo)
    [result] = truewhite.write_sidecars(photo, "darktable")
    assert (result.status, result.correction.light) == ("written", MINE.light)


def test_it_leaves_the_rest_of_a_series_as_it_was(tmp_path):
    photos = [shoot(tmp_path / f"{number}.dng", still_life(number), 3000) for number in range(2)]
    _, before = truewhite.estimate_files(tmp_path, series="lock")
    decide(photos[0])
    first, second = truewhite.estimate_files(tmp_path, series="lock")
    assert (first.correction.light, second.correction) == (MINE.light, before.correction)


def test_it_is_for_the_page_that_was_shown(tmp_path):
    tifffile.imwrite(photo := tmp_path / "a.tif", np.stack([warm(), warm()]), photometric="rgb")
    job = Batch.of(WARM).job(photo, decision=Decision("as-shot", (1, 1, 1)))
    with open_source(photo) as source, (tmp_path / "b.tif").open("w+b") as out:
        write_copy(source, job, out)
    with tifffile.TiffFile(tmp_path / "b.tif") as copy:
        assert [np.array_equal(page.asarray(), warm()) for page in copy.pages] == [True, False]


def test_a_rerun_redoes_what_was_decided_and_says_so(jpeg, tmp_path):
    def statuses(**options):
        plan = Batch.of(options).plan_corrections([jpeg.parent], tmp_path / "out", overwrite=False)
        return [getattr(item, "status", "to do") for item in plan]

    Image.fromarray(warm()).save(jpeg.with_name("b.png"))
    truewhite.correct(jpeg.parent, tmp_path / "out")
    decide(jpeg)
    said = run("correct", jpeg.parent, "-o", tmp_path / "out").stderr
    assert "used your decisions from a review for 1 photo" in said and "1 corrected, 1 already done" in said
    assert statuses() == ["finished", "finished"]
    assert statuses(strength=0.5) == ["finished", "skipped"]
    decide(jpeg, OTHER)
    assert statuses() == ["to do", "finished"]
    decide(jpeg, None)
    assert statuses() == ["to do", "finished"]
    (jpeg.parent / NAME).unlink()  # the copy is then all that is left of the user's work
    assert statuses() == ["skipped", "finished"]


def test_a_damaged_file_fails_only_its_folder_and_is_kept(jpeg, tmp_path):
    (jpeg.parent / NAME).write_text("{")
    card, raw = truewhite.estimate_files(tmp_path)
    assert (card.status, raw.status) == ("failed", "estimated") and f"{NAME} is damaged" in card.message
    with pytest.raises(truewhite.TruewhiteError, match="is damaged"):
        decide(jpeg)
    assert (jpeg.parent / NAME).read_text() == "{"


def test_a_copy_keeps_its_name_when_its_raw_file_becomes_a_jpeg_too(jpeg, tmp_path):
    truewhite.correct(jpeg.parent, tmp_path / "out")
    shutil.copy(tmp_path / "raw/a.dng", jpeg.parent)
    decide(jpeg)
    plan = Batch.of({"format": "jpeg"}).plan_corrections([jpeg.parent], tmp_path / "out", overwrite=False)
    assert [(job.output.name, job.overwrite) for job in plan] == [("a.dng.jpg", False), ("a.jpg", True)]
