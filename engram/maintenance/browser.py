"""The way into Neo4j Browser."""

from dataclasses import dataclass, field
from urllib.parse import quote, urlencode, urlsplit

from engram.credentials import Credentials
from engram.domain.errors import SetupError
from engram.local_neo4j import running_server
from engram.maintenance.connection import neo4j_home
from engram.service.settings import Settings
from engram.store.queries import CYPHER_DIR

FOLDER = CYPHER_DIR / "browser"
DEMO_WORKSPACE = "'Demo'"


@dataclass(frozen=True)
class BrowserLink:
    url: str
    username: str
    password: str = field(repr=False)


def starter_query(name: str, credentials: Credentials | None) -> str:
    """The queries look at the demo workspace, or else at the data folder's first."""
    files = {file.stem: file for file in sorted(FOLDER.glob("*.cypher"))}
    if name not in files:
        raise SetupError(f"There is no starter query {name!r}. Choose from: {', '.join(files)}.")
    query = files[name].read_text(encoding="utf-8").strip()
    if credentials and not credentials.demo_key:
        return query.replace(DEMO_WORKSPACE, repr(credentials.workspace), 1)
    return query


def browser_link(settings: Settings, query: str) -> BrowserLink:
    """A link to the private server's Browser, with `query` in its editor."""
    server = running_server(neo4j_home(settings))
    if server is None:
        raise SetupError(
            f"No Engram is running on {settings.server.data_dir}. Start one with `engram serve`, "
            "or name its folder with --data-dir."
        )
    if server.browser_url is None:
        raise SetupError("Neo4j Browser is off. Start Engram without ENGRAM_NEO4J_BROWSER=false.")
    dbms = f"bolt://{server.username}@{urlsplit(server.uri).netloc}"
    arguments = urlencode({"dbms": dbms, "cmd": "edit", "arg": query}, quote_via=quote)
    return BrowserLink(f"{server.browser_url}?{arguments}", server.username, server.password)


def usual_address(uri: str) -> str:
    """Where an outside server serves its Browser, unless it was set up otherwise."""
    parts = urlsplit(uri)
    host = parts.netloc.removesuffix(f":{parts.port}")
    return f"https://{host}:7473/" if "+s" in parts.scheme else f"http://{host}:7474/"
