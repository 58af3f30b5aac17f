from tests.roles.table import writes

TURNS = [{"speaker": "Ana", "text": "Hello."}]

ROWS = {
    "conversation.append": writes(
        "MEMBER", lambda api, team: api.mutate("conversationAppend", session=api.id, turns=TURNS)
    ),
}
