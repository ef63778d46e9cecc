"""Series, reference photos and calibration, scored with the left-out models.

Name some parts to run only those: python -m benchmarks.shoots series bursts
"""

import sys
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
from truewhite.estimation.signature import signature_of
from truewhite.labelled.calibrate import by_camera, offset_of
from truewhite.labelled.sets import LabelledPhoto

BURST = 6  # frames
# Each set, the name of the model that never saw it, and whether the constants of `auto` were chosen on it.
SERIES_SETS = (
    ("intel_tau_canon", "intel_tau", "tuned on"),
    ("intel_tau_nikon", "intel_tau", "not tuned on"),
    ("nus8", "nus8", "tuned on half"),
    ("gehler_shi", "gehler_shi", "not tuned on"),
    ("cube_plus", "cube_plus", "not tuned on"),
)


def shots_of(photos: Sequence[LabelledPhoto], finding: Finding) -> list[Shot]:
    """In file order, with no capture times or exposures: the data sets keep none."""
    return [
        Shot(Path(f"{number}.raw"), estimate_of(sample, finding), sample.info, signature_of(sample))
        for number, sample in enumerate(photo.sample for photo in photos)
    ]


def lights_of(shots: list[Shot], mode: str | None = None) -> Array:
    if mode is None:
        return np.array([shot.own.illuminant for shot in shots])
    lights = series_lights(shots, mode)
    return np.array([decide(lights[shot.path], shot.info).light for shot in shots])


def alone_and_together(photos: Sequence[LabelledPhoto], finding: Finding, mode: str) -> tuple[Array, Array]:
    shots = shots_of(photos, finding)
    return lights_of(shots), lights_of(shots, mode)


def steps(lights: Array) -> Array:
    return angular_error(lights[1:], lights[:-1])


def series() -> None:
    for name, model, role in SERIES_SETS:
        photos = photos_of(name)
        truth = np.array([photo.light for photo in photos])
        found = alone_and_together(photos, without(model), "auto")
        alone, together = (angular_error(x, truth).mean() for x in found)
        print(f"--series auto, {name} ({role}): {alone:.3f} to {together:.3f}, {together / alone - 1:+.1%}")
        if model == "intel_tau":  # one measurement of the light often served several of its photos
            before, after = (steps(x)[steps(truth) < 1e-3] for x in found)
            print(f"  {len(after)} neighbours with one true light: {before.mean():.2f} apart", end=" ")
            print(f"to {after.mean():.2f}, and {np.mean(after < 1e-3):.0%} get one light")


def with_passer_by(rgb: Array, rng: np.random.Generator) -> Array:
    """And with noise."""
    rgb = rgb * rng.normal(1, 0.02, (64, 64, 3))
    top, left = rng.integers(0, 48, 2)
    rgb[top : top + 16, left : left + 10] *= np.exp(rng.normal(0, 0.3, 3))
    return rgb


def another_frame(photo: LabelledPhoto, rng: np.random.Generator) -> LabelledPhoto:
    """With up to a sixth of each side cropped off."""
    side = rng.integers(54, 65)
    kept = ((np.arange(64) + 0.5) * side / 64).astype(int)
    crop = np.ix_(*(start + kept for start in rng.integers(0, 65 - side, 2)))
    rgb, usable = with_passer_by(photo.sample.rgb[crop], rng), photo.sample.usable[crop]
    return replace(photo, sample=replace(photo.sample, rgb=rgb, usable=usable))


def bursts() -> None:
    rng, photos = np.random.default_rng(0), photos_of("gehler_shi")[::3]
    frames = [another_frame(photo, rng) for photo in photos for _ in range(BURST)]
    truth, shots = np.array([frame.light for frame in frames]), shots_of(frames, without("gehler_shi"))
    timed = [  # a frame each second, and a burst each minute
        shot._replace(info=replace(shot.info, time=n // BURST * 60 + n % BURST))
        for n, shot in enumerate(shots)
    ]
    cases = {
        "alone": lights_of(shots),
        "auto": lights_of(shots, "auto"),
        "auto with times": lights_of(timed, "auto"),
    }
    for label, lights in cases.items():
        each = lights.reshape(-1, BURST, 3)
        widest = angular_error(each[:, :, None], each[:, None]).max(axis=(1, 2))
        print(f"{len(photos)} bursts, {label}: {np.sum(widest < 1e-3)} have one light;", end=" ")
        print(f"mean spread {widest.mean():.2f}, mean error {angular_error(lights, truth).mean():.2f}")


def timelapse(photo: LabelledPhoto, rng: np.random.Generator) -> list[LabelledPhoto]:
    """300 frames from 5500 to 3300 K, with noise and passers-by, and a lamp from frame 200."""
    frames = []
    for number, mired in enumerate(np.linspace(182, 303, 300)):
        white = temperature_to_xy(1e6 / mired, 5) if number < 200 else temperature_to_xy(2500, 0)
        light = photo.sample.info.matrices.light(white)
        rgb = with_passer_by(photo.sample.rgb * (light / photo.light), rng)
        frames.append(replace(photo, sample=replace(photo.sample, rgb=rgb), light=light))
    return frames


def sunsets() -> None:
    rng, jitters, jumps = np.random.default_rng(0), [], []
    for photo in photos_of("cube_plus")[::170]:
        frames = timelapse(photo, rng)
        truth = np.array([frame.light for frame in frames])
        alone, together = alone_and_together(frames, without("cube_plus"), "smooth")
        # How the colour of a corrected white changes from one frame to the next.
        jitters.append([np.delete(steps(truth / x), 199).mean() for x in (alone, together)])
        jumps.append(angular_error(together[200], together[199]) / angular_error(truth[200], truth[199]))
    before, after = np.mean(jitters, axis=0)
    print(f"--series smooth, {len(jumps)} scenes: jitter {before:.3f} to {after:.3f}, {before / after:.0f}x")
    print(f"  share of the lamp's change made in its first frame: {np.round(jumps, 2)}")


def growth() -> None:
    shots = shots_of(photos_of("gehler_shi"), without("gehler_shi"))
    for mode in ("auto", "smooth"):
        for count in (10_000, 100_000):
            many = [shots[n % len(shots)]._replace(path=Path(f"{n}.raw")) for n in range(count)]
            started = time.process_time()
            series_lights(many, mode)
            print(f"--series {mode}, {count:,} frames: {time.process_time() - started:.1f} s")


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
    parts = {part.__name__: part for part in (series, bursts, sunsets, calibration, growth)}
    for name in sys.argv[1:] or parts:
        parts[name]()
