"""The filters that each run leaves on a layer in GIMP 3, and the record of which a later run may replace.

GIMP does not tell a filter's mask, nor whether the user has changed it. So a parasite on the layer holds a
fingerprint of each run: of the area that it corrected, and of its filters as it left them.
"""

import hashlib
import json
from array import array
from itertools import count
from typing import Any

from gi.repository import Gegl, Gimp

from .flow import TITLE

_PARASITE = "truewhite-runs-v1"
_KINDS = {  # the operation, and the end of the filter's name
    "mix": ("gegl:channel-mixer", ""),
    "veil": ("gegl:color-overlay", ": veil"),
    "lift": ("gegl:channel-mixer", ": highlights"),
    "clip": ("gegl:rgb-clip", ": whites"),
}
_GAINS = [f"{output}{source}-gain" for output in "rgb" for source in "rgb"]


class Runs:
    """A run is known by its title, with which the names of its filters begin."""

    def __init__(self, layer: Any) -> None:
        self._layer = layer

    def replaced_by(self, area: str) -> list[Any]:
        """The filters of an earlier run on just this area, unless the user has changed any of them."""
        for title, fingerprint in self._record().items():
            if _fingerprint(filters := self._filters(title), area) == fingerprint:
                return filters
        return []

    def shown(self) -> list[Any]:
        """The visible filters of all runs."""
        filters = self._layer.get_filters()
        return [each for each in filters if each.get_name().startswith(TITLE) and each.get_visible()]

    def add(self, steps: list[dict[str, Any]]) -> list[Any]:
        """Append a run's filters. GIMP gives them the selection as their mask."""
        titles = (TITLE if number == 1 else f"{TITLE} {number}" for number in count(1))
        title = next(each for each in titles if not self._filters(each))
        added = []
        for step in steps:
            operation, suffix = _KINDS[step["kind"]]
            added.append(Gimp.DrawableFilter.new(self._layer, operation, title + suffix))
            adjust(added[-1], step)
            self._layer.append_filter(added[-1])
        return added

    def remember(self, filters: list[Any], area: str) -> None:
        record = {title: each for title, each in self._record().items() if self._filters(title)}
        record[_title(filters[0])] = _fingerprint(filters, area)
        flags = Gimp.PARASITE_PERSISTENT | Gimp.PARASITE_UNDOABLE
        self._layer.attach_parasite(Gimp.Parasite.new(_PARASITE, flags, json.dumps(record).encode()))

    def _record(self) -> dict[str, str]:
        parasite = self._layer.get_parasite(_PARASITE)
        return json.loads(bytes(parasite.get_data())) if parasite else {}

    def _filters(self, title: str) -> list[Any]:
        """In the order in which they act."""
        return [each for each in reversed(self._layer.get_filters()) if _title(each) == title]


def adjust(effect: Any, step: dict[str, Any]) -> None:
    config = effect.get_config()
    if step["kind"] == "clip":
        config.set_property("clip-low", False)
    elif step["kind"] == "veil":
        color = Gegl.Color.new("black")
        color.set_rgba(*step["color"])
        config.set_property("value", color)
    else:
        for name, gain in zip(_GAINS, step["gains"]):
            config.set_property(name, gain)
    if step["kind"] == "lift":
        effect.set_blend_mode(Gimp.LayerMode.PIN_LIGHT)
    effect.update()


def _title(effect: Any) -> str:
    return str(effect.get_name()).partition(":")[0]


def _fingerprint(filters: list[Any], area: str) -> str:
    return hashlib.sha256(json.dumps([area, *map(_state, filters)]).encode()).hexdigest()


def _state(effect: Any) -> list[Any]:
    """All that the user can change. Numbers are in single precision, as XCF keeps them."""
    config = effect.get_config()
    values = [effect.get_opacity(), *(config.get_property(each.name) for each in config.list_properties())]
    values += [part for value in values if isinstance(value, Gegl.Color) for part in value.get_rgba()]
    numbers = array("f", [value + 0 for value in values if isinstance(value, (bool, float))])  # no -0.0
    return [effect.get_name(), effect.get_visible(), int(effect.get_blend_mode()), numbers.tolist()]
