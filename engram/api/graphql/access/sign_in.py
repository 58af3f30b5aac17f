"""Links that sign in to the console."""

from engram.api.graphql.declarations import Payload, mutation, object_type, result
from engram.api.graphql.request_context import Info
from engram.service.access import sign_in


@object_type
class SignInLinkPayload(Payload):
    """A link that signs its first visitor in to the console."""

    path: str | None = result("Put it after the server's address. It works once, within an hour.")


@object_type
class Mutation:
    @mutation
    async def sign_in_link_create(self, info: Info) -> SignInLinkPayload:
        """Create a link that signs in to the console as you. For humans."""
        return SignInLinkPayload(path=await sign_in.new_link(info.context.caller))
