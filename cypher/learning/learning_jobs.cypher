// name: get
MATCH (job:LearningJob {workspaceId: $workspace, id: $id})
RETURN job {.*},
       job.status = 'WAITING' AND job.leaseHolder IS NOT NULL AND job.leaseUntil > $now AS isRunning

// name: save
MERGE (job:LearningJob {workspaceId: $workspace, id: $properties.id})
SET job = $properties

// name: due
// The oldest first, and a conversation's jobs one after the other.
MATCH (job:LearningJob {status: 'WAITING'})
WITH job ORDER BY job.createdAt
WITH job.workspaceId AS workspaceId, job.session AS session, job.users AS users,
     head(collect(job)) AS job
FILTER job.leaseUntil IS NULL OR job.leaseUntil <= $now
MATCH (workspace:Workspace {id: workspaceId})
WHERE workspace.deletedAt IS NULL AND workspace.isRestoring IS NULL
RETURN workspaceId, job.id AS id
ORDER BY job.createdAt LIMIT $limit

// name: delete_finished
MATCH (job:LearningJob) WHERE job.finishedAt < $before
CALL (job) { DELETE job } IN TRANSACTIONS OF 1000 ROWS

// name: leased
MATCH (leased:LearningJob {workspaceId: $workspace, id: $id})

// name: begin_attempt
{{ leases.held }}
FILTER leased.status = 'WAITING'
SET leased.attempts = leased.attempts + 1
RETURN leased {.*} AS job

// name: record
{{ leases.held }}
FILTER leased.status = 'WAITING'
SET leased += $properties
RETURN true AS recorded
