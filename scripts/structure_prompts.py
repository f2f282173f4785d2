"""Scenes at each level of structure."""

_SCENES = {
    "high": "a building; the facade of a building; a skyscraper; a city skyline; a city street; "
    "a narrow alley; a street at night; people walking in a street; a house; a church; a temple; "
    "a castle; a palace; a tower; a factory; a stadium; a town square; a town seen from above; "
    "ancient ruins with columns; modern architecture; a shop front; a large bridge; "
    "a railway station; the interior of a cathedral",
    "some": "a bus; a train; a car; a truck; an airplane; a large ship; a harbour; a living room; "
    "a kitchen; an office; a bathroom; a machine; a monument; a highway with traffic; "
    "a village in the distance; a playground",
    "none": "a forest; tree trunks; a path through a forest; a mountain; a snowy mountain; "
    "a valley; a glacier; ice; the sea; a beach; a rocky coast; a lake; a river; a waterfall; "
    "a desert; a field; a canyon; the sky; a sunset; a garden; flowers; a plant; an animal; "
    "a dog; a cat; a horse; a bird; a fish; an insect; a person; a face; a group of people; "
    "a child playing; people playing sport; a hiker; people on a beach; food; a small object; "
    "a toy; a texture",
}
_GRAPHICS = "a logo; a chart; a map; a page of text; a screenshot; a cartoon character; a flag"

PROMPTS = {
    level: [[f"a photo of {scene}.", f"{scene}."] for scene in scenes.split("; ")]
    for level, scenes in _SCENES.items()
}
# They are full of right angles, and show no large object.
PROMPTS["none"] += [[f"{graphic}."] for graphic in _GRAPHICS.split("; ")]
