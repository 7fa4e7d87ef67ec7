"""The bytes of a path, a pipe or an open file: unpacked, decoded, and readable more than once."""

from __future__ import annotations

import codecs
import contextlib
import io
import os
import stat
import sys
import weakref
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO, Any

import numpy as np

from ...core import limits
from ...core.errors import InputError, quote
from ...core.mass import Array
from .progress import tell

BLOCK = 2 << 20
_PACKED = {b"\x1f\x8b": "gzip", b"\x28\xb5\x2f\xfd": "zstd", b"BZh91AY": "bz2", b"\xfd7zXZ\x00": "lzma"}


class Spool:
    """A stream that can be read only once, kept as far as it has been read: on disk, once it is large."""

    def __init__(self, origin: Any) -> None:
        from tempfile import SpooledTemporaryFile

        self.origin, self.size, self.ended, self.decoded = origin, 0, False, False
        self.kept = SpooledTemporaryFile(4 * BLOCK)  # noqa: SIM115
        weakref.finalize(self, self.kept.close)

    def fill(self, until: float) -> None:
        while not self.ended and self.size < until:
            data = self.origin.read(BLOCK)
            if isinstance(data, str):
                data, self.decoded = data.encode("utf-8", "surrogateescape"), True
            self.kept.seek(self.size)
            self.size += self.kept.write(data)
            self.ended = not data


class _Replay(io.RawIOBase):
    """One reader's position in a spool."""

    def __init__(self, spool: Spool) -> None:
        self.spool, self.at = spool, 0

    def readable(self) -> bool:
        return True

    seekable = readable

    def seek(self, offset: int, whence: int = 0) -> int:
        if whence == os.SEEK_END:
            self.spool.fill(float("inf"))
        self.at = max(0, offset + (0, self.at, self.spool.size)[whence])
        return self.at

    def readinto(self, buffer: Any) -> int:
        self.spool.fill(self.at + len(buffer))
        self.spool.kept.seek(self.at)
        count = self.spool.kept.readinto(buffer)
        self.at += count
        return count


# Pipes that have been looked into, so that the next reader starts from their first byte.
_pipes: dict[Any, Spool] = {}


class Source:
    """One input. With `peek`, a pipe or open file is left for the next `Source` to read from its start."""

    def __init__(self, given: Any, encoding: str | None = None, peek: bool = False) -> None:
        self.path: Path | None = None
        self.size: int | None = None
        self.spool: Spool | None = None
        self.member: str | None = None  # the one file inside a zip archive
        named = isinstance(given, str | os.PathLike)
        self.name = os.fsdecode(given) if named else str(getattr(given, "name", "the open file"))
        if named and (len(self.name) > 4096 or "\n" in self.name) and not os.path.exists(given):
            raise InputError(
                f"{quote(given)} is no file name. To read text from memory, wrap it in io.StringIO."
            )
        with self.guard():
            if named and given == "-":
                self.name, self.spool = "standard input", _standard_input()
            elif named and stat.S_ISREG((status := os.stat(Path(given).expanduser())).st_mode):
                self.path, self.size = Path(given).expanduser(), status.st_size
            else:
                self.spool = _pipes.pop(given, None) or Spool(open(given, "rb") if named else given)  # noqa: SIM115
                if peek:
                    _pipes[given] = self.spool
            with self._raw() as raw:
                start = raw.read(8)
        self.packing = next((name for magic, name in _PACKED.items() if start.startswith(magic)), None)
        self.encoding = _codec(None if self.spool and self.spool.decoded else encoding)

    @contextlib.contextmanager
    def guard(self, kind: str = "") -> Iterator[None]:
        """Turn what the system and the format's library raise into a refusal that names the file."""
        try:
            yield
        except (InputError, MemoryError):
            raise
        except FileNotFoundError:
            hint = " Download it first." if "://" in self.name else ""
            hint += " A name is never taken as a pattern: list the files." * ("*" in self.name)
            raise InputError(f"There is no file {quote(self.name, 200)}.{hint}") from None
        except Exception as error:
            why = getattr(error, "strerror", None)
            detail = why or " ".join(str(error).split())[:200] or type(error).__name__
            hint = " It may be damaged or cut off." if kind and not why else ""
            raise InputError(
                f"{self.name} cannot be read{kind and ' as ' + kind} ({detail}).{hint}"
            ) from error

    def _raw(self) -> IO[bytes]:
        return io.BufferedReader(_Replay(self.spool)) if self.spool else open(self.path or "", "rb")

    def _unpack(self, raw: IO[bytes]) -> Any:
        if self.member is not None:
            from zipfile import ZipFile

            return ZipFile(raw).open(self.member)
        if self.packing == "zstd":
            import pyarrow as pa

            return pa.CompressedInputStream(raw, "zstd")
        return __import__(self.packing).open(raw) if self.packing else raw

    def chunks(self, size: int = BLOCK, told: bool = False) -> Iterator[bytes]:
        """The unpacked bytes. `told` reports progress."""
        with self.guard(self.packing or ""), self._raw() as raw:
            stream = self._unpack(raw)
            while data := stream.read(size):
                if told:
                    tell(raw.tell(), self.size)
                yield data

    def start(self, size: int) -> bytes:
        return next(self.chunks(size), b"")

    def _bounded(self, blocks: Iterator[bytes]) -> Iterator[bytes]:
        size = 0
        for data in blocks:
            size += len(data)
            if size > limits.UNPACKED_BYTES:
                raise too_large(self.name)
            yield data

    def whole(self) -> bytes:
        return b"".join(self._bounded(self.chunks()))

    def seekable(self) -> IO[bytes]:
        """The unpacked bytes, for formats that are not read from front to back."""
        return io.BytesIO(self.whole()) if self.packing or self.member else self._raw()

    def text(self, told: bool = False) -> Iterator[bytes]:
        """The text as valid UTF-8 with no BOM, in blocks that may end inside a character."""
        decoder = codecs.getincrementaldecoder(self.encoding)()
        done = 0
        try:
            for data in self.chunks(BLOCK, told):
                if self.encoding != "utf-8":
                    data = decoder.decode(data).encode()
                elif not data.isascii() or decoder.getstate()[0]:
                    decoder.decode(data)
                yield data if done else data.removeprefix(codecs.BOM_UTF8)
                done += 1
            decoder.decode(b"", final=True)
        except UnicodeError as error:
            before = getattr(error, "object", b"")[: getattr(error, "start", 0)]
            line = 1 + sum(map(line_ends, islice(self.text(), done)))
            raise self.undecodable(line + (line_ends(before) if isinstance(before, bytes) else 0)) from None

    def decoded(self) -> str:
        """All the text, of a file that is small enough to hold."""
        return b"".join(self._bounded(self.text())).decode()

    def undecodable(self, line: int) -> InputError:
        return InputError(
            f"{self.name}, line {line:,}, is not {self.encoding.upper()} text. Name the file's encoding with "
            "encoding=, such as cp950 (Big5), gbk, cp1252 or utf-16, or save it as UTF-8."
        )

    def too_long(self, line: int) -> InputError:
        return InputError(
            f"{self.name}, line {line:,}, is longer than the limit of "
            f"{limits.LINE_BYTES >> 20} MiB. Look for a quote that is never closed, or for missing line ends."
        )


def line_ends(data: str | bytes) -> int:
    if isinstance(data, str):
        return data.count("\n") + (data.count("\r") - data.count("\r\n") if "\r" in data else 0)
    return int(np.count_nonzero(line_end_mask(data)))  # ten times faster than bytes.count


def line_end_mask(data: bytes) -> Array:
    """Which bytes end a line: a line feed, or a carriage return with none after it."""
    letters = np.frombuffer(data, np.uint8)
    ends = letters == 10
    if b"\r" in data:
        backs = letters == 13
        backs[:-1] &= ~ends[1:]
        ends |= backs
    return ends


def too_large(name: str) -> InputError:
    return InputError(
        f"{name} unpacks to more than the limit of {limits.UNPACKED_BYTES >> 20} MiB. "
        "Save its rows as CSV or plain Parquet, which can be of any size."
    )


def _standard_input() -> Spool:
    stream = getattr(sys.stdin, "buffer", sys.stdin)
    if stream is None:
        raise InputError("Standard input is closed. Name a file.")
    if "-" not in _pipes or _pipes["-"].origin is not stream:
        _pipes["-"] = Spool(stream)
    return _pipes["-"]


def _codec(encoding: str | None) -> str:
    try:
        "a".encode(encoding or "utf-8")  # unlike codecs.lookup, this refuses 'base64' and its like
    except (LookupError, TypeError, ValueError):
        raise InputError(
            f"encoding= does not know {quote(encoding)}. It takes names such as utf-8, cp950, gbk or utf-16."
        ) from None
    return codecs.lookup(encoding or "utf-8").name.removesuffix("-sig")
