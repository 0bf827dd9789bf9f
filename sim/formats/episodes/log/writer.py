"""Format episodes as a log."""

from collections.abc import Iterator

from sim.formats.text.spreadsheet import iterate_csv_lines
from sim.mdp.episodes import Episodes


def episodes_to_csv(data: Episodes) -> str:
    """Format episodes as a log.

    Parameters
    ----------
    data : Episodes

    Returns
    -------
    str
        CSV that `parse_episodes` reads, with one time step per row. The columns are episode (counted
        from 1), state, action, reward, next_state, terminated and truncated.
    """
    return "".join(iterate_log_chunks(data))


def iterate_log_chunks(data: Episodes) -> Iterator[str]:
    """The log's header, and then one chunk of rows per episode."""
    yield "episode,state,action,reward,next_state,terminated,truncated\n"
    transition_lines = list(iterate_csv_lines(data.transitions))
    offsets = data.episode_offsets.tolist()
    for index, is_terminated in enumerate(data.finished.tolist()):
        transition_indices = data.transition_indices[offsets[index] : offsets[index + 1]].tolist()
        lines = map(transition_lines.__getitem__, transition_indices)
        last_flags = "true,false" if is_terminated else "false,true"
        yield f"{index + 1}," + f",false,false\n{index + 1},".join(lines) + f",{last_flags}\n"
