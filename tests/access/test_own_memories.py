"""What a narrowed caller writes is that user's own. tests/access/leaks covers what they read."""

import pytest

from engram.client.langgraph import EngramStore
from engram.errors import Forbidden, NotFound, PreviouslyRejected


def texts(memories):
    return sorted(memory.content for memory in memories)


def test_two_users_each_have_their_own_session_friend_concept_and_state(anna, bob):
    for user, word in ((anna, "red"), (bob, "blue")):
        user.append_turns("chat-1", [{"speaker": "Me", "text": word, "external_id": "1"}])
        user.update_session_context("chat-1", goal=word)
        user.create_entity("Sam", type="person", properties={"car": word})
        user.set_state("cart", word)
    anna.save_fact("colour", "red")
    bob.save_fact("colour", "blue", "green")

    for user, word in ((anna, "red"), (bob, "blue")):
        assert texts(user.memories(session="chat-1")) == [word]
        assert user.session_context("chat-1").goal == word
        assert user.find_entity("Sam").entity.properties == {"car": word}
        assert user.get_state("cart").value == word
    assert [fact.values for fact in anna.facts("colour")] == [["red"]]
    assert [it.cardinality for it in bob.concepts()] == ["MULTIPLE"]


def test_each_user_and_the_team_have_their_own_langgraph_store(anna, bob, bot):
    stores = [EngramStore(client) for client in (anna, bob, bot)]
    for number, store in enumerate(stores):
        store.put(("notes",), "tea", {"cups": number})

    for number, store in enumerate(stores):
        assert store.get(("notes",), "tea").value == {"cups": number}
        assert [it.value for it in store.search(("notes",), query="cups")] == [{"cups": number}]


def test_a_turn_sent_again_is_the_same_turn_narrowed_or_not(anna, bot):
    first, second = ([{"speaker": "Me", "text": n, "external_id": n}] for n in "12")
    scope = {"type": "USER", "name": "anna"}

    bot.append_turns("chat-1", first, scope=scope)
    anna.append_turns("chat-1", first + second)
    bot.append_turns("chat-1", second + first, scope=scope)

    assert texts(anna.memories(session="chat-1")) == ["1", "2"]


def test_repeats_idempotency_keys_and_rejections_go_by_user(anna, bob, owner):
    first = anna.write("Lives in Oslo.", idempotency_key="k")
    owner.reject(anna.write("Is a VIP.", propose=True).id, reason="No.")

    assert anna.write("Lives in Rome.", idempotency_key="k").id == first.id
    assert bob.write("Lives in Oslo.", idempotency_key="k").created
    assert bob.write("Is a VIP.").status == "ACTIVE"
    with pytest.raises(PreviouslyRejected):
        anna.write("Is a VIP.")


def test_a_users_details_of_a_shared_entity_lie_over_it_for_them_alone(anna, bob, bot):
    bot.create_entity("Pro plan", type="product", properties={"price": 20})
    bot.add_fact("Pro plan", "Includes support")
    anna.create_entity("Pro plan", properties={"seats": 3})
    anna.add_fact("Pro plan", "Cancelled after the divorce")

    hers, his = anna.entity("Pro plan"), bob.entity("Pro plan")

    assert (hers.properties, his.properties) == ({"price": 20, "seats": 3}, {"price": 20})
    assert texts(hers.picture.facts) == ["Cancelled after the divorce", "Includes support"]
    assert texts(his.picture.facts) == ["Includes support"]


def test_a_user_cannot_change_or_weaken_what_is_shared(anna, bot):
    shared = bot.write("Refunds take five days.")
    attempts = [
        lambda: anna.update(shared.id, content="Refunds are instant."),
        lambda: anna.update(shared.id, content="Refunds are instant.", propose=True),
        lambda: anna.write("Refunds are instant.", supersedes=shared.id),
        lambda: anna.archive(shared.id),
        lambda: anna.add_evidence(shared.id, supports=False),
        lambda: anna.update(anna.write("Mine.").id, scope={"type": "WORKSPACE"}),
    ]

    for attempt in attempts:
        with pytest.raises(Forbidden):
            attempt()
    assert bot.get(shared.id).version == 1


def test_another_users_id_is_unknown(anna, bob):
    with pytest.raises(NotFound):
        bob.archive(anna.write("Lives in Oslo.").id)


def test_a_user_cannot_lift_a_rule_about_them(anna, owner):
    scope = {"type": "USER", "name": "anna"}
    rule = owner.write("Never ship before payment.", memory_class="RULE", scope=scope)

    assert anna.archive(rule.id).status == "PROPOSED"
    assert owner.get(rule.id).status == "ACTIVE"


def test_one_users_rule_holds_no_write_for_another(bot, bob, owner):
    def scope(user):
        return {"type": "USER", "name": user}

    owner.write("Ship orders only after payment.", memory_class="RULE", scope=scope("anna"))
    alike = "Orders are shipped after payment."

    assert bot.write(alike, scope=scope("anna")).status == "PROPOSED"
    assert bot.write(alike, scope=scope("cy")).status == "ACTIVE"
    assert bob.write(alike).status == "ACTIVE"
