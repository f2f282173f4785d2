"""A file's metadata, gathered from wherever its format keeps it."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from PIL.ExifTags import Base

from picmesh.metadata.values import Entry, to_texts
from picmesh.metadata.xmp import Packet, may_hold_words
from picmesh.metadata.xmp import parse as parse_xmp
from picmesh.v1.service_pb2 import Text
from picmesh_services.decoder.embedded import iptc
from picmesh_services.decoder.embedded.exif import Exif
from picmesh_services.decoder.embedded.ifd import Directory


@dataclass
class Blocks:
    exif: list[Exif] = field(default_factory=list)
    xmp: list[bytes] = field(default_factory=list)
    iptc: list[bytes] = field(default_factory=list)
    comments: list[Entry] = field(default_factory=list)

    def add_directory(self, directory: Directory) -> None:
        """A TIFF's directory is its EXIF, and holds the other blocks as tags."""
        self.exif.append(Exif.under(directory))
        self.xmp.append(directory.raw(Base.XMLPacket))
        self.iptc.append(
            directory.raw(Base.IPTCNAA) or iptc.within_photoshop(directory.raw(Base.ImageResources))
        )

    def orientation(self) -> int:
        """EXIF's code, from 1 to 8. XMP's copy counts only where EXIF has none."""
        written = chain(
            (str(exif.main.integer(Base.Orientation)) for exif in self.exif),
            (packet.first("tiff:Orientation") for packet in self._packets),
        )
        return next((int(code) for code in written if code in tuple("12345678")), 1)

    def texts(self) -> list[Text]:
        # Editors keep XMP current, and the older standards cut long values short.
        return to_texts(
            {
                "xmp": chain.from_iterable(packet.entries() for packet in self._packets),
                "iptc": chain.from_iterable(map(iptc.entries, self.iptc)),
                "exif": chain.from_iterable(exif.entries() for exif in self.exif),
                "comment": self.comments,
            }
        )

    @cached_property
    def _packets(self) -> list[Packet]:
        return [
            parse_xmp(block.decode(errors="replace")) for block in filter(may_hold_words, self.xmp)
        ]
