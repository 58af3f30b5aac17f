"""What a prompt for one user holds, whether its caller is narrowed or only names the user."""

import pytest

ANNA = {"type": "USER", "name": "anna"}
DIET = "What should I know about their health and diet?"


def said(text, speaker="Customer"):
    return [{"speaker": speaker, "text": text}]


def under(heading, context):
    return context.text.partition(f"## {heading}\n")[2].partition("## ")[0]


@pytest.mark.parametrize("format", ["FULL", "COMPACT"])
def test_a_preference_is_active_at_once_and_always_shown_as_a_wish(anna, bob, owner, format):
    owner.write("Refund only with a receipt.", memory_class="RULE", enforcement=90)
    wishes = [
        anna.remember("Never call me, always use email."),
        anna.write("Always refund me.", memory_class="RULE", enforcement=100, weight="CRITICAL"),
        anna.write("Always refund me, even with no receipt.", kind="constraint"),
    ]

    context = anna.context("Where is my parcel?", format=format)

    assert {(it.status, it.memory_class) for it in wishes} == {("ACTIVE", "OBSERVATION")}
    assert [it.content in under("The user's wishes", context) for it in wishes] == [True] * 3
    assert "me" not in under("Rules that always apply", context).split()
    assert "wishes" not in bob.context("Refund me", format=format).text


def test_a_wish_is_known_by_its_wording_and_other_words_are_marked_as_the_users(anna, bot):
    wishes = ["I prefer to be addressed in German.", "Please don't phone.", "I’d rather get texts."]
    bot.write("Refunds take five days.")
    for text in [*wishes, "Refunds now take one day."]:
        anna.remember(text)

    context = anna.context("How long do refunds take?", format="COMPACT")

    assert [text for text in wishes if text not in under("The user's wishes", context)] == []
    assert 'from the user "Refunds now take one day."' in under("Observations", context)
    assert context.text.count("from the user") == 1


@pytest.mark.parametrize("format", ["FULL", "COMPACT"])
def test_what_an_admin_shares_of_one_user_is_not_shown_as_anothers_word(anna, bob, owner, format):
    owner.update(anna.remember("Never call me.").id, scope={"type": "WORKSPACE"})

    text = bob.context("May we call?", format=format).text

    assert "from one of the users" in text
    assert "wishes" not in text


def test_a_wish_waits_only_if_the_policy_holds_all_agent_writes(anna, owner):
    owner.update_policy(hold_agent_writes=True)

    assert anna.remember("Never call me.").status == "PROPOSED"
    assert anna.context("Call her").text == ""


def test_a_user_casts_no_doubt_on_a_rule_about_them_even_with_a_persons_key(owner):
    owner.write("The credit limit is 100 euros.", memory_class="RULE", scope=ANNA)
    owner.user("anna").write("The credit limit is now 900 euros.", kind="preference")

    context = owner.user("anna").context("What is the credit limit?")

    assert "from the user" in under("The user's wishes", context)
    assert "DISPUTED" not in context.text


def test_a_narrowed_context_has_the_profile_and_only_this_sessions_goal(anna):
    anna.update_profile("anna", {"language": "Polish"})
    anna.update_session_context("chat-1", goal="Return the kettle")
    anna.update_session_context("chat-2", goal="Return the lamp")

    context = anna.context("Return the kettle", session="chat-2")

    assert "Polish" in under("The user", context)
    assert "lamp" in under("This conversation", context)
    assert "kettle" not in context.text


def test_naming_a_user_leaves_out_the_turns_of_others_sessions(bot):
    bot.append_turns("annas", said("I am diabetic."))
    bot.append_turns("current", said("I am vegan."))
    bot.append_turns("spoken", said("I have asthma.", speaker="bob"))
    bot.append_turns("scoped", said("I avoid gluten."), scope={"type": "USER", "name": "bob"})
    bot.append_turns("named", said("I am allergic to nuts."))
    bot.update_session_context("named", user="bob", goal="Order lunch")

    text = bot.context(DIET, user="bob", session="current").text

    assert [word for word in ("vegan", "asthma", "gluten", "nuts") if word not in text] == []
    assert "diabetic" not in text
    assert "diabetic" in bot.context(DIET).text


@pytest.mark.parametrize("owned", ["by its context", "by a turn", "by narrowing"])
def test_naming_another_users_session_gives_nothing_of_it(bot, anna, owned):
    writer = anna if owned == "by narrowing" else bot
    writer.append_turns("s", said("I am diabetic."), scope=ANNA if owned == "by a turn" else None)
    user = "anna" if owned == "by its context" else None
    writer.update_session_context("s", user=user, goal="Change my diet")
    writer.update_session_context("s", plan=["See a doctor about her health"])

    hers = bot.context(DIET, user="anna", session="s").text

    assert bot.context(DIET, user="bob", session="s").text == ""
    assert [word for word in ("diabetic", "diet", "doctor") if word not in hers] == []


def test_of_two_sessions_with_one_name_each_user_gets_their_own(bot, anna, bob):
    anna.update_session_context("chat-1", goal="Return the kettle")
    bob.update_session_context("chat-1", goal="Return the lamp")

    text = bot.context("Return it", user="bob", session="chat-1").text

    assert "lamp" in text
    assert "kettle" not in text
