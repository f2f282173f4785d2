"""The formats that the decoder reads. The plug-in imports this, so it stays light."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Format:
    name: str
    """The value of the `type` filter."""
    label: str
    """What messages call it."""
    media_type: str
    aliases: tuple[str, ...] = ()


FORMATS = {
    known.name: known
    for known in (
        Format("jpeg", "JPEG", "image/jpeg", ("jpg", "jpe", "jfif")),
        Format("png", "PNG", "image/png", ("apng",)),
        Format("gif", "GIF", "image/gif"),
        Format("webp", "WebP", "image/webp"),
        Format("tiff", "TIFF", "image/tiff", ("tif",)),
        Format("bmp", "BMP", "image/bmp"),
        Format("avif", "AVIF", "image/avif"),
        Format("heic", "HEIC", "image/heic", ("heif", "hif")),
        Format("jpeg2000", "JPEG 2000", "image/jp2", ("jp2", "j2k", "jpx")),
        Format("jxl", "JPEG XL", "image/jxl", ("jpegxl",)),
        Format("raw", "camera RAW", "image/x-dcraw"),
    )
}

EXTRAS = {"heic": "pillow_heif", "jxl": "imagecodecs"}
"""The module that each extra installs. An extra is named after the format that needs it."""
