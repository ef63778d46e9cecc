"""Which steps to add to a photo's history to balance it, and what a history says about its white balance.

Two of darktable's modules can balance a photo: white balance and color calibration. Only one may do it.
"""

import math
import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from truewhite.editors.darktable.rendered import no_veil, veil_in, with_mixing
from truewhite.editors.darktable.signatures import MASK, MATRIX
from truewhite.editors.darktable.steps import (
    CALIBRATION,
    MODULES,
    ORIENTATION,
    WHITE_BALANCE,
    Adaptation,
    Cones,
    Illuminant,
    Step,
    calibration,
    for_four_colors,
    present,
    white_balance,
)
from truewhite.editors.white_balance import EditorWhiteBalance

Workflow = Literal["any", "modern", "modern-4.2"]
"""`any` uses the white balance module, and the others color calibration where they safely can."""
_SAME_GAIN, _SAME_CAMERA = 0.002, 0.08  # programs' matrices for one camera differ by several percent
_KELVINS, _MOST_TINT, _LEAST_Z = (1500, 50_000), 150, 0.02
_AUTO_ORIENTATION = b"\xff" * 4
_SAME_XY, _SAME_XY_BY_ANY_MATRIX = 1e-4, 0.015


def steps_for(balance: EditorWhiteBalance, workflow: Workflow, history: Sequence[Step] = ()) -> list[Step]:
    """The steps that give a photo this white balance, when they are added to its history."""
    is_raw, gains = balance.info.is_raw, present(history, WHITE_BALANCE).get(0)
    correction = None if is_raw else balance.correction
    if not is_raw:
        has_mixing = correction is not None and not correction.mixing.does_nothing
        # Its white balance module would multiply encoded values.
        first, adapts = [white_balance([1, 1, 1], is_enabled=False)], has_mixing or not balance.is_white
    elif workflow == "modern" and _suits_calibration(balance):
        first, adapts = [Step(WHITE_BALANCE, 4, b"")], True
    elif (
        workflow == "modern-4.2"
        and _suits_calibration(balance)
        and (not gains or _is_daylight(gains, balance))
    ):
        # 4.2 cannot reset a module, and warns unless the multipliers are exactly its own.
        first, adapts = [], True
    else:
        first, adapts = [white_balance(balance.multipliers())], False
        first += [for_four_colors(first[0])] * has_four_colors(balance)

    instances = present(history, CALIBRATION)
    adapting = [step for step in instances.values() if step.adapts and not step.is_masked]
    main = adapting[0] if adapting else instances.get(0, calibration())
    if not main.parameters or (adapts and not main.is_enabled):
        fresh = calibration(compresses_gamut=is_raw)
        main = replace(main, version=fresh.version, parameters=fresh.parameters)
    others = [_idle(step) for step in adapting[1:]]
    if not adapts:
        return [*first, _idle(main), *others, *no_veil(history)]
    cones = main.adaptation.cones if main.mixes else Cones.CAT16 if is_raw else Cones.BRADFORD
    x, y = balance.xy_under_d50(untuned=workflow == "modern-4.2")
    light = Adaptation(Illuminant.CUSTOM, cones=Cones.CAT16 if cones == Cones.NONE else cones, x=x, y=y)
    main = replace(main.with_adaptation(light), is_enabled=True)
    if correction:
        return [*first, *with_mixing(main, correction, history), *others]
    return [*first, main.without_ours(), *others, *no_veil(history)]


def chosen_white_balance(history: Sequence[Step], balance: EditorWhiteBalance) -> str:
    """The white balance as text that survives darktable's rewriting. It is empty for the camera's own."""
    adapting = [step for step in present(history, CALIBRATION).values() if step.adapts]
    words = [
        f"{step.adaptation.illuminant}:{step.adaptation.x:.4f},{step.adaptation.y:.4f}"
        for step in adapting
        if not _is_default_light(step, history, balance)
    ]
    gains = present(history, WHITE_BALANCE).get(0)
    if gains and gains.is_enabled and not (gains.is_as_shot or (gains.is_default and gains.version < 4)):
        is_untouched = gains.version < 4 and sum(step.operation == WHITE_BALANCE for step in history) == 1
        leeway = _SAME_CAMERA if is_untouched and adapting else _SAME_GAIN
        if not (_is_near(gains, balance.as_shot) or _is_near(gains, balance.daylight(untuned=True), leeway)):
            words.append("{:.4f},{:.4f}".format(*gains.multipliers[::2]))
    return " ".join(words)


def is_switched_off(history: Sequence[Step], balance: EditorWhiteBalance) -> bool:
    """Whether the user has switched off a module that a RAW file needs for its white balance."""
    gains = present(history, WHITE_BALANCE).get(0)
    if not (gains and balance.info.is_raw):
        return False
    instances = present(history, CALIBRATION).values()
    is_calibration_off = not any(step.adapts for step in instances) and any(
        replace(step, is_enabled=True).adapts for step in instances if not step.is_default
    )
    return not gains.is_enabled or (
        is_calibration_off and (gains.is_reference or _is_daylight(gains, balance))
    )


def is_set_by_hand(history: Sequence[Step], balance: EditorWhiteBalance) -> bool:
    """Whether the white balance is any other than the camera's."""
    return bool(chosen_white_balance(history, balance)) or is_switched_off(history, balance)


def drops_mixing(steps: Sequence[Step], history: Sequence[Step]) -> bool:
    """Whether the steps take over a color calibration that is switched off but holds the user's mixing."""
    stored = present(history, CALIBRATION)
    return any(
        step.adapts and not step.mixes and replace(stored[step.instance], is_enabled=True).mixes
        for step in steps
        if step.operation == CALIBRATION and step.instance in stored
    )


def fingerprint(history: Sequence[Step]) -> str:
    """The white balance that a history ends with, as text that changes whenever the user changes it.

    It stays the same when darktable adds its defaults or upgrades a step, and when the user mixes channels,
    unless that changes a matrix of ours.
    """
    gains = present(history, WHITE_BALANCE).get(0)
    if gains and not gains.is_enabled:
        words = ["off"]
    elif not gains or gains.is_default or gains.is_reference:
        words = ["default"]
    else:
        fourth = gains.fourth_multiplier if math.isfinite(gains.fourth_multiplier) else 1
        words = ["gains={:.4f},{:.4f},{:.4f}".format(*gains.multipliers[::2], fourth)]
    for step in present(history, CALIBRATION).values():
        if step.adapts:
            light, blend = step.adaptation, step.blend[0] if step.blend else 0
            words.append(f"light={light.illuminant},{light.cones},{light.x:.4f},{light.y:.4f},{blend}")
            for name, signature, data in (("matrix", MATRIX, step.parameters), ("mask", MASK, step.blend)):
                if signature.is_in(data):
                    words.append(f"{name}={signature.checksum(data).hex()}")
    if (veil := veil_in(history)) and veil.is_enabled:
        words.append(f"veil={zlib.crc32(veil.parameters):08x},{int(veil.has_users_blend)}")
    return " ".join(words)


def has_four_colors(balance: EditorWhiteBalance) -> bool:
    return len(balance.info.model_matrix) == 4


def has_lost_a_color(history: Sequence[Step], balance: EditorWhiteBalance) -> bool:
    """Whether darktable has lost the fourth multiplier of a sensor that needs it. Nobody chooses that."""
    gains = present(history, WHITE_BALANCE).get(0)
    return bool(
        has_four_colors(balance) and gains and gains.parameters and math.isnan(gains.fourth_multiplier)
    )


def with_defaults_marked(history: Sequence[Step]) -> list[Step]:
    """The steps that bear on the white balance. darktable's own come before its automatic orientation.

    A later step that repeats one of those, as a reset does, counts as darktable's own too.
    """
    flip = next((index for index, step in enumerate(history) if step.operation == ORIENTATION), 0)
    defaults = history[:flip] if flip and history[flip].parameters == _AUTO_ORIENTATION else []

    def settings(step: Step) -> tuple[str, int, bool, bytes]:
        return step.operation, step.instance, step.is_enabled, step.parameters

    return [
        replace(step, is_default=settings(step) in map(settings, defaults))
        for step in history
        if step.operation in MODULES
    ]


def is_in_place(steps: Sequence[Step], history: Sequence[Step]) -> bool:
    """Whether the steps would change nothing."""

    def is_same(step: Step) -> bool:
        stored = present(history, step.operation).get(step.instance)
        if stored is None or stored.is_enabled != step.is_enabled:
            return False
        if step.operation != WHITE_BALANCE:
            return stored.parameters == step.parameters
        # darktable brings a white balance up to its own version.
        return stored.is_reference if step.is_reference else fingerprint([stored]) == fingerprint([step])

    return all(map(is_same, steps))


def _is_default_light(step: Step, history: Sequence[Step], balance: EditorWhiteBalance) -> bool:
    """Whether a color calibration has the as-shot light, which darktable may have stored as a custom one."""
    light, as_shot = step.adaptation, balance.as_shot
    if step.is_default or light.illuminant == Illuminant.AS_SHOT:
        return True
    first = next(each for each in history if each.operation == CALIBRATION).adaptation
    is_untouched = math.dist((light.x, light.y), (first.x, first.y)) < _SAME_XY
    leeway = _SAME_XY_BY_ANY_MATRIX if is_untouched and balance.info.is_raw else _SAME_XY
    return as_shot is not None and any(
        math.dist((light.x, light.y), as_shot.xy_under_d50(untuned)) < leeway for untuned in (False, True)
    )


def _suits_calibration(balance: EditorWhiteBalance) -> bool:
    """It adapts after the camera's matrix, which may put a far light outside the real colours."""
    kelvin, tint = balance.temperature_and_tint()
    has_blue = 1 - balance.info.matrices.chromaticity(balance.light).sum() > _LEAST_Z
    is_near = _KELVINS[0] < kelvin < _KELVINS[1] and abs(tint) < _MOST_TINT
    return bool(balance.has_daylight_matrix and is_near and has_blue)


def _idle(step: Step) -> Step:
    """A color calibration that no longer adapts. If the user mixes channels in it, that goes on."""
    if not step.parameters:
        return replace(step, is_enabled=False)
    idle = step.without_ours().with_adaptation(Adaptation(cones=step.adaptation.cones))
    return replace(idle, is_enabled=step.mixes)


def _is_daylight(gains: Step, balance: EditorWhiteBalance) -> bool:
    return gains.is_enabled and _is_near(gains, balance.daylight(untuned=True), _SAME_GAIN / 2)


def _is_near(gains: Step, light: EditorWhiteBalance | None, leeway: float = _SAME_GAIN) -> bool:
    return light is not None and all(
        math.isclose(*pair, rel_tol=leeway)
        for pair in zip(gains.multipliers, light.multipliers()[:3], strict=True)
    )
