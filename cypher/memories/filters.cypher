// One condition on `m` for each field of a filter. Only those in use go into a query, so that the
// planner can choose the best index. `store.search_index.conditions` reads these too.

// name: status
AND m.status = $statuses[0]
// name: statuses
AND m.status IN $statuses
// name: classes
AND m.memoryClass IN $classes
// name: kinds
AND m.kind IN $kinds
// name: weights
AND m.weight IN $weights
// name: sources
AND m.source IN $sources
// name: scopes
AND m.scopeKey IN $scopes

// name: scopes_narrowed
AND (m.scopeKey IN $scopes OR {{ filters.within_key }} IN $scopes)
// name: tags
AND all(tag IN $tags WHERE tag IN m.tags)
// name: collection
AND m.collection = $collection
// name: created_by
AND m.createdById = $created_by
// name: entity
AND {{ filters.has_entity }}
// name: external_id
AND m.externalId = $external_id
// name: session
AND m.session = $session
// name: proposal_target
AND m.proposalTargetId = $proposal_target
// name: created_after
AND m.createdAt >= $created_after
// name: created_before
AND m.createdAt < $created_before
// name: valid_at
AND (m.validFrom IS NULL OR m.validFrom <= datetime($valid_at))
AND (m.validUntil IS NULL OR m.validUntil > datetime($valid_at))
// name: metadata
AND all(pair IN $metadata WHERE pair IN m.metadataPairs)
// name: min_confidence
AND {{ filters.confidence }} >= $min_confidence

// name: within_key
m.withinType + ':' + m.withinName

// name: has_entity
EXISTS { (m)-[:ABOUT|MENTIONS|HAS_OBJECT]->(:Entity {workspaceId: $workspace, id: $entity}) }

// name: confidence
// The formula of `domain.confidence`. A test holds the two together.
round(CASE
  WHEN $half_lives[m.memoryClass] IS NULL OR m.baseConfidence <= $floor OR m.evidenceAt >= $now
  THEN m.baseConfidence
  ELSE $floor + (m.baseConfidence - $floor)
       * 0.5 ^ (($now.epochMillis - m.evidenceAt.epochMillis) / 864e5 / $half_lives[m.memoryClass])
END, 2)
