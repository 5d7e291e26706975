"""Writes the published JSON Schemas: `python -m veriharness.schemas FOLDER`."""

import json
import sys
from pathlib import Path

from veriharness.protocol.editor_schema import protocol_schema
from veriharness.registry import Registry
from veriharness.runs.result import Result


def write_schemas(folder: Path) -> None:
    schemas = {
        "protocol": protocol_schema(Registry()),
        "result": Result.model_json_schema(mode="serialization"),
    }
    for name, schema in schemas.items():
        (folder / f"{name}.schema.json").write_text(json.dumps(schema, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    write_schemas(Path(sys.argv[1]))
