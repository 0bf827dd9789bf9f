"""The code, parameters and location of a TextError."""

import pickle

import pytest

import sim
from sim.formats import TextError, parse_episodes, parse_model


def capture_error(parse, *arguments):
    with pytest.raises(TextError) as error_info:
        parse(*arguments)
    return error_info.value


def test_the_diagnostic_extends_the_cause_with_the_location():
    error = capture_error(parse_episodes, "B,1\nA,0,B,one")
    assert error.cause == "the reward must be a number, not 'one'."
    assert str(error) == error.diagnostic == f"Line 2, column 4: {error.cause}"
    assert error.diagnostic.code == error.cause.code == "non_numeric_reward_cell"
    assert error.cause.parameters == {"cell": "'one'"}
    assert error.diagnostic.parameters == {"cell": "'one'", "line": 2, "column": 4}


def test_an_error_without_a_column_names_only_the_line():
    error = capture_error(parse_model, "from,to,p\n")
    assert str(error) == "Line 1: the header has no rows under it."
    assert error.diagnostic.parameters == {"line": 1, "column": None}


@pytest.mark.parametrize("text", ["from,to,p\nA,B,0.5\nB,A,1", ",A,B\nA,0,0.5\nB,1,0"])
def test_a_located_model_error_keeps_its_code(text):
    with pytest.raises(sim.InputError) as error_info:
        sim.Model.from_rows([("A", None, "B", 0.5, 0), ("B", None, "A", 1, 0)])
    assert capture_error(parse_model, text).diagnostic.code == error_info.value.diagnostic.code


@pytest.mark.parametrize("text", ["A,0,B,one", "0,1,1,0,2,1"])
def test_pickling_preserves_the_type_diagnostic_and_location(text):
    error = capture_error(parse_episodes, text)
    restored = pickle.loads(pickle.dumps(error))
    assert type(restored) is type(error) and str(restored) == str(error)
    assert (restored.cause, restored.line, restored.column) == (error.cause, error.line, error.column)
    assert restored.diagnostic.code == error.diagnostic.code
    assert restored.diagnostic.parameters == error.diagnostic.parameters
