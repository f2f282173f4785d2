"""What each kind of picture is called.

Photographs, paintings and drawings are named with the same subjects. Otherwise a subject that only
one of them mentioned would decide the kind.
"""

_SUBJECTS = [
    "a person",
    "a group of people",
    "an animal",
    "a bird",
    "a building",
    "a city street",
    "a room",
    "a landscape",
    "the sea",
    "flowers",
    "food",
    "a vehicle",
    "an object",
]
_STYLES = {
    "photo": ["a photo of {}.", "a black and white photograph of {}."],
    "painting": ["a painting of {}.", "a watercolor painting of {}."],
    "cartoon": ["a cartoon of {}."],
    "clipart": ["a clip art icon of {}."],
    "sketch": ["a sketch of {}."],
}
_NAMES = {
    "photo": "a photo; a snapshot; an old sepia photograph; a blurry photo; a close-up photo; "
    "an aerial photo; a photo taken at night; a photo of a sunset; a photo of a street sign; "
    "a photo of a flag flying on a pole; a photo of a statue; a photo of a computer on a desk; "
    "a product photo on a white background; a photo of a texture; a telescope photo of space; "
    "a microscope photo; an underwater photo; a photo of a toy; a photo of a shop front",
    "mixed": "a meme, a photo with a caption; a photo with text overlay; "
    "an advertisement banner with a photo; a poster with a photo and a title; a magazine cover; "
    "a photo annotated with arrows and labels; a photo with stickers; a photo collage",
    "painting": "a painting; an oil painting on canvas; an abstract painting; "
    "a renaissance painting; an impressionist painting; a digital painting; a woodblock print; "
    "a natural history illustration",
    "cartoon": "a cartoon; a cartoon character; a comic strip; an anime drawing; "
    "a children's book illustration",
    "clipart": "clip art; an icon; an emoji; a pictogram; a game sprite; a silhouette; "
    "a 3d rendered icon",
    "sketch": "a sketch; a pencil drawing; a black and white line drawing; a doodle; "
    "an engraving; a charcoal drawing",
    "logo": "a logo; a company logo; a brand wordmark; an emblem; a badge; a coat of arms",
    "flag": "a flag; the flag of a country; a national flag, flat vector image; a tricolour flag",
    "chart": "a chart; a bar chart; a line chart; a pie chart; a scatter plot; a histogram; "
    "a heatmap; an area chart; a box plot; a data visualization",
    "diagram": "a diagram; a flowchart; a geometry figure; a graph of nodes and edges; "
    "a circuit diagram; a technical drawing; a floor plan; a labelled scientific diagram; "
    "a mathematical figure made with tikz; a chemical structure; an infographic",
    "map": "a map; a map of a country; a street map; a world map; an antique map; "
    "a topographic map; a metro map; a map of an island",
    "screenshot": "a screenshot; a screenshot of a website; a screenshot of a blog; "
    "a screenshot of a phone app; a screenshot of a program window; a screenshot of a terminal; "
    "a screenshot of a chat; a screenshot of a desktop",
    "document": "a scanned document; a page of a book; a typed letter; a handwritten letter; "
    "a newspaper page; a receipt; an invoice; a printed form; sheet music; a certificate; "
    "a page of printed text",
}

PROMPTS = {
    kind: [[f"{name}.", f"this is {name}."] for name in names.split("; ")]
    + [[style.format(subject)] for style in _STYLES.get(kind, ()) for subject in _SUBJECTS]
    for kind, names in _NAMES.items()
}
