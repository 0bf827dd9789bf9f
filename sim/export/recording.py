"""Every frame at one position of the sliders, encoded for the player's transports/recording.js.

Frames are grouped in blocks, each compressed alone, so that the player decodes only what it shows.
A frame is encoded as its differences from the previous frame and from the corresponding frame of the
*reference*, which is the recording at the sliders' initial position.
"""

import base64
import json
import re
import zlib
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, groupby, repeat

from sim.common.errors import InputError
from sim.export.snapshot import MAX_FRAMES, has_more_frames, render_complete_frame
from sim.runtime.frames import FrameRenderer
from sim.runtime.lesson import Cursor
from sim.runtime.query import TIME_SLICE_KEY, Query

STEPS_PER_BLOCK = 64
_POSITION_BYTES = 100  # for the key under which the file lists a recording
_TOKEN = re.compile(r"[−+]?[0-9.]+|[^0-9.−+]+|[−+]")  # for delta compression: numbers, and what is between

type EncodedLine = int | str | list[str]


class TooManyFramesError(InputError):
    def __init__(self) -> None:
        super().__init__(
            "too_many_frames",
            t"An HTML file holds {MAX_FRAMES:,} frames (steps and their explanations). This scene has more.",
        )


class Recording:
    """With `is_sample`, it holds only the first, middle and last blocks, and `byte_count` is an estimate."""

    def __init__(
        self, path: str, query: Query, reference: Recording | None = None, is_sample: bool = False
    ) -> None:
        renderer = FrameRenderer(path)
        first_frame, scene = render_complete_frame(renderer, {**query, "step": "0"})
        has_timeline = "step" in first_frame.query  # an error page has none
        if has_timeline and has_more_frames(scene, MAX_FRAMES):
            raise TooManyFramesError
        query = {**query, TIME_SLICE_KEY: str(scene.time_slice)} if scene.time_slice else query
        self.last_step, self.named_steps = first_frame.last_step, scene.named_steps if has_timeline else {}
        cursors = list(scene.iterate_cursors()) if has_timeline else [Cursor()]
        self.frame_count, self._recorded_count = len(cursors), 0
        self.blocks: list[str] = []
        self._lines: list[list[list[str]]] = []  # [block][frame], kept only by the reference
        interned_lines: dict[str, str] = {}

        last_block = self.last_step // STEPS_PER_BLOCK
        for block, block_cursors in groupby(cursors, lambda cursor: cursor.step // STEPS_PER_BLOCK):
            if is_sample and block not in (0, last_block // 2, last_block):
                continue
            reference_block = _get_clamped(reference._lines, block) if reference else None
            records, block_lines, previous_lines = [], [], list[str]()
            for index, (step, substep) in enumerate(block_cursors):
                frame, _ = render_complete_frame(renderer, {**query, "step": str(step), "beat": str(substep)})
                lines = str.split(frame.markup, "\n")
                reference_lines = _get_clamped(reference_block, index) if reference_block else previous_lines
                encoded = _encode_lines(lines, previous_lines, reference_lines)
                records.append(
                    (step, substep, frame.substep_count, frame.duration, frame.diagnostics, encoded)
                )
                previous_lines = lines
                if not reference:
                    block_lines.append([interned_lines.setdefault(line, line) for line in lines])
            self._lines.append(block_lines)
            self._recorded_count += len(records)
            self.blocks.append(_compress_json(records))

    @cached_property
    def byte_count(self) -> int:
        return len(json.dumps(self.to_json())) * self.frame_count // self._recorded_count + _POSITION_BYTES

    def to_json(self) -> dict[str, object]:
        return {"lastStep": self.last_step, "namedSteps": self.named_steps, "blocks": self.blocks}


def _get_clamped[T](items: Sequence[list[T]], index: int) -> list[T]:
    return items[min(index, len(items) - 1)]


def _encode_lines(
    lines: list[str], previous_lines: list[str], reference_lines: list[str]
) -> list[EncodedLine]:
    """For each line: 0 if it equals the reference's, its offset in the previous frame, or its tokens."""
    previous_indices = {line: index for index, line in enumerate(previous_lines)}
    encoded: list[EncodedLine] = [0] * len(lines)
    for index, (line, reference) in enumerate(zip(lines, chain(reference_lines, repeat(None)), strict=False)):
        if line == reference:
            continue
        if line in previous_indices:
            offset = previous_indices[line] - index
            encoded[index] = offset + (offset >= 0)
        else:
            encoded[index] = _encode_tokens(line, reference or "")
    return encoded


def _encode_tokens(line: str, reference: str) -> str | list[str]:
    """Most lines differ from the reference's only in numbers. Unchanged tokens are left empty."""
    tokens, reference_tokens = _TOKEN.findall(line), _TOKEN.findall(reference)
    if len(tokens) != len(reference_tokens):
        return line
    return ["\n".join(["" if new == old else new for new, old in zip(tokens, reference_tokens, strict=True)])]


def _compress_json(value: object) -> str:
    return base64.b64encode(zlib.compress(json.dumps(value, separators=(",", ":")).encode())).decode()
