import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from picmesh_gateway.tables.matching import match_rows
from picmesh_gateway.tables.reading import Row


def match(names, files, bases=("/p",)):
    """For each name, its files or the reason why it has none. Paths are relative to /p."""
    rows = [Row(line, name, ()) for line, name in enumerate(names)]
    found = match_rows(rows, [f"/p/{file}" for file in files], bases)
    outcomes = {row.file: reason for row, reason in found.unmatched_rows}
    for file, its_rows in found.matched.items():
        for row in its_rows:
            outcomes.setdefault(row.file, []).append(file.removeprefix("/p/"))
    return [outcomes[name] for name in names]


@pytest.mark.parametrize(
    "name",
    [
        "box1/a.jpg",
        "./box1//a.jpg",
        "../p/box1/a.jpg",
        "box1\\a.jpg",
        "/p/box1/a.jpg",
        "BOX1/A.JPG",
        '"C:\\Scans\\box1\\a.jpg"',
        "\\\\nas\\share\\box1\\a.jpg",
        "/Volumes/Old/box1/a.jpg",
        "file:///C:/My%20Scans/box%31/a.jpg",
        "box1/a",
        "box1/a.tif",
    ],
)
def test_ways_to_write_a_path(name):
    assert match([name], ["box2/a.jpg", "box1/a.jpg", "box1/b.jpg"]) == [["box1/a.jpg"]]


@pytest.mark.parametrize("file", ["Da\u0308nemark.jpg", "D\udce4nemark.jpg", "deep/DÄNEMARK.JPG"])
def test_case_and_spelling_of_accents_do_not_matter(file):
    assert match(["Dänemark.jpg"], [file, "Danemark.jpg"]) == [[file]]


def test_the_exact_name_wins_and_a_doubt_is_reported():
    assert match(["a.jpg", "a.JPG"], ["a.jpg", "A.jpg"]) == [
        ["a.jpg"],
        "ambiguous between /p/a.jpg, /p/A.jpg",
    ]


def test_the_tables_folder_is_preferred_but_no_indexed_folder_is():
    files = ["x/a.jpg", "y/a.jpg"]
    assert match(["a.jpg"], files, ["/p/y", "/p/x", "/p/y"]) == [["y/a.jpg"]]
    assert match(["a.jpg"], files, ["/t", "/p/x", "/p/y"]) == [
        "ambiguous between /p/x/a.jpg, /p/y/a.jpg"
    ]


def test_a_bare_name_must_be_unique():
    assert match(["1.jpg"], [f"{box}/1.jpg" for box in "abcde"]) == [
        "ambiguous between /p/a/1.jpg, /p/b/1.jpg, /p/c/1.jpg and 2 more"
    ]


def test_a_stem_means_all_formats_and_views_of_one_picture():
    files = ["p1.cr2", "p1.jpg", "p1_verso.jpg", "p10.jpg", "sea.jpg", "sea_front.jpg"]
    assert match(["P1", "sea"], files) == [files[:3], ["sea.jpg"]]


def test_a_namesake_in_another_folder_is_another_picture():
    [reason] = match(["box1/7.jpg"], ["box1/6.jpg", "box2/7.jpg"])
    assert reason == "no picture in that folder has this name; elsewhere: /p/box2/7.jpg"


@pytest.mark.parametrize("other", ["box1/7.jpg", "7.jpg", "box2/7.tif"])
def test_a_guess_yields_to_the_row_that_names_the_file(other):
    assert match([other, "box2/7.jpg"], ["box2/7.jpg"]) == [
        "the nearest picture, /p/box2/7.jpg, also fits the row for box2/7.jpg",
        ["box2/7.jpg"],
    ]


def test_two_guesses_at_one_file_both_fail_unless_they_are_one_name():
    assert all("also fits" in reason for reason in match(["x/7.jpg", "y/7.jpg"], ["z/7.jpg"]))
    assert match(["x/7.jpg", "X/7.JPG"], ["z/7.jpg"]) == [["z/7.jpg"], ["z/7.jpg"]]


@pytest.mark.parametrize(
    ("name", "fitting", "others"),
    [
        (
            "1987.12.4",
            ["1987_12_4_recto.tif", "1987_12_4_verso.tif", "1987-012-004_2.tif"],
            ["1987_12_40.tif", "1987_12.tif", "1987_1_24.tif", "x1987_12_4.tif"],
        ),
        ("1987.12", ["1987_12_recto.tif"], ["1987_12_4.tif"]),
        ("PH/12/4", ["ph-12-4.jpg"], ["4.jpg"]),
        ("P 1234", ["P1234_01.jpg", "P1234_02.jpg"], ["P1234_1999.jpg", "P12345.jpg"]),
        ("12", ["0012.jpg", "0012v.jpg"], ["12_monkeys.jpg", "12_3.jpg"]),
        ("87.4.tif", ["87_4.tif"], ["87_4_verso.tif"]),
    ],
)
def test_a_catalogue_number_finds_its_views(name, fitting, others):
    assert match([name], fitting + others) == [fitting]


def test_a_longer_number_in_the_table_is_another_object():
    files = ["1987_12_4_recto.tif", "1987_12_4_1.tif", "1987_12_4_2.tif", "1987_12_4a.tif"]
    assert match(["1987.12.4", "1987.12.4.1", "1987.12.4a"], files) == [
        ["1987_12_4_recto.tif"],
        ["1987_12_4_1.tif"],
        ["1987_12_4a.tif"],
    ]


def test_a_row_for_one_view_adds_to_its_objects():
    files = ["87_4_recto.tif", "87_4_verso.tif"]
    assert match(["87.4", "87_4_verso.tif"], files) == [files, ["87_4_verso.tif"]]


def test_numbers_that_differ_only_in_padding_are_ambiguous():
    assert match(["5.1"], ["5_1.tif", "5_01.tif"]) == ["ambiguous between /p/5_1.tif, /p/5_01.tif"]


def test_rows_add_up_in_order_and_the_rest_is_listed():
    rows = [
        Row(n, name, ()) for n, name in enumerate(["a.jpg", "z.jpg", "", "s3://b/k/a.jpg", "a"])
    ]
    found = match_rows(rows, iter(["s3://b/k/a.jpg", "s3://b/k/b.jpg"]), ["/t", "s3://b/k/"])
    assert found.matched == {"s3://b/k/a.jpg": [rows[0], rows[3], rows[4]]}
    assert found.unmatched_rows == [
        (rows[1], "no picture has this name"),
        (rows[2], "the row names no file"),
    ]
    assert found.unmatched_files == ["s3://b/k/b.jpg"]


PATHS = st.builds(
    "{}{}{}".format,
    st.sampled_from(["", "x/", "y/", "x/y/"]),
    st.sampled_from(["1", "01", "1_2", "1_2_verso", "a"]),
    st.sampled_from([".jpg", ".tif"]),
)


@settings(derandomize=True, deadline=None)
@given(st.lists(PATHS, unique=True), st.lists(PATHS, unique=True))
def test_a_file_with_its_own_row_gets_no_row_of_a_missing_file(files, missing):
    missing = [name for name in missing if name not in files]
    outcomes = match(files + missing, files)
    assert outcomes[: len(files)] == [[file] for file in files]
    assert all(isinstance(outcome, str) for outcome in outcomes[len(files) :])


@settings(derandomize=True, deadline=None)
@given(st.lists(PATHS | st.text("x1./\\_ "), unique=True), st.lists(PATHS, unique=True))
def test_the_order_of_rows_and_files_does_not_matter(names, files):
    def found(outcomes):
        return [sorted(outcome) if isinstance(outcome, list) else None for outcome in outcomes]

    assert found(match(names, files)) == found(match(names[::-1], files[::-1]))[::-1]
