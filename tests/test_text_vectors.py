from picmesh.text_vectors import KEPT_FROM, TextVectors
from picmesh.v1.service_pb2 import Description, Interpretation, Space
from picmesh.vectors import pack


def test_a_vocabulary_is_encoded_once_for_each_version_of_the_encoder(tmp_path):
    texts, asked = ["x" * length for length in range(KEPT_FROM)], []

    def interpret(clause):
        asked.append(clause.text)
        return Interpretation(vector=pack([1, len(clause.text)], "plane"))

    def in_a_new_worker(version):
        encoder = Description(name="e", version=version, space=Space(name="plane", dimensions=2))
        return TextVectors(tmp_path, lambda: encoder, lambda _: interpret)(texts)

    expected = [pack([1, len(text)], "plane") for text in texts]
    assert in_a_new_worker("1") == in_a_new_worker("1") == expected
    assert asked == texts
    in_a_new_worker("2")
    assert asked == texts * 2
