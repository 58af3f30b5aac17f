from datetime import UTC, datetime

from hypothesis import given, settings
from hypothesis import strategies as st

from engram.domain.audit.chain import (
    EMPTY_CHAIN,
    AuditEntry,
    AuditRecord,
    ChainChecker,
    Outcome,
    extend,
)

seeded = settings(derandomize=True, max_examples=100, deadline=None)
entries = st.builds(
    AuditEntry,
    at=st.datetimes(datetime(2020, 1, 1), datetime(2040, 1, 1), timezones=st.just(UTC)),  # noqa: DTZ001
    action=st.sampled_from(["memory.write", "key.revoke"]),
    outcome=st.sampled_from(Outcome),
    actor_id=st.text(min_size=1, max_size=5),
    v=st.just(1),
)
values = st.sampled_from(["ADMIN", True, 30, 30.0, 0.55, ["ADD_FACT"], None])
entries |= st.builds(
    lambda entry, **more: entry.replace(format_version=2, **more),
    entries,
    narrowed=st.booleans(),
    details=st.none() | st.dictionaries(st.sampled_from(["from", "to"]), values, min_size=1),
)
chains = st.lists(entries, min_size=2, max_size=8).map(lambda some: extend(EMPTY_CHAIN, some))


def is_intact(records, checkpoint):
    checker = ChainChecker(checkpoint)
    for record in records:
        checker.add(record)
    return checker.result().intact


@seeded
@given(chains)
def test_a_chain_verifies_from_its_bodies_and_hashes_alone(chain):
    reread = [AuditRecord.from_body(record.body, record.hash) for record in chain]

    assert reread == chain
    assert is_intact(reread, chain[-1].checkpoint)


@seeded
@given(chains, st.data())
def test_any_loss_change_or_reordering_is_caught(chain, data):
    at = data.draw(st.integers(0, len(chain) - 1))
    before, record, after = chain[:at], chain[at], chain[at + 1 :]
    forged = record.replace(actor_id=record.actor_id + "x")
    head = chain[-1].checkpoint

    assert not is_intact(before + after, head)
    assert not is_intact([*before, forged, *after], head)
    assert not is_intact([*before, record.replace(narrowed=not record.narrowed), *after], head)
    assert not is_intact([*before, record.replace(details={"role": "OWNER"}), *after], head)
    assert not is_intact(chain[::-1], head)


@seeded
@given(st.lists(entries, min_size=1, max_size=8))
def test_only_a_checkpoint_catches_a_chain_that_was_hashed_anew(some):
    forged = extend(EMPTY_CHAIN, [some[0].replace(action="forged"), *some[1:]])

    assert is_intact(forged, EMPTY_CHAIN)
    assert not is_intact(forged, extend(EMPTY_CHAIN, some)[-1].checkpoint)
