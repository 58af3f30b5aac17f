"""Measures recall and review in nine languages, with the model that the settings name."""

import argparse
from statistics import mean

from benchmarks import datasets
from benchmarks.harness import Client, print_table, serving
from benchmarks.recall import quality

CODES = ("en", "de", "es", "tr", "vi", "ru", "ar", "hi", "zh")
WRITE = """mutation ($inputs: [MemoryInput!]!) {
  memoriesWrite(inputs: $inputs) { results { memory { status } } userErrors { message } }
}"""
ADD_AGENT = """mutation {
  memberAdd(input: {name: "Agent", kind: AGENT, role: MEMBER}) {
    member { principal { id } } userErrors { message }
  }
}"""
ADD_KEY = """mutation ($id: ID!) {
  keyCreate(input: {principal: $id}) { secret userErrors { message } }
}"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true", help="Only try that it runs.")
    codes = CODES[-1:] if parser.parse_args().small else CODES
    with serving() as engram:
        columns = [measure(engram.client().new_workspace(), code) for code in codes]
        rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
        print_table(["Measure", *codes], rows)
        team = quality.team(engram.client(), [])
        print_table(["Measure", "Engram"], [[it.measure, *it.results.values()] for it in team])


def measure(owner: Client, code: str) -> dict[str, str]:
    data = datasets.language(code)
    member = owner.run(ADD_AGENT)["member"]
    agent = Client(owner.url, owner.run(ADD_KEY, id=member["principal"]["id"])["secret"])
    _write(owner, list(data.contradictions), memoryClass="RULE")
    held = _write(agent, list(data.questions))
    _write(owner, held)  # So that every question has its answer.
    pairs = owner.run("{ nearMatches { totalCount } }")["totalCount"]
    contradicting = _write(agent, list(data.contradictions.values()))

    def found(questions: list[str]) -> list[list[str]]:
        recalls = (owner.run(quality.RECALL, query=asked, limit=5) for asked in questions)
        return [[hit["memory"]["content"] for hit in each["hits"]] for each in recalls]

    def share(hits: list[list[str]], cut: int) -> str:
        answers = zip(data.questions, hits, strict=True)
        return f"{mean(answer in best[:cut] for answer, best in answers):.2f}"

    own = found(list(data.questions.values()))
    english = found(list(datasets.language("en").questions.values()))
    doubted = sum(owner.run(quality.RECALL, query=it)["lowConfidence"] for it in data.off_topic)
    return {
        "R@1": share(own, 1),
        "R@5": share(own, 5),
        "R@5, asked in English": share(english, 5),
        f"`lowConfidence`, of {len(data.off_topic)} other questions": str(doubted),
        f"Held, of {len(data.contradictions)} contradictions": str(len(contradicting)),
        f"Held, of {len(data.questions)} other notes": str(len(held)),
        "Near matches among the notes and rules": str(pairs),
    }


def _write(client: Client, texts: list[str], **fields: str) -> list[str]:
    """Return those that were held."""
    inputs = [{"content": text, **fields} for text in texts]
    results = client.run(WRITE, inputs=inputs)["results"]
    written = zip(texts, results, strict=True)
    return [text for text, result in written if result["memory"]["status"] == "PROPOSED"]


if __name__ == "__main__":
    main()
