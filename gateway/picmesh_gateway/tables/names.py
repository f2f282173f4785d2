"""What the name of a picture file looks like."""

import re

_EXTENSIONS = (
    "jpe?g|jpe|jfif|png|gif|webp|tiff?|bmp|hei[cf]|hif|avif|jp2|j2k|jp[xf]|jxl|psd"
    "|dng|cr[23w]|nef|nrw|arw|sr[2fw]|raf|orf|rw[2l]|pef|raw|3fr|iiq|x3f"
)
_AT_END = re.compile(rf"\.(?:{_EXTENSIONS})\Z", re.IGNORECASE)
_ANYWHERE = re.compile(rf"(?<=[^\s(*])\.(?:{_EXTENSIONS})\b", re.IGNORECASE)


def stem_of(name: str) -> str:
    """A name without a picture format's extension. Other endings, as in `1987.12.4`, stay."""
    return _AT_END.sub("", name)


def mentions_picture(text: str) -> bool:
    return _ANYWHERE.search(text) is not None
