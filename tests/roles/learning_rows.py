from uuid import uuid4

from tests.roles.table import humans, reads, writes


def resolve(api, team):
    keep, other = (team.owner.write(f"Note {uuid4().hex}") for _ in range(2))
    api.change("nearMatchResolve", keep=keep["id"], other=other["id"], resolution="KEEP_BOTH")


def near_matches(api, team):
    api.get(team.owner.write("Read me."), "nearMatches { kind }")


def learn(api, team):
    turns = [{"speaker": "Ana", "text": "Hi"}]
    api.mutate("conversationLearn", input={"session": uuid4().hex, "turns": turns})


def compress(api, team):
    session = uuid4().hex
    team.owner.mutate("conversationAppend", session=session, turns=[{"speaker": "A", "text": "Hi"}])
    api.mutate("conversationCompress", input={"session": session})


ROWS = {
    "conversation.compress": writes("MEMBER", compress),
    "learning_job.get": reads("VIEWER", lambda api, _: api.query("learningJob", "id", id="job_0")),
    "conversation.learn": writes("MEMBER", learn),
    "memory.remember": writes("MEMBER", lambda api, _: api.change("memoryRemember", text="Hi")),
    "memory.context": reads("VIEWER", lambda api, _: api.query("context", "text", query="Hi")),
    "memory.near_matches": reads("VIEWER", near_matches),
    "near_match.list": reads("ADMIN", lambda api, _: api.query("nearMatches", "totalCount")),
    "near_match.resolve": humans("ADMIN", resolve),
    "memory.consolidate": writes("ADMIN", lambda api, _: api.mutate("consolidate", dryRun=True)),
}
