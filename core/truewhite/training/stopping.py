"""Early stopping: keeping the weights that did best on photos set aside."""

from collections import Counter
from collections.abc import Sequence

import torch
from torch import Tensor

from truewhite.labelled.sets import LabelledPhoto
from truewhite.training.learner import Learner, degrees_between
from truewhite.training.photos import gather

_CHECKS = 30  # in a whole run
_LEAST_BETWEEN = 10  # steps between two checks
_PATIENCE = 6  # checks without a gain, after which the run stops
_FEWEST_ASIDE, _MOST_ASIDE = 10, 300


def set_aside(labelled: Sequence[LabelledPhoto]) -> tuple[list[LabelledPhoto], list[LabelledPhoto]]:
    """The photos to train on, and those to test on: each camera's last tenth, as neighbours share scenes."""
    counts, seen = Counter(photo.camera for photo in labelled), Counter[str]()
    kept: list[LabelledPhoto] = []
    aside: list[LabelledPhoto] = []
    for photo in labelled:
        seen[photo.camera] += 1
        (aside if seen[photo.camera] > counts[photo.camera] - counts[photo.camera] // 10 else kept).append(
            photo
        )
    if len(aside) < _FEWEST_ASIDE:  # too few to judge by
        return list(labelled), []
    return kept, aside[:: len(aside) // _MOST_ASIDE + 1]


class EarlyStopping:
    def __init__(self, network: Learner, aside: Sequence[LabelledPhoto]) -> None:
        self._network, self._photos = network, gather(aside)
        self._best = {name: tensor.clone() for name, tensor in network.state_dict().items()}
        self._least, self._checks_since = torch.tensor(torch.inf), torch.tensor(0)

    @staticmethod
    def is_due(step: int, steps: int) -> bool:
        return step == steps or step % max(_LEAST_BETWEEN, steps // _CHECKS) == 0

    @torch.no_grad()
    def should_stop(self) -> bool:
        scenes, lights = self._photos.scenes, self._photos.lights
        rgb = (scenes[:, :3] * lights[..., None, None]).repeat(1, self._network.frames, 1, 1)
        found = self._network.eval()(rgb, scenes[:, 3:], torch.ones(len(rgb)))
        self._network.train()
        self._checks_since += 1
        if (error := degrees_between(found, lights).mean()) < self._least:
            self._least.copy_(error)
            self._checks_since.zero_()
            for name, tensor in self._network.state_dict().items():
                self._best[name].copy_(tensor)
        return bool(self._checks_since >= _PATIENCE)

    def restore_best(self) -> None:
        if self._least.isfinite():
            self._network.load_state_dict(self._best)

    def state(self) -> dict[str, Tensor]:
        best = {f"best.{name}": tensor for name, tensor in self._best.items()}
        return best | {"least": self._least, "checks_since": self._checks_since}
