"""Removes credentials of well-known shapes from what callers write."""

import re
from typing import Any, TypeVar, cast

T = TypeVar("T")

_SHAPES = {
    "private-key": (
        r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        # Not possessive: before 3.11.5, Python gets that wrong around a lookahead.
        r"(?:(?:(?!-----)[\s\S])*-----END [A-Z ]{0,30}-----|(?:(?:\s|\\n)+[\w+/=]{16,})*)"
    ),
    "engram-key": r"engram_[0-9a-f]{48}",
    "aws-access-key": r"(?:AKIA|ASIA)[0-9A-Z]{16}(?![0-9A-Z])",
    "aws-secret-key": r"(?i:aws_?secret_?(?:access_?)?key)[\"' ]*[:=][\"' ]*[A-Za-z0-9/+]{40}",
    "azure-storage-key": r"AccountKey=[A-Za-z0-9+/]{86}==",
    "google-api-key": r"AIza[\w-]{35}",
    "github-token": r"gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{22,}",
    "gitlab-token": r"glpat-[\w-]{20,}",
    "slack-token": r"xox[abeprs]-[A-Za-z0-9-]{10,}",
    "stripe-key": r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}",
    "model-api-key": r"sk-(?:(?:ant|proj|svcacct|admin)-[\w-]{20,}|[A-Za-z0-9]{32,})",
    "hugging-face-token": r"hf_[A-Za-z]{34,}",
    "npm-token": r"npm_[A-Za-z0-9]{36}",
    "json-web-token": r"(?<![_-])eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}",
    "url-password": r"(?<=://)[\w.%+-]{0,64}:(?!\[REDACTED)[^\s/@]{3,128}(?=@)",
}
_KINDS = list(_SHAPES)
_SECRET = re.compile(
    "(?<![A-Za-z0-9])(?:" + "|".join(f"({shape})" for shape in _SHAPES.values()) + ")", re.ASCII
)
# What stands in for a secret in a template or an example: a URL's password, or a token's body.
_PLACEHOLDER = re.compile(
    r"""[\w.%+-]*: (?:
            \$\{\w+\} | \$[A-Z][A-Z_]*\d? | \$\([\w.-]+\) | \$?\{\{[\w.-]+\}\} | \#?\{[\w.]+\}
          | <[A-Za-z_-]+> | \[[A-Za-z_-]+\] | %[A-Za-z_]+% | %\(\w+\)s | \*+ | \.{3}
          | (?i: x+ | (?:(?:your|my|db)[_-]?)*(?:password|passwd|pass|pwd)(?:[_-]here)? )
        )
      | (?:[a-z]{2,7}[_-]){1,2} (?i: [x-]+ | your[a-z_-]*here )
      | (?:AKIA|AIza) [Xx]+""",
    re.VERBOSE,
)


class Redactor:
    """Cleans the values of one write, and remembers which kinds of secret it met."""

    def __init__(self, *, enabled: bool = True) -> None:
        self.kinds: list[str] = []
        self._enabled = enabled

    def clean(self, value: T) -> T:
        """Takes text or any JSON value."""
        return cast(T, self._clean(value)) if self._enabled else value

    def _clean(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self._clean(key): self._clean(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(self._clean(item) for item in value)
        if isinstance(value, str) and _SECRET.search(value):
            return _SECRET.sub(self._replacement, value)
        return value

    def _replacement(self, match: re.Match[str]) -> str:
        if _PLACEHOLDER.fullmatch(match[0]):
            return match[0]
        kind = _KINDS[(match.lastindex or 0) - 1]
        if kind not in self.kinds:
            self.kinds.append(kind)
        return f"[REDACTED {kind}]"
