"""A stopped server's data folder as one ZIP file: Neo4j's dump, the credentials and the keys."""

import json
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import BadZipFile, ZipFile

from engram import credentials
from engram.domain.errors import SetupError
from engram.local_neo4j import DUMP_NAME, dump_database, load_database, running_server
from engram.maintenance.connection import neo4j_home, require_data
from engram.server.private_database import NEO4J_FOLDER
from engram.service.memories import encryption_keys
from engram.service.settings import Settings

FORMAT_VERSION = 1
MANIFEST = "engram-backup.json"
SECRET_FILES = (credentials.FILE_NAME, encryption_keys.FILE_NAME)


def back_up(settings: Settings, file: Path) -> None:
    _require_private(settings)
    require_data(settings)
    if running_server(neo4j_home(settings)):
        raise SetupError(
            "Engram is running, and Neo4j Community can't copy a database that is in use. Stop it "
            "first, or copy a workspace with `engram export`, which needs no stop."
        )
    if file.exists():
        raise SetupError(f"{file} exists already. Choose another name.")
    manifest = {"version": FORMAT_VERSION, "createdAt": datetime.now(UTC).isoformat()}
    secrets = (settings.server.data_dir / name for name in SECRET_FILES)
    with _staging_folder(file.parent) as staging:
        dump = dump_database(neo4j_home(settings), staging)
        draft = staging / "draft.zip"
        draft.touch(mode=0o600)
        with draft.open("wb") as stream:
            with ZipFile(stream, "w") as archive:
                archive.writestr(MANIFEST, json.dumps(manifest))
                for member in (dump, *filter(Path.exists, secrets)):
                    archive.write(member, member.name)
            os.fsync(stream.fileno())
        draft.replace(file)


def restore(settings: Settings, file: Path) -> None:
    """Fill an empty data folder. Nothing is ever overwritten."""
    _require_private(settings)
    data_dir = settings.server.data_dir
    if any(data_dir.glob("*")):
        raise SetupError(
            f"{data_dir} is not empty, and a restore overwrites nothing. Move that folder aside, "
            "or choose another with --data-dir."
        )
    with _staging_folder(data_dir) as staging:
        secrets = _unpack(file, staging)
        load_database(staging / NEO4J_FOLDER, staging)
        for name in (*secrets, NEO4J_FOLDER):
            (staging / name).replace(data_dir / name)


def _unpack(file: Path, folder: Path) -> list[str]:
    """Return the names of the secret files that came with the dump."""
    try:
        with ZipFile(file) as archive:
            if json.loads(archive.read(MANIFEST))["version"] > FORMAT_VERSION:
                raise SetupError(f"{file} was written by a newer Engram. Upgrade Engram.")
            secrets = [name for name in SECRET_FILES if name in archive.namelist()]
            for name in (DUMP_NAME, *secrets):
                Path(archive.extract(name, folder)).chmod(0o600)
    except (BadZipFile, zlib.error, KeyError, ValueError):
        raise SetupError(
            f"{file} is damaged, or did not come from `engram backup`. "
            "For a file from `engram export`, use `engram import`."
        ) from None
    return secrets


@contextmanager
def _staging_folder(parent: Path) -> Iterator[Path]:
    """A private folder on the destination's disk, from which results move in one step."""
    try:
        parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with TemporaryDirectory(prefix="unfinished-", dir=parent) as folder:
            yield Path(folder)
    except OSError as error:
        raise SetupError(f"Can't write to {parent}: {error}") from error


def _require_private(settings: Settings) -> None:
    if settings.database.uri:
        raise SetupError(
            "NEO4J_URI is set, and backups are for Engram's private Neo4j. Copy an outside server "
            f"with neo4j-admin, and keep {' and '.join(SECRET_FILES)} with the copy."
        )
