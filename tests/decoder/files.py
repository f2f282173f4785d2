"""Small picture files for the decoder's tests, and ways to look at what comes out."""

import io
import struct
import zlib

import numpy as np
import pillow_heif
import tifffile
from PIL import Image, ImageOps

pillow_heif.register_heif_opener()

RED, GREEN, BLUE, YELLOW = (220, 30, 30), (30, 200, 30), (30, 30, 220), (230, 230, 30)
UPRIGHT = [RED, GREEN, BLUE, YELLOW]


def quarters(width=96, height=64):
    """Red and green above blue and yellow."""
    cells = np.array(UPRIGHT, np.uint8).reshape(2, 2, 3)
    return Image.fromarray(cells).resize((width, height), Image.Resampling.NEAREST)


def as_stored(image, orientation):
    """What a camera stores for `image` with this orientation. 6 and 8 undo each other."""
    image = image.copy()
    image.getexif()[274] = {6: 8, 8: 6}.get(orientation, orientation)
    return Image.fromarray(np.asarray(ImageOps.exif_transpose(image)))


def saved(image, kind="JPEG", **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def tiff(*pages):
    """Each page is an array, or an array and options for tifffile."""
    with tifffile.TiffWriter(file := io.BytesIO()) as writer:
        for page in pages:
            samples, options = page if isinstance(page, tuple) else (page, {})
            writer.write(np.asarray(samples), metadata=None, **options)
    return file.getvalue()


def dng(preview, orientation=1, sensor=(800, 1200)):
    """A RAW whose sensor saw only grey, with `preview` embedded as a JPEG if there is one."""
    tags = [
        (50706, "B", 4, bytes([1, 4, 0, 0])),
        (271, "s", 0, "Acme"),
        (272, "s", 0, "Acme One"),
        (274, "H", 1, orientation),
    ]
    mosaic = np.full(sensor, 20_000, np.uint16)
    pattern = [(33421, "H", 2, (2, 2)), (33422, "B", 4, bytes([0, 1, 1, 2]))]
    if preview is None:
        return tiff((mosaic, {"photometric": "cfa", "extratags": tags + pattern}))
    first = {"subfiletype": 1, "subifds": 1, "compression": "jpeg", "rowsperstrip": preview.height}
    return tiff(
        (preview, {**first, "extratags": tags}),
        (mosaic, {"photometric": "cfa", "extratags": pattern}),
    )


def exif(main=(), photo=(), gps=()):
    tags = Image.Exif()
    tags.update(main)
    for pointer, values in ((0x8769, photo), (0x8825, gps)):
        if values:
            tags[pointer] = dict(values)
    return tags.tobytes()


def iptc(*datasets):
    """From pairs of a dataset's number in record 2 and its bytes."""
    return b"".join(struct.pack(">BBBH", 28, 2, key, len(raw)) + raw for key, raw in datasets)


def xmp(body):
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/">'
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/"'
        ' xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmlns:tiff="http://ns.adobe.com/tiff/1.0/">'
        f"{body}</rdf:Description></rdf:RDF></x:xmpmeta>"
    ).encode()


def with_segment(jpeg, marker, body):
    return jpeg[:2] + struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body + jpeg[2:]


def with_iptc(jpeg, block):
    resource = b"8BIM\x04\x04\0\0" + len(block).to_bytes(4) + block
    return with_segment(jpeg, 0xED, b"Photoshop 3.0\0" + resource)


def chunk(name, body):
    return len(body).to_bytes(4) + name + body + zlib.crc32(name + body).to_bytes(4)


def box(name, body):
    return (len(body) + 8).to_bytes(4) + name + body


def preview(output):
    return Image.open(io.BytesIO(output.picture.preview))


def corners(output):
    """The colours at the centres of the preview's quarters, in reading order."""
    image = preview(output)
    return np.array(
        [
            image.getpixel((image.width * x // 4, image.height * y // 4))
            for y in (1, 3)
            for x in (1, 3)
        ]
    )


def is_upright(output):
    return np.abs(corners(output) - UPRIGHT).max() < 25


def tags(output, field):
    return [tag.value for tag in output.tags if tag.field == field]


def words(output):
    return [(text.source, text.field, text.value) for text in output.texts]
