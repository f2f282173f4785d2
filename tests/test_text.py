import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from picmesh.errors import BadInput
from picmesh.text import decode

WESTERN = ["Dänemark", "é", "café", "Straße", "São Paulo", "l’été – “beau”", "½ ©1990", "€", ""]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_short_western_texts(encoding):
    assert [decode(text.encode(encoding)) for text in WESTERN] == WESTERN


def test_big_endian_utf16():
    assert decode("\ufeffDänemark".encode("utf-16-be")) == "Dänemark"


def test_one_accent_at_the_end_of_a_long_text():
    text = "a plain line\n" * 20_000 + "Dänemark"
    assert decode(text.encode("cp1252")) == text


@settings(derandomize=True, deadline=None)
@given(
    st.text("aemnst äöñ€“”©½°²東京沧挂林畅Ж😀", max_size=30),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_unicode_is_never_taken_for_windows_1252(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize(
    "content", [bytes(range(256)), bytes(range(8)), b"\xff\xd8\xff\xe0\0\x10JFIF\0\1\1\0\0\1\0\1"]
)
def test_binary_is_refused(content):
    with pytest.raises(BadInput, match="not text"):
        decode(content)
