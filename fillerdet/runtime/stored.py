"""The name and version that head each JSON format that we store."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fillerdet.core.errors import FillerdetError
from fillerdet.runtime.files import parsed_json, read_text, replacing


@dataclass(frozen=True)
class StoredFormat:
    kind: str
    version: int

    @property
    def header(self) -> dict[str, Any]:
        return {"format": f"fillerdet-{self.kind}", "version": self.version}

    def names(self, stored: Any) -> bool:
        return isinstance(stored, dict) and stored.get("format") == self.header["format"]

    def save(self, fields: dict[str, Any], path: Path) -> None:
        """Write a person's work, and return once it is on the disk."""
        with replacing(path) as file:
            file.write(json.dumps(self.header | fields, indent=1).encode())
            file.flush()
            os.fsync(file.fileno())

    @contextmanager
    def reading(self, path: Path) -> Iterator[dict[str, Any]]:
        """Yield a file's checked content.

        A missing or invalid field in the block becomes an error that names the file.
        """
        stored = parsed_json(read_text(path), path)
        if not self.names(stored):
            raise FillerdetError(f"{path}: not a fillerdet {self.kind}")
        try:
            if stored["version"] > self.version:
                raise FillerdetError(f"{path}: this {self.kind} needs a newer fillerdet")
            yield stored
        except KeyError as error:
            raise FillerdetError(f"{path}: not a whole {self.kind}, as the field {error} is missing") from error
        except (TypeError, ValueError, AttributeError, OverflowError, ZeroDivisionError) as error:
            raise FillerdetError(f"{path}: not a whole {self.kind} ({error})") from error


# The files of every saved model: a graph to run, weights to fine-tune from, and settings.
GRAPH_FILE, WEIGHTS_FILE, SETTINGS_FILE = "model.onnx", "weights.safetensors", "model.json"
