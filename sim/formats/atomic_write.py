"""Atomic file output: a write that fails part-way leaves the existing files unchanged."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from sim.common.errors import InputError


def write_files(chunks_by_path: Mapping[Path, Iterable[str]]) -> None:
    """Write each path's text chunks as UTF-8. No file is replaced until all of them are complete."""
    temporary_paths: dict[Path, Path] = {}
    try:
        for path, chunks in chunks_by_path.items():
            if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
                _write_chunks(path, chunks)
            else:
                temporary_paths[path] = path.resolve().with_name(f".bellmanlab-{secrets.token_hex(8)}.tmp")
                _write_temporary_file(path, temporary_paths[path], chunks)
        for path, temporary_path in temporary_paths.items():
            temporary_path.replace(path.resolve())  # a symbolic link keeps its target
    except OSError as error:
        reason = error.strerror
        raise InputError("unwritable_file", t"{path} cannot be written: {reason}.") from None
    finally:
        for temporary_path in temporary_paths.values():
            with suppress(OSError):
                temporary_path.unlink()


def _write_temporary_file(path: Path, temporary_path: Path, chunks: Iterable[str]) -> None:
    temporary_path.touch(exist_ok=False)
    if path.exists():
        if not os.access(path, os.W_OK):  # a rename would ignore the file's own permissions
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        shutil.copymode(path, temporary_path)
    _write_chunks(temporary_path, chunks)


def _write_chunks(path: Path, chunks: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        file.writelines(chunks)
        file.flush()
        if path.is_file():
            os.fsync(file.fileno())
