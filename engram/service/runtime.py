"""What one server process holds. None of it is state that another process would need."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

from cachetools import LRUCache
from numpy import float32
from numpy.typing import NDArray

from engram.domain.access.key_cache import KeyCache
from engram.domain.access.rate_limit import RateLimit
from engram.domain.audit.denials import DenialQueue
from engram.domain.audit.feed import Delivery, Follower
from engram.domain.memories.keyring import Keyring
from engram.domain.overview.usage import Usage
from engram.domain.recall.access_counts import AccessCounts
from engram.providers.embedder_factory import open_embedder
from engram.providers.embeddings import Embedder
from engram.providers.identity import IdentityProvider
from engram.providers.language import LanguageModel, open_language_model
from engram.service.group_queue import GroupQueue
from engram.service.memories.encryption_keys import read_keys
from engram.service.settings import Settings
from engram.store import migrations, monitoring
from engram.store.database import Database, Graph, Run
from engram.store.search_index.indexes import SearchIndexes

Clock = Callable[[], datetime]


def system_clock() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True)
class Runtime:
    settings: Settings
    database: Database
    embedder: Embedder
    language_model: LanguageModel | None
    keyring: Keyring
    clock: Clock
    search_indexes: SearchIndexes
    identity_provider: IdentityProvider | None = None
    access_counts: AccessCounts = field(default_factory=AccessCounts)
    usage: Usage = field(default_factory=Usage)
    to_compare: set[str] = field(default_factory=set)
    """The workspaces whose count of near matches was asked for, and is behind."""
    pair_counts: LRUCache[tuple[str, int, int], tuple[int, int, int]] = field(
        default_factory=partial(LRUCache, maxsize=1_000)
    )
    """By all that they depend on: a workspace, and its audit records compared and written."""
    key_cache: KeyCache = field(default_factory=KeyCache)
    requests: RateLimit = field(default_factory=lambda: RateLimit("requests"))
    failed_sign_ins: RateLimit = field(default_factory=lambda: RateLimit("failed sign-ins"))
    followers: dict[asyncio.Future[Delivery | None], Follower] = field(default_factory=dict)
    concept_vectors: LRUCache[str, NDArray[float32]] = field(
        default_factory=partial(LRUCache, maxsize=10_000)
    )
    """By text. They are few, so they are not stored, and a change of model can't outdate them."""
    throttled: LRUCache[tuple[str, str, int], bool] = field(
        default_factory=partial(LRUCache, maxsize=10_000)
    )
    """By workspace, member and hour: those whose further denials are not audited."""
    write_groups: WeakValueDictionary[str, GroupQueue[Any, Any]] = field(
        default_factory=WeakValueDictionary
    )
    """By workspace: the single writes that wait for their turn."""
    _denial_queues: WeakValueDictionary[str, DenialQueue] = field(
        default_factory=WeakValueDictionary
    )
    _write_queues: WeakValueDictionary[str, asyncio.Lock] = field(
        default_factory=WeakValueDictionary
    )

    def graph(
        self, workspace_id: str, transaction: Run | None = None, user: str | None = None
    ) -> Graph:
        """Without a transaction it can only read."""
        return Graph(workspace_id, transaction or self.database.read, self.keyring, user)

    def write_queue(self, workspace_id: str) -> asyncio.Lock:
        """Writers wait here and not in Neo4j, where each would hold a connection."""
        return self._write_queues.setdefault(workspace_id, asyncio.Lock())

    def denial_queue(self, workspace_id: str) -> DenialQueue:
        return self._denial_queues.setdefault(workspace_id, DenialQueue())

    async def check_ready(self) -> None:
        await migrations.describe(self.database)

    async def review_backlog(self) -> int:
        return await monitoring.review_backlog(self.database)


@asynccontextmanager
async def open_runtime(settings: Settings, clock: Clock = system_clock) -> AsyncIterator[Runtime]:
    """Connect, load the models and migrate, or raise a `SetupError` that says what to do."""
    async with AsyncExitStack() as stack:
        database = await stack.enter_async_context(aclosing(Database(settings.database)))
        await database.check()
        embedder, _ = await asyncio.gather(
            open_embedder(settings.embedding), migrations.migrate(database)
        )
        stack.push_async_callback(embedder.aclose)
        await migrations.require_model(database, embedder.model, embedder.dimensions)
        if language_model := open_language_model(settings.language):
            stack.push_async_callback(language_model.aclose)
        keyring = Keyring(partial(read_keys, settings.server))
        provider = IdentityProvider(settings.identity, clock) if settings.identity.issuer else None
        budget = settings.server.search_index_mb * 1_000_000
        indexes = SearchIndexes(database, embedder.dimensions, budget, clock)
        stack.push_async_callback(indexes.aclose)
        yield Runtime(
            settings, database, embedder, language_model, keyring, clock, indexes, provider
        )
