"""The executor's shortcut must answer just as the library's own way does."""

import enum

import pytest
import strawberry

from engram.api.graphql.executor import Executor


@strawberry.enum
class Size(enum.Enum):
    SMALL = "small"


@strawberry.type
class Box:
    label: str
    size: Size = Size.SMALL
    count: int | None = None
    tags: list[str] = strawberry.field(default_factory=list)
    gaps: list[str | None] = strawberry.field(default_factory=lambda: ["a", None])
    lid: "Box | None" = None
    inner: list["Box"] = strawberry.field(default_factory=list)

    @strawberry.field
    def loud(self) -> str:
        return self.label.upper()


BOXES = {
    "whole": Box(label="a", count=2, tags=["x"], lid=Box(label="b"), inner=[Box(label="c")] * 2),
    "a null where none may be": Box(label="a", lid=Box(label=None), inner=[Box(label="c")]),
    "a null in a list": Box(label="a", lid=Box(label="b", tags=[None], inner=[None])),
    "a number too large": Box(label="a", inner=[Box(label="b"), Box(label="c", count=2**40)]),
}


@strawberry.type
class Query:
    @strawberry.field
    def box(self, name: str) -> Box | None:
        return BOXES[name]


@pytest.mark.parametrize("name", BOXES)
@pytest.mark.parametrize(
    "selection",
    [
        "label lid { label tags inner { label } lid { label } } inner { size count label }",
        "inner { loud count } lid { __typename gaps label }",
        "one: inner { x: label } two: inner { x: count } one: inner { size }",
        "lid { ...Both } inner { ...Both label @skip(if: $yes) count @include(if: $yes) }",
    ],
)
def test_data_and_errors_are_the_same(name, selection):
    both = "fragment Both on Box { tags ... on Box { size } }" * ("Both" in selection)
    declared = ", $yes: Boolean = true" * ("$yes" in selection)
    document = f"query ($name: String!{declared}) {{ box(name: $name) {{ {selection} }} }} {both}"

    def answer(**options):
        result = strawberry.Schema(Query, **options).execute_sync(document, {"name": name})
        assert result.data is not None
        return repr(result.data), [error.formatted for error in result.errors or ()]

    assert answer(execution_context_class=Executor) == answer()
