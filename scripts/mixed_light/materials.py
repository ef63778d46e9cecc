"""Paints, woods and cloths for a room. Their grain, and some of their colours, are taken from photos."""

import torch
from torch import Tensor

from scripts.mixed_light.rooms import CEILING, MATERIALS, WALLS
from truewhite.estimation.sample import THUMBNAIL
from truewhite.training.random_draws import sometimes, uniform
from truewhite.training.scene.colors import decode

_PAINTINGS = 3  # the last materials show a photo as it is


def random_surfaces(materials: Tensor, places: Tensor, photos: Tensor) -> tuple[Tensor, Tensor]:
    """Each material's mean colour, and the colour at each place. `photos` is (n, side, side, 3) in 8 bits."""
    textures = decode(photos[torch.randint(len(photos), (MATERIALS,))] / 255) + 0.01
    colors = _random_colors(textures)
    texels = (places * uniform(15, 150, MATERIALS, 2)[materials] + THUMBNAIL / 2).long() % (2 * THUMBNAIL)
    across, down = torch.minimum(texels, 2 * THUMBNAIL - 1 - texels).T
    texture = textures[materials, down, across]
    grain = (texture / textures.mean((1, 2))[materials]).log()
    grain = grain.mean(1, keepdim=True).lerp(grain, sometimes(0.3, torch.rand(MATERIALS, 1), 0.0)[materials])
    roughness = sometimes(0.5, uniform(0, 0.6, MATERIALS, 1), 0.03)
    roughness[: CEILING + 1] *= 0.4
    tiles = (
        places * uniform(1, 7, MATERIALS, 2)[materials] % 1 < torch.rand(MATERIALS, 2)[materials] ** 2
    ).any(1)
    pattern = sometimes(0.25, uniform(-2, 0.3, MATERIALS, 1), 0.0)[materials] * tiles[:, None]
    surfaces = (colors[materials] * (roughness[materials] * grain + pattern).exp()).clamp(max=0.95)
    return colors, torch.where(materials[:, None] < MATERIALS - _PAINTINGS, surfaces, texture)


def _random_colors(textures: Tensor) -> Tensor:
    grey = uniform(0.15, 0.92, MATERIALS, 1) ** 2 * (0.025 * torch.randn(MATERIALS, 3)).exp()
    depth = uniform(0.1, 1.1, MATERIALS, 1)  # from cream to teak
    wood = (
        uniform(0.1, 0.8, MATERIALS, 1)
        * (depth * (torch.tensor([0, -1, -2]) + 0.2 * torch.randn(MATERIALS, 3))).exp()
    )
    vivid = (
        uniform(0.1, 0.8, MATERIALS, 1) * (-uniform(0.3, 3, MATERIALS, 1) * torch.rand(MATERIALS, 3)).exp()
    )
    seen = textures[:, THUMBNAIL // 2, THUMBNAIL // 2].clamp(max=0.85)
    colors = sometimes(0.45, grey, sometimes(0.5, wood, sometimes(0.5, vivid, seen)))
    for material, chance in ((WALLS, 0.4), (CEILING, 0.8)):
        if torch.rand(()) < chance:
            colors[material] = uniform(0.55, 0.85, 1)
    return colors
