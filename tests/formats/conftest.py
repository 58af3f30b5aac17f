from dataclasses import dataclass
from itertools import count
from pathlib import Path

import pytest

from engram.formats import reading
from engram.formats.records import Found, Problem, Remark
from engram.formats.source import ReadOptions


@dataclass
class Reading:
    items: list

    @property
    def records(self):
        return [item.record for item in self.items if isinstance(item, Found)]

    @property
    def contents(self):
        return [record.content for record in self.of("memory")]

    @property
    def texts(self):
        """As an agent reads them."""
        return [": ".join(filter(None, (r.title, r.content))) for r in self.of("memory")]

    @property
    def places(self):
        return [str(item.place) for item in self.items if isinstance(item, Found)]

    @property
    def remarks(self):
        return [item.message for item in self.items if isinstance(item, Remark)]

    @property
    def problems(self):
        return [(item.place.line, item.message) for item in self.items if isinstance(item, Problem)]

    def of(self, kind):
        return [record for record in self.records if record.record == kind]


@pytest.fixture(scope="session")
def samples():
    return Path(__file__).parents[1] / "data" / "samples"


@pytest.fixture(scope="session")
def read():
    def read(path, format=None, **options):
        return Reading(list(reading.survey(path, ReadOptions(**options), format).items()))

    return read


@pytest.fixture(scope="session")
def read_text(read, tmp_path_factory):
    """Save text or bytes under a name, and read that file."""
    folder, numbers = tmp_path_factory.mktemp("files"), count()

    def read_text(name, text, format=None, **options):
        path = folder / str(next(numbers)) / name
        path.parent.mkdir(parents=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read(path, format, **options)

    return read_text
