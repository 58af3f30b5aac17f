def test_searches_that_find_little_work_straight_after_an_erasure(unindexed):
    team = unindexed.new_team()
    notes = team.owner.write_many([{"content": f"Shipment {n} is late."} for n in range(40)])
    agent = team.agent
    team.owner.mutate("memoryErase", id=notes[3]["memory"]["id"])

    assert agent.write("The canteen closes at three.")["status"] == "ACTIVE"
