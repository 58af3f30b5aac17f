"""Writes the files that are derived from the code. A test fails when one is out of date."""

import inspect
import json
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path

from pydantic import SecretStr
from pydantic.fields import FieldInfo
from pydantic_settings import BaseSettings

from engram.api.graphql.schema import schema
from engram.formats.export.file_format import json_schema
from engram.local_neo4j import LocalNeo4jSettings
from engram.service.settings import Settings
from scripts import client_inputs, typescript_types

ROOT = Path(__file__).parents[1]
CONFIGURATION = ROOT / "docs" / "configuration.md"
TYPESCRIPT = ROOT / "clients" / "typescript" / "src" / "generated"
MARKER = "<!-- `make schema` writes the rest of this page from the settings' descriptions. -->"


def generated() -> dict[Path, str]:
    introduction = CONFIGURATION.read_text(encoding="utf-8").partition(MARKER)[0]
    groups = [*(group.type for group in fields(Settings)), LocalNeo4jSettings]
    tables = "".join(f"{line}\n" for group in groups for line in _table(group))
    return {
        ROOT / "schema" / "engram.graphql": schema.as_str() + "\n",
        ROOT / "schema" / "export-v2.schema.json": json.dumps(json_schema(), indent=2) + "\n",
        ROOT / "engram" / "client" / "inputs.py": client_inputs.module(schema.as_str()),
        TYPESCRIPT / "schema.ts": typescript_types.schema_module(schema.as_str()),
        TYPESCRIPT / "errors.ts": typescript_types.errors_module(),
        CONFIGURATION: f"{introduction}{MARKER}\n{tables}",
    }


def _table(group: type[BaseSettings]) -> Iterator[str]:
    heading, _, remark = inspect.getdoc(group).partition(". ")
    yield f"\n## {heading.removesuffix('.')}\n"
    if remark:
        yield f"{remark}\n"
    yield "| Variable | Default | Meaning |\n|---|---|---|"
    for name, setting in group.model_fields.items():
        variable = group.model_config["env_prefix"] + name.upper()
        yield f"| `{variable}` | {_default(setting)} | {setting.description} |"


def _default(setting: FieldInfo) -> str:
    value = setting.default
    if setting.default_factory or value in (None, "", (), SecretStr("")):
        return ""
    return f"`{str(value).lower() if isinstance(value, bool) else value}`"


if __name__ == "__main__":
    for file, text in generated().items():
        file.write_text(text, encoding="utf-8")
