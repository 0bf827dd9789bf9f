"""What every tab shares: the two runs, their episode strips and panels, and the timeline."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

from markupsafe import Markup

from sim.lessons.monte_carlo.parameters import Parameters
from sim.lessons.shared.episodes.timeline import get_current_time_steps, get_step_duration, is_terminal_step
from sim.lessons.shared.prediction.curves import CurveChart, build_estimate_chart
from sim.lessons.shared.prediction.online_parameters import OnlineParameters, get_followed_state
from sim.lessons.shared.prediction.panels.card import count_panel_substeps, render_panel
from sim.lessons.shared.prediction.panels.monte_carlo import (
    RETURN_SUBSTEP_DURATION,
    find_explained_time_step,
    find_first_visits,
    render_return_caption,
)
from sim.lessons.shared.prediction.runs import (
    MethodRun,
    create_online_problem,
    create_online_timeline,
    create_run,
    iterate_update_rows,
)
from sim.prediction import METHODS
from sim.rendering.cards import render_row
from sim.rendering.episode_strip import render_episode_strip
from sim.rendering.markup import Content, render_element
from sim.runtime.lesson import Cursor, Timeline, View


@dataclass(frozen=True, eq=False)
class MonteCarloResult:
    parameters: OnlineParameters
    runs: tuple[MethodRun, MethodRun]  # first-visit, every-visit
    followed_state: int

    @cached_property
    def curves(self) -> CurveChart:
        return build_estimate_chart(self.runs, self.followed_state)


def create_view(
    key: str, label: str, render_cards: Callable[[MonteCarloResult, int], Content]
) -> View[Parameters, MonteCarloResult]:
    """A tab that shows `render_cards(result, step)` below the panels."""
    return View(
        compute_result,
        partial(_render_frame, render_cards),
        create_timeline,
        iterate_rows=lambda result: iterate_update_rows(result.runs),
        key=key,
        label=label,
    )


def compute_result(parameters: Parameters) -> MonteCarloResult:
    online, problem = parameters.online, create_online_problem(parameters.online)
    state = get_followed_state(problem.source, online.state_name)
    first_visit_run = replace(
        create_run(online, problem, METHODS["first_visit_mc"], "crimson"),
        title="First visit",
        description="a state counts once in each episode",
        label="First",
        summary_state=state,
    )
    every_visit_run = replace(
        create_run(online, problem, METHODS["every_visit_mc"], "teal"),
        title="Every visit",
        description="a state counts each time",
        summary_state=state,
    )
    return MonteCarloResult(online, (first_visit_run, every_visit_run), state)


def create_timeline(result: MonteCarloResult) -> Timeline:
    run = result.runs[0]
    return create_online_timeline(
        result.parameters,
        run.episodes,
        partial(count_panel_substeps, run),
        lambda cursor: RETURN_SUBSTEP_DURATION if cursor.substep else get_step_duration(run.episodes, cursor),
    )


def _render_frame(
    render_cards: Callable[[MonteCarloResult, int], Content], result: MonteCarloResult, cursor: Cursor
) -> Content:
    panels = [
        render_panel(run, cursor, panel_name, (660, 245))
        for run, panel_name in zip(result.runs, ("first", "every"), strict=True)
    ]
    strips = render_element("div", [_render_strip(run, cursor) for run in result.runs], class_="visits")
    return strips, render_row(panels, weight=2.3), render_row(render_cards(result, cursor.step))


def _render_strip(run: MethodRun, cursor: Cursor) -> Markup:
    """It highlights the observed visits that count. At the end of a truncated episode, none does."""
    episodes, step, first_visit_only = run.episodes, cursor.step, run.method.first_visit_only
    css_class = f"color-{run.color}"
    if not (len(episodes) or first_visit_only):  # the first strip alone says that there are no episodes
        return render_element("div", render_element("div", class_="episode-strip"), class_=css_class)
    time_steps, is_terminal = get_current_time_steps(episodes, step), is_terminal_step(episodes, step)
    counted_visits = range(time_steps.start, step if step < time_steps.stop or is_terminal else 0)
    first_visits = find_first_visits(episodes, time_steps) if first_visit_only else None
    focus_index = find_explained_time_step(episodes, cursor)
    strip = render_episode_strip(
        episodes,
        step,
        focus_index=focus_index,
        get_caption=partial(render_return_caption, run, focus_index or 0) if is_terminal else None,
        highlighted=counted_visits
        if first_visits is None
        else {t for t in first_visits if t in counted_visits},
        label=run.title,
    )
    return render_element("div", strip, class_=css_class)
