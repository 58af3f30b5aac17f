// Texts in other languages than English get n-grams, by `store/recall/stored_terms.py`, which has
// run by now. The default model took any two of them for a pair. Those stay in the review queue
// that are near by their terms too, at the default threshold.
MATCH (:EngramStore {embeddingModel: 'Xenova/all-MiniLM-L6-v2'})
MATCH (older:AgentMemory)-[near:NEAR {dismissed: false}]->(newer)
WHERE older.terms ENDS WITH ' ~' AND newer.terms ENDS WITH ' ~'
LET one = coll.distinct(split(older.terms, ' ')[..-1]),
    another = coll.distinct(split(newer.terms, ' ')[..-1])
FILTER size([term IN one WHERE term IN another]) < 0.3 * sqrt(size(one) * size(another))
LIMIT 20000
DELETE near
RETURN DISTINCT true AS again;
