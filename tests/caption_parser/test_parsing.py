import pytest
from hypothesis import given
from hypothesis import strategies as st

from picmesh_services.caption_parser.depiction import Standing
from picmesh_services.caption_parser.lexicon import look_up
from picmesh_services.caption_parser.parsing import parse


def heads(text, *standings):
    return [m.head for m in parse(text).mentions if m.standing in standings]


def depicted(text):
    return heads(text, Standing.FOCUS, Standing.DEPICTED)


def searchable(text, head):
    return next(m.supertypes.searchable for m in parse(text).mentions if m.head == head)


@pytest.mark.parametrize(
    ("word", "singular"),
    [
        ("geese", "goose"),
        ("women", "woman"),
        ("puppies", "puppy"),
        ("buses", "bus"),
        ("shoes", "shoe"),
        ("glasses", "glasses"),
        ("grass", "grass"),
        ("fire engines", "fire engine"),
    ],
)
def test_the_lexicon_finds_the_singular(word, singular):
    assert look_up(word).singular == singular


def test_the_lexicon_reaches_both_ends_of_its_table_and_no_further():
    assert look_up("aardvark").senses
    assert look_up("zymurgy").noun
    assert not any(look_up(word).is_known for word in ("!", "zzzz", "helicopte", "東京"))


@pytest.mark.parametrize(
    ("caption", "things"),
    [
        ("A dog runs through water", ["dog", "water"]),
        ("Dog toys on the floor", ["toy", "floor"]),
        ("A man trains a horse", ["man", "horse"]),
        ("Workers building a bridge", ["worker", "bridge"]),
        ("A brick building beside a swimming pool", ["building", "swimming pool"]),
        ("A black and white bird", ["bird"]),
        ("A man in a yellow jacket eats a hot dog", ["man", "jacket", "hot dog"]),
        ("SAILORS ON AN AIRCRAFT CARRIER", ["sailor", "aircraft carrier"]),
        ("Old Barn In Winter", ["barn"]),
    ],
)
def test_heads_of_noun_phrases(caption, things):
    assert depicted(caption) == things


@pytest.mark.parametrize(
    ("caption", "focus"),
    [
        ("F-18 on the runway", ["f-18"]),
        ("Two geese and a swan on a pond. A dog watches.", ["goose", "swan"]),
        ("There is a cat on the sofa", ["cat"]),
        ("A close-up of a herd of zebras", ["zebra"]),
        ("This photograph shows a schooner near a pier", ["schooner"]),
        ("Eileen Collins in a flight suit", ["eileen collins"]),
        ("With the sun behind him, a man rows a boat", ["man"]),
        ("Chelsea the tabby cat", ["tabby cat"]),
        ("A wedding at the church", []),
    ],
)
def test_the_focus_is_the_subject_of_the_first_sentence(caption, focus):
    assert heads(caption, Standing.FOCUS) == focus


def test_the_papers_own_caption():
    caption = (
        "Photovoltaic cell panels for generating power to ultimately operate a radar. Left to "
        "right: NASA employee and Richard Fulmer with the batteries and power inverter."
    )
    assert heads(caption, Standing.FOCUS) == ["panel"]
    assert heads(caption, Standing.MENTIONED) == ["power", "radar"]
    assert heads(caption, Standing.DEPICTED) == [
        "employee",
        "richard fulmer",
        "battery",
        "inverter",
    ]


@pytest.mark.parametrize(
    ("caption", "shown", "unseen"),
    [
        ("View from the tower", [], ["tower"]),
        ("View of the harbour from the lighthouse", ["harbour"], ["lighthouse"]),
        ("A helicopter without its pilot on the grass", ["helicopter", "grass"], ["pilot"]),
        ("A beach with no people or boats", ["beach"], ["people", "boat"]),
        ("The driver (not shown) left the truck", ["truck"], ["driver"]),
        ("Passengers waiting for a train", ["passenger"], ["train"]),
        ("A cloud shaped like a rabbit", ["cloud"], ["rabbit"]),
        ("A girl smiles at the camera", ["girl"], ["camera"]),
        ("A man looks through a camera", ["man", "camera"], []),
        ("A bus in Tokyo", ["bus"], ["tokyo"]),
        ("A tent at China Lake", ["tent"], ["china lake"]),
    ],
)
def test_depicted_against_mentioned(caption, shown, unseen):
    assert depicted(caption) == shown
    assert heads(caption, Standing.MENTIONED, Standing.ABSENT) == unseen


def test_dates_and_credits_are_no_part_of_the_picture():
    parsed = parse("A barn, March 1921 (photo by Ann Baker, courtesy of the Fox Collection)")
    standings = dict(parsed.words)
    assert [m.head for m in parsed.mentions if m.standing >= Standing.DEPICTED] == ["barn"]
    assert standings["march"] == standings["1921"] == Standing.MENTIONED
    assert standings["baker"] == standings["fox"] == Standing.CREDIT


@pytest.mark.parametrize(
    ("head", "wanted", "unwanted"),
    [
        ("helicopter", {"aircraft", "vehicle"}, {"craft", "artifact"}),
        ("taxi", {"car", "automobile", "vehicle"}, {"container", "machine", "motor"}),
        ("poodle", {"dog", "animal"}, {"organism", "carnivore"}),
        ("tulip", {"flower", "plant"}, set()),
        ("factory", set(), {"plant"}),
        ("whale", {"mammal", "animal"}, {"person"}),
        ("banana", {"fruit", "food"}, {"herb"}),
        ("woman", {"person"}, {"animal", "man"}),
    ],
)
def test_supertypes_are_neither_vague_nor_far_fetched(head, wanted, unwanted):
    found = set(searchable(f"a {head}", head))
    assert wanted <= found
    assert not unwanted & found


def test_other_services_get_the_general_classes_too():
    (tower, lake) = parse("a tower by a lake").mentions
    assert "structure" in tower.supertypes.likeliest
    assert "structure" not in tower.supertypes.searchable
    assert "body of water" in lake.supertypes.likeliest


def test_the_rest_of_the_caption_chooses_the_sense():
    assert "bird" in searchable("A crane wading in a marsh", "crane")
    assert "bird" not in searchable("A crane lifting a container", "crane")
    assert "bird" not in searchable("A crane", "crane")
    assert "animal" in searchable("Bats hanging in a cave", "bat")
    assert "animal" not in searchable("A boy swings a bat", "bat")


@pytest.mark.parametrize(
    "text",
    ["Tiger Woods", "Tiger Woods putts", "Mr. Fox", "A Falcon 9", "Ford Mustang", "turkey", "free"],
)
def test_names_and_adjectives_are_not_taken_for_things(text):
    things = [m for m in parse(text).mentions if m.standing >= Standing.DEPICTED]
    implied = {name for thing in things for name in thing.supertypes.searchable}
    assert implied <= ({"person", "people"} if text == "Mr. Fox" else set())


@pytest.mark.parametrize(
    "text", ["Un chat sur le pont", "Ein Hund im Boot", "東京タワーの夜景", "Собака на траве"]
)
def test_other_languages_are_not_parsed(text):
    assert parse(text) is None


def test_foreign_names_do_not_hide_english():
    assert depicted("Pigeons on the Plaza de Mayo") == ["pigeon"]


PIECES = "a the dog Dogs Ann runs red and , . ( ) 's of no from view by photo 9 F-18 © - not shown"


@given(st.one_of(st.text(), st.lists(st.sampled_from(PIECES.split())).map(" ".join)))
def test_any_text_gives_only_words_that_it_holds(text):
    if parsed := parse(text):
        assert all(word in text.replace("’", "'").lower() for word, _ in parsed.words)
        assert all(mention.head for mention in parsed.mentions)
