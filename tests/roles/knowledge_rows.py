from uuid import uuid4

from tests.roles.table import humans, reads, writes
from tests.support import knowledge


def new_entity(team):
    return knowledge.create(team.owner, uuid4().hex)


def query(field, selection, **arguments):
    return reads("VIEWER", lambda api, team: api.query(field, selection, **arguments))


def write(action, *arguments, **named):
    return writes("MEMBER", lambda api, team: action(api, *arguments, **named))


def mutate(field, **arguments):
    return writes("MEMBER", lambda api, team: api.mutate(field, **arguments))


ROWS = {
    "entity.get": query("entity", "id", id="ent_1"),
    "entity.find": query("entityFind", "entity { id }", name="Acme"),
    "entity.list": query("entities", "nodes { id }"),
    "entity.count": query("entities", "totalCount"),
    "entity.picture": reads(
        "VIEWER",
        lambda api, team: api.query("entity", "picture { truncated }", id=new_entity(team)["id"]),
    ),
    "entity.create": write(knowledge.create, "Acme"),
    "entity.update": writes(
        "MEMBER", lambda api, team: knowledge.update(api, new_entity(team), priority=1)
    ),
    "entity.merge": humans(
        "ADMIN", lambda api, team: knowledge.merge(api, new_entity(team), new_entity(team))
    ),
    "entity.possible_duplicates": reads(
        "ADMIN", lambda api, team: api.query("entityDuplicates", "id", id=new_entity(team)["id"])
    ),
    "entity.link_mentions": humans(
        "ADMIN", lambda api, team: api.mutate("entityLinkMentions", id=new_entity(team)["id"])
    ),
    "entity.erase": humans(
        "ADMIN", lambda api, team: api.mutate("entityErase", id=new_entity(team)["id"])
    ),
    "entity.add_fact": write(knowledge.add_fact, "Acme", "Pays late."),
    "event.add": write(knowledge.add_event, "Acme", "Paid.", "2026-01-01T00:00:00Z"),
    "relation.add": write(knowledge.relate, "Acme", "uses", "Loom"),
    "graph.traverse": query("graph", "truncated"),
    "fact.save": write(knowledge.save, "region", "eu-west-1"),
    "fact.load": query("facts", "values"),
    "concept.save": mutate("conceptSave", input={"keyword": "region"}),
    "concept.list": query("concepts", "keyword"),
    "profile.get": query("profile", "fields", user="u"),
    "profile.update": write(knowledge.set_profile, "u", {"city": "Oslo"}),
    "session_context.get": query("sessionContext", "goal", session="s"),
    "session_context.update": write(knowledge.set_session, "s", goal="Migrate"),
    "state.get": query("stateEntry", "value", key="k"),
    "state.list": query("stateEntries", "nodes { key }"),
    "state.set": write(knowledge.set_state, "k", 1),
    "state.delete": mutate("stateDelete", key="k"),
}
