// name: locked
// The node's own lock, so that no writer of the workspace waits for it.
{{ node }}
SET leased.locked = true
REMOVE leased.locked
WITH leased

// name: held
{{ leases.locked }}
FILTER leased.leaseHolder = $holder AND EXISTS {
  MATCH (workspace:Workspace {id: $workspace}) WHERE workspace.deletedAt IS NULL
}

// name: take
{{ leases.locked }}
FILTER leased.leaseHolder = $holder OR leased.leaseUntil IS NULL OR leased.leaseUntil <= $now
SET leased.leaseHolder = $holder, leased.leaseUntil = $until
RETURN leased {.*}

// name: renew
{{ leases.held }}
SET leased.leaseUntil = $until

// name: end
{{ leases.held }}
SET leased.leaseHolder = null, leased.leaseUntil = $until
