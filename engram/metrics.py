"""What a server counts for Prometheus. No label names a workspace or holds a caller's text."""

from prometheus_client import Counter, Histogram

_BUCKETS = (0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)

OPERATION_SECONDS = Histogram(
    "engram_operation_duration_seconds",
    "How long operations took, whichever transport asked for them.",
    ["operation"],
    buckets=_BUCKETS,
)
OPERATION_ERRORS = Counter(
    "engram_operation_errors", "Operations that failed or were refused.", ["operation", "code"]
)
SEARCHES = Counter("engram_searches", "Searches, by what answered: `index` or `neo4j`.", ["by"])
HTTP_REQUESTS = Counter("engram_http_requests", "Requests that were answered.", ["status"])
MODEL_FAILURES = Counter(
    "engram_model_failures", "Calls to a model's server that failed after their retries."
)
LANGUAGE_ANSWERS = Counter("engram_language_answers", "The language model's usable answers.")
LANGUAGE_TOKENS = Counter(
    "engram_language_tokens", "Tokens of prompts and answers, as the server counts them.", ["part"]
)
