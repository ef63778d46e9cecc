import os

from truewhite.files.xmp_sidecars import sidecar_paths


def test_sidecars_are_found_in_any_letter_case_and_the_last_saved_comes_last(tmp_path):
    photo, adobe, darktable = (tmp_path / name for name in ("a.NEF", "a.Xmp", "a.nef.XMP"))
    for path in (photo, tmp_path / "a_01.NEF.xmp", tmp_path / "a.jpg.xmp"):
        path.touch()
    assert sidecar_paths(photo) == []
    for order in ([adobe, darktable], [darktable, adobe]):
        for second, path in enumerate(order):
            path.touch()
            os.utime(path, (second, second))
        assert all(found.samefile(path) for found, path in zip(sidecar_paths(photo), order, strict=True))


def test_a_raw_files_sidecar_is_not_that_of_its_export(tmp_path):
    for name in ("a.nef", "a.nef.xmp", "a.nef.tif"):
        (tmp_path / name).touch()
    assert sidecar_paths(tmp_path / "a.nef.tif") == []
