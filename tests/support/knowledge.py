"""Short ways for tests to build and read structured knowledge."""

from tests.support.api import MEMORY

ENTITY = "id version name type externalId aliases properties description priority"
MATCH = "source { name } type target { name } depth"


def reference(entity):
    """A name, a stored entity, or an `EntityInput` as it is."""
    if isinstance(entity, str):
        return {"name": entity}
    return {"id": entity["id"]} if "id" in entity else entity


def create(api, name, type=None, **fields):
    fields |= {"name": name, "type": type}
    return api.mutate("entityCreate", f"entity {{ {ENTITY} }}", input=fields)["entity"]


def update(api, entity, **fields):
    selection = f"entity {{ {ENTITY} }}"
    return api.mutate("entityUpdate", selection, id=entity["id"], input=fields)["entity"]


def merge(api, entity, into):
    selection = f"entity {{ {ENTITY} }}"
    return api.mutate("entityMerge", selection, id=entity["id"], into=into["id"])["entity"]


def find(api, name=None, **arguments):
    return api.query("entityFind", f"entity {{ {ENTITY} }}", name=name, **arguments)["entity"]


def entity_names(api, **filter):
    found = api.query("entities", "nodes { name }", filter=filter, first=500)
    return [entity["name"] for entity in found["nodes"]]


def add_fact(api, entity, content, **fields):
    fields |= {"entity": reference(entity), "content": content}
    return api.change("entityFactAdd", input=fields)


def add_event(api, entity, content, at, **fields):
    fields |= {"entity": reference(entity), "content": content, "occurredAt": at}
    return api.change("eventAdd", input=fields)


def relate(api, source, type, target, **fields):
    fields |= {"source": reference(source), "type": type, "target": reference(target)}
    return api.change("relationAdd", input=fields)


def graph(api, source=None, target=None, **arguments):
    """Each match as (source, type, target, depth). The ends are given by name."""
    ends = {"source": source, "target": target}
    arguments |= {end: find(api, name)["id"] for end, name in ends.items() if name}
    matches = api.query("graph", f"matches {{ {MATCH} }}", **arguments)["matches"]
    return [(m["source"]["name"], m["type"], m["target"]["name"], m["depth"]) for m in matches]


def save(api, keyword, *values, cardinality=None, description=None, subject=None, **fields):
    fields |= {
        "concept": {"keyword": keyword, "cardinality": cardinality, "description": description},
        "values": values,
        "subject": subject and reference(subject),
    }
    return api.mutate("factSave", f"memories {{ {MEMORY} }}", input=fields)["memories"]


def facts(api, **arguments):
    """Each fact as (concept, subject, values)."""
    found = api.query("facts", "concept { keyword } subject { name } values", **arguments)
    return [
        (fact["concept"]["keyword"], fact["subject"] and fact["subject"]["name"], fact["values"])
        for fact in found
    ]


def set_profile(api, user, fields, **more):
    selection = f"profile {{ fields }} memories {{ {MEMORY} }}"
    return api.mutate("profileUpdate", selection, input={"user": user, "fields": fields, **more})


def set_session(api, session, **parts):
    selection = f"memories {{ {MEMORY} }}"
    return api.mutate("sessionContextUpdate", selection, input={"session": session, **parts})


def set_state(api, key, value, **fields):
    fields |= {"key": key, "value": value}
    return api.mutate("stateSet", "entry { value version sensitive }", input=fields)["entry"]
