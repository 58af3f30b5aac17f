"""The GraphQL API: one module for each subject, assembled in `schema`."""
