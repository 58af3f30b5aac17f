"""Sets stored text apart from the words around it, wherever a model will read both."""

import json
import re

# JSON escapes neither the line breaks of Unicode, nor the characters that reorder or hide text.
_DECEPTIVE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\U000e0000-\U000e007f]")


def quoted(value: object) -> str:
    """JSON on one line, which nothing inside it can end."""
    return _DECEPTIVE.sub(
        lambda found: json.dumps(found[0])[1:-1], json.dumps(value, ensure_ascii=False)
    )
