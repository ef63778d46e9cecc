"""IMG.EXT.pp3"""

from truewhite.color.locus import temperature_and_green
from truewhite.illuminant.terms import Terms
from truewhite.results import Result
from truewhite_hosts import sidecars
from truewhite_hosts.rawtherapee.defaults import default_profile, reads_tuning
from truewhite_hosts.rawtherapee.keyfile import KeyFile

_GROUP, _MARK = "White Balance", ("Truewhite", "WhiteBalance")
_VISIBLE = 0.5  # degrees
_AUTOMATIC = (None, "Camera", "Auto", "autold", "autitcgreen")


def write(result: Result, terms: Terms, overwrite: bool) -> Result:
    temperature, green, is_reached = temperature_and_green(
        terms.srgb_gains(terms.tuning > 0.01 and not reads_tuning())
    )
    values = {
        "Enabled": "true",
        "Setting": "Camera" if terms.is_white and not terms.capture.is_sensor else "Custom",
        "Temperature": str(temperature),
        "Green": f"{green:.4f}",
        "Equal": "1",
        "StandardObserver": "TEN_DEGREES",  # 5.9 knows no other, so this suits every version since
    }
    notes = [] if is_reached else ["its light lies beyond RawTherapee's sliders"]
    if terms.tuning > _VISIBLE:
        versions = "5.11 or newer" if reads_tuning() else "5.10 or older"
        notes.append(f"this DNG's values suit only RawTherapee {versions}; with another, run this again")

    def merge(existing: bytes | None) -> bytes | None:
        if existing is None:
            existing, note = default_profile(terms.capture.is_sensor)
            notes.extend(filter(None, [note]))
            profile = KeyFile(existing)
        else:
            profile = KeyFile(existing)
            if all(profile.get(_GROUP, key) == value for key, value in values.items()):
                return None
            is_chosen = (
                profile.get(_GROUP, "Setting") not in _AUTOMATIC or profile.get(_GROUP, "Enabled") == "false"
            )
            if is_chosen and profile.get(*_MARK) != _mark(profile) and not overwrite:
                raise sidecars.SetByHand
        for key, value in values.items():
            profile.set(_GROUP, key, value)
        profile.set(*_MARK, _mark(profile))
        return bytes(profile)

    sidecar = result.path.with_name(f"{result.path.name}.pp3")
    return sidecars.noted(sidecars.merged(result, sidecar, merge), "; ".join(notes))


def _mark(profile: KeyFile) -> str:
    keys = "Enabled", "Setting", "Temperature", "Green", "Equal"
    return sidecars.mark(" ".join(profile.get(_GROUP, key) or "" for key in keys))
