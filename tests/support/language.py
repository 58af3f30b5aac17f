"""A scripted language model that answers each step of learning, in whatever order they come."""

import threading
from contextlib import contextmanager

from tests.support.model_server import Reply, says

NOTHING = {
    "Statements": {"facts": []},
    "Names": {"entities": []},
    "Relations": {"relations": []},
    "Profile": {"profile": []},
    "Facts": {"values": []},
    "SessionState": {"summary": None},
    "SessionSummary": {"summary": ""},
    "Sorting": {"kind": "fact", "weight": "LOW", "memory_class": "OBSERVATION"},
    "Judgement": {"old_note": "unaffected"},
}


def step_of(request):
    return request.body["response_format"]["json_schema"]["name"]


def material_of(request):
    return request.body["messages"][-1]["content"]


def asked(model, step):
    """The material of each request for this step."""
    return [material_of(request) for request in model.requests if step_of(request) == step]


def finds(model, **answers):
    """By step: an answer, a reply, or a function of the material that gives either."""

    def reply(request):
        step = step_of(request)
        answer = answers.get(step, NOTHING.get(step))
        answer = answer(material_of(request)) if callable(answer) else answer
        return answer if isinstance(answer, Reply) else says(answer)

    model.script(*[reply] * 1000)


def statements(*sentences):
    return {"facts": sentences}


def names(*entities, times=None):
    dates = [{"words": words, "date": date} for words, date in (times or {}).items()]
    return {"entities": entities, "times": dates}


def relations(*links):
    return {"relations": [dict(zip(("source", "type", "target"), it, strict=True)) for it in links]}


@contextmanager
def thinking(answer):
    """An answer that is held back until the block ends, and an event for when it is asked for."""
    is_asked, may_answer = threading.Event(), threading.Event()

    def held_back(_):
        is_asked.set()
        may_answer.wait(120)
        return answer

    try:
        yield held_back, is_asked
    finally:
        may_answer.set()
