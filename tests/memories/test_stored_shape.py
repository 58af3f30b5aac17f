"""The neomodel declarations, the migrations and what is really stored must agree."""

from engram.store.mapping import Node


def declarations(parent=Node):
    found = {}
    for node in parent.__subclasses__():
        found[node.__name__] = {p.db_property for p in node.defined_properties().values()}
        found |= declarations(node)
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

    nodes = cypher(
        "MATCH (n) WHERE $id IN [n.workspaceId, n.id] RETURN labels(n) AS labels, keys(n) AS keys",
        id=team.owner.workspace_id,
    )

    assert any(set(node["labels"]) == {"Entity", "Person"} for node in nodes)
    for node in nodes:
        [label] = declared.keys() & node["labels"]
        assert set(node["keys"]) <= declared[label], label
