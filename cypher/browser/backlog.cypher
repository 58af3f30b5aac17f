// The proposals that wait for review, oldest first, and what each would change.
CYPHER 25
LET workspace = 'Demo'
MATCH (w:Workspace WHERE w.id = workspace OR w.name STARTS WITH workspace)
MATCH (proposal:AgentMemory {workspaceId: w.id, status: 'PROPOSED'})
OPTIONAL MATCH (target:AgentMemory {workspaceId: w.id, id: proposal.proposalTargetId})
RETURN proposal.content AS content, proposal.createdByName AS author,
       proposal.proposalReason AS heldBecause, target.content AS wouldChange
ORDER BY proposal.createdAt LIMIT 100
