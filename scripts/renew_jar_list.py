"""Pin another version of Neo4j by rewriting engram/local_neo4j/jars.txt. Needs Maven.

python scripts/renew_jar_list.py 2026.08.1 --browser 5.24.0
"""

import argparse
import hashlib
import re
import subprocess
import tempfile
from pathlib import Path

JAR_LIST = Path(__file__).parents[1] / "engram" / "local_neo4j" / "jars.txt"
HEADER = """\
# Neo4j Community and Neo4j Browser, in class path order. Written by scripts/renew_jar_list.py.
# group:artifact:version[:classifier] bytes sha256
"""
POM = """\
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>engram</groupId><artifactId>jar-list</artifactId><version>0</version>
  <dependencies>
    <dependency>
      <groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{neo4j}</version>
    </dependency>
    <dependency>
      <groupId>org.neo4j.client</groupId><artifactId>neo4j-browser</artifactId>
      <version>{browser}</version>
    </dependency>
  </dependencies>
</project>
"""
RESOLVED = re.compile(
    r"(?P<name>[\w.-]+:[\w.-]+):jar(?P<classifier>:[\w.-]+)?:(?P<version>[\w.-]+)"
    r":(?:compile|runtime):(?P<path>.+?\.jar)"
)


def resolve(neo4j: str, browser: str) -> str:
    """Maven's listing of the jars that the two need at run time."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pom.xml").write_text(POM.format(neo4j=neo4j, browser=browser))
        options = ["includeScope=runtime", "outputAbsoluteArtifactFilename=true", "outputFile=list"]
        command = ["mvn", "--batch-mode", "--quiet", "dependency:list"]
        subprocess.run([*command, *(f"-D{option}" for option in options)], cwd=folder, check=True)
        return Path(folder, "list").read_text()


def pin(jar: re.Match[str]) -> str:
    content = Path(jar["path"]).read_bytes()
    coordinates = f"{jar['name']}:{jar['version']}{jar['classifier'] or ''}"
    return f"{coordinates} {len(content)} {hashlib.sha256(content).hexdigest()}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("neo4j", help="the version of Neo4j Community")
    parser.add_argument("--browser", required=True, help="the version of Neo4j Browser")
    versions = parser.parse_args()
    lines = [pin(jar) for jar in RESOLVED.finditer(resolve(versions.neo4j, versions.browser))]
    JAR_LIST.write_text(HEADER + "".join(lines))
    print(f"Pinned {len(lines)} jars in {JAR_LIST}")


if __name__ == "__main__":
    main()
