"""A file's content, gzipped or not."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from isal import igzip, isal_zlib

from hg_platform.errors import InputError
from hg_platform.sources.folder import explained

GZIP_MAGIC = b"\x1f\x8b"
# NLM's files expand 6 to 30 times, and a gzip bomb about 1,000 times.
MAX_EXPANSION = 200
FREE_EXPANSION_BYTES = 32 << 20


@contextmanager
def open_stream(path: Path, name: str | None = None) -> Iterator[BinaryIO]:
    """The content as a buffered stream. Errors call the file by `name`, or else by its own."""
    with explained(path):
        file = path.open("rb")
    with file:
        gzipped = file.peek(2).startswith(GZIP_MAGIC)
        yield io.BufferedReader(_Gunzipped(file, name or path.name), 1 << 16) if gzipped else file


class _Gunzipped(io.RawIOBase):
    def __init__(self, file: BinaryIO, name: str) -> None:
        self._file = file
        self._name = name
        self._content = igzip.IGzipFile(fileobj=file)
        self._size = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            count = self._content.readinto(buffer)
        except EOFError:
            raise self._refusal("the gzip data is cut off. Fetch the file again") from None
        except (OSError, isal_zlib.error) as error:  # type: ignore[misc]
            raise self._refusal(f"the gzip data is corrupt ({error}). Fetch the file again") from None
        self._size += count
        if self._size > FREE_EXPANSION_BYTES + MAX_EXPANSION * self._file.tell():
            raise self._refusal(f"it expands over {MAX_EXPANSION} times, which no file of NLM's does")
        return count

    def _refusal(self, cause: str) -> InputError:
        return InputError(f"{self._name}, after {self._size:,} bytes of content: {cause}.")
