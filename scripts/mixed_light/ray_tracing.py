"""Pictures of a room, and how much of each pixel's light comes from each source.

Direct light has shadows. One bounce is added as weak lamps where it lands (Keller 1997, instant radiosity).
"""

import math
import random
from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from scripts.mixed_light.materials import random_surfaces
from scripts.mixed_light.rooms import OTHER, SOURCES, Lamp, Room, Shape
from truewhite.estimation.sample import THUMBNAIL
from truewhite.training.scene.colors import LUMINANCE, encode

_BOUNCES = 30  # rays from each source
_SHADOW_STEP = 3  # pixels
_NEAREST = 1.0  # a camera with more than a little nearer than this is inside the furniture
_MISS = 1e4


class Hits(NamedTuple):
    points: Tensor  # (rays, 3)
    normals: Tensor
    shapes: Tensor  # (rays,)
    on_surface: Tensor  # (rays, 2), in metres from the shape's middle


class _Shapes:
    def __init__(self, shapes: list[Shape]) -> None:
        columns = map(torch.tensor, zip(*shapes, strict=True))
        self.centres, self.halves, turns, self.materials, self.is_round, self.glows = columns
        cos, sin, zero = turns.cos(), turns.sin(), torch.zeros(len(shapes))
        turning = torch.stack([cos, zero, -sin, zero, zero + 1, zero, sin, zero, cos], 1).view(-1, 3, 3)
        self.to_unit = turning / self.halves[..., None]

    def distances(self, origin: Tensor, rays: Tensor) -> Tensor:
        """To each shape (shapes, rays), in lengths of the ray."""
        starts = self.to_unit @ (origin - self.centres)[..., None]
        result = torch.empty(len(starts), len(rays))
        start, step = starts[~self.is_round], 1 / (self.to_unit[~self.is_round] @ rays.T + 1e-9)
        middle, reach = -start * step, step.abs()
        near, far = (middle - reach).amax(1), (middle + reach).amin(1)
        result[~self.is_round] = torch.where((near < far) & (near > 0), near, _MISS)
        start, way = starts[self.is_round], self.to_unit[self.is_round] @ rays.T
        a, b, c = way.square().sum(1), (start * way).sum(1), start.square().sum(1) - 1
        near = (-b - (b * b - a * c).sqrt()) / a
        result[self.is_round] = torch.where(near > 0, near, _MISS)
        return result

    def hit(self, origin: Tensor, rays: Tensor) -> Hits:
        nearest = [self.distances(origin, part).min(0) for part in rays.split(2048)]
        distances, shapes = (torch.cat(parts) for parts in zip(*nearest, strict=True))
        points = origin + distances.clamp(max=20)[:, None] * rays
        local = (self.to_unit[shapes] @ (points - self.centres[shapes])[..., None])[..., 0]
        face = local.abs().argmax(1)
        outward = torch.where(self.is_round[shapes, None], local, local * functional.one_hot(face, 3))
        normals = functional.normalize((outward[:, None] @ self.to_unit[shapes])[:, 0])
        axes = torch.tensor([[2, 1], [0, 2], [0, 1]])[face]
        return Hits(points, normals, shapes, (local * self.halves[shapes]).gather(1, axes))


def pictures_of(room: Room, photos: Tensor, count: int) -> Iterator[tuple[Tensor, Tensor]]:
    """One view in `count` sets of materials: encoded pictures under white light, and the sources' shares."""
    shapes, blockers = _Shapes(room.shapes), _Shapes([shape for shape in room.shapes if shape.glows < 0])
    eye, hits = _view(room, shapes)
    lamps = room.lamps
    if random.random() < 0.25:  # a flash
        lamps = [lamp for lamp in lamps if lamp.source != OTHER] + [Lamp(tuple((eye + 0.1).tolist()), OTHER)]
    direct, bounced = [], []
    for source in SOURCES:
        own = [lamp for lamp in lamps if lamp.source == source]
        direct.append(torch.stack([_direct(lamp, hits, blockers) for lamp in own]).mean(0))
        bounced.append(_bounced(own, hits, blockers))
    glows = shapes.glows[hits.shapes]
    for _ in range(count):
        colors, surfaces = random_surfaces(shapes.materials[hits.shapes], hits.on_surface, photos)
        passes = []
        for source, (reach, materials) in enumerate(bounced):
            light = reach @ colors[materials]
            light = direct[source][:, None] + light + 0.5 * light.mean(0) + 1e-5
            power = math.exp(random.gauss(-0.8 * (source == OTHER), 0.6))
            lit = light * surfaces * power / light.sqrt().mean().square()
            passes.append(torch.where(glows[:, None] < 0, lit, 8.0 * (glows[:, None] == source)))
        yield _developed(torch.stack(passes))


def _view(room: Room, shapes: _Shapes) -> tuple[Tensor, Hits]:
    steps = torch.linspace(1, -1, THUMBNAIL)
    for _ in range(20):
        x, z = (random.uniform(-0.9, 0.9) * half for half in (room.half_width, room.half_depth))
        eye, heading = (
            torch.tensor([x, random.uniform(0.9, 2.2), z]),
            math.atan2(-x, -z) + random.gauss(0, 0.5),
        )
        ahead = torch.tensor([math.sin(heading), random.gauss(-0.2, 0.2), math.cos(heading)])
        across = torch.tensor([math.cos(heading), 0, -math.sin(heading)])
        up, field = torch.linalg.cross(ahead, across), random.uniform(0.35, 0.95)
        rays = (ahead + field * (steps[:, None] * across + 0.75 * steps[:, None, None] * up)).flatten(0, 1)
        if shapes.distances(eye, rays[::97]).amin(0).quantile(0.2) > _NEAREST:
            break
    return eye, shapes.hit(eye, rays)


def _emitted(lamp: Lamp, ways: Tensor) -> Tensor:
    aim = functional.normalize(torch.tensor(lamp.aim), dim=0)
    return (ways @ aim).clamp(min=0) ** lamp.focus * (1 + lamp.focus)


def _direct(lamp: Lamp, hits: Hits, blockers: _Shapes) -> Tensor:
    place = torch.tensor(lamp.place)
    rays = hits.points - place
    ways = functional.normalize(rays)
    light = _emitted(lamp, ways) * (-(ways * hits.normals).sum(1)).clamp(min=0) / (rays.square().sum(1) + 0.1)
    few = rays.view(THUMBNAIL, THUMBNAIL, 3)[1::_SHADOW_STEP, 1::_SHADOW_STEP]
    is_lit = (blockers.distances(place, few.flatten(0, 1)).amin(0) > 0.97).view(1, 1, *few.shape[:2])
    return light * functional.interpolate(is_lit.float(), THUMBNAIL, mode="bilinear").flatten()


def _bounced(lamps: list[Lamp], hits: Hits, blockers: _Shapes) -> tuple[Tensor, Tensor]:
    """How much light reaches each pixel from each place of a bounce, and those places' materials."""
    landings, powers = [], []
    for lamp in lamps:
        ways = functional.normalize(torch.randn(200, 3))
        emitted = _emitted(lamp, ways)
        count = _BOUNCES // len(lamps)
        landings.append(blockers.hit(torch.tensor(lamp.place), ways[emitted.multinomial(count, True)]))
        powers.append(emitted.mean().expand(count))
    points, normals, shapes, _ = (torch.cat(parts) for parts in zip(*landings, strict=True))
    squares = torch.cdist(hits.points, points).square() + 0.6
    leaving = hits.points @ normals.T - (points * normals).sum(1)
    arriving = hits.normals @ points.T - (hits.points * hits.normals).sum(1, keepdim=True)
    reach = leaving.clamp(min=0) * arriving.clamp(min=0) / squares.square()
    return reach * torch.cat(powers) * 6 / len(points), blockers.materials[shapes]


def _developed(passes: Tensor) -> tuple[Tensor, Tensor]:
    levels, scene = passes @ LUMINANCE + 1e-6, passes.sum(0)
    scene = scene * random.uniform(0.12, 0.5) / scene.mean(1).quantile(0.6)
    shoulder, steep = random.uniform(0, 0.9), scene ** random.uniform(1, 1.25)
    picture = encode((steep / (1 + shoulder * steep)).clamp(max=1)).T.reshape(3, THUMBNAIL, THUMBNAIL)
    shares = functional.avg_pool2d((levels / levels.sum(0)).view(-1, THUMBNAIL, THUMBNAIL), 4)
    return picture, shares
