"""A tool's fields are its arguments, and its docstring is what the model reads about it."""

from collections.abc import Set
from dataclasses import dataclass
from typing import ClassVar, Literal, get_args

import msgspec

from engram.client.api import Api
from engram.client.results import Policy
from engram.client.transport.wire import Json
from engram.domain.errors import InvalidInput

ToolSet = Literal["all", "coding"]


@dataclass(frozen=True)
class ToolOptions:
    """What a tool server was started with. A model can change none of it."""

    tools: ToolSet = "all"
    product: str | None = None
    """The name of a PRODUCT scope, such as a repository's, that the tools read and write."""
    user: str | None = None
    """The end user to whom the caller is narrowed. It fills in each tool's `user`."""

    def __post_init__(self) -> None:
        if self.tools not in get_args(ToolSet):
            choices = " or ".join(get_args(ToolSet))
            raise InvalidInput(f"tools: must be {choices}", field="tools")
        for name, value in {"product": self.product, "user": self.user}.items():
            if value is not None and not value.strip():
                raise InvalidInput(f"{name}: must not be empty", field=name)

    @property
    def refused_arguments(self) -> frozenset[str]:
        """Those that would not mean here what a model takes them for."""
        if self.user is not None:
            return frozenset({"user", "shared"})
        return frozenset(() if self.product else ("shared",))

    @property
    def unlisted_arguments(self) -> frozenset[str]:
        """The refused ones, and those that are accepted but seldom of use here."""
        seldom = ("user", "session", "kind", "tags") if self.tools == "coding" else ()
        return self.refused_arguments.union(seldom)


def described(text: str) -> msgspec.Meta:
    return msgspec.Meta(description=text)


class Tool(msgspec.Struct, forbid_unknown_fields=True):
    tool_name: ClassVar[str]
    read_only: ClassVar[bool] = False
    destructive: ClassVar[bool] = False
    """It can replace or clear what is stored."""
    cleared_when_empty: ClassVar[Set[str]] = frozenset()
    """For any other optional argument, an empty text means that it was not given."""

    async def run(self, api: Api, options: ToolOptions) -> str:
        raise NotImplementedError

    @classmethod
    def is_on(cls, policy: Policy) -> bool:
        return True

    @classmethod
    def tool_description(cls) -> str:
        return " ".join(str(cls.__doc__).split())

    @classmethod
    def parameters(cls, without: Set[str] = frozenset()) -> Json:
        [schema] = msgspec.json.schema_components([cls])[1].values()
        properties = schema["properties"].items()
        return {
            "type": "object",
            "properties": {name: _plain(it) for name, it in properties if name not in without},
            "required": [name for name in schema["required"] if name not in without],
        }


def _plain(parameter: Json) -> Json:
    """One `type`, with no union and no default. Gemini refuses an enum that has no type."""
    union = parameter.get("anyOf", [{}])
    [value] = (choice for choice in union if choice.get("type") != "null")
    merged = {"type": "string"} | value | parameter
    return {key: it for key, it in merged.items() if key not in ("anyOf", "default")}
