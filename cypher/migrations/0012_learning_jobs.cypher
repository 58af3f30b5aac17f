CREATE CONSTRAINT learning_job_id IF NOT EXISTS
FOR (n:LearningJob) REQUIRE (n.workspaceId, n.id) IS UNIQUE;
CREATE INDEX learning_job_status IF NOT EXISTS FOR (n:LearningJob) ON (n.status);
