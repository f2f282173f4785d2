"""Contact sheets, for results that only the eye can check."""

import io

from PIL import Image, ImageDraw

CELL, COLUMNS, ROWS = 128, 14, 9


def contact_sheet(previews: list[tuple[str, bytes]]) -> Image.Image:
    """From the name and the JPEG of up to COLUMNS x ROWS pictures."""
    sheet = Image.new("RGB", (COLUMNS * CELL, ROWS * CELL), "#234")
    for place, (name, jpeg) in enumerate(previews):
        left, top = place % COLUMNS * CELL, place // COLUMNS * CELL
        preview = Image.open(io.BytesIO(jpeg))
        preview.thumbnail((CELL - 4, CELL - 16))
        sheet.paste(preview, (left, top))
        ImageDraw.Draw(sheet).text((left, top + CELL - 15), name[-21:])
    return sheet
