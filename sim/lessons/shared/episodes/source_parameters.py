"""The parameter group that selects a lesson's episodes: sampled from a model, built in, or typed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

from markupsafe import Markup

from sim.common.cache import memoize
from sim.common.diagnostics import Diagnostic
from sim.common.errors import InputError
from sim.formats import built_in_episodes
from sim.lessons.shared.episodes.editor import (
    LAYOUT,
    TYPED_TEXT,
    apply_episode_edit,
    format_episodes_name,
    load_typed_source,
    pack_episode_text,
    render_episode_editor,
)
from sim.lessons.shared.episodes.sampling import (
    SamplingParameters,
    limit_episode_count,
    load_sampled_source,
    read_sampling_parameters,
    render_sampling_options,
)
from sim.lessons.shared.episodes.sources import EpisodeSource, load_built_in_source, parse_source
from sim.lessons.shared.library import render_library_options
from sim.lessons.shared.model_parameters import (
    GAMMA,
    MODEL,
    ModelParameters,
    read_model_parameters,
    render_model_select,
)
from sim.lessons.shared.policy import Policy, create_policy_parameter, render_policy_options
from sim.mdp import Model
from sim.rendering.controls import render_select
from sim.rendering.markup import Content, join_markup
from sim.runtime.parameters import ChoiceParameter, Parameter
from sim.runtime.query import Edit, QueryReader

SAMPLED_DATASET, TYPED_DATASET = "", "typed"
DATASET_LABELS = {SAMPLED_DATASET: "Sampled episodes", **built_in_episodes(), TYPED_DATASET: "Typed episodes"}
DATASET = ChoiceParameter("data", choices=DATASET_LABELS)
_UNDISCOUNTED_DATASETS = ("ab", "aliased", "driving_home")  # their lectures use γ = 1
_LIBRARY_OPTIONS = render_library_options("episodes", data=TYPED_DATASET)


@dataclass(frozen=True)
class SourceParameters:
    model_parameters: ModelParameters
    sampling: SamplingParameters
    dataset: str  # a key of DATASET_LABELS
    typed_text: str  # as the link holds it
    layout: str
    source_or_error: EpisodeSource | Diagnostic = field(compare=False)

    @property
    def model(self) -> Model:
        """The link's model. The episodes may have another."""
        return self.model_parameters.model

    @property
    def is_sampled(self) -> bool:
        return self.dataset == SAMPLED_DATASET

    @property
    def is_built_in(self) -> bool:
        return self.dataset not in (SAMPLED_DATASET, TYPED_DATASET)

    def find_source(self) -> EpisodeSource | None:
        """None if the episodes could not be loaded. For parsing and menus, which must not raise."""
        return None if isinstance(self.source_or_error, Diagnostic) else self.source_or_error

    def get_source(self) -> EpisodeSource:
        """Raises `InputError` if the episodes could not be loaded. For `compute_result`."""
        if isinstance(self.source_or_error, Diagnostic):
            raise InputError.from_diagnostic(self.source_or_error)
        return self.source_or_error


def resolve_dataset_alias(reader: QueryReader) -> None:
    """A link may name a built-in data set as its `model`. Call this before reading `model` or `data`."""
    if reader.query.get(MODEL.key) in built_in_episodes():
        query = dict(reader.query)
        query[DATASET.key] = query.pop(MODEL.key)
        reader.query = query


def read_source_parameters(
    reader: QueryReader,
    dataset_parameter: Parameter[str] = DATASET,
    gamma_parameter: Parameter[float] = GAMMA,
    apply_lesson_edit: Callable[[Edit], bool] = lambda edit: False,
) -> SourceParameters:
    """Read the model, sampling and data set parameters, apply their edits, and load the episodes.

    `apply_lesson_edit` handles a lesson's own edits of the episodes, in query order with the shared ones.
    """
    resolve_dataset_alias(reader)
    for parameter in (create_policy_parameter(reader.read(MODEL)), gamma_parameter, dataset_parameter):
        reader.read(parameter)  # before the edits, which depend on them or replace them
    apply_shared_edit = partial(_apply_edit, reader, dataset_parameter, gamma_parameter)
    reader.apply_edits(lambda edit: apply_shared_edit(edit) or apply_lesson_edit(edit))
    read_model_parameters(reader, MODEL, gamma_parameter)
    return load_source_parameters(reader, dataset_parameter, gamma_parameter)


def load_source_parameters(
    reader: QueryReader,
    dataset_parameter: Parameter[str] = DATASET,
    gamma_parameter: Parameter[float] = GAMMA,
) -> SourceParameters:
    """The group at the reader's current values. It applies no edits, so an edit handler may call it."""
    model = reader.read(MODEL)
    policy = reader.read(create_policy_parameter(model))
    model_parameters = ModelParameters(model, reader.read_text(MODEL), policy, reader.read(gamma_parameter))
    sampling = read_sampling_parameters(reader)
    dataset, typed_text, layout = reader.read(dataset_parameter), reader.read(TYPED_TEXT), reader.read(LAYOUT)
    source_or_error: EpisodeSource | Diagnostic
    try:
        if dataset == SAMPLED_DATASET:
            sampling = limit_episode_count(reader, policy, sampling) or sampling
            source_or_error = load_sampled_source(policy, sampling)
        elif dataset == TYPED_DATASET:
            source_or_error = load_typed_source(typed_text, model, layout)
        else:
            source_or_error = load_built_in_source(dataset)
    except InputError as error:
        source_or_error = error.diagnostic
    return SourceParameters(model_parameters, sampling, dataset, typed_text, layout, source_or_error)


def format_source_name(parameters: SourceParameters) -> str:
    """The name under which the library lists the typed episodes."""
    return format_episodes_name(parameters.typed_text, parameters.model, parameters.layout)


def render_source_menus(
    parameters: SourceParameters, resets: Mapping[str, str], dataset_resets: Mapping[str, str]
) -> Content:
    """The selects for the data set and the model, and the editor.

    Changing either select applies `resets`. Changing the data set also applies `dataset_resets`.
    """
    dataset, model_parameters = parameters.dataset, parameters.model_parameters
    changes = {"step": "end", "tip": "", **resets, **dataset_resets}
    dataset_select = render_select(
        "menu.data", dataset, DATASET_LABELS, "Episodes", _LIBRARY_OPTIONS, **changes
    )
    if parameters.is_built_in:
        return dataset_select
    model_select = render_model_select(model_parameters, {**resets, DATASET.key: dataset})
    if parameters.is_sampled:
        return dataset_select, model_select
    editor = render_episode_editor(parameters.typed_text, model_parameters.model, parameters.layout)
    return dataset_select, model_select, editor


def render_source_options(parameters: SourceParameters) -> Content:
    """For an Options menu: the sampling fields and the policy, where they apply."""
    if parameters.is_built_in:
        return None
    sampling = parameters.sampling if parameters.is_sampled else None
    return _render_model_options(parameters.model_parameters.policy, sampling)


@memoize
def _render_model_options(policy: Policy, sampling: SamplingParameters | None) -> Markup:
    """Cached, since the sliders for γ and α do not change it."""
    sampling_options = render_sampling_options(policy, sampling) if sampling else None
    return join_markup(sampling_options, render_policy_options(policy))


def _apply_edit(
    reader: QueryReader, dataset_parameter: Parameter[str], gamma_parameter: Parameter[float], edit: Edit
) -> bool:
    def accept_file(text: str) -> str:
        parse_source(text, reader.read(MODEL), reader.read(LAYOUT))  # an invalid file must replace nothing
        reader.write(dataset_parameter, TYPED_DATASET)
        return pack_episode_text(text)

    if (edit.kind, edit.target) != ("menu", "data"):
        return apply_episode_edit(reader, edit, encode_file=accept_file)
    if reader.write(dataset_parameter, edit.value) in _UNDISCOUNTED_DATASETS:
        reader.write(gamma_parameter, "1")
    return True
