import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engram.domain.learning.labelling import label


@pytest.mark.parametrize(
    ("text", "content", "is_rule"),
    [
        ("Remember that we bill through Stripe", "We bill through Stripe", False),
        ("  please, REMEMBER:\niOS builds take an hour ", "iOS builds take an hour", False),
        ("Don’t forget that kubectl is pinned", "kubectl is pinned", False),
        ("Remember our office is in Leeds", "Our office is in Leeds", False),
        ("Add a rule: a person reviews each document", "A person reviews each document", True),
        ("Make it a rule that tags use semver", "tags use semver", True),
        ("Never deploy on a Friday", "Never deploy on a Friday", True),
        ("Remember-me cookies last a week", "Remember-me cookies last a week", False),
        ("Rule 7 of the linter is off", "Rule 7 of the linter is off", False),
        ("发票每周五统一审核", "发票每周五统一审核", False),
        ("Add a rule:", "", True),
    ],
)
def test_the_lead_in_is_dropped_and_may_declare_a_rule(text, content, is_rule):
    inferred = label(text)
    assert (inferred.content, inferred.memory_class) == (
        content,
        "RULE" if is_rule else "OBSERVATION",
    )


@pytest.mark.parametrize(
    ("text", "kind", "weight"),
    [
        ("The design team sits in Lisbon", "fact", "low"),
        ("Important: the audit deadline is 3 May", "fact", "high"),
        ("Retro moved from Monday to Thursday", "routine-change", "low"),
        ("Payroll runs in Workday", "fact", "high"),
        ("The export was empty because the filter kept an old date", "bug-root-cause", "high"),
        ("Uploads must be under 10 MB", "constraint", "high"),
        ("Never write passwords to a log", "constraint", "critical"),
        ("The blank page was caused by a stale service worker", "bug-root-cause", "high"),
        ("Unlike our other services, the mailer is written in Ruby", "convention-deviation", "low"),
        ("The exporter silently skips hidden rows", "gotcha", "high"),
        ("A harmless quirk: the spinner turns backwards", "gotcha", "low"),
    ],
)
def test_kind_and_weight_follow_the_wording(text, kind, weight):
    inferred = label(text)
    assert (inferred.kind, inferred.weight) == (kind, weight.upper())


@settings(derandomize=True, deadline=None)
@given(st.text())
def test_nothing_but_the_lead_in_is_lost(text):
    assert label(f"Remember that {text}.").content.lower() == f"{text}.".strip().lower()
