"""Built-in names, paths, and round trips through files."""

import csv
import io
from itertools import pairwise

import pytest

import sim
from sim import formats

SPECIAL_NAMES = [
    "<b>x</b>",
    "=1+1",
    "$a_b$",
    "NA",
    "007",
    "7",
    "1.0",
    "강의 1",
    "a,b",
    'say "hi"',
    "a;b",
    "two\nlines",
]
SPECIAL_NAMES += ["@home", "-x", "+1", "'=1", "'tis", "# one", "TRUE", "state", "END", "1/2"]


def get_model_fields(model):
    return model.states, model.actions, model.rows, model.start.tolist()


def create_model_with_special_names():
    return sim.Model.from_rows(
        [(s, s, t, 1, 0.1 * i) for i, (s, t) in enumerate(pairwise(SPECIAL_NAMES))],
        states=["# apart"],
        start={"NA": 0.25, "007": 0.75},
    )


@pytest.mark.parametrize("name", [*formats.built_in_models(), "special_names"])
@pytest.mark.parametrize("suffix", [".json", ".csv"])
def test_models_round_trip_through_a_file(name, suffix, tmp_path):
    model = create_model_with_special_names() if name == "special_names" else sim.load_model(name)
    sim.save_model(model, path := tmp_path / f"saved{suffix}")
    assert get_model_fields(sim.load_model(path)) == get_model_fields(model)


@pytest.mark.parametrize("compact", [False, True])
def test_json_preserves_positions_title_and_credit(compact):
    model = sim.load_model("gridworld_4x4")
    parsed = sim.parse_model(formats.model_to_json(model, compact))
    assert (parsed.positions, parsed.grid, parsed.title, parsed.credit) == (
        model.positions,
        True,
        model.title,
        model.credit,
    )


def test_special_names_round_trip_through_a_log():
    data = sim.sample(create_model_with_special_names(), 2, start=SPECIAL_NAMES[0])
    assert list(sim.parse_episodes(formats.episodes_to_csv(data))) == list(data)


def test_csv_escapes_text_that_a_spreadsheet_would_evaluate_or_convert():
    text = formats.write_csv([["=1+1", "@x", "-x", "\t=1", "007", "1/2", "7", "NA", -2.0, 0.1, None]])
    assert next(csv.reader(io.StringIO(text))) == [
        "'=1+1", "'@x", "'-x", "'\t=1", "'007", "'1/2", "7", "NA", "-2", "0.1", ""
    ]  # fmt: skip


def test_parsing_never_opens_a_file(tmp_path):
    sim.save_model(sim.load_model("student_mrp"), path := tmp_path / "model.json")
    for parse in (sim.parse_model, sim.parse_episodes):
        for argument in (path, str(path), "student_mrp", "ab"):
            with pytest.raises(sim.InputError):
                parse(argument)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("student_mpr", "Did you mean 'student_m"),
        ("missing.csv", "No such file"),
        (".", "cannot be read"),
        ("ab", "not a model"),
        ("from,to,p\nA,B,1", "parse_model"),
        (None, "name or a path"),
    ],
)
def test_load_model_rejects_invalid_sources(source, message):
    with pytest.raises(sim.InputError, match=message):
        sim.load_model(source)


def test_decode_text_accepts_only_utf8():
    assert formats.decode_text("도서관".encode("utf-8-sig")) == "도서관"
    with pytest.raises(formats.TextError, match=r"Line 2.*CSV UTF-8"):
        formats.decode_text("from,to,p\nCafé,B,1".encode("cp1252"))


def test_a_file_over_the_size_limit_is_rejected(tmp_path, monkeypatch):
    monkeypatch.setattr("sim.formats.text.decoding.MAX_TEXT_BYTES", 5)
    (path := tmp_path / "episodes.txt").write_text("A,0,B,1")
    with pytest.raises(sim.InputError, match="limit"):
        sim.load_episodes(path)


STUDENT_SLIDES = """C1 C2 C3 Pass Sleep
C1 FB FB C1 C2 Sleep
C1 C2 C3 Pub C2 C3 Pass Sleep
C1 FB FB C1 C2 C3 Pub C1 FB FB FB C1 C2 C3 Pub C2 Sleep"""


@pytest.mark.parametrize(
    ("name", "lecture_text", "model"),
    [
        ("ab", "A,0,B,0\nB,1 x6\nB,0", None),
        ("mars_rover_lecture3", "(s3, a1, 0, s2, a1, 0, s2, a1, 0, s1, a1, 1)", None),
        ("driving_home", "office 5 car 15 highway 10 truck 10 street 3 home", None),
        ("student_slides", STUDENT_SLIDES, "student_mrp"),
    ],
)
def test_built_in_episodes_match_the_lectures(name, lecture_text, model):
    assert list(sim.load_episodes(name)) == list(
        sim.parse_episodes(lecture_text, model and sim.load_model(model))
    )


def test_built_in_episodes_take_the_states_of_a_given_model():
    model = sim.load_model("student_mrp")
    data = sim.load_episodes("student_slides", model)
    assert (
        data.states == model.states
        and (data.match_model_transitions(model) >= 0).all()
        and "Silver" in data.credit
    )
