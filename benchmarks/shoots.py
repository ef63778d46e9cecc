"""Series, reference photos and calibration, scored with the left-out models."""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.left_out import estimate_of, photos_of, without
from truewhite.batch.shoots.series import series_lights
from truewhite.batch.shoots.shots import Shot
from truewhite.color import Array
from truewhite.color.difference import angular_error
from truewhite.color.temperature import temperature_to_xy
from truewhite.correction.decide import decide
from truewhite.estimation.chroma import from_chroma, to_chroma
from truewhite.estimation.options import Finding
from truewhite.labelled.calibrate import by_camera, offset_of
from truewhite.labelled.sets import LabelledPhoto


def shots_of(photos: Sequence[LabelledPhoto], finding: Finding) -> list[Shot]:
    """In file order, with no capture times: the data sets keep none."""
    return [
        Shot(Path(f"{number}.raw"), estimate_of(photo.sample, finding), photo.sample.info)
        for number, photo in enumerate(photos)
    ]


def alone_and_together(photos: Sequence[LabelledPhoto], finding: Finding, mode: str) -> tuple[Array, Array]:
    shots = shots_of(photos, finding)
    lights = series_lights(shots, mode)
    together = [decide(lights[shot.path], shot.info).light for shot in shots]
    return np.array([shot.own.illuminant for shot in shots]), np.array(together)


def series() -> None:
    for name in ("gehler_shi", "cube_plus"):
        photos = photos_of(name)
        truth = [photo.light for photo in photos]
        alone, together = (
            angular_error(x, truth).mean() for x in alone_and_together(photos, without(name), "auto")
        )
        print(f"--series auto, {name}: {alone:.2f} to {together:.2f}, {1 - together / alone:.1%} less")


def timelapse(photo: LabelledPhoto, rng: np.random.Generator) -> list[LabelledPhoto]:
    """300 frames from 5500 to 3300 K, with noise and passers-by, and a lamp from frame 200."""
    frames = []
    for number, mired in enumerate(np.linspace(182, 303, 300)):
        white = temperature_to_xy(1e6 / mired, 5) if number < 200 else temperature_to_xy(2500, 0)
        light = photo.sample.info.matrices.light(white)
        rgb = photo.sample.rgb * (light / photo.light) * rng.normal(1, 0.02, (64, 64, 3))
        top, left = rng.integers(0, 48, 2)
        rgb[top : top + 16, left : left + 10] *= np.exp(rng.normal(0, 0.3, 3))
        frames.append(replace(photo, sample=replace(photo.sample, rgb=rgb), light=light))
    return frames


def sunsets() -> None:
    rng, jitters, jumps = np.random.default_rng(0), [], []
    for photo in photos_of("cube_plus")[::170]:
        frames = timelapse(photo, rng)
        truth = np.array([frame.light for frame in frames])
        alone, together = alone_and_together(frames, without("cube_plus"), "smooth")
        # How the colour of a corrected white changes from one frame to the next.
        steps = [angular_error((truth / x)[1:], (truth / x)[:-1]) for x in (alone, together)]
        jitters.append([np.delete(each, 199).mean() for each in steps])
        jumps.append(angular_error(together[200], together[199]) / angular_error(truth[200], truth[199]))
    before, after = np.mean(jitters, axis=0)
    print(f"--series smooth, {len(jumps)} scenes: jitter {before:.3f} to {after:.3f}, {before / after:.0f}x")
    print(f"  share of the lamp's change made in its first frame: {np.round(jumps, 2)}")


def growth() -> None:
    shots = shots_of(photos_of("gehler_shi"), without("gehler_shi"))
    for mode in ("auto", "smooth"):
        for count in (10_000, 100_000):
            many = [shots[n % len(shots)]._replace(path=Path(f"{n}.raw")) for n in range(count)]
            started = time.perf_counter()
            series_lights(many, mode)
            print(f"--series {mode}, {count:,} frames: {time.perf_counter() - started:.1f} s")


def calibration() -> None:
    rng, finding, rows = np.random.default_rng(0), without("nus8"), []
    for camera, photos in by_camera(photos_of("nus8")).items():
        truth = np.array([photo.light for photo in photos])
        found = np.array([estimate_of(photo.sample, finding).illuminant for photo in photos])
        true_offset, draws = from_chroma(np.median(to_chroma(truth / found), axis=0)), []
        for _ in range(30):
            shown, others = np.split(
                rng.permutation(len(photos)), [10]
            )  # each of a camera's photos is a scene
            red, blue = offset_of([photos[n] for n in shown], finding.model).gains
            draws.append(
                [angular_error(found * g, truth)[others].mean() for g in (1, (red, 1, blue), true_offset)]
            )
        rows.append(np.mean(draws, axis=0))
        print(f"  {camera}: {rows[-1].round(2)}")
    plain, calibrated, ideal = np.mean(rows, axis=0)
    print(f"calibrate, NUS-8: {plain:.2f} to {calibrated:.2f}; with the true offset {ideal:.2f}", end=": ")
    print(f"{(plain - calibrated) / (plain - ideal):.0%} of the gain")


if __name__ == "__main__":
    for part in (series, sunsets, calibration, growth):
        part()
