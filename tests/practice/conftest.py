import pytest

from sim.formats import built_in_models, load_built_in_model
from sim.practice import QUESTION_KINDS, generate_question, list_supported_kinds


@pytest.fixture(scope="session", params=QUESTION_KINDS)
def generated_model_questions(request):
    """Questions of one kind, each on its own generated model."""
    return [generate_question(request.param, seed) for seed in range(60)]


@pytest.fixture(scope="session")
def questions(generated_model_questions):
    """`generated_model_questions`, and the same kind on every built-in model that supports it."""
    kind = generated_model_questions[0].kind
    models = [
        model for model in map(load_built_in_model, built_in_models()) if kind in list_supported_kinds(model)
    ]
    return generated_model_questions + [
        generate_question(kind, seed, model) for model in models for seed in range(4)
    ]
