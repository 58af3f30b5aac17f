import pytest
from graphql import build_schema

from engram.api.graphql.schema import schema
from scripts.generate import generated


@pytest.mark.parametrize(
    ("file", "text"), generated().items(), ids=lambda v: getattr(v, "name", "")
)
def test_a_generated_file_is_current(file, text):
    assert file.read_text(encoding="utf-8") == text, "Run `make schema`."


def test_every_type_and_field_has_a_description():
    types = build_schema(schema.as_str()).type_map
    roots = ("Query", "Mutation", "Subscription")

    undescribed = [name for name, each in types.items() if not (each.description or name in roots)]
    undescribed += [
        f"{name}.{field_name}"
        for name, each in types.items()
        if not name.startswith("__")
        for field_name, field in getattr(each, "fields", {}).items()
        if not field.description
    ]

    assert undescribed == []


def test_every_mutation_returns_user_errors():
    mutations = build_schema(schema.as_str()).mutation_type.fields

    assert [
        name for name, m in mutations.items() if "userErrors" not in m.type.of_type.fields
    ] == []


def test_a_callers_mistake_is_in_the_payload_and_a_denial_is_not(team):
    document = (
        'mutation { memoryWrite(input: {content: ""}) { memory { id } userErrors { code } } }'
    )

    assert team.member.post(document).json() == {
        "data": {"memoryWrite": {"memory": None, "userErrors": [{"code": "INVALID_INPUT"}]}}
    }
    [denial] = team.viewer.post(document).json()["errors"]
    assert denial["extensions"] == {"code": "FORBIDDEN", "retryable": False}


@pytest.mark.parametrize(
    ("document", "variables", "named"),
    [
        ("{ nonsense }", {}, "nonsense"),
        ("{ viewer {", {}, "Syntax"),
        ("query ($f: MemoryFilter) { memories(filter: $f) { totalCount } }", {"f": {"x": 1}}, "x"),
        ('{ memories(filter: {createdAfter: "soon"}) { totalCount } }', {}, "soon"),
        ("query ($n: Int) { memories(first: $n) { totalCount } }", {"n": 2**40}, "$n"),
    ],
)
def test_a_malformed_request_gets_a_code_and_names_its_fault(team, document, variables, named):
    error = team.owner.post(document, **variables).json()["errors"][0]

    assert error["extensions"]["code"] == "INVALID_INPUT"
    assert named in error["message"]
