"""What an audit chain last recorded of each thing. It is kept on disk, so memory stays flat."""

from engram.domain.audit.chain import (
    ABANDONMENT,
    ALL_STATES_RECORDED,
    ERASURE,
    AuditRecord,
    Outcome,
)
from engram.domain.audit.states import POLICY_ID, State
from engram.formats.export.spool import scratch_database

_NOUNS = {"mem": "Memory", "ent": "Entity", "prn": "Member", "key": "Key"}


def name_of(id: str) -> str:
    return "The policy" if id == POLICY_ID else f"{_NOUNS.get(id[:3], 'Item')} {id}"


class RecordedStates:
    def __init__(self) -> None:
        self._table = scratch_database(
            "CREATE TABLE recorded (id PRIMARY KEY, commitment, digest, is_seen) WITHOUT ROWID"
        )
        self._has_all_states = False

    def follow(self, record: AuditRecord, *, is_seen: bool = False) -> None:
        if record.outcome is not Outcome.SUCCESS:
            return
        self._has_all_states |= record.format_version > 1 and record.action in ALL_STATES_RECORDED
        if record.action == ABANDONMENT:
            self._table.execute("DELETE FROM recorded")
        elif record.commitment and record.target_id:
            self._set(record.target_id, "commitment", record.commitment, is_seen)
        elif record.action == ERASURE and record.target_id:
            self._set(record.target_id, "commitment", None, is_seen)
        for id, digest in (record.states or {}).items():
            self._set(id, "digest", digest, is_seen)

    def problem_with(self, state: State) -> str | None:
        """It counts as seen from now on."""
        self._table.execute("UPDATE recorded SET is_seen = 1 WHERE id = ?", (state.id,))
        commitment, digest = self._get(state.id) or (None, None)
        is_checked = digest is not None or self._has_all_states
        is_same = commitment == state.commitment and (digest == state.digest or not is_checked)
        if is_same and state.is_consistent:
            return None
        return f"{name_of(state.id)} is not as the audit log last recorded it."

    def expects(self, id: str) -> bool:
        return self._get(id) is not None

    def take_unseen(self, limit: int, *, only_memories: bool = False) -> list[str]:
        query = "SELECT id FROM recorded WHERE NOT is_seen AND (commitment NOTNULL OR ?) LIMIT ?"
        rows = self._table.execute(query, (not only_memories, limit)).fetchall()
        self._table.executemany("UPDATE recorded SET is_seen = 1 WHERE id = ?", rows)
        return [id for (id,) in rows]

    def close(self) -> None:
        self._table.close()

    def _get(self, id: str) -> tuple[str | None, str | None] | None:
        query = "SELECT commitment, digest FROM recorded WHERE id = ?"
        row: tuple[str | None, str | None] | None = self._table.execute(query, (id,)).fetchone()
        return row

    def _set(self, id: str, column: str, value: str | None, is_seen: bool) -> None:
        """None says that it is gone."""
        if value is None:
            self._table.execute("DELETE FROM recorded WHERE id = ?", (id,))
        else:
            self._table.execute(
                f"INSERT INTO recorded (id, {column}, is_seen) VALUES (?, ?, ?) "
                f"ON CONFLICT (id) DO UPDATE SET {column} = excluded.{column}",
                (id, value, is_seen),
            )
