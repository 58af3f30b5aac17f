"""Who may read a node. Each memory, entity, concept and state entry stores its `audience`.

It is one end user's, or SHARED with every user, or the TEAM's alone. A caller that is not narrowed
reads all three. cypher/access/visible.cypher holds the conditions for one that is.
"""

from typing import Any

from engram.domain.access.end_users import is_shared
from engram.domain.memories.memory import Memory

SHARED = "SHARED"
TEAM = "TEAM"


def of_user(user: str | None) -> str:
    """A user's is the key of their scope."""
    return TEAM if user is None else f"USER:{user}"


def of_memory(memory: Memory) -> str:
    return SHARED if is_shared(memory) else of_user(memory.user)


def open_to(user: str) -> list[str]:
    return [SHARED, of_user(user)]


def of_asker(user: str | None) -> dict[str, Any]:
    """For a query that answers several callers: what `asked` holds of each."""
    return {"audiences": None if user is None else open_to(user), "ownAudience": of_user(user)}
