"""The neomodel declarations, the migrations and what is really stored must agree."""

from engram.domain.knowledge.entities import BUILT_IN_RELATIONS
from engram.store import nodes, system_nodes
from engram.store.mapping import Node


def declarations(parent=Node):
    found = {}
    for node in parent.__subclasses__():
        found[node.__name__] = properties_of(node)
        found |= declarations(node)
    return found


def properties_of(declared):
    return {p.db_property for p in declared.defined_properties(rels=False).values()}


def declared_edges():
    """Each edge's properties, by its source, type and target."""
    found, classes = {}, vars(nodes) | vars(system_nodes)
    for label in declarations().keys() & classes.keys():
        for edge in classes[label].defined_properties(properties=False).values():
            edge.lookup_node_class()
            type, model = edge.definition["relation_type"], edge.definition["model"]
            target = edge.definition["node_class"].__name__
            found[label, type, target] = properties_of(model) if model else set()
    return found


def test_every_index_is_on_declared_properties(server, cypher):
    declared = declarations()
    indexes = cypher(
        "SHOW INDEXES YIELD name, labelsOrTypes, properties, entityType, type "
        "WHERE entityType = 'NODE' AND type <> 'LOOKUP'"
    )

    assert indexes
    for index in indexes:
        for label in index["labelsOrTypes"]:
            assert set(index["properties"]) <= declared[label], index["name"]


def test_every_stored_property_is_declared(team, cypher):
    memory = team.agent.write("One.", entities=[{"name": "Ada", "type": "person"}])
    team.owner.promote(team.agent.update(memory, content="Two."), "RULE")
    declared = declarations()

    stored = cypher(
        "MATCH (n) WHERE $id IN [n.workspaceId, n.id] RETURN labels(n) AS labels, keys(n) AS keys",
        id=team.owner.workspace_id,
    )

    assert any(set(node["labels"]) == {"Entity", "Person"} for node in stored)
    for node in stored:
        [label] = declared.keys() & node["labels"]
        assert set(node["keys"]) <= declared[label], label


def test_the_declared_edges_are_those_of_a_filled_graph(team, cypher):
    owner = team.owner
    note = owner.write("Deploys take 10 minutes.", entities=[{"name": "Ada"}])
    owner.write("Deploys take 12 minutes, says Ada.")
    owner.write("Deploys take 15 minutes, says Ada.")
    owner.query("nearMatches", "totalCount")
    owner.change("memoryAddEvidence", id=note["id"], supports=True)
    owner.mutate("memoriesCite", citations=[{"memory": note["id"]}])
    owner.promote(owner.write("Ship on Mondays.", supersedes=note["id"]), "RULE")
    owner.mutate("entityCreate", input={"name": "Bo", "aliases": ["Bob"]})
    owner.mutate("factSave", input={"concept": {"keyword": "editor"}, "values": ["vim"]})
    turns = [{"speaker": "Bo", "text": text} for text in ("Hello.", "Goodbye.")]
    owner.mutate("conversationAppend", session="chat", turns=turns)
    for type in (*BUILT_IN_RELATIONS, "mentors"):
        ends = {"source": {"name": "Ada"}, "target": {"name": "Bo"}}
        owner.change("relationAdd", input={"type": type, **ends})

    edges = cypher(
        "MATCH (a)-[edge]->(b) WHERE $id IN [a.workspaceId, a.id] "
        "RETURN labels(a) AS source, type(edge) AS type, labels(b) AS target, keys(edge) AS keys",
        id=owner.workspace_id,
    )

    found, labels = {}, declarations().keys()
    for edge in edges:
        [source], [target] = labels & edge["source"], labels & edge["target"]
        found.setdefault((source, edge["type"], target), set()).update(edge["keys"])
    # Only a language model's verdict sets these.
    found["AgentMemory", "NEAR", "AgentMemory"] |= {"judgedAt", "outdates"}
    assert found == declared_edges()
