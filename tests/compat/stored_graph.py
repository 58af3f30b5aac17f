"""Copies one workspace's nodes and edges out of Neo4j and back, with no help from Engram."""

from datetime import datetime

from neo4j.time import DateTime

from engram.store.migrations import known_migrations

NODES = """
MATCH (workspace:Workspace {id: $id})
MATCH (n) WHERE n.workspaceId = $id OR n.id IN [$id, workspace.organizationId]"""

QUESTIONS = """{
  viewer { role workspace { id name } }
  policy { ruleHalfLifeDays }
  members { role principal { id name kind } }
  memories(first: 500, filter: {
    statuses: [ACTIVE, PROPOSED, REJECTED, SUPERSEDED, ARCHIVED, MERGED]
  }) {
    nodes {
      id version status title content memoryClass kind weight enforcement tags metadata sensitive
      createdAt createdBy { id } scope { type name } confidence(at: "2040-01-01T00:00:00Z")
      entities { id name type } proposal { action } revisions { memory { content } }
      promotions { toClass } citations { influence } evidence { supports }
    }
  }
  entities(first: 500) { nodes { id name type properties } }
  facts(concept: "language") { values }
  profile(user: "u-1") { fields }
  stateEntry(key: "cursor") { value version }
  recall(query: "When are the tide tables printed?", limit: 1) { hits { memory { content } } }
  auditVerification { intact checkpoint { length hash } }
}"""

# What not every release can answer. Each release keeps the questions that it was asked.
DETAILS = """{
  memories(first: 500) { nodes { id byUser origin { file line source } } }
  keys(first: 500) { nodes { id name user email dataRights } }
  endUsers { nodes { user memoryCount } }
  userData(user: "u-3") { entities { name user } memories { nodes { content } } }
  webhooks { id url events format includeText paused }
  memoryChanges(after: "0") { changes { cursor kind memoryId } }
}"""


def dump(cypher, workspace_id):
    nodes = cypher(
        f"{NODES} RETURN elementId(n) AS key, labels(n) AS labels, properties(n) AS properties",
        id=workspace_id,
    )
    edges = cypher(
        f"{NODES} MATCH (n)-[edge]->(other) RETURN elementId(n) AS source, type(edge) AS type, "
        "elementId(other) AS target, properties(edge) AS properties",
        id=workspace_id,
    )
    number = {node.pop("key"): position for position, node in enumerate(nodes)}
    for edge in edges:
        edge.update(source=number[edge["source"]], target=number[edge["target"]])
    for element in (*nodes, *edges):
        element["properties"] = {name: _plain(v) for name, v in element["properties"].items()}
    return {"migrations": sorted(known_migrations()), "nodes": nodes, "edges": edges}


def load(cypher, workspace_id, graph):
    """Put a dump back, and run the migrations that came after it."""
    cypher(f"{NODES} DETACH DELETE n", id=workspace_id)
    nodes, edges = (
        [
            each | {"properties": {name: _native(v) for name, v in each["properties"].items()}}
            for each in graph[kind]
        ]
        for kind in ("nodes", "edges")
    )
    cypher(
        "CYPHER 25 UNWIND $nodes AS node CREATE (n:$(node.labels)) SET n = node.properties "
        "WITH collect(n) AS made UNWIND $edges AS edge "
        "WITH edge, made[edge.source] AS source, made[edge.target] AS target "
        "CREATE (source)-[drawn:$(edge.type)]->(target) SET drawn = edge.properties",
        nodes=nodes,
        edges=edges,
    )
    for number, statements in known_migrations().items():
        for statement in statements if number not in graph["migrations"] else ():
            cypher(f"CYPHER 25\n{statement}")


def _plain(value):
    if isinstance(value, DateTime):
        return {"time": value.to_native().isoformat()}
    if isinstance(value, list):
        return [round(item, 4) if isinstance(item, float) else item for item in value]
    return value


def _native(value):
    return datetime.fromisoformat(value["time"]) if isinstance(value, dict) else value
