"""Memory for AI agents that a team can trust."""
