"""Past a limit a request is refused with a reason. Real use stays well below."""

import pytest
from graphql import get_introspection_query
from websockets.exceptions import ConnectionClosed

from engram.api.graphql import documents
from engram.api.graphql.schema import schema
from engram.domain import limits
from tests.support.api import MEMORY, refused
from tests.support.oversized import TOO_MUCH, aliased
from tests.support.sockets import FOLLOW, socket_of

WHO = "{ viewer { principal { id } } }"
JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="module")
def owner(server):
    return server.new_team().owner


@pytest.mark.parametrize("reason", TOO_MUCH)
def test_a_document_past_a_limit_is_refused_over_http_and_websocket(owner, reason):
    with refused("LIMIT_EXCEEDED") as caught:
        owner.run(TOO_MUCH[reason])
    assert reason in caught.value.message

    with socket_of(owner) as socket:
        socket.start(TOO_MUCH[reason])
        assert socket.error() == "LIMIT_EXCEEDED"


@pytest.mark.parametrize("declared, variables", [("Int", {"n": 500}), ("Int = 500", {})])
def test_a_page_size_costs_the_same_in_a_variable(owner, declared, variables):
    pages = aliased(30, "memories(first: $n) { nodes { id } }")
    with refused("LIMIT_EXCEEDED"):
        owner.run(f"query ($n: {declared}) {pages}", **variables)


def test_lists_that_multiply_are_stopped_while_they_run(team):
    memory = team.owner.write("Draft 0.")
    for number in range(1, 16):
        team.owner.update(memory, content=f"Draft {number}.")

    with refused("LIMIT_EXCEEDED") as caught:
        team.owner.get(memory, "revisions { memory { " * 4 + "id" + " } }" * 4)
    assert "nested objects" in caught.value.message


def test_the_lists_of_a_picture_count_as_nested_objects(team, monkeypatch):
    pictures = "nodes { picture { facts { id } } }"
    team.owner.write_many([{"content": f"No. {n}", "entities": [{"name": "A"}]} for n in range(3)])
    monkeypatch.setattr(limits, "NESTED_OBJECTS", 3)
    team.owner.query("entities", pictures)

    monkeypatch.setattr(limits, "NESTED_OBJECTS", 2)
    with refused("LIMIT_EXCEEDED"):
        team.owner.query("entities", pictures)


def test_a_full_batch_and_a_full_page_with_nested_fields_pass(team):
    batch = [{"content": f"Pallet {n}.", "tags": list("abcdefgh")} for n in range(limits.BATCH)]
    assert not any(result["userErrors"] for result in team.owner.write_many(batch))

    history = f"""revisions {{ memory {{ {MEMORY} }} }} supersedes {{ {MEMORY} }}
        promotions {{ at by {{ name }} }} evidence {{ at note }} citations {{ at note }}"""
    page = team.owner.query("memories", f"nodes {{ {MEMORY} {history} }}", first=limits.PAGE)
    assert len(page["nodes"]) == limits.PAGE


def test_a_huge_batch_is_refused_before_its_items_are_read(owner):
    with refused("LIMIT_EXCEEDED"):
        owner.write_many([{"content": "x"}] * 50_000)


def test_the_schema_can_be_asked_for_without_a_key_but_not_many_times_at_once(server):
    query = get_introspection_query(input_value_deprecation=True, directive_is_repeatable=True)
    assert "errors" not in server.http.post("/graphql", json={"query": query}).json()

    fragments = query[query.index("fragment FullType") :]
    many = aliased(8, "__schema { types { ...FullType } }") + fragments
    [error] = server.http.post("/graphql", json={"query": many}).json()["errors"]
    assert error["extensions"]["code"] == "LIMIT_EXCEEDED"


def test_a_long_request_without_a_key_is_not_read(server):
    padded = "{ __typename }" + " " * limits.ANONYMOUS_BODY_BYTES
    assert server.http.post("/graphql", json={"query": padded}).status_code == 401


@pytest.mark.parametrize("chunked", [False, True])
def test_a_long_sign_in_form_is_not_read(server, chunked):
    body = b"key=" + b"x" * limits.ANONYMOUS_BODY_BYTES
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    response = server.http.post(
        "/login", content=iter([body]) if chunked else body, headers=headers
    )
    assert response.status_code == (400 if chunked else 413)


@pytest.mark.parametrize("path", ["/graphql", "/mcp"])
@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_past_the_limit_is_refused(owner, path, chunked):
    body = b" " * (limits.BODY_BYTES + 1)
    accept = {"Accept": "application/json, text/event-stream"}
    headers = {"Authorization": f"Bearer {owner.key}", **JSON, **accept}
    response = owner.http.post(path, content=iter([body]) if chunked else body, headers=headers)
    assert response.status_code == 413


@pytest.mark.parametrize(
    "body, code",
    [
        (b"\xff{", "INVALID_INPUT"),
        (b"null", "INVALID_INPUT"),
        (b"[]", "INVALID_INPUT"),
        (b"{}", "INVALID_INPUT"),
        (b'{"query": 1}', "INVALID_INPUT"),
        (b'{"query": "{"}', "INVALID_INPUT"),
        (b'{"query": "{ __typename }", "operationName": ["x"]}', "INVALID_INPUT"),
        (
            b'{"query": "query ($n: Int) { memories(first: $n) { totalCount } }", '
            b'"variables": {"n": NaN}}',
            "INVALID_INPUT",
        ),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_malformed_body_gets_a_coded_error(owner, body, code):
    headers = {"Authorization": f"Bearer {owner.key}", **JSON}
    [error] = owner.http.post("/graphql", content=body, headers=headers).json()["errors"]
    assert error["extensions"]["code"] == code


@pytest.mark.parametrize(
    "route", ["POST /graphql", "POST /api/import", "PUT /api/memory/agents/Owner/kv/k"]
)
@pytest.mark.parametrize(
    "body",
    [b"[" * 100_000, b"[" + b"[]," * (limits.JSON_MARKS // 2), b"[" + b"1," * limits.JSON_MARKS],
    ids=["deep", "lists", "numbers"],
)
def test_json_that_would_fill_the_memory_is_refused_on_every_route(owner, route, body):
    headers = {"Authorization": f"Bearer {owner.key}", **JSON}
    response = owner.http.request(*route.split(), content=body, headers=headers)
    assert (response.status_code, "LIMIT_EXCEEDED" in response.text) == (413, True)


def test_a_socket_is_closed_after_a_message_past_the_limit(owner):
    with socket_of(owner) as socket, pytest.raises(ConnectionClosed, match="1009"):
        socket.start(" " * limits.SOCKET_MESSAGE_BYTES)
        socket.receive()


def test_a_socket_runs_only_so_many_operations_at_once(owner):
    with socket_of(owner) as socket:
        for number in range(limits.SOCKET_OPERATIONS + 1):
            socket.start(FOLLOW, id=str(number))
        refusal = socket.receive()
    assert (refusal["type"], refusal["id"]) == ("error", str(limits.SOCKET_OPERATIONS))


def test_remembered_documents_are_bounded_by_their_size():
    for number in range(40):
        documents.read(schema._schema, f"query Q{number} {WHO}" + " " * 20_000)

    remembered = sum(len(document.text) for document in documents.read.cache.values())
    assert 0 < remembered <= documents.CACHED_CHARS
