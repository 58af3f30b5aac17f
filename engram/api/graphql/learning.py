"""Learning from free text and from conversations."""

from engram.api.graphql.context import Info
from engram.api.graphql.declarations import given, mutation, object_type
from engram.api.graphql.memory_inputs import ScopeInput
from engram.api.graphql.memory_types import MemoryPayload
from engram.service import remembering


@object_type
class Mutation:
    @mutation
    async def memory_remember(
        self,
        info: Info,
        text: str,
        scope: ScopeInput | None = None,
        propose: bool = False,
        idempotency_key: str | None = None,
    ) -> MemoryPayload:
        """Write a memory from free text, such as "Remember that we bill through Stripe". Its kind,
        weight and class are inferred, and the class is never FACT."""
        remembered = await remembering.remember(
            info.context.caller, text, given(scope), propose, idempotency_key
        )
        payload = MemoryPayload.of(remembered)
        payload.inferred_by, payload.warning = remembered.inferred_by, remembered.warning
        return payload
