"""The default: physical models, each with a Gaussian process on what it leaves, weighed by their errors."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from truewhite.color import Array
from truewhite.color.difference import delta_e2000
from truewhite.profiles.folds import far_apart, held_out
from truewhite.profiles.gaussian_process import GaussianProcess, tuned
from truewhite.profiles.physical import ADDITIVE, DYES, INKS, Physics, evened, from_evened

_GROUPS = np.array([0, 1, 1, 1, 2, 3, 4, 5, 5])
_FEW = 130  # patches that settle a model's own numbers; with more, only the process grows
_MANY = 300  # from here on, one patch has no say in those numbers, so leaving it out needs no new fit
GROSS = 10.0  # units of Lab; a smaller surprise may be the device's own
_SHARPNESS, _LEAST_SHARE = 4, 0.1
_STARTLING, _VISIBLE = 9.0, 4.0  # a misread patch is this many usual errors off, and this many units of Lab


@dataclass(frozen=True, eq=False)
class Expert:
    physics: Physics
    numbers: Array
    process: GaussianProcess

    @classmethod
    def of(cls, physics: Physics, rgb: Array, lab: Array, start: Array | None = None) -> "Expert":
        few = far_apart(rgb, _FEW if len(rgb) > _MANY else len(rgb))
        numbers = physics.fitted(rgb[few], lab[few], start)
        rough = evened(physics.lab(numbers, rgb))
        features, rest = _features(rgb, rough), evened(lab) - rough
        # Only patches that lie close together show the noise.
        close = np.argsort(np.square(rgb - np.median(rgb, axis=0)).sum(axis=1))[: _FEW // 4]
        some = np.union1d(few[:_FEW], close)
        return cls(
            physics,
            numbers,
            GaussianProcess(features, rest, _GROUPS, tuned(features[some], rest[some], _GROUPS)),
        )

    def __call__(self, rgb: Array) -> Array:
        rough = evened(self.physics.lab(self.numbers, rgb))
        return from_evened(rough + self.process(_features(rgb, rough)))

    def held_out(self, rgb: Array, lab: Array) -> Array:
        if len(rgb) > _MANY:
            return from_evened(evened(lab) - self.process.left_out_errors)
        folds = 8 if len(rgb) < _FEW else 4
        return held_out(partial(Expert.of, self.physics, start=self.numbers), rgb, lab, folds)


def _features(rgb: Array, rough: Array) -> Array:
    """A printer's driver turns a corner wherever the weakest or strongest channel changes."""
    grey = rgb.mean(axis=1, keepdims=True)
    return np.column_stack([grey, rgb - grey, rgb.min(axis=1), rgb.max(axis=1), rough / 100])


class Blend:
    """From device values to Lab."""

    def __init__(self, rgb: Array, lab: Array) -> None:
        self._top = float(rgb.max())  # a scan may use only the lower part of its range
        rgb = rgb / self._top
        if len(rgb) > _MANY:
            few = far_apart(rgb, _FEW // 2)
            physics = [Blend(rgb[few], lab[few]).best.physics]
        else:
            physics = [ADDITIVE, INKS, DYES]
        experts = [Expert.of(each, rgb, lab) for each in physics]
        predictions = np.array([expert.held_out(rgb, lab) for expert in experts])
        merits = (delta_e2000(predictions, lab).mean(axis=1) + 1e-3) ** -_SHARPNESS
        merits *= merits > _LEAST_SHARE * merits.sum()
        shares = merits / merits.sum()
        self._experts = [(share, expert) for share, expert in zip(shares, experts, strict=True) if share]
        self.best: Expert = experts[int(shares.argmax())]
        self.held_out: Array = np.tensordot(shares, predictions, 1)

    def __call__(self, rgb: Array) -> Array:
        return np.asarray(sum(share * expert(rgb / self._top) for share, expert in self._experts))

    def misread(self) -> dict[int, float]:
        """The patches that their neighbours contradict, and by how many units of Lab. At most a tenth."""
        process = self.best.process
        found: dict[int, float] = {}
        inverse, is_open = process.inverse.copy(), np.ones(len(process.targets), bool)
        while len(found) < len(is_open) // 10:
            certainty = np.where(is_open, np.diag(inverse), 1)
            errors = inverse @ process.targets / certainty[:, None]
            surprises, distances = (
                np.abs(errors) * np.sqrt(certainty)[:, None],
                np.linalg.norm(errors, axis=1),
            )
            sizes = np.linalg.norm(
                surprises / (np.median(surprises[is_open], axis=0) + 1e-9), axis=1
            ) / np.sqrt(3)
            sizes *= is_open & (distances > _VISIBLE)
            if sizes[worst := int(sizes.argmax())] < _STARTLING:
                break
            found[worst], is_open[worst] = float(distances[worst]), False
            if distances[worst] > GROSS:  # go on as if it were not there
                inverse -= np.outer(inverse[worst], inverse[worst]) / inverse[worst, worst]
        return found
