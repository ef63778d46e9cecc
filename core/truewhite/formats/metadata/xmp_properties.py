"""Reading the rating, keywords and captions in a photo's sidecars, and adding them to an XMP packet."""

import os
import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from pathlib import Path, PurePath

from lxml import etree

from truewhite.errors import TruewhiteError
from truewhite.formats.metadata.xmp_sidecars import original_name
from truewhite.formats.source import open_source

Element = etree._Element
_LARGEST_SIDECAR = 64 << 20
_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_DC, _LIGHTROOM = "{http://purl.org/dc/elements/1.1/}", "{http://ns.adobe.com/lightroom/1.0/}"
_BASIC, _PHOTOSHOP = "{http://ns.adobe.com/xap/1.0/}", "{http://ns.adobe.com/photoshop/1.0/}"
_CAMERA_RAW, _DARKTABLE = "{http://ns.adobe.com/camera-raw-settings/1.0/}", "{http://darktable.sf.net/}"
_MANAGEMENT = "{http://ns.adobe.com/xap/1.0/mm/}"
_EMPTY = f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="{_RDF[1:-1]}"/></x:xmpmeta>'.encode()
# The properties that describe a photo, by namespace. Editing settings are not among them.
_DESCRIPTIVE = {
    _DC: "(?!format$).*",
    _BASIC: "Rating|Label|Nickname",
    _LIGHTROOM: "hierarchicalSubject|weightedFlatSubject",
    _PHOTOSHOP: "AuthorsPosition|CaptionWriter|Category|City|Country|Credit|DateCreated|Headline|"
    "Instructions|LabelColor|Source|State|SupplementalCategories|TransmissionReference|Urgency",
    "{http://ns.adobe.com/xap/1.0/rights/}": ".*",
    "{http://ns.adobe.com/exif/1.0/}": "GPS.*|UserComment",
    "{http://ns.adobe.com/xmp/1.0/DynamicMedia/}": "good|pick",
    "{http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/}": ".*",
    "{http://iptc.org/std/Iptc4xmpExt/2008-02-29/}": "(?!ImageRegion$).*",
    "{http://ns.useplus.org/ldf/xmp/1.0/}": ".*",
    "{http://www.digikam.org/ns/1.0/}": "TagsList|ColorLabel|PickLabel|Captions.*",
    "{http://ns.microsoft.com/photo/1.0/}": "Rating|LastKeywordXMP",
    "{http://ns.acdsee.com/iptc/1.0/}": "author|caption|categories|keywords|notes|rating",
    "{http://ns.camerabits.com/photomechanic/1.0/}": "ColorClass|Tagged",
}
_DARKTABLE_LABELS = dict(zip("01234", ("Red", "Yellow", "Green", "Blue", "Purple"), strict=True))


def read_sidecars(photo: Path, sidecars: Sequence[Path]) -> tuple[dict[str, Element], list[str]]:
    """The properties that describe the photo, and notes for the user. The last sidecar wins."""
    result: dict[str, Element] = {}
    notes = []
    for path in sidecars:
        try:
            with open_source(path) as source:
                if len(source.data) > _LARGEST_SIDECAR:
                    raise TruewhiteError(f"over the limit of {_LARGEST_SIDECAR >> 20} MB")
                properties = {each.tag: each for each in _properties(parse_padded(source.data[:]))}
        except (TruewhiteError, OSError) as error:
            cause = error.strerror if isinstance(error, OSError) else str(error)
            notes.append(f"the rating and keywords in {path.name} could not be read ({cause})")
            continue
        if _describes(photo, path, properties):
            _translate_darktable(properties)
            result |= {name: each for name, each in properties.items() if _is_descriptive(name)}
    return result, notes


def _is_descriptive(name: str) -> bool:
    namespace, brace, local = name.partition("}")
    pattern = _DESCRIPTIVE.get(namespace + brace)
    return bool(pattern and re.fullmatch(pattern, local))


def _describes(photo: Path, sidecar: Path, properties: dict[str, Element]) -> bool:
    """Whether a sidecar is about this photo. It counts as such unless it clearly is another file's.

    Writing into a sidecar needs more proof than reading from it: see `editors/ownership.py`.
    """

    def text(name: str) -> str:
        return (properties[name].text or "").strip() if name in properties else ""

    if sidecar.stem.lower() == photo.name.lower():
        original = original_name(photo)
        is_duplicate = photo.name != original == text(_MANAGEMENT + "DerivedFrom")
        return not (is_duplicate and os.path.isfile(photo.with_name(original)))
    extension = text(_PHOTOSHOP + "SidecarForExtension") or PurePath(text(_CAMERA_RAW + "RawFileName")).suffix
    return extension.lower().lstrip(".") in ("", photo.suffix.lower().lstrip("."))


def _translate_darktable(properties: dict[str, Element]) -> None:
    """darktable numbers its colour labels, and notes things such as `darktable|format|nef` as keywords."""

    def items(name: str) -> list[Element]:
        return list(properties[name].iter(_RDF + "li")) if name in properties else []

    labels = [_DARKTABLE_LABELS.get(item.text or "") for item in items(_DARKTABLE + "colorlabels")]
    if labels and _BASIC + "Label" not in properties:
        properties[_BASIC + "Label"] = etree.Element(_BASIC + "Label", nsmap={"xmp": _BASIC[1:-1]})
        properties[_BASIC + "Label"].text = labels[0]

    paths = {item.text or "" for item in items(_LIGHTROOM + "hierarchicalSubject")}
    internal = {path for path in paths if path.startswith("darktable|")}
    unwanted, wanted = (
        {word for path in some for word in path.split("|")} for some in (internal, paths - internal)
    )
    for name, dropped in (
        (_LIGHTROOM + "hierarchicalSubject", internal),
        (_DC + "subject", unwanted - wanted),
    ):
        for item in items(name):
            if item.text in dropped and (array := item.getparent()) is not None:
                array.remove(item)
                if not len(array):
                    properties.pop(name, None)


def parse(packet: bytes) -> Element:
    """A packet's `rdf:RDF` element."""
    try:
        root = etree.fromstring(packet, etree.XMLParser(resolve_entities=False, huge_tree=True))
    except etree.XMLSyntaxError as error:
        raise TruewhiteError(f"not XML, or damaged ({error.msg})") from None
    rdf = next(root.iter(_RDF + "RDF"), None)
    if rdf is None or root.getroottree().docinfo.internalDTD is not None:
        raise TruewhiteError("not an XMP file")
    return rdf


def parse_padded(packet: bytes | bytearray) -> Element:
    """Like `parse`, for a packet that may be padded or empty, as those inside photos are."""
    return parse(bytes(packet).strip(b"\0 \t\r\n") or _EMPTY)


def _properties(rdf: Element) -> Iterator[Element]:
    """Each property as an element, also those that are written as attributes."""
    for description in rdf.iterchildren(_RDF + "Description"):
        for name, text in description.items():
            used = {prefix: uri for prefix, uri in description.nsmap.items() if prefix and uri in str(name)}
            element = etree.Element(name, nsmap=used)
            element.text = str(text)
            yield element
        yield from map(deepcopy, description.iterchildren("*"))


def with_properties(properties: dict[str, Element], packet: bytes) -> bytes:
    """The packet with these properties in place of its own of the same names."""
    rdf, about = parse_padded(packet), ""
    for description in rdf.findall(_RDF + "Description"):
        about = description.get(_RDF + "about", about)
        for name in properties.keys() & set(description.keys()):
            del description.attrib[name]
        description[:] = [child for child in description if child.tag not in properties]
    added = etree.SubElement(rdf, _RDF + "Description", {_RDF + "about": about})
    for name in sorted(properties):
        properties[name].tail = "\n"
        added.append(properties[name])
    return etree.tostring(rdf.getroottree(), encoding="utf-8")
