"""Tasks, automations and the inbox, over HTTP."""

import json

import pytest
from automated import sleep
from fixtures import configure
from queued import idle, repository, runner_held, tasks
from scripted import call, until
from served import Served, fields, up_to


@pytest.fixture
def server(palisade):
    configure(palisade, '[permissions]\nask_commands = ["touch *"]')
    with repository(palisade), Served(palisade) as server:
        yield server


def add(client, prompt="Do it."):
    return "/api/tasks/" + client.post("/api/tasks", {"prompt": prompt}, 201)["id"]


def reach(client, task, state):
    return until(lambda: (found := client.get(task))["state"] == state and found, f"a task being {state}")


def test_a_task_is_approved_continued_reviewed_applied_and_deleted(palisade, model, server):
    model.say(call("shell", command="touch a"), "One.", call("write", path="b", content="two\n"), "Two.")
    owner = server.owner
    owner.post("/api/tasks", {"prompt": " "}, 400)
    task = add(owner)
    with owner.events(f"{task}/events") as events:
        seen = up_to(events, "asked")
        (approval,) = until(lambda: owner.get("/api/approvals"))
        assert (f"/api/tasks/{approval['task']}", approval["command"], approval["owner_only"]) == (task, "touch a", False)
        owner.delete(task, 409)
        owner.post(f"/api/approvals/{approval['id']}", {"answer": "once"}, 204)
        seen += up_to(events, "turn_finished")
    assert reach(owner, task, "done")["answer"] == "One."
    owner.post(f"{task}/continue", {"prompt": "More."})
    with owner.events(f"{task}/events", **{"Last-Event-ID": str(seen[-1]["seq"])}) as events:
        seen += up_to(events, "turn_finished")
    assert [event["seq"] for event in seen] == list(range(1, len(seen) + 1))
    assert fields(seen, "reply", "text") == ["", "One.", "", "Two."]

    assert [file["path"] for file in reach(owner, task, "done")["files"]] == ["a", "b"]
    assert ("\n+two\n" in owner.get(f"{task}/diff")["diff"], (palisade.root / "b").exists()) == (True, False)
    assert owner.post(f"{task}/apply")["state"] == "applied"
    owner.post(f"{task}/apply", status=409)
    assert (palisade.root / "b").read_text() == "two\n"
    owner.delete(task, 204)
    assert (owner.get("/api/tasks"), owner.get(task, 404)["error"]["code"]) == ([], "not_found")


def test_a_task_has_its_users_roles_and_is_hidden_from_others(palisade, model, server):
    model.say(call("write", path="a", content="x"), "Done.", ["Working.", model.gate()])
    ann, bob, owner = server.user("ann", "read"), server.user("bob", "read,write"), server.owner
    anns, bobs = add(ann), add(bob)
    assert [len(reach(client, task, "done")["files"]) for client, task in [(ann, anns), (bob, bobs)]] == [0, 1]
    assert [[task["user"] for task in client.get("/api/tasks")] for client in (ann, owner)] == [["ann"], ["bob", "ann"]]
    for method, route in [("GET", ""), ("DELETE", ""), ("GET", "/diff"), ("GET", "/events"), ("POST", "/cancel"), ("POST", "/apply")]:
        ann.request(method, bobs + route, status=404)
    ann.post(f"{bobs}/continue", {"prompt": "More."}, 404)
    ann.post(f"{anns}/apply", status=403)

    assert owner.post(f"{anns}/continue", {"prompt": "More."})["roles"] == ["read"]
    bob.post(f"{bobs}/continue", {"prompt": "More."})
    until(lambda: len(model.asked) == 6)
    ann.post(f"{anns}/cancel")
    palisade.done("serve", "user", "remove", "bob")
    for task in (anns, bobs):
        reach(owner, task, "cancelled")
    server.user("bob", "read").post(f"{bobs}/continue", {"prompt": "More."}, 403)


def test_removing_a_user_cancels_their_tasks_with_no_server(palisade, model, server):
    ann, bob = server.user("ann", "read"), server.user("bob", "read")
    reach(ann, add(ann), "done")
    with runner_held(palisade):
        waiting = add(ann).split("/")[-1]
        add(bob)
        server.stop()
        assert palisade.done("serve", "user", "remove", "Ann") == f"Removed Ann.\nCancelled the task {waiting}."
    until(lambda: tasks(palisade)[0]["state"] == "done")
    idle(palisade)
    assert [(task["user"], task["state"]) for task in tasks(palisade)] == [("bob", "done"), ("ann", "cancelled"), ("ann", "done")]
    assert len(model.asked) == 2


def test_a_tasks_cost_is_in_the_total_and_the_days(palisade, server):
    configure(palisade, "[prices.scripted]\ninput = 10000\noutput = 0")
    owner = server.owner
    owner.turn(owner.session(), "Go.")
    task = reach(owner, add(owner), "done")
    costs = owner.get("/api/costs")
    assert (costs["total"]["cost_usd"], sum(day["usage"]["cost_usd"] for day in costs["days"])) == (2, 2)
    assert costs["tasks"] == [{"id": task["id"], "name": "Do it.", "cost_usd": 1}]
    assert server.user("ann", "read").get("/api/costs")["total"]["cost_usd"] is None


def test_the_server_runs_due_automations_and_shows_their_results(palisade, server):
    owner = server.owner
    owner.post("/api/automations/standup/enable")
    assert [row["name"] for row in owner.get("/api/automations") if row["enabled"]] == ["standup"]
    owner.post("/api/automations/standup/run")
    (item,) = owner.get("/api/inbox")
    owner.post(f"/api/inbox/{item['name']}/read", status=204)
    assert owner.get("/api/inbox") == [{**item, "source": "standup", "read": True}]
    owner.delete(f"/api/inbox/{item['name']}", 204)
    owner.delete(f"/api/inbox/{item['name']}", 404)

    server.stop()
    sleep(palisade, days=2)
    owner = server.start().owner
    assert [item["source"] for item in until(lambda: owner.get("/api/inbox"))] == ["standup"]
    owner.post("/api/automations/standup/disable")
    assert not any(row["enabled"] for row in json.loads(palisade.done("automation", "list", "--json")))
