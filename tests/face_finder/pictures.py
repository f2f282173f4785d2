"""Pictures made of the one face among scikit-image's samples."""

from io import BytesIO

from PIL import Image

from tests.support import SAMPLES

ASTRONAUT = Image.open(SAMPLES / "astronaut.png")
HEAD = ASTRONAUT.crop((145, 30, 305, 210))
FACE = ASTRONAUT.crop((180, 70, 270, 175))


def jpeg(picture):
    picture.convert("RGB").save(out := BytesIO(), "JPEG", quality=85)
    return out.getvalue()


def group(count, head_height, size=(640, 480), across=8):
    picture = Image.new("RGB", size, "slategrey")
    head = HEAD.resize((head_height * 8 // 9, head_height), Image.Resampling.LANCZOS)
    for n in range(count):
        row, column = divmod(n, across)
        picture.paste(head, (10 + column * size[0] // across, 20 + row * head_height * 2))
    return picture
