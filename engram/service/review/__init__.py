"""What admins decide: proposals, promotions, near matches, policy and undo."""
