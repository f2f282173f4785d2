"""The words in an XMP packet, whether it is embedded or a sidecar."""

import io
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from picmesh.metadata.values import FILE_DATE, Entry, camera_name, position

_PREFIXES = {
    "http://purl.org/dc/elements/1.1/": "dc",
    "http://ns.adobe.com/xap/1.0/": "xmp",
    "http://ns.adobe.com/xap/1.0/rights/": "xmpRights",
    "http://ns.adobe.com/photoshop/1.0/": "photoshop",
    "http://ns.adobe.com/lightroom/1.0/": "lr",
    "http://ns.adobe.com/exif/1.0/": "exif",
    "http://ns.adobe.com/tiff/1.0/": "tiff",
    "http://ns.adobe.com/pdf/1.3/": "pdf",
    "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/": "iptc",
    "http://iptc.org/std/Iptc4xmpExt/2008-02-29/": "iptcExt",
    "http://www.metadataworkinggroup.com/schemas/regions/": "mwg-rs",
    "http://www.metadataworkinggroup.com/schemas/keywords/": "mwg-kw",
    "http://www.digikam.org/ns/1.0/": "digiKam",
    "http://ns.microsoft.com/photo/1.0/": "MicrosoftPhoto",
    "http://ns.microsoft.com/photo/1.0": "MicrosoftPhoto",
    "http://ns.microsoft.com/photo/1.2/": "MP",
    "http://ns.acdsee.com/iptc/1.0/": "acdsee",
}
_PLACE_PARTS = ("LocationName", "Sublocation", "City", "ProvinceState", "CountryName")

# Best first. "property/Member" is a member of a structure, at any depth.
_FIELDS = {
    "caption": (
        "dc:description",
        "tiff:ImageDescription",
        "exif:UserComment",
        "acdsee:notes",
        "iptc:AltTextAccessibility",
        "iptc:ExtDescrAccessibility",
    ),
    "title": ("dc:title", "photoshop:Headline", "acdsee:caption"),
    "date": ("photoshop:DateCreated", "exif:DateTimeOriginal", "dc:date"),
    FILE_DATE: ("xmp:CreateDate", "exif:DateTimeDigitized"),
    "creator": ("dc:creator", "tiff:Artist"),
    "rights": ("dc:rights", "tiff:Copyright", "xmpRights:UsageTerms", "photoshop:Credit"),
    "place": (
        "iptc:Location",
        "photoshop:City",
        "photoshop:State",
        "photoshop:Country",
        *(f"iptcExt:LocationShown/{part}" for part in _PLACE_PARTS),
        *(f"iptcExt:LocationCreated/{part}" for part in _PLACE_PARTS),
    ),
    "people": (
        "iptcExt:PersonInImage",
        "iptcExt:PersonInImageWDetails/PersonName",
        "mwg-rs:Regions/Name",
        "MP:RegionInfo/PersonDisplayName",
    ),
    "keywords": ("dc:subject", "mwg-kw:Keywords/Keyword", "iptcExt:Event"),
}
# Properties that hold several keywords in one value. Every level of a hierarchy is a keyword.
_KEYWORD_SEPARATORS = {
    "lr:hierarchicalSubject": "[|]",
    "digiKam:TagsList": "/",
    "MicrosoftPhoto:LastKeywordXMP": "/",
    "pdf:Keywords": "[;,]",
}

_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_XML = "{http://www.w3.org/XML/1998/namespace}"
_FORBIDDEN_IN_XML = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]"
    "|&#0*(?:[0-8]|1[124-9]|2[0-9]|3[01]);|&#x0*(?:[0-8bcefBCEF]|1[0-9a-fA-F]);"
)
_BARE_AMPERSAND = re.compile(r"(<!\[CDATA\[.*?(?:]]>|\Z))|&(?!#|(?:amp|lt|gt|quot|apos);)", re.S)
_COORDINATE = re.compile(r"(-?\d+(?:\.\d+)?(?:,\d+(?:\.\d+)?){0,2}) ?([NSEW]?)")


@dataclass(frozen=True)
class Packet:
    properties: dict[str, list[str]]
    damage: str
    """Why the rest could not be read. Empty if all of it was."""

    def first(self, name: str) -> str:
        return self.properties.get(name, [""])[0]

    def entries(self) -> Iterator[Entry]:
        yield "camera", camera_name(self.first("tiff:Make"), self.first("tiff:Model"))
        yield "gps", position(self._degrees("exif:GPSLatitude"), self._degrees("exif:GPSLongitude"))
        for field, names in _FIELDS.items():
            for name in names:
                yield from ((field, value) for value in self.properties.get(name, ()))
        for name, separator in _KEYWORD_SEPARATORS.items():
            for value in self.properties.get(name, ()):
                yield from (("keywords", keyword) for keyword in re.split(separator, value))

    def _degrees(self, name: str) -> float:
        """From "52,27.58N", "52,27,35N" or "-13.4". NaN for anything else."""
        match = _COORDINATE.fullmatch(self.first(name).strip())
        if not match:
            return math.nan
        parts = (abs(float(part)) for part in match[1].split(","))
        degrees: float = sum(part / 60**place for place, part in enumerate(parts))
        # Apple Photos gives the hemisphere apart, as EXIF does.
        hemisphere = match[2] or self.first(name + "Ref").strip()
        return -degrees if hemisphere in ("S", "W") or match[1].startswith("-") else degrees


def may_hold_words(packet: bytes) -> bool:
    """Phones keep depth maps and makers' notes in large packets, which are slow to parse."""
    return any(namespace.encode() in packet for namespace in _PREFIXES)


def parse(xml: str) -> Packet:
    """Read as much of a packet as is well formed."""
    # Writers copy control characters and ampersands from EXIF unescaped. XML would stop there.
    xml = _FORBIDDEN_IN_XML.sub("", xml).lstrip("\ufeff \t\r\n")
    if "&" in xml:
        xml = _BARE_AMPERSAND.sub(lambda match: match[1] or "&amp;", xml)

    root, damage = None, ""
    try:
        for _, element in iterparse(io.StringIO(xml), events=("start",)):
            if root is None and element.tag == _RDF + "RDF":
                root = element
    except ParseError as error:
        damage = f"its XML is not well formed ({error})"
    except DefusedXmlException:
        damage = "its XML declares entities, which XMP does not allow"
    if root is None and not damage and "adobe:ns:meta/" not in xml:
        damage = "its XML is not XMP"

    properties: dict[str, list[str]] = {}
    for description in () if root is None else root:
        for name, value in _properties(description):
            properties.setdefault(name, []).append(value)
    return Packet(properties, damage)


def _properties(description: Element) -> Iterator[tuple[str, str]]:
    """RDF lets a value be an attribute, an element, an array or a structure. This flattens all."""
    for tag, value in description.attrib.items():
        if name := _prefixed(tag):
            yield name, value
    for element in description:
        if name := _prefixed(element.tag):
            for member, value in _leaves(element):
                yield (f"{name}/{member}" if member else name), value


def _leaves(top: Element) -> Iterator[tuple[str, str]]:
    """The values under a property, in order, each with the name of the member that holds it."""
    pending = [("", top)]
    while pending:
        member, element = pending.pop()
        for tag, value in element.attrib.items():
            if not tag.startswith((_RDF, _XML)):
                yield tag.rpartition("}")[2], value
        if element.text and element.text.strip():
            yield member, element.text
        # The default of several translations is the one to show.
        children = sorted(element, key=lambda child: child.get(_XML + "lang") != "x-default")
        pending += [
            (member if child.tag.startswith(_RDF) else child.tag.rpartition("}")[2], child)
            for child in reversed(children)
        ]


def _prefixed(tag: str) -> str | None:
    namespace, _, name = tag[1:].rpartition("}")
    return f"{_PREFIXES[namespace]}:{name}" if namespace in _PREFIXES else None
