"""Experiments against per-run histories, closed forms and the textbook."""

import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import sim
from sim.common.threads import map_ordered
from sim.experiments import ExperimentRunner, textbook
from sim.mdp import sampling
from sim.prediction import METHODS, configure_method, refit

STUDENT = sim.load_model("student_mrp")
STATISTIC_NAMES = ("bias", "variance", "mse", "visited", "far", "rms", "mse_se", "final")


def build_two_state_chain(self_loop_probability):
    return sim.Model.from_rows(
        [("s", None, "s", self_loop_probability, 1), ("s", None, "T", 1 - self_loop_probability, 1)]
    )


def have_equal_statistics(actual, expected):
    return all(
        np.array_equal(getattr(actual, name), getattr(expected, name), equal_nan=True)
        for name in STATISTIC_NAMES
    )


def compute_standard_error(samples):
    return samples.std(axis=0, ddof=1) / len(samples) ** 0.5


@pytest.mark.parametrize("method", [*METHODS, "sparse"])
def test_statistics_match_the_histories_of_the_runs(method, monkeypatch):
    if method == "sparse":
        method = "batch_td"
        monkeypatch.setattr(refit, "MAX_DENSE_STATES", 0)
    model, policy = sim.load_model("student_mdp"), {"C1": {"Study": 0.7, "Facebook": 0.3}}
    options = {"initial": {"FB": 3, "C3": -1}, "n": 3, "lam": 0.7, "power": 0.6}
    actual = sim.experiment(
        model, [method], 0.9, 0.5, 25, 6, 4, policy=policy, max_steps=5, epsilon=2, **options
    )
    actual, action_probabilities = actual[method], model.compute_action_probabilities(policy)
    runs = [
        sampling.sample_episodes(model, 6, 4, action_probabilities, max_steps=5, runs=range(run, run + 1))
        for run in range(25)
    ]
    assert list(runs[0]) == list(sim.sample(model, 6, 4, policy, max_steps=5))
    histories = [sim.evaluate(data, method, 0.9, 0.5, **options).history for data in runs]
    values = np.array(
        [history.compute_value_series(history.data.episode_offsets[1:]) for history in histories]
    )
    visited = np.array(
        [
            [history.count_visits(step) > 0 for step in history.data.episode_offsets[1:]]
            for history in histories
        ]
    )
    errors = values - sim.solve(model, 0.9, policy).state_values
    rms = np.sqrt((errors[..., ~model.terminal] ** 2).mean(axis=2))

    assert np.array_equal(actual.final, values[:, -1])
    assert np.array_equal(actual.final_visited, visited[:, -1])
    means = {"bias": errors, "mse": errors**2, "variance": (values - values.mean(axis=0)) ** 2}
    for name, samples in (means | {"far": abs(errors) > 2, "rms": rms}).items():
        np.testing.assert_allclose(getattr(actual, name), samples.mean(axis=0), 1e-9, 1e-12)
        np.testing.assert_allclose(getattr(actual, f"{name}_se"), compute_standard_error(samples), 1e-6, 1e-6)
    np.testing.assert_allclose(actual.visited, visited.mean(axis=0))
    visited_errors = np.ma.array(errors, mask=~visited)
    for name, exact in {
        "bias": visited_errors.mean(0),
        "variance": visited_errors.var(0),
        "far": (abs(visited_errors) > 2).mean(0),
    }.items():
        np.testing.assert_allclose(getattr(actual.when_visited, name), exact.filled(np.nan), 1e-9, 1e-12)


@pytest.mark.parametrize(
    ("self_loop_probability", "variances", "crossing"),
    [
        (0.5, [0.5, 0.4824506495, 0.4304906924, 0.3418539988, 0.2200128662, 0.1272954984], 7),
        (0.75, [3.0, 2.9893100209, 2.7261783229, 2.2237008364, 1.4742368899, 0.8698546363], 5),
        (0.9, [22.5, 22.7860894712, 21.0231517548, 17.4002520834, 11.7245108204, 6.9920266075], 5),
    ],
)
def test_the_two_state_chain_has_its_closed_forms(self_loop_probability, variances, crossing):
    actual = sim.experiment(
        build_two_state_chain(self_loop_probability),
        ["first_visit_mc", "every_visit_mc"],
        1,
        runs=400_000,
        episodes=20,
    )
    first_visit, every_visit, n = *actual.values(), np.arange(1, 21)
    assert (abs(first_visit.bias[:, 0]) < 4 * first_visit.bias_se[:, 0]).all()
    assert (
        abs(every_visit.bias[:, 0] + self_loop_probability / (1 - self_loop_probability) / (n + 1))
        < 4 * every_visit.bias_se[:, 0]
    ).all()
    assert first_visit.variance[:, 0] == pytest.approx(
        self_loop_probability / (1 - self_loop_probability) ** 2 / n, rel=0.02
    )
    assert every_visit.variance[[0, 1, 2, 4, 9, 19], 0] == pytest.approx(variances, rel=0.02)
    assert n[first_visit.mse[:, 0] < every_visit.mse[:, 0]][0] == crossing


def test_alpha_one_is_unbiased_yet_inconsistent():
    methods = {"last": configure_method("first_visit_mc", 1), "mean": configure_method("first_visit_mc")}
    last, mean = sim.experiment(
        build_two_state_chain(0.5), methods, 1, runs=4000, episodes=300, epsilon=0.5
    ).values()
    assert abs(last.bias[-1, 0]) < 4 * last.bias_se[-1, 0]
    assert (last.far[-1, 0], mean.far[-1, 0]) == (pytest.approx(0.75, abs=0.03), 0)


@pytest.mark.parametrize(("gamma", "variance"), [(1, 3043634 / 6561), (0.9, 25.0108)])
def test_one_student_episode_has_the_exact_variance_and_visit_probabilities(gamma, variance):
    actual = sim.experiment(STUDENT, "first_visit_mc", gamma, runs=100_000, episodes=1)["first_visit_mc"]
    assert abs(actual.variance[0, 0] - variance) < 4 * actual.variance_se[0, 0]
    assert actual.visited[0] == pytest.approx([1, 1, 4 / 5, 20 / 27, 8 / 25, 89 / 170, 0], abs=0.006)
    assert (abs(actual.when_visited.bias[0, :6]) <= 4 * actual.when_visited.bias_se[0, :6] + 1e-12).all()
    assert actual.when_visited.variance[0, STUDENT.state_index_by_name["Pass"]] == 0


def test_small_variance_is_accurate_with_a_large_mean():
    model = sim.Model.from_rows([("A", None, "T", 0.5, 1e9 + 1), ("A", None, "T", 0.5, 1e9 - 1)])
    actual = sim.experiment(model, ["td"], 1, 0.5, episodes=1)["td"]
    assert actual.variance[0, 0] == pytest.approx(0.25, rel=0.01)


def test_infinite_true_values_give_infinite_bias():
    actual = sim.experiment(sim.load_model("mars_rover_mrp"), list(METHODS), 1, 0.1, runs=5, episodes=3)
    assert (actual["td"].bias == -np.inf).all()
    assert np.isfinite(actual["td"].variance).all()
    assert not actual["first_visit_mc"].visited.any()


def test_results_are_independent_of_batches_and_threads():
    arguments = (STUDENT, list(METHODS), 0.9, 0.1, 60, 20)
    expected, runner = sim.experiment(*arguments), ExperimentRunner(*arguments)
    assert not runner.execute_runs(7, thread_count=1)
    partial_results = runner.get_results()
    while not runner.execute_runs(19, thread_count=5):
        pass
    assert all(
        have_equal_statistics(actual, expected[method]) for method, actual in runner.get_results().items()
    )
    assert have_equal_statistics(
        partial_results["td"], sim.experiment(STUDENT, ["td"], 0.9, 0.1, 7, 20)["td"]
    )


def test_step_sizes_in_one_pass_equal_separate_passes():
    methods = {
        f"{name} {alpha}": configure_method(name, alpha, n=3)
        for name in list(METHODS)[:6]
        for alpha in (None, 0.1, 0.5, 0.1001)
    }
    for label, actual in sim.experiment(STUDENT, methods, 0.9, runs=9, episodes=8).items():
        assert have_equal_statistics(
            actual, sim.experiment(STUDENT, {"": methods[label]}, 0.9, runs=9, episodes=8)[""]
        )


def test_concurrent_experiments_agree():
    with ThreadPoolExecutor(6) as pool:
        actual = list(pool.map(lambda _: sim.experiment(STUDENT, ["td"], 1, 0.1, 300)["td"], range(6)))
    assert all(have_equal_statistics(actual[0], other) for other in actual)


@pytest.mark.parametrize("failing_block", range(4))
def test_a_failing_block_stops_the_rest(failing_block):
    consumed_blocks = []
    with pytest.raises(ZeroDivisionError):
        map_ordered(range(50), lambda i: 1 / (i - failing_block), lambda i, _: consumed_blocks.append(i), 2)
    assert consumed_blocks == list(range(len(consumed_blocks)))
    assert len(consumed_blocks) <= failing_block


def test_memory_does_not_grow_with_runs_times_episodes():
    sim.experiment(STUDENT, ["td"], 1, runs=2)
    tracemalloc.start()
    sim.experiment(STUDENT, ["td"], 1, runs=2000, episodes=500)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2000 * 500 * 7 * 8


def test_example_6_2_td_has_lower_error_than_mc():
    final_errors = {label: actual.rms[-1] for label, actual in textbook.run_example_6_2().items()}
    td, mc = list(final_errors.values())[:3], list(final_errors.values())[3:]
    assert max(td) < min(mc)
    assert final_errors["TD, α = 0.05"] == pytest.approx(0.035, abs=0.005)


def test_figure_6_2_batch_td_has_lower_error_than_batch_mc():
    actual = textbook.run_figure_6_2()
    assert (actual["batch_td"].rms[5:] < actual["batch_mc"].rms[5:]).all()


def test_figure_7_2_has_its_minimum_at_n_4():
    errors = textbook.run_figure_7_2()
    assert errors[:, 0] == pytest.approx(0.3**0.5)  # at α = 0, the RMS of the true values
    assert textbook.N_STEP_VALUES[errors.min(axis=1).argmin()] == 4


def test_statistics_representations_escape_labels():
    actual = sim.experiment(STUDENT, {"<i>": "td"}, 1, runs=3, episodes=2)["<i>"]
    assert "3 runs of 2 episodes" in repr(actual)
    assert "&lt;i&gt;" in actual._repr_html_()
    assert actual.to_frame().loc[(2, "C2"), "mse"] == actual.mse[1, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"model": None}, "must be a Model"),
        ({"methods": []}, "methods must"),
        ({"methods": 3}, "methods must"),
        ({"methods": ["mc"]}, "no method"),
        ({"gamma": -1}, "gamma"),
        ({"alpha": 2}, "alpha"),
        ({"runs": 0}, "runs"),
        ({"episodes": 0}, "episodes"),
        ({"seed": 0.5}, "seed"),
        ({"epsilon": -1}, "epsilon"),
        ({"initial": {"C9": 1}}, "no state"),
        ({"episodes": 5_000_000}, "× episodes is 35,000,000"),
        ({"runs": 10_000_000}, "× runs is 70,000,000"),
        ({"runs": 1_000_000, "episodes": 1_000_000}, "would cost"),
        ({"limit": 1e5}, "would cost"),
    ],
)
def test_errors_name_the_invalid_argument(arguments, message):
    with pytest.raises(sim.InputError, match=message):
        sim.experiment(**{"model": STUDENT, "methods": ["td"], "gamma": 1} | arguments)
