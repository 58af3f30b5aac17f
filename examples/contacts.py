"""A small CRM. It is told about people in one conversation, and answers in a later one.

Start `engram serve`, and run `python examples/contacts.py`. A server with a language model learns
from the sentences themselves. Without one, the example makes the calls that an agent would make.
"""

from datetime import datetime, timedelta

from engram import Engram

NEWS = [
    "I met Sarah Chen. She joined Acme last month as its head of engineering.",
    "I'm meeting her tomorrow about renewing the analytics contract.",
]


def tell(engram: Engram, now: datetime) -> None:
    turns = [{"speaker": "Me", "text": text, "at": now} for text in NEWS]
    learned = engram.learn(f"contacts {now:%Y-%m-%d}", turns)
    for gap in learned.not_extracted:
        print(f"Not extracted: {gap.message}")
        if gap.code == "MODEL_NOT_CONFIGURED":
            print("Recording the same with the entity tools.")
            record(engram, now)


def record(engram: Engram, now: datetime) -> None:
    sarah = {"name": "Sarah Chen", "type": "person"}
    today = now.replace(hour=0, minute=0, second=0, microsecond=0)
    last_month = (today.replace(day=1) - timedelta(days=1)).replace(day=1)
    engram.add_fact(sarah, "Head of engineering at Acme")
    engram.add_relation(sarah, "works_at", {"name": "Acme", "type": "company"})
    engram.add_event(sarah, "Joined Acme", last_month)
    meeting = "Meeting about renewing the analytics contract"
    engram.add_event(sarah, meeting, today + timedelta(days=1))


def about(engram: Engram, name: str) -> list[str]:
    person = engram.find_entity(name, type="person").entity
    if person is None:
        return []
    picture = engram.entity(person.id).picture
    return [
        *(fact.content for fact in picture.facts),
        *(f"{r.type.replace('_', ' ').capitalize()} {r.target.name}" for r in picture.outgoing),
        *(f"{e.occurred_at.astimezone():%d %b %Y}: {e.content}" for e in picture.timeline),
    ]


def people_at(engram: Engram, name: str) -> list[str]:
    company = engram.find_entity(name, type="company").entity
    if company is None:
        return []
    staff = engram.graph(type="works_at", target=company.id)
    return [relation.source.name for relation in staff.matches]


def event_for(engram: Engram, question: str) -> list[str]:
    found = engram.recall(question, limit=1, kinds=["event"])
    return [hit.memory.content for hit in found.hits]


def show(question: str, answers: list[str]) -> None:
    print(f"\n{question}")
    for answer in answers or ["Nothing is known."]:
        print(f"  {answer}")


def main() -> None:
    with Engram() as engram:
        tell(engram, datetime.now().astimezone())

    with Engram() as later:
        show("What do we know about Sarah?", about(later, "Sarah"))
        show("Who at Acme have we heard of?", people_at(later, "Acme"))
        question = "What was the meeting with Sarah about?"
        show(question, event_for(later, question))


if __name__ == "__main__":
    main()
