"""The size limit of parsed episodes."""

from sim.common.errors import InputError

MAX_PARSED_TIME_STEPS = 10_000_000


def validate_time_step_count(count: int) -> None:
    if count > MAX_PARSED_TIME_STEPS:
        limit = MAX_PARSED_TIME_STEPS
        raise InputError(
            "too_many_parsed_time_steps", t"The episodes have more than {limit:,} steps, which is the limit."
        )
