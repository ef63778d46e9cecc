import json
import random

import pytest

import truewhite
from tests.helpers import dng
from truewhite.correction.decide import as_decided
from truewhite.storage import decisions
from truewhite.storage.decisions import CHOICES, Decision, Entry, read_entries, write_entries

VERSION_1 = """{"version": 1, "photos": [
{"name": "a.dng", "content": "0123", "taken": 1780272000.5, "decision": {"choice": "grey",
 "light": [0.7, 1.0, 0.5], "mixing": [], "strength": 0.8, "warmth": 20.0, "tint": -5.0, "same_as": null}}
]}"""


def test_version_1_keeps_its_meaning(tmp_path):
    (path := tmp_path / "d.json").write_text(VERSION_1)
    [entry] = read_entries(path)
    assert entry == Entry("a.dng", "0123", 1780272000.5, Decision("grey", (0.7, 1, 0.5), (), 0.8, 20, -5))
    photo = truewhite.read(dng(tmp_path / "a.dng"))
    assert as_decided(entry.decision, photo.info).light == pytest.approx((0.62167, 1, 0.56659), abs=1e-4)


def test_any_entries_come_back_exactly(tmp_path):
    rng = random.Random(0)

    def entry():
        light, mixing = (tuple(rng.uniform(0.01, 5) for _ in range(n)) for n in (3, rng.choice([0, 12])))
        decision = Decision(
            rng.choice(CHOICES), light, mixing, rng.random(), rng.uniform(-200, 200), rng.uniform(-9, 9)
        )
        name = "".join(rng.choices('a"\n\\é\udcff<,', k=8))
        return Entry(
            name, rng.randbytes(12).hex(), rng.choice([None, rng.random()]), rng.choice([None, decision])
        )

    entries = {entry() for _ in range(200)}
    write_entries(tmp_path / "d.json", entries)
    assert set(read_entries(tmp_path / "d.json")) == entries


def test_a_damaged_file_is_named(tmp_path):
    path = tmp_path / "d.json"
    texts = ["", "[]", "[" * 10**5, *(VERSION_1[:length] for length in range(1, len(VERSION_1), 17))]
    for value in ("x", [[]], {"a": 1}, float("nan"), 10**400):
        for name in ("choice", "light", "mixing", "strength", "warmth", "tint"):
            stored = json.loads(VERSION_1)
            stored["photos"][0]["decision"][name] = value
            texts.append(json.dumps(stored))
    for text in texts:
        path.write_text(text)
        with pytest.raises(truewhite.TruewhiteError, match=r"d\.json is damaged"):
            read_entries(path)


def test_a_later_or_huge_file_is_refused(tmp_path, monkeypatch):
    (path := tmp_path / "d.json").write_text('{"version": 2}')
    with pytest.raises(truewhite.TruewhiteError, match="later version"):
        read_entries(path)
    monkeypatch.setattr(decisions, "MAX_SIZE", 5)
    with pytest.raises(truewhite.TruewhiteError, match="over the limit"):
        read_entries(path)
