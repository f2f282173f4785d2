"""Picture formats by their first bytes.

The gateway uses this to pick files and the decoder to pick a reader, so the two always agree.
General sniffers miss BigTIFF, JPEG XL, 10-bit HEIC and most camera RAW.
"""

import re

HEAD_BYTES = 256

_SIGNATURES = {
    "jpeg": rb"\xff\xd8\xff",
    "png": rb"\x89PNG\r\n\x1a\n",
    "gif": rb"GIF8[79]a",
    "webp": rb"RIFF....WEBP",
    # Ahead of TIFF: Canon (three), Olympus, Panasonic, Fujifilm, Minolta, Sigma and Phase One.
    "raw": rb"II\*\0....CR|....ftypcrx |II....HEAPCCDR|IIR[OS].\0|MMOR\0|IIU\0"
    rb"|FUJIFILMCCD|\0MRM|FOVb|II\*\0....IIII",
    "tiff": rb"II[*+]\0|MM\0[*+]",
    # A list of cars may start with "BM" too, so the size of the header has to be a known one.
    "bmp": rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0",
    "avif": rb"....ftyp(?:avi[fs]|m[is]f1(?:....){1,8}avi[fs])",
    "heic": rb"....ftyp(?:he[iv][cxms]|m[is]f1)",
    "jpeg2000": rb"\0\0\0\x0cjP  \r\n\x87\n|\xff\x4f\xff\x51",
    "jxl": rb"\0\0\0\x0cJXL \r\n\x87\n|\xff\x0a",
}
_ANY = re.compile(
    b"|".join(b"(?P<%b>%b)" % (name.encode(), start) for name, start in _SIGNATURES.items()),
    re.DOTALL,
)


def identify(head: bytes) -> str | None:
    """The format of a file that starts with `head`. NEF, ARW and DNG pass for "tiff" here."""
    match = _ANY.match(head)
    return match.lastgroup if match else None
