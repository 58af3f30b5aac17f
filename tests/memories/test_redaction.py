import pytest

from engram.domain.memories.redaction import Redactor

# Assembled here, so that no scanner takes this file for a leak.
SECRETS = {
    "aws-access-key": "AKIA" + "A1" * 8,
    "github-token": "ghp_" + "a1" * 18,
    "google-api-key": "AIza" + "b" * 35,
    "slack-token": "xoxb-" + "1234-" * 3 + "abc",
    "stripe-key": "sk_live_" + "c3" * 12,
    "model-api-key": "sk-proj-" + "d_" * 20,
    "engram-key": "engram_" + "0f" * 24,
    "json-web-token": ".".join(["eyJ" + "e" * 12, "eyJ" + "f" * 12, "g" * 20]),
    "private-key": "-----BEGIN RSA PRIVATE" + " KEY-----\nMIIB\nxyz\n-----END RSA PRIVATE KEY-----",
}


@pytest.mark.parametrize(("kind", "secret"), SECRETS.items())
def test_a_secret_is_taken_out_wherever_it_stands(kind, secret):
    redactor = Redactor()
    gone = f"[REDACTED {kind}]"

    cleaned = redactor.clean({"note": [f"Use {secret} (really).", 7], secret: None})

    assert cleaned == {"note": [f"Use {gone} (really).", 7], gone: None}
    assert redactor.kinds == [kind]
    assert Redactor().clean(cleaned) == cleaned


@pytest.mark.parametrize(
    "password",
    ["hunter2", "$ecret123", "${PW:-hunter2}", "pa${X}ss", "password1", "a:<b>", "{a1}!"],
)
def test_a_password_in_a_url_goes_and_the_host_stays(password):
    cleaned = Redactor().clean(f"postgres://app:{password}@db/x")

    assert cleaned == "postgres://[REDACTED url-password]@db/x"


@pytest.mark.parametrize(
    "text",
    [
        *(
            f"postgres://app:{placeholder}@db/app"
            for placeholder in (
                *("${DB_PASSWORD}", "$DB_PASSWORD", "$(DB_PASS)", "{{db.password}}", "{password}"),
                *("${{secrets.DB}}", "<password>", "[YOUR-PASSWORD]", "%DB_PASS%", "%(pw)s"),
                *("****", "xxxx", "password", "YOUR_PASSWORD"),
            )
        ),
        "ghp_" + "x" * 36,
        "sk-proj-your-api-key-goes-right-here",
    ],
)
def test_a_placeholder_is_no_secret(text):
    redactor = Redactor()

    assert (redactor.clean(text), redactor.kinds) == (text, [])


@pytest.mark.parametrize(
    "text",
    [
        "The risk-assessment-framework-for-vendors-and-partners is due.",
        "Commit 9fceb02d0ae598e95dc970b74767f19372d61af8 fixed it.",
        "Keys start with sk- or ghp_, see https://example.com:8443/a@b.",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert Redactor().clean(text) == text
