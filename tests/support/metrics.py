"""Reads what a server reports to Prometheus."""

from prometheus_client.parser import text_string_to_metric_families


def metric(http, name, **labels):
    families = text_string_to_metric_families(http.get("/metrics").text)
    samples = (sample for family in families for sample in family.samples)
    return sum(s.value for s in samples if s.name == name and labels.items() <= s.labels.items())
