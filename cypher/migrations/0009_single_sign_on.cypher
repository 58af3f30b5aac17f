CREATE INDEX key_email IF NOT EXISTS FOR (n:ApiKey) ON (n.email);
CREATE INDEX key_identity IF NOT EXISTS FOR (n:ApiKey) ON (n.identityIssuer, n.identitySubject);
