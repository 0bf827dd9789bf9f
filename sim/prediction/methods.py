"""The registry of prediction methods. Other code reads a method's capabilities, and never compares names."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

from sim.common.cache import StaticObject, clear_cache
from sim.common.errors import create_unknown_name_error, validate_integer, validate_number
from sim.mdp.episodes import Episodes
from sim.prediction import kernels, online

MAX_N = 1_000_000_000
MAX_COST = 3e10  # single-value updates, or the equivalent in other work: one or two minutes


class TargetKind(Enum):
    """What an update moves a value toward. Views choose their explanation by it."""

    RETURN = auto()  # the complete return G
    ONE_STEP = auto()  # r + γ V(s′)
    N_STEP = auto()  # n rewards, then γⁿ V(s_{t+n})
    ELIGIBILITY = auto()  # r + γ V(s′), with the error applied to every state by its trace
    MODEL = auto()  # the exact value in the empirical model
    CUSTOM = auto()  # any other target, which views show by `Method.target_formula`


@dataclass(frozen=True, eq=False)
class Method(StaticObject):
    """A registry entry.

    Attributes
    ----------
    name : str
        The identifier in Python calls, links and commands.
    label, short_label : str
        The name in menus and tables, and on a chart.
    description : str
        A short phrase for the heading of a panel.
    family_label : str
        A panel's title, if the method is a variant that `description` identifies. See `title`.
    target_kind : TargetKind
    target_formula : str
        The target as plain text.
    kernel : callable or None
        ``kernel(episodes, estimator, log, gamma, *arguments)`` returns the number of updates. If the method
        `requires_returns`, they precede `arguments`. None if the method `refits_model`.
    build_arguments : callable
        ``build_arguments(data, config)`` gives the kernel's `arguments`: hyperparameters and scratch arrays.
    hyperparameters : tuple of str
        The fields of `MethodConfig` that affect the result.
    first_visit_only : bool
        Whether only a state's first visit in each episode causes an update.
    online_method : Method or None
        For a batch method, the method whose repeated replay it is the limit of.
    """

    name: str
    _: KW_ONLY
    label: str
    short_label: str
    description: str
    family_label: str = ""
    target_kind: TargetKind = TargetKind.CUSTOM
    target_formula: str
    kernel: Callable[..., int] | None
    build_arguments: Callable[[Episodes, MethodConfig], tuple[Any, ...]] = lambda data, config: ()
    hyperparameters: tuple[str, ...] = ("alpha", "power")
    first_visit_only: bool = False
    online_method: Method | None = None

    @property
    def title(self) -> str:
        return self.family_label or self.label

    @property
    def has_step_size(self) -> bool:
        return "alpha" in self.hyperparameters

    @property
    def requires_returns(self) -> bool:
        """Whether the method needs complete returns, and therefore skips truncated episodes."""
        return self.target_kind is TargetKind.RETURN

    @property
    def has_eligibility_traces(self) -> bool:
        return self.target_kind is TargetKind.ELIGIBILITY

    @property
    def refits_model(self) -> bool:
        """Whether the estimates are the exact values of the empirical model."""
        return self.target_kind is TargetKind.MODEL

    @property
    def is_batch(self) -> bool:
        return self.online_method is not None

    def __reduce__(self) -> tuple[Any, ...]:
        return get_method, (self.name,)  # entries compare by identity

    def __repr__(self) -> str:
        return f"<Method {self.name}>"


class MethodConfig(NamedTuple):
    """A method with validated hyperparameters. The step size is alpha / N(s)^power."""

    method: Method
    alpha: float
    power: float
    n: int
    lam: float


METHODS: dict[str, Method] = {}
"""Every registered method by name, in menu order."""


def register_method(method: Method) -> Method:
    """Add `method` to the registry and return it. Raises ValueError if it is a duplicate or inconsistent."""
    if method.name in METHODS:
        raise ValueError(f"A method named {method.name!r} is already registered.")
    if (method.kernel is None) != method.refits_model:
        raise ValueError(f"kernel must be None if and only if target_kind is MODEL, in {method.name!r}.")
    if unknown_names := set(method.hyperparameters) - set(MethodConfig._fields[1:]):
        raise ValueError(f"MethodConfig has no fields for the hyperparameters {sorted(unknown_names)}.")
    METHODS[method.name] = method
    clear_cache()  # cached menus list the methods
    return method


def get_method(name: str) -> Method:
    """The registered method called `name`. Raises InputError if there is none."""
    if not isinstance(name, str) or name not in METHODS:
        raise create_unknown_name_error("method", name, METHODS)
    return METHODS[name]


def get_method_labels() -> dict[str, str]:
    """{name: label} of the methods registered so far, for a menu."""
    return {name: method.label for name, method in METHODS.items()}


def configure_method(
    method: str, alpha: float | None = None, *, n: int = 2, lam: float = 0.5, power: float | None = None
) -> MethodConfig:
    """Validate a method's hyperparameters.

    Parameters
    ----------
    method : str
        A key of `METHODS`.
    alpha, n, lam, power
        As for `sim.evaluate`. With neither `alpha` nor `power`, the step size is 1/N(s).

    Returns
    -------
    MethodConfig

    Raises
    ------
    InputError
        If `method` is unknown or a hyperparameter is out of range.
    """
    config = MethodConfig(
        get_method(method),
        1.0 if alpha is None else validate_number("alpha", alpha, 0, 1),
        float(alpha is None) if power is None else validate_number("power", power, 0, 10),
        validate_integer("n", n, 1, MAX_N),
        validate_number("lam", lam, 0, 1),
    )
    return config if config.method.has_step_size else config._replace(alpha=1.0, power=1.0)


register_method(
    Method(
        "first_visit_mc",
        label="First-visit MC",
        short_label="MC",
        family_label="Monte Carlo",
        description="first visit · waits for the episode to end",
        target_kind=TargetKind.RETURN,
        target_formula="G",
        kernel=kernels.monte_carlo,
        build_arguments=online.build_monte_carlo_arguments,
        first_visit_only=True,
    )
)
register_method(
    Method(
        "every_visit_mc",
        label="Every-visit MC",
        short_label="Every",
        family_label="Monte Carlo",
        description="every visit · waits for the episode to end",
        target_kind=TargetKind.RETURN,
        target_formula="G",
        kernel=kernels.monte_carlo,
        build_arguments=online.build_monte_carlo_arguments,
    )
)
register_method(
    Method(
        "td",
        label="TD(0)",
        short_label="TD",
        description="updates after every tuple",
        target_kind=TargetKind.ONE_STEP,
        target_formula="r + γ V(s′)",
        kernel=kernels.td,
    )
)
register_method(
    Method(
        "n_step_td",
        label="n-step TD",
        short_label="n-step",
        description="n rewards, then a guess",
        target_kind=TargetKind.N_STEP,
        target_formula="r₀ + γ r₁ + … + γⁿ V(sₙ)",
        kernel=kernels.n_step_td,
        build_arguments=online.build_n_step_arguments,
        hyperparameters=("alpha", "power", "n"),
    )
)
register_method(
    Method(
        "td_lambda",
        label="TD(λ)",
        short_label="TD(λ)",
        description="δ reaches every trace",
        target_kind=TargetKind.ELIGIBILITY,
        target_formula="r + γ V(s′)",
        kernel=kernels.td_lambda,
        build_arguments=online.build_td_lambda_arguments,
        hyperparameters=("alpha", "power", "lam"),
    )
)
register_method(
    Method(
        "certainty_equivalence",
        label="Certainty equivalence",
        short_label="CE",
        description="solves the counted model",
        target_kind=TargetKind.MODEL,
        target_formula="r̂(s) + γ Σ P̂(s′ | s) V(s′)",
        kernel=None,
        hyperparameters=(),
    )
)
register_method(
    Method(  # the limit is the every-visit mean, which the step size 1/N(s) computes in one pass
        "batch_mc",
        label="Batch MC",
        short_label="Batch MC",
        description="the mean of all returns so far",
        target_kind=TargetKind.RETURN,
        target_formula="G",
        kernel=kernels.monte_carlo,
        build_arguments=online.build_monte_carlo_arguments,
        hyperparameters=(),
        online_method=METHODS["every_visit_mc"],
    )
)
register_method(
    Method(  # the limit is the value function of the empirical model
        "batch_td",
        label="Batch TD",
        short_label="Batch TD",
        description="replays the tuples so far to their limit",
        target_kind=TargetKind.MODEL,
        target_formula="r̂(s) + γ Σ P̂(s′ | s) V(s′)",
        kernel=None,
        hyperparameters=(),
        online_method=METHODS["td"],
    )
)
