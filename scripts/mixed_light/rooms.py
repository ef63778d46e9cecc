"""Random furnished rooms, with a window and lamps. Lengths are in metres, and y is up."""

import math
import random
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

Point = tuple[float, float, float]
DAYLIGHT, LAMPS, OTHER = SOURCES = range(3)  # each can get a colour of its own
WALLS, CEILING, FLOOR, TRIM = range(4)  # materials; those after them are furniture's
MATERIALS = 16
_UP, _DOWN = (0.0, 1.0, 0.0), (0.0, -1.0, 0.0)


class Shape(NamedTuple):
    centre: Point
    half_size: Point
    turn: float  # around the upright
    material: int
    is_round: bool = False
    glows: int = -1  # the source that it shines with, if any


class Lamp(NamedTuple):
    place: Point
    source: int
    aim: Point = _DOWN
    focus: float = 0  # 0 shines all around, 1 is a flat panel, and more is a spotlight


@dataclass
class Room:
    half_width: float
    half_depth: float
    height: float
    shapes: list[Shape] = field(default_factory=list)
    lamps: list[Lamp] = field(default_factory=list)


@dataclass(frozen=True)
class _Spot:
    """A place on the floor. What is built there faces along its own z."""

    room: Room
    x: float
    z: float
    turn: float

    def at(self, x: float, y: float, z: float) -> Point:
        cos, sin = math.cos(self.turn), math.sin(self.turn)
        return self.x + x * cos + z * sin, y, self.z - x * sin + z * cos

    def add(self, centre: Point, half: Point, material: int, is_round: bool = False, glows: int = -1) -> None:
        self.room.shapes.append(Shape(self.at(*centre), half, self.turn, material, is_round, glows))


def random_room() -> Room:
    room = Room(random.uniform(1.7, 4), random.uniform(1.7, 4), random.uniform(2.4, 3.6))
    middle = _Spot(room, 0, 0, 0)
    middle.add((0, -0.1, 0), (9, 0.1, 9), FLOOR)
    middle.add((0, room.height + 0.1, 0), (9, 0.1, 9), CEILING)
    for side in range(4):
        _by_wall(room, side).add((0, 0, -0.1), (9, 9, 0.1), WALLS if random.random() < 0.7 else _material())
    side = random.randrange(4)
    for _ in range(random.choice([1, 1, 2])):
        _window(_by_wall(room, side))
        side = random.choice([side, side + 1])
    for _ in range(random.randint(5, 9)):
        random.choice([_sofa, _cabinet, _pictures, _slats])(_by_wall(room, random.randrange(4)))
    for _ in range(random.randint(3, 6)):
        random.choice([_sofa, _table, _table, _rug, _plant])(_anywhere(room))
    for source, count in ((LAMPS, random.randint(1, 4)), (OTHER, 1)):
        build = random.choice([_ceiling_lamp, _ceiling_lamp, _wall_lamp, _spotlight])
        for _ in range(count):
            build(room, source)
    return room


def _material() -> int:
    return random.randrange(TRIM, MATERIALS)


def _by_wall(room: Room, side: int) -> _Spot:
    out, along = (room.half_depth, room.half_width)[:: -1 if side % 2 else 1]
    turn = side * math.pi / 2
    x, _, z = _Spot(room, 0, 0, turn).at(random.uniform(-0.75, 0.75) * along, 0, -out)
    return _Spot(room, x, z, turn)


def _anywhere(room: Room) -> _Spot:
    x, z = (random.uniform(-0.65, 0.65) * half for half in (room.half_width, room.half_depth))
    return _Spot(room, x, z, random.randrange(4) * math.pi / 2 + random.choice([0, random.random()]))


def _window(spot: _Spot) -> None:
    half, sill, top = random.uniform(0.4, 1.5), random.choice([0.1, 0.9]), spot.room.height - 0.3
    level, tall, frame = (sill + top) / 2, (top - sill) / 2, _material()
    spot.add((0, level, 0.02), (half, tall, 0.02), TRIM, glows=DAYLIGHT)
    for across in (-half, 0, half):
        spot.add((across, level, 0.04), (0.03, tall, 0.03), frame)
    spot.add((0, level + 0.3 * tall, 0.04), (half, 0.025, 0.03), frame)
    if random.random() < 0.4:
        for fold in range(4):
            spot.add((half + 0.16 * fold, top / 2, 0.12), (0.1, top / 1.7, 0.08), frame, is_round=True)
    aim = _Spot(spot.room, 0, 0, spot.turn).at(0, random.uniform(-0.7, 0), 1)
    for across, up in product((-0.6, 0, 0.6), (-0.5, 0.5)):
        place = spot.at(half * (across + random.uniform(-0.3, 0.3)), level + tall * up, 0.15)
        spot.room.lamps.append(Lamp(place, DAYLIGHT, aim, 1))


def _sofa(spot: _Spot) -> None:
    half, cloth = random.uniform(0.4, 1.3), _material()
    spot.add((0, 0.25, 0.5), (half, 0.17, 0.42), cloth)
    spot.add((0, 0.45, 0.15), (half, 0.35, 0.1), cloth)
    for end in (-1, 1):
        spot.add((end * half, 0.35, 0.5), (0.1, 0.28, 0.44), cloth)
        cushion = random.choice([cloth, _material()])
        spot.add((end * half / 2, 0.62, 0.32), (half * random.uniform(0.3, 0.6), 0.25, 0.14), cushion, True)


def _cabinet(spot: _Spot) -> None:
    half, tall, deep = random.uniform(0.3, 1.2), random.choice([0.25, 0.4, 1.1]), random.uniform(0.05, 0.3)
    spot.add((0, tall, deep), (half, tall, deep), _material())
    _clutter(spot, (half, 2 * tall, deep))


def _table(spot: _Spot) -> None:
    half, deep, top = random.uniform(0.3, 0.9), random.uniform(0.25, 0.5), random.choice([0.4, 0.75])
    spot.add((0, top, deep), (half, 0.04, deep), _material(), is_round=random.random() < 0.25)
    legs = _material()
    for across, along in product((-0.7, 0.7), (0.3, 1.7)):
        spot.add((half * across, top / 2, deep * along), (0.03, top / 2, 0.03), legs)
    _clutter(spot, (half, top, deep))


def _clutter(spot: _Spot, top: Point) -> None:
    for _ in range(random.randint(0, 3)):
        wide, tall, deep = (random.uniform(0.04, 0.18) for _ in range(3))
        place = (top[0] * random.uniform(-0.8, 0.8), top[1] + tall, top[2])
        spot.add(place, (wide, tall, deep), _material(), is_round=random.random() < 0.5)


def _pictures(spot: _Spot) -> None:
    for _ in range(random.randint(1, 3)):
        x, y, wide, tall = (random.uniform(*span) for span in ((-1, 1), (1.2, 2), (0.15, 0.6), (0.2, 0.4)))
        spot.add((x, y, 0.02), (wide, tall, 0.02), _material())
        spot.add((x, y, 0.03), (wide - 0.04, tall - 0.04, 0.02), random.randrange(MATERIALS - 3, MATERIALS))


def _slats(spot: _Spot) -> None:
    material, step, deep = _material(), random.uniform(0.15, 0.7), random.uniform(0.03, 0.25)
    for number in range(random.randint(1, 5)):
        spot.add((number * step, 0, deep), (step * 0.3, 9, deep), material)


def _rug(spot: _Spot) -> None:
    spot.add((0, 0, 0), (random.uniform(0.6, 1.6), 0.015, random.uniform(0.6, 1.2)), _material())


def _plant(spot: _Spot) -> None:
    material = _material()
    for _ in range(5):
        place = (random.gauss(0, 0.15), random.uniform(0.2, 1.5), random.gauss(0, 0.15))
        spot.add(place, (random.uniform(0.05, 0.3), random.uniform(0.1, 0.4), 0.12), material, is_round=True)


def _ceiling_lamp(room: Room, source: int) -> None:
    spot, level = _anywhere(room), room.height - random.uniform(0.25, 0.9)
    spot.add((0, level, 0), (0.16, 0.1, 0.16), TRIM, is_round=True, glows=source)
    room.lamps.append(Lamp(spot.at(0, level, 0), source, focus=random.choice([0, 1])))


def _wall_lamp(room: Room, source: int) -> None:
    spot = _by_wall(room, random.randrange(4))
    place = (0, random.uniform(0.9, 2), random.uniform(0.2, 0.6))
    spot.add(place, (0.13, 0.15, 0.13), TRIM, is_round=random.random() < 0.5, glows=source)
    room.lamps.extend(Lamp(spot.at(*place), source, aim, random.choice([0, 1, 2])) for aim in (_UP, _DOWN))


def _spotlight(room: Room, source: int) -> None:
    place = _by_wall(room, random.randrange(4)).at(0, room.height - 0.05, random.uniform(0.3, 1.5))
    room.lamps.append(Lamp(place, source, focus=random.uniform(1, 6)))
