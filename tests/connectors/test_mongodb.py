"""Against a real replica set of two members, with users, roles and TLS. MongoDB's own driver sets it up and looks at it."""

import contextlib
import datetime
import json
import re
import socket
import struct
import sys
import threading
import time
import uuid
from types import SimpleNamespace

import pytest
from harness import installed, isolation, servers

sys.path += map(str, installed("mongodb").glob("lib/python*/site-packages"))

import bson
import pymongo
from bson import (
    Binary,
    Code,
    Decimal128,
    Int64,
    MaxKey,
    MinKey,
    ObjectId,
    Regex,
    Timestamp,
)

PASSWORD = "mongo-dummy-password-0123"
# SASLprep changes its last two characters.
ODD_PASSWORD = "mongo-dummy-pässword-\u00ad\u2168"
UNSURE = "The change may have been made all the same: look before you send it again."


def driver(port, **login):
    return pymongo.MongoClient("127.0.0.1", port, directConnection=True, uuidRepresentation="standard", **login)


def until(is_so):
    deadline = time.monotonic() + 90
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def populate(root):
    def user(database, name, roles, **more):
        root[database].command("createUser", name, roles=roles, **more)

    reading = [{"role": "read", "db": "shop"}]
    user("admin", "reader", reading, pwd=PASSWORD)
    user("admin", "writer", [{"role": "readWrite", "db": name} for name in ("shop", "work")], pwd=PASSWORD)
    user("shop", "old,=timer", reading, pwd=PASSWORD, mechanisms=["SCRAM-SHA-1"])
    user("admin", "odd", reading, pwd=ODD_PASSWORD, mechanisms=["SCRAM-SHA-256"])
    user("$external", "CN=client", reading)
    orders = [{"_id": n, "state": "open" if n % 3 else "paid", "total": Decimal128("1.10"), "items": [{"sku": "a"}]} for n in range(150)]
    orders[7]["note"] = {"by": None}
    root.shop.orders.insert_many(orders)
    root.shop.orders.create_index([("state", 1), ("_id", -1)], unique=True)
    root.shop.create_collection("paid", viewOn="orders", pipeline=[{"$match": {"state": "paid"}}])
    root.shop.leaks.insert_one({"_id": 1, "text": PASSWORD})


@pytest.fixture(scope="module")
def cluster():
    with servers.folder() as place, contextlib.ExitStack() as stack:
        (place / "key").write_text("thekeyofthereplicaset")
        (place / "key").chmod(0o600)
        ports = []
        for name in ("first", "second"):
            (place / name).mkdir()
            servers.give(place)
            ports.append(servers.free_port())
            flags = f"""--bind_ip 127.0.0.1 --port {ports[-1]} --nounixsocket --dbpath {name} --replSet set --keyFile key --oplogSize 50
                --wiredTigerCacheSizeGB 0.25 --tlsMode allowTLS --tlsCertificateKeyFile server.pem --tlsCAFile ca.crt
                --tlsAllowConnectionsWithoutCertificates --setParameter enableTestCommands=1 --setParameter diagnosticDataCollectionEnabled=false"""
            command = [installed("mongodb") / "conda/bin/mongod", *flags.split()]
            stack.enter_context(servers.running(command, place, lambda: servers.listens(ports[-1])))
        primary, secondary = (f"127.0.0.1:{port}" for port in ports)
        with driver(ports[0]) as first:
            members = [{"_id": 0, "host": primary}, {"_id": 1, "host": secondary, "priority": 0, "votes": 0}]
            first.admin.command("replSetInitiate", {"_id": "set", "members": members, "settings": {"heartbeatIntervalMillis": 200}})
            until(lambda: first.admin.command("hello")["isWritablePrimary"])
            first.admin.command("createUser", "root", pwd=PASSWORD, roles=["root"])
        root = stack.enter_context(driver(ports[0], username="root", password=PASSWORD))
        populate(root)
        yield SimpleNamespace(place=place, primary=primary, secondary=secondary, root=root)


@pytest.fixture
def work(cluster):
    """A database for one test to change."""
    cluster.root.drop_database("work")
    return cluster.root.work


def connect(palisade, cluster, user="reader", *flags, password=PASSWORD, **fields):
    return palisade.connect("mongodb", *flags, secrets=[password], user=user, **{"server": cluster.primary, "database": "shop", **fields})


def writer(palisade, cluster):
    connect(palisade, cluster, "writer", "--writes", "allow", database="work")


def error(palisade, tool, /, **arguments):
    return palisade.fail(f"mongodb.{tool}", **arguments).stdout.removeprefix("Failed: ").strip()


def documents(text):
    return [json.loads(line) for line in text.splitlines() if line.startswith("{")]


def fail_next(cluster, command, times=1, **how):
    data = {"failCommands": [command], "appName": "palisade", **how}
    cluster.root.admin.command("configureFailPoint", "failCommand", mode={"times": times}, data=data)


def test_a_question_is_answered_from_the_data(palisade, cluster):
    connect(palisade, cluster)
    pipeline = [{"$group": {"_id": "$state", "sum": {"$sum": "$total"}}}, {"$sort": {"_id": 1}}]
    query = {"filter": {"state": "paid"}, "projection": {"total": 1}, "sort": {"_id": -1}, "skip": 1, "limit": 1}
    assert palisade.workflow(
        "mongodb",
        "Answer a question from the data",
        ("mongodb.collections", {}),
        ("mongodb.describe", {"collection": "orders"}),
        ("mongodb.aggregate", {"collection": "orders", "pipeline": pipeline}),
        ("mongodb.find", {"collection": "orders", **query}),
    ) == [
        "leaks: about 1 document\norders: about 150 documents\npaid: view",
        (
            "Fields of shop.orders, in a sample of 150 documents:\n_id: int\nitems: array\nitems[]: object\nitems[].sku: string\n"
            "note: object in 1\nnote.by: null in 1\nstate: string\ntotal: decimal\n"
            'Indexes:\n_id_ {"_id":1}\nstate_1__id_-1 {"state":1,"_id":-1} unique=true'
        ),
        '{"_id":"open","sum":{"$numberDecimal":"110.00"}}\n{"_id":"paid","sum":{"$numberDecimal":"55.00"}}',
        '{"_id":144,"total":{"$numberDecimal":"1.10"}}\n[These are the first 1, and there are more documents.]',
    ]


def test_a_slow_query_is_explained(palisade, cluster):
    connect(palisade, cluster)
    palisade.write("orders.js", "db.orders.find({state: /paid/i})\n")
    found, _, plan, described, _ = palisade.workflow(
        "mongodb",
        "Find why a query is slow",
        ("search", {"pattern": r"orders\.find"}),
        ("read", {"path": "orders.js"}),
        ("mongodb.explain", {"collection": "orders", "filter": {"note.by": {"$exists": True}}, "sort": {"total": 1}}),
        ("mongodb.describe", {"collection": "orders"}),
        ("edit", {"path": "orders.js", "old": "/paid/i", "new": "'paid'"}),
    )
    assert "orders.js" in found and "state_1__id_-1" in described
    assert re.sub(r"\d+ ms", "N ms", plan).splitlines() == [
        'SORT sortPattern={"total":1}',
        '  COLLSCAN filter={"note.by":{"$exists":true}}',
        "returned 1, keys examined 0, documents examined 150, N ms",
    ]
    assert (palisade.root / "orders.js").read_text() == "db.orders.find({state: 'paid'})\n"
    pipeline = [{"$match": {"state": "paid"}}, {"$unwind": "$items"}]
    assert palisade.call("mongodb.explain", collection="orders", pipeline=pipeline, run=False).splitlines() == [
        "FETCH",
        r'  IXSCAN indexName=state_1__id_-1 indexBounds={"state":["[\"paid\", \"paid\"]"],"_id":["[MaxKey, MinKey]"]}',
        'then $unwind {"path":"$items"}',
    ]
    grouped = palisade.call("mongodb.explain", collection="orders", pipeline=[{"$group": {"_id": "$total"}}], run=False)
    assert grouped == "GROUP\n  COLLSCAN"


def test_bad_documents_are_repaired(palisade, cluster, work):
    work.orders.insert_many([{"_id": 1, "total": "2.50"}, {"_id": 2, "total": "3"}, {"_id": 3, "total": 4}])
    writer(palisade, cluster)
    bad = {"collection": "orders", "filter": {"total": {"$type": "string"}}}
    assert palisade.workflow(
        "mongodb",
        "Repair bad documents",
        ("mongodb.count", bad),
        ("mongodb.find", bad),
        ("mongodb.update", {**bad, "pipeline": [{"$set": {"total": {"$toDecimal": "$total"}}}], "many": True}),
        ("mongodb.count", bad),
    ) == ["2 documents", '{"_id":1,"total":"2.50"}\n{"_id":2,"total":"3"}', "Matched 2 documents, and changed 2.", "0 documents"]
    assert [one["total"] for one in work.orders.find()] == [Decimal128("2.50"), Decimal128("3"), 4]
    assert palisade.announced() == [
        'Update all documents of work.orders that match {"total":{"$type":"string"}}\n[{"$set":{"total":{"$toDecimal":"$total"}}}]'
    ]


def test_every_type_has_the_same_bytes_as_the_drivers_in_both_directions(palisade, cluster, work):
    key = "0f8fad5b-d9cb-469f-a165-70867728950e"
    decimals = ["19.90", "-0.000001", "1E-7", "1.2E+3", "0E-6176", "-0", "9" * 34, "9." + "9" * 33 + "E+6144", "NaN", "-Infinity"]
    pairs = [
        ({"$oid": "65f1c0de0123456789abcdef"}, ObjectId("65f1c0de0123456789abcdef")),
        ({"$date": "2025-01-31T08:00:00.123Z"}, datetime.datetime(2025, 1, 31, 8, 0, 0, 123000, datetime.UTC)),
        ({"$date": {"$numberLong": "-1000"}}, datetime.datetime(1969, 12, 31, 23, 59, 59, 0, datetime.UTC)),
        ({"$numberLong": "9007199254740993"}, Int64(2**53 + 1)),
        ({"$numberLong": "1"}, Int64(1)),
        ({"$numberDouble": "-Infinity"}, float("-inf")),
        ({"$uuid": key}, Binary.from_uuid(uuid.UUID(key))),
        ({"$binary": {"base64": "AQI=", "subType": "80"}}, Binary(b"\1\2", 128)),
        ({"$regularExpression": {"pattern": "^a", "options": "im"}}, Regex("^a", "im")),
        ({"$timestamp": {"t": 1700000000, "i": 2}}, Timestamp(1700000000, 2)),
        ([{"$minKey": 1}, {"$maxKey": 1}], [MinKey(), MaxKey()]),
        *(({"$numberDecimal": text}, Decimal128(text)) for text in decimals),
        *((plain, plain) for plain in (None, True, -7, 1.0, 0.1, 'é"\n\0🦀', {"a": [[], {}]})),
    ]
    spelled, native = ({"_id": 1, "all": list(side)} for side in zip(*pairs, strict=True))
    writer(palisade, cluster)
    palisade.call("mongodb.insert", collection="ours", documents=[spelled])
    assert list(work.ours.find_raw_batches()) == [bson.encode(native)]
    work.theirs.insert_many([native, {"_id": 2, "code": [Code("f()"), Code("g()", {"a": 1})]}])
    code = {"_id": 2, "code": [{"$code": "f()"}, {"$code": "g()", "$scope": {"a": 1}}]}
    assert documents(palisade.call("mongodb.find", collection="theirs")) == [spelled, code]
    deep = '{"_id":1,' + '"a":{' * 170 + "}" * 171
    work.deep.insert_one(json.loads(deep))
    assert palisade.call("mongodb.find", collection="deep") == deep
    for loose in ({"$gt": {"$date": "2025-01-31"}}, {"$date": "2025-01-31T09:00:00.123+01:00"}, 2**53 + 1):
        assert palisade.call("mongodb.count", collection="theirs", filter={"all": loose}) == "1 document"
    assert error(palisade, "insert", collection="ours", documents=[{"a": {"$oid": "12"}}]) == (
        '{"$oid":"12"} is not Extended JSON. $oid stands alone, with a value like "65f1c0de0123456789abcdef".'
    )
    assert len(palisade.announced()) == 1


def test_cursors_are_followed_and_closed_and_results_are_capped(palisade, cluster, work):
    connect(palisade, cluster, "writer")
    assert [one["_id"] for one in documents(palisade.call("mongodb.find", collection="orders", limit=150))] == list(range(150))
    assert palisade.call("mongodb.find", collection="orders", limit=150).endswith("}")
    some = palisade.call("mongodb.aggregate", collection="orders", pipeline=[], limit=60)
    assert (len(documents(some)), some.splitlines()[-1]) == (60, "[These are the first 60, and there are more documents.]")
    work.large.insert_many({"_id": n, "text": "x" * 9000} for n in range(80))
    assert palisade.call("mongodb.find", collection="large", database="work", limit=200).splitlines()[-2:] == [
        "[1019 more bytes are cut.]",
        "[These are the first 5, and there are more documents.]",
    ]
    idle = cluster.root.admin.aggregate([{"$currentOp": {"idleCursors": True}}, {"$match": {"type": "idleCursor", "ns": {"$regex": "^(shop|work)"}}}])
    assert list(idle) == []
    assert palisade.call("mongodb.collections", name="A", limit=1) == (
        "leaks: about 1 document\n[These are the first 1, and there are more collections.]\nOther databases: work"
    )


def test_the_server_stops_a_query_at_its_time_limit(palisade, cluster):
    connect(palisade, cluster)
    fan = [{"$set": {"n": {"$range": [0, 5000]}}}, {"$unwind": "$n"}]
    said = error(palisade, "aggregate", collection="orders", pipeline=[*fan, *fan, {"$count": "n"}], seconds=1)
    assert said.startswith("MongoDB has stopped it, as it took too long: ") and said.endswith("time limit. Ask for less.")


def test_a_read_cannot_write_run_javascript_or_get_credentials_even_for_root(palisade, cluster, work):
    connect(palisade, cluster, "root")
    function = {"$function": {"body": "function() { return true }", "args": [], "lang": "js"}}
    writes = "is refused, as it writes to a collection. Use insert or update."
    runs = "is refused, as it runs JavaScript on the server. Use $expr and the built-in operators."
    holds = "holds credentials, and is out of this connector's reach."
    target = {"db": "work", "coll": "copy"}
    for tool, arguments, expected in [
        ("aggregate", {"pipeline": [{"$out": target}]}, f"$out {writes}"),
        ("explain", {"pipeline": [{"$facet": {"a": [{"$merge": {"into": target}}]}}]}, f"$merge {writes}"),
        ("aggregate", {"pipeline": [{"$out\0": target}]}, "A field's name cannot hold a NUL."),
        ("count", {"filter": {"$or": [{"$where": "true"}]}}, f"$where {runs}"),
        ("find", {"projection": {"a": function}}, f"$function {runs}"),
        ("delete", {"filter": {"$expr": function}}, f"$function {runs}"),
        ("aggregate", {"pipeline": [{"$group": {"a": {"$accumulator": {}}}}]}, f"$accumulator {runs}"),
        ("aggregate", {"pipeline": [{"$changeStream": {}}]}, "$changeStream is refused, as it never ends."),
        ("find", {"database": "admin", "collection": "system.users"}, f"system.users {holds}"),
        ("aggregate", {"database": "admin", "pipeline": [{"$unionWith": "system.keys"}]}, f"system.keys {holds}"),
        ("aggregate", {"database": "local", "pipeline": [{"$lookup": {"from": "oplog.rs"}}]}, f"oplog.rs {holds}"),
    ]:
        assert error(palisade, tool, **{"collection": "orders", **arguments}) == expected
    assert work.list_collection_names() == []


def test_a_read_only_connection_does_not_even_connect_for_a_write(palisade):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"127.0.0.1:{server.getsockname()[1]}"
        palisade.connect("mongodb", "--no-check", "--login", "none", server=address, database="shop")
        for tool, arguments in [("insert", {"documents": [{}]}), ("update", {"filter": {}, "pipeline": []}), ("delete", {"filter": {}})]:
            ran = palisade.fail(f"mongodb.{tool}", collection="orders", **arguments)
            assert ran.status == 3 and "read-only" in ran.text, ran.text
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_writes_say_what_they_will_do_and_what_they_did(palisade, cluster, work):
    writer(palisade, cluster)

    def call(tool, **arguments):
        return palisade.call(f"mongodb.{tool}", collection="things", **arguments)

    inserted = call("insert", documents=[{"_id": 1, "a": 1}, {"a": 1}, {"_id": 3, "a": 1}])
    made = work.things.find_one({"_id": {"$type": "objectId"}})["_id"]
    assert inserted == f'Inserted 3 documents.\n{{"_id":1}}\n{{"_id":{{"$oid":"{made}"}}}}\n{{"_id":3}}'
    assert call("update", filter={"a": 1}, update={"$set": {"a": None}}) == "Matched 1 document, and changed 1."
    assert call("update", filter={"_id": 4}, update={"$inc": {"a": 2}}, upsert=True) == 'None matched, so one is inserted: {"_id":4}'
    assert call("delete", filter={"a": 1}) == "Deleted 1 document."
    assert list(work.things.find()) == [{"_id": 1, "a": None}, {"_id": 3, "a": 1}, {"_id": 4, "a": 2}]
    assert error(palisade, "update", collection="things", filter={}, update={"a": 1}) == (
        "Give either `update`, with only operators such as $set, or `pipeline`."
    )
    assert call("delete", filter={}, many=True) == "Deleted 3 documents."
    assert palisade.announced() == [
        'Insert 3 documents into work.things\n{"_id":1,"a":1}\n{"a":1}\n{"_id":3,"a":1}',
        'Update one document of work.things that matches {"a":1}\n{"$set":{"a":null}}',
        'Update one document of work.things that matches {"_id":4}, or else insert one\n{"$inc":{"a":2}}',
        'Delete one document of work.things that matches {"a":1}',
        "Delete EVERY document of work.things",
    ]


def test_a_write_that_fails_says_how_far_it_came_and_is_sent_once(palisade, cluster, work):
    writer(palisade, cluster)
    said = palisade.fail("mongodb.insert", collection="things", documents=[{"_id": 1}, {"_id": 1}, {"_id": 2}]).stdout
    assert "MongoDB reports a conflict: E11000 duplicate key" in said and said.endswith('It stopped there. Inserted 1 document.\n{"_id":1}\n')
    raise_it = {"collection": "things", "filter": {}, "update": {"$inc": {"n": 1}}}
    fail_next(cluster, "update", closeConnection=True)
    assert error(palisade, "update", **raise_it).endswith(UNSURE)
    assert list(work.things.find()) == [{"_id": 1}]
    fail_next(cluster, "update", writeConcernError={"code": 64, "errmsg": "waiting for replication timed out"})
    assert error(palisade, "update", **raise_it) == f"Too few members have confirmed the change: waiting for replication timed out. {UNSURE}"
    assert list(work.things.find()) == [{"_id": 1, "n": 1}]
    # As a router says that a shard has not answered: for the whole command, or for one statement.
    fail_next(cluster, "update", errorCode=89)
    assert error(palisade, "update", **raise_it) == f"MongoDB has failed: Failing command via 'failCommand' failpoint. {UNSURE}"
    cluster.root.admin.command("configureFailPoint", "failAllRemoves", mode="alwaysOn")
    said = error(palisade, "delete", collection="things", filter={})
    cluster.root.admin.command("configureFailPoint", "failAllRemoves", mode="off")
    assert said.endswith(UNSURE)
    work.command("collMod", "things", validator={"n": {"$lt": 2}})
    said = error(palisade, "update", **raise_it, many=True)
    assert '"reason":"comparison failed"' in said and said.endswith("Documents before that one may have been changed.")


def test_a_credential_a_permission_a_missing_collection_a_rate_limit_and_an_empty_result_differ(palisade, cluster):
    refusal = "MongoDB does not accept the credential, which is wrong, expired or revoked"
    fields = {"server": cluster.primary, "database": "shop"}
    assert f"{refusal}: Authentication failed." in palisade.attempt("mongodb", secrets=[PASSWORD + "x"], user="reader", **fields).stderr
    assert f"{refusal}: Command listCollections requires authentication." in palisade.attempt("mongodb", "--login", "none", **fields).stderr
    connect(palisade, cluster, "reader", "--writes", "allow")
    lacks = "MongoDB accepts the credential, but it lacks the permission for this: not authorized on"
    way_out = "The user can widen it there, or give another with `palisade connect mongodb`."
    assert error(palisade, "find", collection="things", database="work") == f"{lacks} work for find. {way_out}"
    assert error(palisade, "delete", collection="orders", filter={}) == f"{lacks} shop for delete. {way_out}"
    for tool in ("find", "count", "describe", "explain"):
        assert error(palisade, tool, collection="order") == "MongoDB has no such thing, or hides it from this credential: the collection shop.order."
    assert palisade.call("mongodb.find", collection="orders", filter={"state": "lost"}) == "There are no such documents."
    assert palisade.call("mongodb.describe", collection="paid").endswith("No indexes are shown: it is a view, or this user may not list them.")
    assert error(palisade, "find", collection="orders", filter={"a": {"$near_": 1}}) == "MongoDB refuses the request: unknown operator: $near_."
    fail_next(cluster, "find", 3, errorCode=462)
    assert error(palisade, "find", collection="orders") == (
        "MongoDB is limiting requests: Failing command via 'failCommand' failpoint. Try again later."
    )
    fail_next(cluster, "find", 2, errorCode=462)
    assert palisade.call("mongodb.find", collection="orders", filter={"_id": 1}, projection={"_id": 1}) == '{"_id":1}'


def test_each_login_works_and_tls_checks_the_server(palisade, cluster):
    def greeting(user):
        return f"Connected to MongoDB 8.0.23 as {user} [read@shop]. shop has 3 collections. It is the primary of set."

    assert greeting("old,=timer") in connect(palisade, cluster, "old,=timer", source="shop")
    assert greeting("odd") in connect(palisade, cluster, "odd", password=ODD_PASSWORD, source="admin")
    fields = {"server": cluster.primary, "database": "shop", "tls": "on"}
    assert "not from a CA that is trusted" in palisade.attempt("mongodb", secrets=[PASSWORD], user="reader", **fields).stderr
    trust = ["--ca", cluster.place / "ca.crt"]
    assert greeting("reader") in connect(palisade, cluster, "reader", *trust, tls="on")
    certificate = ["--login", "certificate", "--secret", f"certificate=file:{cluster.place}/client.pem"]
    assert greeting("CN=client") in palisade.connect("mongodb", *trust, *certificate, **fields)


@pytest.mark.parametrize(
    ("rounds", "said", "heard"),
    [
        (4096, "it has not proved that it knows the password", ["isMaster", "saslStart", "saslContinue"]),
        (1, "its challenge is not a safe one", ["isMaster", "saslStart"]),
    ],
)
def test_a_server_that_does_not_know_the_password_gets_no_query(palisade, rounds, said, heard):
    commands = []

    def pretend(server):
        with server.accept()[0] as connection, connection.makefile("rb") as stream:
            while header := stream.read(16):
                length, number, _, kind = struct.unpack("<4i", header)
                commands.append(bson.decode(stream.read(length - 16)[5:]))
                nonce = commands[-1].get("payload", b"").rpartition(b"r=")[2]
                payload = b"r=%smore,s=c2FsdA==,i=%d" % (nonce, rounds) if "saslStart" in commands[-1] else b"v=AAAA"
                reply = bson.encode({"ok": 1.0, "conversationId": 1, "done": True, "payload": payload})
                connection.sendall(struct.pack("<5ib", 21 + len(reply), 0, number, kind, 0, 0) + reply)

    with socket.create_server(("127.0.0.1", 0)) as server:
        thread = threading.Thread(target=pretend, args=[server], daemon=True)
        thread.start()
        ran = palisade.attempt("mongodb", secrets=[PASSWORD], user="reader", database="shop", server=f"127.0.0.1:{server.getsockname()[1]}")
        thread.join(10)
    assert ran.status != 0 and said in ran.stderr
    assert [next(iter(command)) for command in commands] == heard
    assert PASSWORD not in repr(commands)


def test_a_secondary_is_read_and_a_write_there_names_the_primary(palisade, cluster):
    cluster.root.admin.command("appendOplogNote", data={"a": 1}, writeConcern={"w": 2, "wtimeout": 90000})
    until(lambda: cluster.root.admin.command("replSetGetStatus")["members"][1]["stateStr"] == "SECONDARY")
    greeting = connect(palisade, cluster, "writer", "--writes", "allow", server=cluster.secondary)
    assert "It is a secondary of set, so it only reads, and can lag." in greeting
    assert len(documents(palisade.call("mongodb.find", collection="orders", limit=120))) == 120
    assert error(palisade, "delete", collection="orders", filter={}) == (
        "This member is not the primary, so nothing was changed. "
        f"The primary is {cluster.primary}: the user can give that to `palisade connect mongodb`."
    )


def test_it_is_isolated(palisade, cluster):
    connect(palisade, cluster)
    assert isolation.check(palisade, "mongodb", "mongodb.find", {"collection": "leaks"}) == '{"_id":1,"text":"[secret]"}'
