"""Moves a store to another embedding model. Only vectors change."""

from contextlib import aclosing
from functools import partial

from engram.domain.errors import EngramError, SetupError
from engram.domain.memories.keyring import Keyring
from engram.maintenance.progress import Advance, progress_bar
from engram.providers.embedder_factory import open_embedder
from engram.providers.embeddings import Embedder
from engram.service.runtime import system_clock
from engram.service.settings import Settings
from engram.store import migrations
from engram.store.access import workspaces
from engram.store.database import Database, Graph
from engram.store.recall import reembedding

BATCH = 128


async def reembed(settings: Settings) -> str:
    """Begin or resume the move to the model that the settings name, and say what was done."""
    async with aclosing(Database(settings.database)) as database:
        await database.check()
        if await reembedding.count_other_engrams(database):
            raise SetupError(
                "Engram is running on this store, and would go on writing the old model's "
                "vectors. Stop every server first."
            )
        await migrations.migrate(database)
        async with aclosing(await open_embedder(settings.embedding)) as embedder:
            return await _move(database, embedder)


async def _move(database: Database, embedder: Embedder) -> str:
    state = await migrations.describe(database)
    is_another = not state.has_model(embedder.model, embedder.dimensions)
    if not is_another and state.reembedded_to is None:
        return (
            f"The store already uses {embedder.model}. To move to another model, name it in "
            "ENGRAM_EMBEDDING_MODEL and run this again."
        )
    await embedder.check_limits()  # From here on, no server starts until the move is done.
    if is_another:
        await reembedding.begin(database, embedder.model, embedder.dimensions)
    reached = (await migrations.describe(database)).reembedded_to or ("", "")
    await reembedding.drop_index(database)
    try:
        await _embed_following(database, embedder, *reached)
    except EngramError as error:
        raise SetupError(f"{error}\nRun `engram reembed` again to go on from here.") from error
    await reembedding.finish(database)
    await migrations.require_model(database, embedder.model, embedder.dimensions)
    return f"The store now uses {embedder.model}. Start the server with the same settings."


async def _embed_following(
    database: Database, embedder: Embedder, workspace_id: str, memory_id: str
) -> None:
    total = await reembedding.count_following(_graph(database, workspace_id), memory_id)
    with progress_bar("Embedding memories", total) as advance:
        for state in await workspaces.every(database):
            if (id := state.workspace.id) >= workspace_id:
                after = memory_id if id == workspace_id else ""
                await _embed_workspace(database, id, embedder, after, advance)


def _graph(database: Database, workspace_id: str) -> Graph:
    """Sensitive memories have no vector, so no key is needed."""
    return Graph(workspace_id, database.run_on_leader, Keyring(list))


async def _embed_workspace(
    database: Database, workspace_id: str, embedder: Embedder, after: str, advance: Advance
) -> None:
    graph = _graph(database, workspace_id)
    while (batch := await reembedding.following(graph, after, BATCH)).memory_ids:
        vectors = await embedder.embed_documents(list(batch.texts.values()))
        await database.transact(
            partial(reembedding.set_vectors, graph, batch, vectors, system_clock())
        )
        advance(len(batch.memory_ids))
        after = batch.memory_ids[-1]
