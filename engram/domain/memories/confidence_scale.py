"""Many systems give a confidence from 0 to 1. The client uses this too, so it imports nothing."""


def fraction_warning(confidence: object) -> str | None:
    if not isinstance(confidence, int | float) or not 0 < confidence <= 1:
        return None
    return (
        f"confidence runs from 0 to 100, so {confidence:g} means {confidence:g}%. "
        f"For {100 * confidence:g}%, give {100 * confidence:g}."
    )
