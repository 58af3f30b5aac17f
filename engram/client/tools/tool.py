"""A tool's fields are its arguments, and its docstring is what the model reads about it."""

from typing import ClassVar

import msgspec

from engram.client.api import Api
from engram.client.results import Policy
from engram.client.transport.wire import Json


def described(text: str) -> msgspec.Meta:
    return msgspec.Meta(description=text)


class Tool(msgspec.Struct, forbid_unknown_fields=True):
    tool_name: ClassVar[str]
    read_only: ClassVar[bool] = False

    async def run(self, api: Api) -> str:
        raise NotImplementedError

    @classmethod
    def is_on(cls, policy: Policy) -> bool:
        return True

    @classmethod
    def tool_description(cls) -> str:
        return " ".join(str(cls.__doc__).split())

    @classmethod
    def parameters(cls) -> Json:
        [schema] = msgspec.json.schema_components([cls])[1].values()
        return {key: value for key, value in schema.items() if key not in ("title", "description")}
