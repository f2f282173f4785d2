import json
import unicodedata
from contextlib import suppress
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from picmesh.errors import BadInput, TooLarge
from picmesh_gateway.ingest.sidecars import MAX_SIDECAR_BYTES, pair_sidecars, read_sidecar

seeded = settings(derandomize=True, deadline=None, database=None)
LONG = "Screenshot_20231006-063108_Samsung Internet Beta"


def xmp(body="", attributes=""):
    return f"""<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
  <rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/"
    xmlns:ps="http://ns.adobe.com/photoshop/1.0/" xmlns:exif="http://ns.adobe.com/exif/1.0/"
    xmlns:lr="http://ns.adobe.com/lightroom/1.0/" xmlns:dk="http://www.digikam.org/ns/1.0/"
    xmlns:rs="http://www.metadataworkinggroup.com/schemas/regions/"
    xmlns:ext="http://iptc.org/std/Iptc4xmpExt/2008-02-29/" {attributes}>{body}</rdf:Description>
 </rdf:RDF>
</x:xmpmeta>
<?xpacket end="w"?>"""


def read(name, text, encoding="utf-8"):
    texts = read_sidecar(name, text.encode(encoding))
    assert all(text.source == "sidecar" for text in texts)
    return [(text.field, text.value) for text in texts]


@pytest.mark.parametrize(
    ("picture", "sidecar"),
    [
        ("a.jpg", "a.xmp"),
        ("a.jpg", "A.JPG.XMP"),
        ("a.b.jpg", "a.b.txt"),
        ("scan", "scan.xmp"),
        ("café.jpg", "cafe\u0301.txt"),
        ("caf\udce9.jpg", "caf\udce9.txt"),
        ("a.jpg", "a.jpg.json"),
        ("a.jpg", "a.jpg.supplemental-metadata.json"),
        ("PXL_20231006_063108407.jpg", "PXL_20231006_063108407.jpg.supplemental-metada.json"),
        (f"{LONG}.png", f"{LONG[:46]}.json"),
        ("a(1).jpg", "a.jpg(1).json"),
        ("a(1).jpg", "a(1).jpg.json"),
        ("a(12).jpg", "a.jpg.supplemental-metadata(12).json"),
        (f"{LONG}(1).png", f"{LONG[:46]}(1).json"),
        ("a-edited.jpg", "a.jpg.json"),
        ("a-modifié.jpg", "a.jpg.supplemental-metadata.json"),
        ("a-edited(1).jpg", "a.jpg(1).json"),
        ("a(1)-edited.jpg", "a.jpg(1).json"),
    ],
)
def test_each_form_of_name(picture, sidecar):
    assert pair_sidecars([picture], [picture, sidecar, "other.xmp"]) == {picture: [sidecar]}


@pytest.mark.parametrize(
    ("picture", "other"),
    [
        ("a.jpg", "a.png.xmp"),
        ("a.b.jpg", "a.xmp"),
        ("a.jpg", "a.jpg(1).json"),
        ("a(1).jpg", "a.jpg.json"),
        ("a.jpg", "metadata.json"),
        (f"{LONG}(1).png", f"{LONG[:46]}.json"),
    ],
)
def test_another_pictures_sidecar_is_left_alone(picture, other):
    assert pair_sidecars([picture], [other, f"{LONG[:46]}(1).json"])[picture].count(other) == 0


def test_sidecars_come_best_first_and_may_be_shared():
    names = ["a.txt", "a.jpg.json", "a.xmp", "a.jpg.xmp"]
    assert pair_sidecars(["a.jpg", "a.nef", "b.jpg"], names) == {
        "a.jpg": ["a.jpg.xmp", "a.xmp", "a.jpg.json", "a.txt"],
        "a.nef": ["a.xmp", "a.txt"],
        "b.jpg": [],
    }


def test_names_that_differ_only_in_case_keep_their_own():
    pairs = pair_sidecars(["a.jpg", "A.jpg"], ["A.xmp", "a.xmp"])
    assert pairs == {"a.jpg": ["a.xmp"], "A.jpg": ["A.xmp"]}


def test_xmp():
    body = """
    <dc:description><rdf:Alt><rdf:li xml:lang="de">Fähre</rdf:li>
      <rdf:li xml:lang="x-default">Ferry</rdf:li></rdf:Alt></dc:description>
    <dc:creator><rdf:Seq><rdf:li>A. Smith</rdf:li></rdf:Seq></dc:creator>
    <dc:subject><rdf:Bag><rdf:li>AC/DC</rdf:li><rdf:li>Aarhus</rdf:li></rdf:Bag></dc:subject>
    <lr:hierarchicalSubject><rdf:Bag><rdf:li>Europe|Aarhus</rdf:li></rdf:Bag></lr:hierarchicalSubject>
    <dk:TagsList><rdf:Seq><rdf:li>Boats/Ferries</rdf:li></rdf:Seq></dk:TagsList>
    <ext:LocationShown><rdf:Bag><rdf:li rdf:parseType="Resource"><ext:City>Kiel</ext:City>
      </rdf:li></rdf:Bag></ext:LocationShown>
    <rs:Regions rdf:parseType="Resource"><rs:RegionList><rdf:Bag><rdf:li>
      <rdf:Description rs:Name="B. Jones" rs:Type="Face"/>
      </rdf:li></rdf:Bag></rs:RegionList></rs:Regions>"""
    attributes = """ps:DateCreated="c. 1920" ps:Country="Dänemark"
      exif:GPSLatitude="56,9.0N" exif:GPSLongitude="10,12,36W" """
    assert read("a.xmp", xmp(body, attributes)) == [
        ("gps", "56.150000,-10.210000"),
        ("caption", "Ferry"),
        ("caption", "Fähre"),
        ("date", "c. 1920"),
        ("creator", "A. Smith"),
        ("place", "Dänemark"),
        ("place", "Kiel"),
        ("people", "B. Jones"),
        *(("keywords", word) for word in ("AC/DC", "Aarhus", "Europe", "Boats", "Ferries")),
    ]


def test_a_hemisphere_that_is_given_apart():
    attributes = 'exif:GPSLatitude="47.5" exif:GPSLongitude="122.25" exif:GPSLongitudeRef="W"'
    assert read("a.xmp", xmp("", attributes)) == [("gps", "47.500000,-122.250000")]


def test_one_bad_field_spoils_no_other():
    body = "<dc:title>Smith & Sons\x02&#0;</dc:title><dc:rights><![CDATA[A & B]]></dc:rights>"
    attributes = 'exif:GPSLatitude="north" exif:GPSLongitude="9" ps:DateCreated="0000-00-00"'
    assert read("a.xmp", xmp(body, attributes)) == [("title", "Smith & Sons"), ("rights", "A & B")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding):
    packet = xmp("<dc:description>Dänemark</dc:description>").replace("\ufeff", "")
    photo = '{"title": "a.jpg", "description": "Dänemark"}'
    for name, text in (("a.txt", "Dänemark\r\n"), ("a.xmp", packet), ("a.json", photo)):
        assert read(name, text, encoding) == [("caption", "Dänemark")]


def test_spaces_are_tidied_and_colour_codes_dropped():
    text = "\x1b[32mA\xa0ferry\x1b[0m  \r\nat\tdusk\n"
    assert read("a.txt", text) == [("caption", "A ferry\nat dusk")]


def test_takeout():
    photo = {
        "title": "IMG_1.jpg",
        "description": "0042",
        "creationTime": {"timestamp": "1700000000"},
        "photoTakenTime": {"timestamp": "-1000000000"},
        "geoData": {"latitude": 0.0, "longitude": 0.0},
        "geoDataExif": {"latitude": 52.5, "longitude": -13.25},
        "people": [{"name": "A. Smith"}, None],
    }
    assert read("a.jpg.json", json.dumps(photo)) == [
        ("caption", "0042"),
        ("date", "1938-04-24T22:13:20"),
        ("gps", "52.500000,-13.250000"),
        ("people", "A. Smith"),
    ]


@pytest.mark.parametrize(
    "text",
    ["", "[1]", '{"name": "app", "description": "x"}', '{"title": "Rome", "description": "x"}'],
)
def test_unrelated_json_yields_nothing(text):
    assert read("a.json", text) == []


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.json", '{"title": ', "not valid JSON"),
        ("a.json", "[" * 100_000, "not valid JSON"),
        ("a.xmp", xmp()[:-60], "not well formed"),
        ("a.xmp", "<html/>", "not XMP"),
        ("a.xmp", '<!DOCTYPE a [<!ENTITY b "c">]><a/>', "declares entities"),
    ],
    ids=range(5),
)
def test_the_cause_is_named(name, text, cause):
    with pytest.raises(BadInput, match=cause):
        read(name, text)


def test_the_limit_is_named():
    with pytest.raises(TooLarge, match="16 MB"):
        read_sidecar("a.txt", bytes(MAX_SIDECAR_BYTES + 1))


@seeded
@given(st.text(st.characters(categories=["L", "N", "P", "S"], exclude_characters="\ufffd")))
def test_a_caption_is_the_same_in_every_kind_of_sidecar(middle):
    caption = unicodedata.normalize("NFC", f"A view of ({middle}) at dusk")
    for name, text in (
        ("a.xmp", xmp(f"<dc:description>{escape(caption)}</dc:description>")),
        ("a.json", json.dumps({"title": "a.jpg", "description": caption})),
        ("a.txt", "\ufeff" + caption),
    ):
        assert read(name, text) == [("caption", caption)]


@seeded
@given(st.sampled_from(["a.xmp", "a.json", "a.txt"]), st.integers(0, 800), st.binary(max_size=20))
def test_damage_gives_clean_texts_or_a_refusal(name, at, noise):
    whole = xmp("<dc:title>Ferry</dc:title>", 'exif:GPSLatitude="1,2N"').encode()
    with suppress(BadInput):
        for text in read_sidecar(name, whole[:at] + noise + whole[at:]):
            assert text.value == text.value.strip() != ""


KEYS = st.sampled_from(["timestamp", "latitude", "longitude", "name"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner),
    max_leaves=4,
)


@seeded
@given(st.fixed_dictionaries(dict.fromkeys(["photoTakenTime", "geoData", "people", "tags"], JSON)))
def test_no_value_in_takeout_spoils_the_caption(photo):
    assert ("caption", "Ferry") in read("a.json", json.dumps({**photo, "description": "Ferry"}))
