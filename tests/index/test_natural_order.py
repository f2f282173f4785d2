from random import Random

from picmesh_gateway.index.natural_order import natural_key


def test_numbers_come_first_and_digits_count_by_their_size():
    ordered = ["-10", "-2.5", "0", "0.5", "9", "10", "2k", "a", "a2", "A10", "a b", "box 9", "Éa"]
    assert sorted(Random(0).sample(ordered, len(ordered)), key=natural_key) == ordered
    assert natural_key("box 007") == natural_key("Box 7")
    assert natural_key("-0") == natural_key("0")
