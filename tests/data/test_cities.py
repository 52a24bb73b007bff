"""Reading cities, from TSPLIB files and from tables."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from annsim.data import cities
from annsim.data.readers.read import read_table
from annsim.data.readers.source import ReadOptions
from annsim.data.readers.tsplib import read_tsplib
from annsim.errors import InputError

MATRIX = np.array([[0, 1, 2, 3], [1, 0, 4, 5], [2, 4, 0, 6], [3, 5, 6, 0]])


def with_places(distance="EUC_2D", lines="1 0 0\n2 30 40.4\n3 0 2.5"):
    head = f"NAME: t\nTYPE: TSP\nDIMENSION: 3\nEDGE_WEIGHT_TYPE: {distance}"
    return f"{head}\nNODE_COORD_SECTION\n{lines}\nEOF\n"


def with_weights(form, numbers):
    head = f"DIMENSION : 4\nEDGE_WEIGHT_TYPE : EXPLICIT\nEDGE_WEIGHT_FORMAT : {form}"
    return f"{head}\nEDGE_WEIGHT_SECTION\n{numbers}\n"


def apart(table):
    if fault := cities.fault_of(table):
        raise InputError(fault)
    return cities.distances(table)


@pytest.fixture
def read(tmp_path):
    def from_text(text, name="cities.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return cities.read_cities(tmp_path / name, ReadOptions())

    return from_text


@pytest.mark.parametrize(
    ("distance", "from_first"),
    [("EUC_2D", [0, 50, 3]), ("CEIL_2D", [0, 51, 3]), ("ATT", [0, 16, 1])],
)
def test_tsplib_rounds_each_distance_by_its_own_rule(distance, from_first):
    assert apart(read_tsplib(with_places(distance), ""))[0].tolist() == from_first


def test_geo_reads_degrees_and_minutes_on_both_sides_of_the_equator():
    table = read_tsplib(with_places("GEO", "1 0.00 0.00\n2 1.30 0.00\n3 -1.30 0.00"), "")
    assert apart(table)[0].tolist() == [0, 167, 167]  # 1½° of a circle of radius 6378.388


@pytest.mark.parametrize(
    ("form", "numbers"),
    [
        ("FULL_MATRIX", "9999 1 2 3\n1 9999 4 5 2 4\n9999 6 3 5 6 9999"),
        ("UPPER_ROW", "1 2 3 4 5 6"),
        ("LOWER_ROW", "1 2 4 3 5 6"),
        ("UPPER_DIAG_ROW", "0 1 2 3 0 4 5 0 6 0"),
        ("LOWER_DIAG_ROW", "0 1 0 2 4 0 3 5 6 0"),
        ("UPPER_COL", "1 2 4 3 5 6"),
        ("LOWER_COL", "1 2 3 4 5 6"),
        ("UPPER_DIAG_COL", "0 1 0 2 4 0 3 5 6 0"),
        ("LOWER_DIAG_COL", "0 1 2 3 0 4 5 0 6 0"),
    ],
)
def test_every_layout_of_explicit_distances_gives_the_same_matrix(form, numbers):
    assert np.array_equal(apart(read_tsplib(with_weights(form, numbers), "")), MATRIX)


@pytest.mark.parametrize(("name", "optimum"), [("bays29", 2020), ("eil51", 426)])
def test_a_published_tour_has_its_published_length(shared_data, name, optimum):
    table = cities.read_cities(shared_data / "tsp" / f"{name}.tsp", ReadOptions())
    words = (shared_data / "tsp" / f"{name}.opt.tour").read_text().split("TOUR_SECTION")[1].split()
    tour = np.array(words[: table.n_rows], int) - 1
    assert apart(table)[tour, np.roll(tour, 1)].sum() == optimum


def test_a_tsplib_file_is_read_however_it_was_saved(read, tmp_path):
    clean = apart(read(with_places(), "clean.tsp"))
    untidy = with_places(lines="3\t0\t2.5\n\n 1 0 0\n2 3.0e+01 40.4").lower().replace("\n", "\r\n")
    assert np.array_equal(apart(read(untidy, "城市.txt", "utf-16")), clean)
    with pytest.raises(InputError, match="annsim tsp"):
        read_table(tmp_path / "clean.tsp")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (with_places().replace("TYPE: TSP", "TYPE: ATSP"), "TYPE TSP"),
        (with_places("MAN_2D"), "EUC_2D"),
        (with_places().replace("DIMENSION: 3", ""), "DIMENSION"),
        (with_places().replace(": 3", ": 999999999"), "limit is 1,000"),
        (with_places(lines="1 0 0\n2 1 1"), "fewer than the 9"),
        (with_places(lines="1 0 0\n2 1 1\n3 2 2\n4 3 3"), "more than the 9"),
        (with_places(lines="1 0 0\n2 1 1\n2 2 2"), "its own number"),
        (with_places(lines="1 0 0\n2 1 nan\n3 2 2"), "“nan”"),
        (with_weights("UPPER_ROW", "1 2 3 4 5 -6"), "negative"),
        (with_weights("FULL_MATRIX", "0 1 2 3 1 0 4 5 2 4 0 6 3 5 7 0"), "city 3 to city 4"),
    ],
)
def test_a_faulty_tsplib_file_gets_a_sentence_that_names_the_cause(text, words):
    with pytest.raises(InputError, match=words):
        apart(read_tsplib(text, ""))


@settings(max_examples=300)
@given(
    st.sampled_from([with_places(), with_places("GEO"), with_weights("UPPER_ROW", "1 2 3 4 5 6")]),
    st.integers(0, 120),
    st.integers(0, 12),
    st.text(max_size=3) | st.sampled_from(["\nEOF\n", "1e999", "1e11", "-", "9" * 5000, " 0 "]),
)
def test_a_damaged_tsplib_file_gives_sound_distances_or_a_sentence(text, place, cut, inserted):
    try:
        found = apart(read_tsplib(text[:place] + inserted + text[place + cut :], ""))
    except InputError as refusal:
        assert str(refusal).endswith(".")
    else:
        assert np.isfinite(found).all() and found.min() >= 0 and np.array_equal(found, found.T)


@pytest.mark.parametrize(
    "text",
    [
        "0,0\n3,0\n3,4\n0,4",
        "city;east;north\n1;0;0\n2;3;0\n3;3;4\n4;0;4",
        "name,people,Y (km),X (km)\nA,7,0,0\nB,1,0,3\nC,5,4,3\nD,2,4,0",
        ",A,B,C,D\nA,0,3,5,4\nB,3,0,4,5\nC,5,4,0,3\nD,4,5,3,0",
    ],
)
def test_tables_of_one_rectangle_give_the_same_distances_and_a_true_map(read, text):
    table, corners = read(text), [[0, 0], [3, 0], [3, 4], [0, 4]]
    assert apart(table) == pytest.approx(cdist(corners, corners))
    assert cdist(cities.places(table), cities.places(table)) == pytest.approx(apart(table))


def test_latitude_and_longitude_give_kilometres_on_the_globe(read):
    table = read("城市,经度,纬度\n甲,0,0\n乙,90,0\n丙,17,90", encoding="gbk")
    assert apart(table) == pytest.approx(10_007.56 * (1 - np.eye(3)))  # a quarter of the way round


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a,b,c\n5,1,2\n3,8,1\n9,4,4\n1,2,7", "could be the coordinates"),
        ("x,y\n0,0\n1,\n2,5\n4,4", "City 2 has no number in column y"),
        ("lat,lon\n116,39\n121,31\n113,23", "swapped"),
    ],
)
def test_a_doubtful_table_gets_a_sentence(read, text, words):
    with pytest.raises(InputError, match=words):
        apart(read(text))
