"""The training run for Java's ahead-of-time cache: the usual requests, on a throwaway database."""

import asyncio
import logging
from dataclasses import replace
from pathlib import Path

from filelock import Timeout

from engram.domain.errors import EngramError, SetupError
from engram.domain.knowledge.entities import EntityRef
from engram.domain.memories.drafts import MemoryDraft
from engram.local_neo4j import LocalNeo4jSettings, ServerAddress, build_aot_cache
from engram.server.private_database import connected_to
from engram.service import warmup
from engram.service.access import bootstrap, workspaces
from engram.service.gate import authenticate
from engram.service.memories import writing
from engram.service.recall import context, search
from engram.service.review import approval, near_matches
from engram.service.runtime import open_runtime
from engram.service.settings import Settings

logger = logging.getLogger(__name__)

_TEXTS = ("The ferry leaves at noon.", "The ferry leaves at one.", "The ferry is full on Fridays.")


def train_if_possible(settings: Settings) -> None:
    """Neo4j works without the cache, and the next start tries again."""
    try:
        train(settings)
    except Timeout:
        return  # Another server is building it.
    except (EngramError, SetupError, OSError) as error:
        logger.warning("Java's ahead-of-time cache was not built, so starts are slower. %s", error)
    else:
        logger.info("Java's ahead-of-time cache is built, so the next start will be faster.")


def train(settings: Settings) -> None:
    """Build the cache, which takes a minute or two."""

    def exercise(address: ServerAddress, folder: Path) -> None:
        server = settings.server.model_copy(update={"data_dir": folder})
        asyncio.run(_send_requests(connected_to(address, replace(settings, server=server))))

    build_aot_cache(LocalNeo4jSettings(), exercise)


async def _send_requests(settings: Settings) -> None:
    async with open_runtime(settings) as runtime:
        _, owner_key = await workspaces.create_first(runtime, "Training", "Owner")
        credentials = await bootstrap.credentials_for(runtime, "", owner_key)
        await bootstrap.console_path(runtime, credentials)
        owner = await authenticate(runtime, owner_key)
        agent = await authenticate(runtime, credentials.agent_key)
        for text in _TEXTS:
            draft = MemoryDraft(content=text, entities=(EntityRef(name="Ferry"),), propose=True)
            id = (await writing.write(agent, draft)).memory.id
            await approval.approve(owner, id, 1)
            await near_matches.of(agent, [id])
            await search.recall(agent, search.RecallRequest(query=text))
            await context.context(agent, context.ContextRequest(query=text))
        await warmup.for_agents(runtime)
        await warmup.for_admins(runtime)
