// name: add_recalls
UNWIND $rows AS row
MERGE (tally:DailyRecalls {workspaceId: $workspace, day: row.day, principalId: row.principalId})
SET tally.recalls = coalesce(tally.recalls, 0) + row.recalls,
    tally.unanswered = coalesce(tally.unanswered, 0) + row.unanswered

// name: recalls
MATCH (tally:DailyRecalls)
WHERE tally.workspaceId = $workspace AND tally.day >= $firstDay AND tally.principalId IS NOT NULL
RETURN collect([tally.day, tally.principalId, tally.recalls, tally.unanswered]) AS tallies

// name: writes
{{ listing.any_memory }}
  AND m.status IN $statuses AND m.createdAt >= $since
WITH date(m.createdAt) AS day, m.createdById AS author, count(*) AS writes
RETURN collect([toString(day), author, writes]) AS tallies

// name: erased_since
MATCH (record:AuditRecord {workspaceId: $workspace, targetId: $workspace})
USING INDEX record:AuditRecord(workspaceId, targetId)
WHERE record.action = 'workspace.erase' AND record.outcome = 'SUCCESS' AND record.at >= $since
RETURN true AS erased LIMIT 1

// name: add_questions
UNWIND $rows AS row
MERGE (question:UnansweredQuestion {workspaceId: $workspace, fingerprint: row.fingerprint})
ON CREATE SET question = row
ON MATCH SET question.times = question.times + row.times, question.askedAt = row.askedAt

// name: any_question
MATCH (question:UnansweredQuestion)
WHERE question.workspaceId = $workspace AND question.fingerprint IS NOT NULL

// name: questions
{{ usage.any_question }} AND question.askedAt >= $since
RETURN question {.*, askedAt: toString(question.askedAt)} AS asked
ORDER BY question.times DESC, question.askedAt DESC

// name: keep_latest_questions
{{ usage.any_question }}
WITH question ORDER BY question.askedAt DESC SKIP $most
DELETE question

// name: delete_questions
{{ usage.any_question }} AND question.id IN $ids
DELETE question
RETURN count(*) AS count

// name: delete_expired_questions
// Of every workspace.
MATCH (question:UnansweredQuestion) WHERE question.askedAt < $before
DELETE question

// name: delete_expired_recalls
MATCH (tally:DailyRecalls) WHERE tally.day < $firstDay
CALL (tally) { DELETE tally } IN TRANSACTIONS OF 1000 ROWS
