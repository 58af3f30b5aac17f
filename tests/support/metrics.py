"""Reads what a server reports to Prometheus."""

from prometheus_client.parser import text_string_to_metric_families


def samples(http, name):
    families = text_string_to_metric_families(http.get("/metrics").text)
    return [sample for family in families for sample in family.samples if sample.name == name]


def metric(http, name, **labels):
    return sum(s.value for s in samples(http, name) if labels.items() <= s.labels.items())
