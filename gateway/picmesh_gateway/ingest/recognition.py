"""Which of a folder's files are pictures. The decoder has the last word, by content."""

from collections.abc import Iterable

from picmesh.metadata.signatures import HEAD_BYTES, identify

SNIFF_BYTES = HEAD_BYTES
"""How much of the start of a file `looks_like_picture` wants."""

_RAW = {
    *("3fr", "arw", "cr2", "cr3", "crw", "dcr", "dng", "erf", "fff", "iiq", "kdc", "mef", "mos"),
    *("mrw", "nef", "nrw", "orf", "pef", "raf", "rw2", "rwl", "sr2", "srf", "srw", "x3f"),
}
# What a camera writes beside a RAW, best first: a JPEG can be read without an extra.
_DEVELOPED = ("jpg", "jpeg", "jpe", "heic", "heif", "hif")
PICTURE_EXTENSIONS = {
    *_RAW,
    *_DEVELOPED,
    *("apng", "avif", "bmp", "gif", "jfif", "jxl", "mpo", "png", "tif", "tiff", "webp"),
    *("j2c", "j2k", "jp2", "jpf", "jpx"),
}


def named_as_picture(name: str) -> bool:
    return _extension(name) in PICTURE_EXTENSIONS


def named_as_raw(name: str) -> bool:
    return _extension(name) in _RAW


def looks_like_picture(head: bytes) -> bool:
    """Whether a file that starts with `head` is in a format that the decoder knows."""
    return identify(head) is not None


def pair_raws(pictures: Iterable[str]) -> dict[str, str]:
    """Map each RAW in one folder to the JPEG or HEIC of the same shot, where there is one."""
    names = sorted(pictures)
    folded = {name.lower(): name for name in names}
    pairs = {}
    for raw in filter(named_as_raw, names):
        stem = raw.rpartition(".")[0]
        # Cameras write a.jpg beside a.nef; some converters write a.nef.jpg.
        twins = (f"{base}.{end}".lower() for base in (stem, raw) for end in _DEVELOPED)
        if twin := next(filter(None, map(folded.get, twins)), None):
            pairs[raw] = twin
    return pairs


def _extension(name: str) -> str:
    _, dot, extension = name.rpartition(".")
    return extension.lower() if dot else ""
