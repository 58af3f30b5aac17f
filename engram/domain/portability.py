"""Memories as an export holds them, and how far a restore has come."""

import base64
import struct
from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum

from pydantic import Field

from engram.domain.errors import InvalidInput
from engram.domain.memories.memory import Memory
from engram.domain.values import Record


class ExportedMemory(Memory):
    """A memory, with the parts of its index that are slow or impossible to make again."""

    vector: str | None = Field(default=None, description="Little-endian 32-bit floats, in Base64.")
    context_terms: str | None = Field(default=None, description="Keywords of the previous turn.")


class ExportedRevision(ExportedMemory):
    """An earlier version of a memory, as it read until `replacedAt`."""

    replaced_at: datetime


class LinkType(StrEnum):
    """KEPT_APART joins two similar memories of which an admin chose to keep both."""

    SUPERSEDES = "SUPERSEDES"
    NEXT = "NEXT"
    KEPT_APART = "KEPT_APART"


class MemoryLink(Record):
    """An edge between two memories."""

    type: LinkType
    source_id: str
    target_id: str


class Restoration(Record):
    """Stored with each batch, so that a restore that was cut off goes on where it stopped."""

    export_sha256: str
    done: int = 0
    total: int
    had_memories: bool
    """The workspace's own audit records may then speak of the same memories, in other states."""


class Restorability(Record):
    may_restore: bool
    """The caller is an owner, and the workspace is empty or was filled by a restore."""
    progress: Restoration | None = None
    may_abandon: bool = False
    """A restore has the workspace to itself. It is running, or was cut off."""


def pack_vector(vector: Sequence[float]) -> str:
    return base64.b64encode(struct.pack(f"<{len(vector)}f", *vector)).decode()


def unpack_vector(packed: str, dimensions: int) -> list[float]:
    try:
        return list(struct.unpack(f"<{dimensions}f", base64.b64decode(packed)))
    except (struct.error, ValueError):
        raise InvalidInput(
            f"A vector of the export doesn't have {dimensions} dimensions."
        ) from None
