"""Input errors, and the validation that the public functions share."""

import pickle
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import sim
from sim.mdp.sampling import TimeStepLimitError

MODEL = sim.load_model("student_mrp")


@pytest.mark.parametrize("half", [np.float32(0.5), np.array(0.5), Fraction(1, 2), Decimal("0.5")])
def test_every_real_number_type_is_accepted(half):
    assert sim.solve(MODEL, half).values == sim.solve(MODEL, 0.5).values
    assert sim.sample(MODEL, 20 * half, seed=np.uint64(2**64 - 1)) == sim.sample(MODEL, 10, seed=2**64 - 1)


@pytest.mark.parametrize("value", [10**400, "1", b"1", None, [1], 1j, np.nan, np.inf, np.ones(2), -0.5])
def test_anything_but_a_number_in_range_is_rejected(value):
    def build_model(_, probability):
        return sim.Model.from_rows([("a", None, "b", probability, 0)])

    for function in (sim.solve, sim.sample, build_model):
        with pytest.raises(sim.InputError, match="must be a"):
            function(MODEL, value)


def test_a_count_must_be_an_integer():
    with pytest.raises(sim.InputError, match="whole number"):
        sim.sample(MODEL, 2.5)


def test_a_name_in_another_case_is_suggested():
    with pytest.raises(sim.InputError, match="Did you mean 'td'"):
        sim.evaluate(sim.sample(MODEL), "TD", 1)


def test_a_located_error_keeps_the_code_and_parameters_of_its_cause():
    with pytest.raises(sim.InputError) as raised:
        sim.Model.from_rows([("a", None, "b", 2, 0)])
    diagnostic = raised.value.diagnostic
    assert diagnostic == "Row 1: the probability must be a number from 0 to 1, not 2."
    assert diagnostic.code == "invalid_number"
    assert {"location": "Row 1", "maximum": 1, "actual": "2"}.items() <= diagnostic.parameters.items()


def test_pickling_keeps_the_type_message_and_attributes_of_an_error():
    error = TimeStepLimitError(100, 4, 10)
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), str(copy), copy.completed_episode_count) == (TimeStepLimitError, str(error), 4)
    assert vars(copy.diagnostic) == vars(error.diagnostic)
