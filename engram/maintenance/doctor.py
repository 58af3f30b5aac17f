"""Checks an installation without changing its data. Each problem says how to mend it."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import aclosing, contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import get_type_hints

import httpx2
from pydantic import ValidationError

from engram.credentials import Credentials
from engram.domain.errors import EngramError, SetupError
from engram.domain.memories.keyring import Keyring
from engram.local_neo4j import LocalNeo4jSettings, describe_jars, has_database, java_version
from engram.maintenance import language_check
from engram.maintenance.backups import SECRET_FILES
from engram.maintenance.connection import neo4j_home, reach_database
from engram.providers.embedder_factory import open_embedder
from engram.providers.embeddings import MULTILINGUAL_MODEL
from engram.providers.language import open_language_model
from engram.service.memories import encryption_keys
from engram.service.settings import ServerSettings, Settings
from engram.store import migrations
from engram.store.database import Database, WrongPassword
from engram.store.memories import encrypted_values
from engram.store.migrations import StoreState
from engram.store.recall import stored_terms
from engram.store.recall.stored_terms import Languages

LEAST_FREE_BYTES = 500_000_000
_MISSPELLING_LIKENESS = 0.82
_LEAST_NOT_ENGLISH = 5
_LARGE_SHARE = 1 / 3
_NAMED = 5


@dataclass(frozen=True)
class Finding:
    check: str
    ok: bool
    detail: str


class Doctor:
    def __init__(self, report: Callable[[Finding], None]) -> None:
        self._report = report
        self._store = StoreState()
        self._languages: list[Languages] = []

    async def run(self, load_settings: Callable[[], Settings]) -> None:
        with self._check("Settings") as found:
            found(_settings())
            await self._examine(load_settings())

    async def _examine(self, settings: Settings) -> None:
        with self._check("Data folder") as found:
            found(_data_folder(settings.server))
        if not settings.database.uri:
            with self._check("Java") as found:
                found(f"{java_version()}. {describe_jars(LocalNeo4jSettings())}")
        if settings.database.uri or has_database(neo4j_home(settings)):
            with self._check("Neo4j") as found, reach_database(settings) as reached:
                async with aclosing(Database(reached.database)) as database:
                    found(await _neo4j(settings, database))
                    await self._examine_store(settings, database)
        with self._check("Embedding model") as found:
            found(await _embedding_model(settings, self._store, self._languages))
        with self._check("Language model") as found:
            found(await _language_model(settings))
        with self._check("Server") as found:
            found(await _server(settings.server.data_dir))

    async def _examine_store(self, settings: Settings, database: Database) -> None:
        self._store = await migrations.describe(database)
        self._languages = await stored_terms.languages(database)
        with self._check("Indexes") as found:
            found(await _indexes(database, self._store))
        with self._check("Encryption keys") as found:
            found(await _encryption_keys(settings, database))

    @contextmanager
    def _check(self, name: str) -> Iterator[Callable[[str], None]]:
        """The block reports what it found, or ends with an error that says what to do."""
        try:
            yield lambda detail: self._report(Finding(name, True, detail))
        except (SetupError, EngramError, OSError) as error:
            self._report(Finding(name, False, str(error)))


def _settings() -> str:
    problems, known = [], []
    for group in (*get_type_hints(Settings).values(), LocalNeo4jSettings):
        prefix = group.model_config["env_prefix"]
        known += [f"{prefix}{name}".upper() for name in group.model_fields]
        try:
            group()
        except ValidationError as invalid:
            problems += [
                f"{prefix}{'_'.join(map(str, error['loc'])).upper()}: {error['msg']}."
                for error in invalid.errors()
            ]
    ours = {name for name in os.environ if name.startswith(("ENGRAM_", "NEO4J_"))}
    for name in sorted(ours.difference(known)):
        for meant in get_close_matches(name, known, n=1, cutoff=_MISSPELLING_LIKENESS):
            problems.append(f"{name} is not a setting. Did you mean {meant}?")
    if problems:
        raise SetupError("\n".join(problems))
    return f"Set: {', '.join(sorted(ours.intersection(known))) or 'none'}."


def _data_folder(server: ServerSettings) -> str:
    data_dir = server.data_dir.resolve()
    nearest = next(folder for folder in (data_dir, *data_dir.parents) if folder.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise SetupError(f"Can't write to {nearest}. Choose another folder with --data-dir.")
    least = max(LEAST_FREE_BYTES, (server.disk_reserve_mb or 0) * 10**6)
    if (free := shutil.disk_usage(nearest).free) < least:
        raise SetupError(f"{nearest} has only {free / 1e6:.0f} MB free. Make room on its disk.")
    for file in (data_dir / name for name in SECRET_FILES):
        if os.name == "posix" and file.exists() and file.stat().st_mode & 0o077:
            raise SetupError(f"Other users can read {file}. Run `chmod 600` on it.")
    state = "" if nearest == data_dir else " `engram serve` will create it."
    return f"{data_dir}, with {free / 1e9:.0f} GB free.{state}"


async def _neo4j(settings: Settings, database: Database) -> str:
    if settings.database.uri:
        return f"Version {await database.check()} at {settings.database.uri}."
    try:
        return f"Version {await database.check()}, private."
    except SetupError as error:
        home = neo4j_home(settings)
        if isinstance(error, WrongPassword):
            advice = f"Its password was changed. Delete {home / 'password'} and start Engram again."
        else:
            advice = (
                "If its disk is full, make room: a running Engram then starts it again by itself. "
                f"Otherwise {home / 'logs' / 'debug.log'} says why, and `engram restore` replaces "
                "damaged data."
            )
        raise SetupError(f"The private Neo4j runs, but can't be used. {advice}") from error


async def _indexes(database: Database, store: StoreState) -> str:
    store.check_age()
    if broken := await migrations.broken_indexes(database, store):
        raise SetupError(
            f"Missing or failed: {', '.join(broken)}. Run this in `engram browser`:\n"
            + "\n".join(broken.values())
        )
    if pending := migrations.known_migrations().keys() - store.migrations:
        return f"The next start applies {len(pending)} more of the store's migrations."
    return "All are in place."


async def _encryption_keys(settings: Settings, database: Database) -> str:
    keys = encryption_keys.read_keys(settings.server)
    in_use = await encrypted_values.require_keys(database, Keyring(lambda: keys))
    return f"{len(keys)} at hand, {in_use} in use."


async def _embedding_model(
    settings: Settings, store: StoreState, languages: list[Languages]
) -> str:
    async with aclosing(await open_embedder(settings.embedding)) as embedder:
        store.check_model(embedder.model, embedder.dimensions)
        await embedder.check_limits()
    advice = "" if embedder.profile.multilingual else _advice_on_languages(languages)
    return f"{embedder.model}, {embedder.dimensions} dimensions.{advice}"


def _advice_on_languages(languages: list[Languages]) -> str:
    shares = [
        f"{it.not_english / it.total:.0%} in {it.workspace_name}"
        for it in languages
        if it.not_english >= max(_LEAST_NOT_ENGLISH, it.total * _LARGE_SHARE)
    ]
    if not shares:
        return ""
    return (
        f" It reads only English, and many recent memories are not ({', '.join(shares[:_NAMED])}), "
        f"so they are found by their words alone. For meaning too, set "
        f"ENGRAM_EMBEDDING_MODEL={MULTILINGUAL_MODEL} and run `engram reembed`."
    )


async def _language_model(settings: Settings) -> str:
    if not (model := open_language_model(settings.language)):
        return "None, which is fine. ENGRAM_LLM_MODEL turns on learning from conversations."
    async with aclosing(model):
        return await language_check.run(model)


async def _server(data_dir: Path) -> str:
    if not (saved := Credentials.read(data_dir)):
        return "None has left credentials in this folder. Start one with `engram serve`."
    try:
        async with httpx2.AsyncClient(trust_env=False) as http:
            response = await http.get(f"{saved.url}/readyz")
    except httpx2.TransportError:
        return "Not running. Start it with `engram serve`."
    if not response.is_success:
        raise SetupError(
            f"{saved.url}/readyz answers {response.status_code}. Mend the problems above. If there "
            "are none, read the server's log, or see whether another program has its port."
        )
    return f"Ready at {saved.url}."
