"""The jars that make up Neo4j, and the cache that all of a user's data folders share."""

import hashlib
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

from engram.domain.errors import SetupError
from engram.local_neo4j.settings import LocalNeo4jSettings

JAR_LIST = Path(__file__).with_name("jars.txt")
BROWSER_ARTIFACT = "neo4j-browser"
DOWNLOAD_THREADS = 8


@dataclass(frozen=True)
class Jar:
    """One pinned Maven artifact."""

    group: str
    artifact: str
    version: str
    classifier: str
    size: int
    sha256: str

    @classmethod
    def parse(cls, line: str) -> "Jar":
        """Read `group:artifact:version[:classifier] size sha256`."""
        coordinates, size, sha256 = line.split()
        group, artifact, version, *classifier = coordinates.split(":")
        return cls(group, artifact, version, "".join(classifier), int(size), sha256)

    @property
    def file_name(self) -> str:
        return "-".join(filter(None, [self.artifact, self.version, self.classifier])) + ".jar"

    @property
    def cache_name(self) -> str:
        return f"{self.group}.{self.file_name}"

    @property
    def repository_path(self) -> str:
        return "/".join([*self.group.split("."), self.artifact, self.version, self.file_name])


def pinned_jars(*, browser: bool) -> list[Jar]:
    lines = JAR_LIST.read_text(encoding="utf-8").splitlines()
    jars = [Jar.parse(line) for line in lines if not line.startswith("#")]
    return [jar for jar in jars if browser or jar.artifact != BROWSER_ARTIFACT]


def fetch_jars(jars: list[Jar], settings: LocalNeo4jSettings) -> list[Path]:
    """Return each jar's path in the cache, after downloading any that is missing or damaged."""
    try:
        # A full cache is only read, so it may be baked into a read-only image.
        if wanted := _unusable(jars, settings):
            settings.jar_folder.mkdir(parents=True, exist_ok=True)
            with FileLock(settings.jar_folder / "fetch.lock"):
                # Whoever held the lock before us may have fetched them.
                if wanted := _unusable(wanted, settings):
                    _download_all(wanted, settings.jar_folder, _repository_url(settings))
    except OSError as error:
        raise SetupError(
            f"Can't keep Neo4j's jars in {settings.jar_folder}: {error}. "
            "Set ENGRAM_NEO4J_CACHE_DIR to a writable folder with 250 MB free."
        ) from error
    return [settings.jar_folder / jar.cache_name for jar in jars]


def jar_paths(settings: LocalNeo4jSettings) -> list[Path]:
    """Where they are kept, whether or not they are there."""
    return [settings.jar_folder / jar.cache_name for jar in pinned_jars(browser=settings.browser)]


def describe_jars(settings: LocalNeo4jSettings) -> str:
    jars = pinned_jars(browser=settings.browser)
    if wanted := _unusable(jars, settings):
        return f"The next start fetches {len(wanted)} of Neo4j's {len(jars)} jars."
    return f"Neo4j's {len(jars)} jars match their checksums."


def _unusable(jars: list[Jar], settings: LocalNeo4jSettings) -> list[Jar]:
    """Those that the cache lacks, or holds with the wrong checksum."""
    with ThreadPoolExecutor() as pool:
        checksums = pool.map(_checksum, (settings.jar_folder / jar.cache_name for jar in jars))
        return [jar for jar, found in zip(jars, checksums, strict=True) if found != jar.sha256]


def _checksum(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except FileNotFoundError:
        return None


def _repository_url(settings: LocalNeo4jSettings) -> str:
    if settings.maven_url:
        return str(settings.maven_url).rstrip("/")
    from jgo.constants import MAVEN_CENTRAL_URL  # Slow, and a warm start has no use for it.

    return MAVEN_CENTRAL_URL


def _download_all(jars: list[Jar], folder: Path, repository: str) -> None:
    total = sum(jar.size for jar in jars)
    console = Console(stderr=True)
    console.print(f"Fetching Neo4j ({total / 1e6:.0f} MB, once) into {folder}", markup=False)
    pool = ThreadPoolExecutor(DOWNLOAD_THREADS)
    try:
        with Progress(BarColumn(), DownloadColumn(), TimeRemainingColumn(), console=console) as bar:
            task = bar.add_task("", total=total)
            sizes = {pool.submit(_download, jar, folder, repository): jar.size for jar in jars}
            for download in as_completed(sizes):
                download.result()
                bar.advance(task, sizes[download])
    finally:
        pool.shutdown(cancel_futures=True)


def _download(jar: Jar, folder: Path, repository: str) -> None:
    import pooch  # Slow to import, and a warm start has no use for it.
    from requests import RequestException

    pooch.get_logger().setLevel("WARNING")
    cache = pooch.create(
        folder,
        base_url="",
        registry={jar.cache_name: jar.sha256},
        urls={jar.cache_name: f"{repository}/{jar.repository_path}"},
        retry_if_failed=2,
    )
    try:
        cache.fetch(jar.cache_name, downloader=pooch.HTTPDownloader(chunk_size=1 << 16))
    except (RequestException, ValueError) as error:
        raise SetupError(
            f"Can't fetch {jar.file_name}: {error}\n"
            "Check the network and start again; finished downloads are kept. Behind a Maven "
            "mirror, set ENGRAM_NEO4J_MAVEN_URL. To use a Neo4j of your own, set NEO4J_URI."
        ) from error
