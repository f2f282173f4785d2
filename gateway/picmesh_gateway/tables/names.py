"""What the name of a picture file looks like."""

import re

_EXTENSION = re.compile(
    r"\.(?:jpe?g|jpe|jfif|png|gif|webp|tiff?|bmp|hei[cf]|hif|avif|jp2|j2k|jp[xf]|jxl|psd"
    r"|dng|cr[23w]|nef|nrw|arw|sr[2fw]|raf|orf|rw[2l]|pef|raw|3fr|iiq|x3f)\Z",
    re.IGNORECASE,
)


def split_extension(name: str) -> tuple[str, str]:
    """Split off a picture format's extension. Other endings, as in `1987.12.4`, are not one."""
    match = _EXTENSION.search(name)
    return (name[: match.start()], match[0]) if match else (name, "")


def names_picture(cell: str) -> bool:
    return _EXTENSION.search(cell.strip()) is not None
