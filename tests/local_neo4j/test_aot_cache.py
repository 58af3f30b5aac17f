"""A real build takes minutes, so `benchmarks.starts` does that. Here are the ways to do without."""

import os

import pytest

from engram.domain.errors import SetupError
from engram.local_neo4j import LocalNeo4jSettings, aot_build, build_aot_cache, has_aot_cache
from engram.local_neo4j.aot_cache import AotCache, build_folder


@pytest.fixture
def settings(tmp_path):
    return LocalNeo4jSettings(cache_dir=tmp_path)


@pytest.fixture
def jar(tmp_path):
    (tmp_path / "a.jar").touch()
    return tmp_path / "a.jar"


def built(settings, jar, *flags):
    cache = AotCache(settings, [jar], *flags)
    with build_folder(settings) as folder:
        folder.mkdir()
        (folder / "new.aot").touch()
        assert cache.flags == ()
        cache.replace_with(folder / "new.aot")
    return cache


def test_it_is_used_only_with_the_jars_and_flags_that_it_was_built_with(settings, jar):
    assert built(settings, jar, "-Xa").flags == AotCache(settings, [jar], "-Xa").flags != ()
    assert AotCache(settings, [jar], "-Xb").flags == ()
    assert AotCache(settings.model_copy(update={"aot_cache": "off"}), [jar], "-Xa").flags == ()
    os.utime(jar, (1, 1))
    assert AotCache(settings, [jar], "-Xa").flags == ()


def test_only_the_two_newest_are_kept(settings, jar):
    caches = []
    for age in range(3):
        caches.append(built(settings, jar, f"-X{age}"))
        os.utime(caches[-1].file, (age, age))

    assert [cache.file.exists() for cache in caches] == [False, True, True]


def test_one_process_builds_at_a_time_and_clears_away_a_killed_build(settings):
    (settings.aot_folder / "build").mkdir(parents=True)
    (settings.aot_folder / "build" / "half.aot").touch()

    with build_folder(settings) as folder:
        assert not folder.exists()
        with pytest.raises(TimeoutError):
            build_aot_cache(settings, print)
    assert not has_aot_cache(settings)


@pytest.mark.parametrize("lacking", ["BYTES_OF_DISK", "BYTES_OF_MEMORY"])
def test_no_build_begins_without_room_for_it(settings, monkeypatch, lacking):
    monkeypatch.setattr(aot_build, lacking, 10**18)
    with pytest.raises(SetupError, match=r"It needs .* GB"):
        build_aot_cache(settings, print)
