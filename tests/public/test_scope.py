from picmesh.v1.service_pb2 import Output, Term, Text
from picmesh_gateway.catalog.occurrences import Occurrence
from picmesh_gateway.catalog.records import Record, Stored
from picmesh_gateway.index.rows import Layout, make_row
from picmesh_gateway.index.scope import Scope

SCOPE = Scope(("file:///press",))


def public_stems(*hidden):
    terms = [Term(text=word, weight=1) for word in ("heron", "bird", *(t.value for t in hidden))]
    record = Record(
        "id",
        "id",
        occurrences=[Occurrence("file:///press/a.jpg", "file:///press", texts=hidden)],
        table_texts=[Text(field="caption", value="Heron")],
        results={"parser": Stored("", "", "", Output(terms=terms, texts=hidden))},
        edits={text.field: [text] for text in hidden},
    )
    row = make_row(SCOPE.narrow(record), (), Layout(0, "", 1))
    assert not any(word in str(row).lower() for word in ("oslo", "press", "jpg"))
    assert len(record.results["parser"].output.terms) == len(terms)
    return set(row.stems) - {"|"}


def test_implied_words_are_kept_only_if_they_cannot_come_from_hidden_ones():
    assert public_stems() == {"heron", "bird"}
    assert public_stems(Text(field="place", value="Oslo")) == {"heron"}
