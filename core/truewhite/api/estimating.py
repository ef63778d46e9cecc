"""Finding one photo's light and its correction, in the caller's process."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Unpack

from truewhite.api.arguments import Options, PhotoOptions, checks_arguments, path_of
from truewhite.api.reading import PhotoLike, opened_photo
from truewhite.batch.batch import Batch
from truewhite.checks import PathLike, as_path
from truewhite.correction.assigned import light_of_reference
from truewhite.correction.correction import Correction
from truewhite.correction.decide import measure_and_decide
from truewhite.errors import UsageError
from truewhite.estimation.estimate import Estimate
from truewhite.estimation.measure import read_to_measure
from truewhite.estimation.options import Finding
from truewhite.estimation.sampling import sample_photo
from truewhite.formats.reading import Photo, read_with_camera


@checks_arguments(Options)  # so that a batch's options, such as `series`, get a message that helps
def estimate(photo: PhotoLike, **options: Unpack[PhotoOptions]) -> Estimate:
    """The light that a photo was taken in.

    Args:
        photo: A path, an array of (height, width, 3 or 4) as `read` takes it, or what `read` returned.
        options: See `PhotoOptions`.

    >>> import truewhite
    >>> light = truewhite.estimate("sample_images/astronaut_tungsten.dng")
    >>> round(light.temperature, -3), light.is_unsure
    (3000.0, False)
    """
    with photo_and_correction(photo, Batch.of(options)) as (_, correction):
        return correction.estimate


@checks_arguments(PhotoOptions)
def find_correction(photo: PhotoLike, **options: Unpack[PhotoOptions]) -> Correction:
    """What `correct` would do to a photo. Give it to `apply`, or to other photos as their `reference`.

    Args:
        photo: A path, an array of (height, width, 3 or 4) as `read` takes it, or what `read` returned.
        options: See `PhotoOptions`.

    >>> import truewhite
    >>> correction = truewhite.find_correction("sample_images/coffee_shade.tif", temperature=9000)
    >>> red, green, blue = correction.light
    >>> red < green < blue, round(correction.estimate.temperature)
    (True, 9000)
    """
    with photo_and_correction(photo, Batch.of(options), with_camera=True) as (_, correction):
        return correction


@contextmanager
def photo_and_correction(
    photo: PhotoLike, batch: Batch, with_camera: bool = False
) -> Iterator[tuple[Photo, Correction]]:
    reference, decision = batch.reference_for_one_photo(), batch.decision_on(path_of(photo))
    reader = read_with_camera if with_camera or reference else partial(read_to_measure, finding=batch.finding)
    with opened_photo(photo, reader, batch.rendering.look) as read:
        # An array may be from any camera.
        camera = read.info.camera if path_of(photo) else read.info.camera or None
        assigned = light_of_reference(reference, camera) if reference else None
        yield read, measure_and_decide(read, batch.finding, batch.taste, decision or assigned)


@checks_arguments()
def estimate_frames(frames: Iterable[PhotoLike], model: PathLike) -> Estimate:
    """The light of a burst, in the first frame's RGB.

    Args:
        frames: Paths or arrays, as `estimate` takes them.
        model: From `train` with the method "luminance-net". Only its variant "frames" looks past the first.

    >>> import truewhite
    >>> burst = ["sample_data/coffee.dng", "sample_data/coffee.dng"]
    >>> truewhite.estimate_frames(burst, "core/truewhite/models/luminance-net.onnx").method
    'luminance-net'
    """
    finding, samples = Finding("luminance-net", model=as_path("model", model)), []
    if isinstance(frames, str) or not isinstance(frames, Iterable):
        raise UsageError("frames must be a list of paths or arrays")
    for frame in frames:
        with opened_photo(frame) as photo:
            samples.append(sample_photo(photo))
    if not samples:
        raise UsageError("there are no frames")
    later = [each for each in samples[1:] if each.usable.any()]
    return measure_and_decide(samples[0], finding, later_frames=later).estimate
