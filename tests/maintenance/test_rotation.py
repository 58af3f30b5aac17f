import base64

import pytest

SEALED = "MATCH (n) WHERE n.sealed IS NOT NULL RETURN n.sealed AS sealed ORDER BY sealed"
CODE = "The vault code is 4712."
OTHER_KEY = base64.b64encode(bytes(32)).decode()


@pytest.fixture
def owner(installation, use_remote_model):
    use_remote_model("tiny")
    with installation.serving() as owner:
        yield owner


@pytest.fixture
def secret(owner):
    return owner.update(owner.write("The vault code is 4711.", sensitive=True), content=CODE)


def test_after_a_rotation_the_old_key_is_not_needed(installation, engram, owner, secret):
    keys = installation.data_dir / "encryption.keys"
    old = keys.read_text().strip()
    owner.mutate("stateSet", input={"key": "token", "value": "abc", "sensitive": True})

    assert "newest key: 3." in engram("encryption", "rotate").out

    new, kept = keys.read_text().split()
    assert kept == old
    keys.write_text(new)
    assert owner.get(secret, "content version revisions { memory { content } }") == {
        "content": CODE,
        "version": 2,
        "revisions": [{"memory": {"content": "The vault code is 4711."}}],
    }
    assert owner.query("stateEntry", "value", key="token") == {"value": "abc"}
    assert owner.write(CODE, sensitive=True)["id"] == secret["id"]
    assert owner.verify()["intact"]
    assert len(owner.audit(action="encryption.rotate")) == 1


def test_with_keys_in_the_environment_values_move_to_the_first(
    installation, engram, owner, secret, monkeypatch
):
    keys = installation.data_dir / "encryption.keys"
    monkeypatch.setenv("ENGRAM_ENCRYPTION_KEYS", f"{OTHER_KEY},{keys.read_text()}")
    assert "newest key: 2." in engram("encryption", "rotate").out
    assert "newest key: 0." in engram("encryption", "rotate").out
    keys.write_text(OTHER_KEY)
    assert owner.get(secret)["content"] == CODE


def test_a_wrong_key_is_refused_and_damages_nothing(installation, engram, secret):
    keys = installation.data_dir / "encryption.keys"
    keys.write_text(OTHER_KEY)
    before = installation.cypher(SEALED)

    refusal = engram("encryption", "rotate")

    assert (refusal.code, "which this server doesn't have" in refusal.err) == (1, True)
    assert (installation.cypher(SEALED), keys.read_text()) == (before, OTHER_KEY)
