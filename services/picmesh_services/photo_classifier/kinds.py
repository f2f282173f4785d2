"""The values of `kind:`. The plug-in imports this, so it stays light."""

PHOTO, GRAPHIC, MIXED = "photo", "graphic", "mixed"
GRAPHICS = (
    "painting",
    "cartoon",
    "clipart",
    "sketch",
    "logo",
    "flag",
    "chart",
    "diagram",
    "map",
    "screenshot",
    "document",
)
VALUES = (PHOTO, *GRAPHICS, GRAPHIC, MIXED)
ALIASES = {
    "photograph": PHOTO,
    "photos": PHOTO,
    "graphics": GRAPHIC,
    "clip-art": "clipart",
    "comic": "cartoon",
    "graph": "chart",
    "plot": "chart",
}
