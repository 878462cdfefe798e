"""The PostgreSQL connector, against a real server."""

import contextlib
import re
import subprocess
from pathlib import Path

import pytest
from harness import databases, installed, isolation, servers
from harness.databases import UNSURE, Relay, wait_for

PASSWORD = "postgres-dummy-password"
ACCESS = """
local all all trust
hostssl all client 127.0.0.1/32 cert
host all old 127.0.0.1/32 md5
host all plain 127.0.0.1/32 password
host all all 127.0.0.1/32 scram-sha-256
"""
ROLES = f"""
CREATE ROLE developer LOGIN SUPERUSER PASSWORD '{PASSWORD}';
CREATE ROLE guest LOGIN PASSWORD '{PASSWORD}';
CREATE ROLE plain LOGIN PASSWORD '{PASSWORD}';
CREATE ROLE expired LOGIN PASSWORD '{PASSWORD}' VALID UNTIL '2001-01-01';
CREATE ROLE crowded LOGIN PASSWORD '{PASSWORD}' CONNECTION LIMIT 0;
CREATE ROLE client LOGIN;
SET password_encryption = md5;
CREATE ROLE old LOGIN PASSWORD '{PASSWORD}';
CREATE DATABASE shop;
"""
SCHEMA = """
DROP SCHEMA public CASCADE; CREATE SCHEMA public; GRANT USAGE ON SCHEMA public TO guest;
CREATE TYPE state AS ENUM ('new', 'paid');
CREATE TABLE customers (id int PRIMARY KEY, name text NOT NULL UNIQUE);
CREATE TABLE orders (id serial PRIMARY KEY, customer int REFERENCES customers, state state DEFAULT 'new', total numeric(8, 2));
CREATE INDEX ON orders (state); COMMENT ON COLUMN orders.total IS 'In euros';
INSERT INTO customers VALUES (1, 'Ada'), (2, 'Bo');
INSERT INTO orders (customer, total) VALUES (1, 10.50), (1, 4.25), (2, 7);
CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM orders RETURNING 1';
CREATE FUNCTION twice(n int) RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN 2 * n; END';
ANALYZE customers, orders;
"""


class Server:
    def __init__(self, place, programs):
        self.place, self.port = place, servers.free_port()
        self.address = f"127.0.0.1:{self.port}"
        self.psql = [programs / "psql", "-XqAt", "-vON_ERROR_STOP=1", "-h", place, "-p", str(self.port), "-U", "admin"]

    def sql(self, text, database="shop"):
        return subprocess.run([*self.psql, database], input=text, text=True, capture_output=True, check=True).stdout.strip()

    @contextlib.contextmanager
    def session(self, text):
        """Another's, which stays open."""
        with subprocess.Popen([*self.psql, "shop"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True) as psql:
            print(text, file=psql.stdin, flush=True)
            try:
                yield
            finally:
                psql.kill()


@pytest.fixture(scope="module")
def started():
    installed("postgres")
    programs = max(Path("/usr/lib/postgresql").glob("*/bin/initdb")).parent
    with servers.folder() as place:
        initdb = [programs / "initdb", "--no-sync", "--locale=C", "-E", "UTF8", "-U", "admin", "data"]
        subprocess.run(initdb, cwd=place, check=True, capture_output=True, **servers.NOBODY)
        (place / "data/pg_hba.conf").write_text(ACCESS)
        server = Server(place, programs)
        settings = {"listen_addresses": "127.0.0.1", "fsync": "off", "TimeZone": "UTC", "ssl": "on", "ssl_ca_file": "../ca.crt"}
        settings |= {"ssl_cert_file": "../server.crt", "ssl_key_file": "../server.key"}
        # Formats that lose something, which the connector has to overrule.
        settings |= {"DateStyle": "SQL", "extra_float_digits": "-3", "bytea_output": "escape"}
        command = [programs / "postgres", "-D", "data", "-p", server.port, "-k", place]
        command += [f"--{name}={value}" for name, value in settings.items()]
        probe = [programs / "pg_isready", "-q", "-h", place, "-p", str(server.port)]
        with servers.running(command, place, lambda: subprocess.call(probe) == 0, gently=True):
            server.sql(ROLES, "postgres")
            yield server


def attempt(palisade, server, *flags, secrets=(PASSWORD,), **fields):
    return palisade.attempt("postgres", *flags, secrets=secrets, **{"address": server.address, "database": "shop", "user": "developer", **fields})


@pytest.fixture
def server(started, palisade):
    """With fresh tables, and connected as a superuser, whom the server's own rights do not hold back."""
    started.sql(SCHEMA)
    ran = attempt(palisade, started)
    assert re.search(r"Signed in to shop as developer, on PostgreSQL [\d.]+\. It is a superuser", ran.text), ran.text
    return started


def test_answering_a_question(palisade, server):
    total = "SELECT name, sum(total) FROM orders JOIN customers c ON c.id = customer WHERE state = $1 GROUP BY 1 ORDER BY 1"
    assert palisade.workflow(
        "postgres",
        "Answer a question from the data",
        ("postgres.tables", {"name": "ORDER"}),
        ("postgres.describe", {"table": "Orders"}),
        ("postgres.query", {"sql": total, "params": ["new"]}),
    ) == [
        "name\tkind\tabout_rows\tabout_size\npublic.orders\ttable\t3\t8192 bytes\n[1 row]",
        """public.orders
  id integer NOT NULL DEFAULT nextval('orders_id_seq'::regclass)
  customer integer
  state state ('new', 'paid') DEFAULT 'new'::state
  total numeric(8,2) -- In euros
Constraint orders_customer_fkey: FOREIGN KEY (customer) REFERENCES customers(id)
Constraint orders_pkey: PRIMARY KEY (id)
CREATE INDEX orders_state_idx ON public.orders USING btree (state)""",
        "name\tsum\nAda\t14.75\nBo\t7.00\n[2 rows]",
    ]


def test_speeding_up_a_query(palisade, server):
    query, index = "SELECT * FROM orders WHERE customer = $1", "CREATE INDEX CONCURRENTLY ON orders (customer);\n"
    palisade.write("orders.py", f'QUERY = "{query}"\n')
    found, plan, table, _ = palisade.workflow(
        "postgres",
        "Speed up a slow query",
        ("search", {"pattern": "FROM orders"}),
        ("postgres.explain", {"sql": query, "params": [2], "analyze": True}),
        ("postgres.describe", {"table": "public.orders"}),
        ("write", {"path": "migrations/2.sql", "content": index}),
    )
    assert query in found and plan.startswith("Seq Scan on orders") and "Rows Removed by Filter: 2" in plan
    assert "btree (customer)" not in table
    palisade.allow_writes("postgres")
    assert palisade.call("postgres.execute", sql=(palisade.root / "migrations/2.sql").read_text()) == "CREATE INDEX"
    assert "btree (customer)" in palisade.call("postgres.describe", table="orders")
    assert palisade.call("postgres.explain", sql="DELETE FROM orders").startswith("Delete on orders")


def test_freeing_a_blocked_session(palisade, server):
    palisade.allow_writes("postgres")
    with server.session("BEGIN; UPDATE orders SET total = 1 WHERE id = 1;"):
        holder = wait_for(lambda: server.sql("SELECT pid FROM pg_stat_activity WHERE state ~ 'in trans' AND query ~ '^UPDATE'"))
        with server.session("UPDATE orders SET total = 2 WHERE id = 1;"):
            waiter = wait_for(lambda: server.sql("SELECT pid FROM pg_stat_activity WHERE wait_event_type = 'Lock'"))
            activity, ended = palisade.workflow(
                "postgres",
                "Free a blocked session",
                ("postgres.activity", {}),
                ("postgres.execute", {"sql": "SELECT pg_terminate_backend($1)", "params": [int(holder)]}),
            )
            wait_for(lambda: server.sql("SELECT total FROM orders WHERE id = 1") == "2.00")
    assert [row[:4] + row[5:] for row in (line.split("\t") for line in activity.splitlines()) if "admin" in row] == [
        [holder, "admin", "shop", "idle in transaction", "Client:ClientRead", "NULL", "UPDATE orders SET total = 1 WHERE id = 1;"],
        [waiter, "admin", "shop", "active", "Lock:transactionid", holder, "UPDATE orders SET total = 2 WHERE id = 1;"],
    ]
    assert ended == "SELECT 1\npg_terminate_backend\nt\n[1 row]"


def test_correcting_rows(palisade, server):
    palisade.allow_writes("postgres")
    update = "UPDATE orders SET state = $1\nWHERE customer = $2 RETURNING id, state"
    assert palisade.workflow(
        "postgres",
        "Correct some rows",
        ("postgres.query", {"sql": "SELECT id, state FROM orders WHERE customer = $1", "params": [2]}),
        ("postgres.execute", {"sql": update, "params": ["paid", 2]}),
    ) == ["id\tstate\n3\tnew\n[1 row]", "UPDATE 1\nid\tstate\n3\tpaid\n[1 row]"]
    assert server.sql("SELECT id FROM orders WHERE state = 'paid'") == "3"
    assert palisade.announced() == [f'Run in shop at {server.address} as developer:\n{update}\nParameter 1: "paid"\nParameter 2: 2']


def test_odd_names_views_and_referrers_are_described(palisade, server):
    server.sql('CREATE VIEW "Big; one" AS SELECT 1 AS "A b"')
    for name in ("Big; one", 'public."Big; one"'):
        assert palisade.call("postgres.describe", table=name) == 'public."Big; one"\n  "A b" integer\nView of: SELECT 1 AS "A b";'
    referrer = "\nReferred to by orders: FOREIGN KEY (customer) REFERENCES customers(id)"
    assert palisade.call("postgres.describe", table="customers").endswith(referrer)
    assert "has no such thing" in palisade.fail("postgres.describe", table="orders'; --").text
    assert palisade.call("postgres.tables", limit=1).endswith("\tview\tNULL\tNULL\n[The first 1 row; there are more.]")


def test_values_are_bound_and_shown_exactly(palisade, server):
    cases = [
        ("text", None, "NULL"),
        ("text", "NULL", '"NULL"'),
        ("text", "'); DROP TABLE orders; --\t密\n", "'); DROP TABLE orders; --\\t密\\n"),
        ("bytea", "\\x00ff", "\\\\x00ff"),
        ("numeric", "12345678901234567890.000000000100", "12345678901234567890.000000000100"),
        ("bigint", 9223372036854775807, "9223372036854775807"),
        ("float8", "0.30000000000000004", "0.30000000000000004"),
        ("timestamptz", "2024-02-29 23:59:59.000001+01", "2024-02-29 22:59:59.000001+00"),
        ("jsonb", {"a": [1, None]}, '{"a": [1, null]}'),
        ("bool", True, "t"),
        ("int[]", "{1,2}", "{1,2}"),
    ]
    sql = "SELECT " + ", ".join(f"${at}::{kind}" for at, (kind, _, _) in enumerate(cases, 1))
    row = palisade.call("postgres.query", sql=sql, params=[value for _, value, _ in cases]).splitlines()[1]
    assert row.split("\t") == [shown for _, _, shown in cases]
    assert "Give it as a string" in palisade.fail("postgres.query", sql="SELECT $1", params=[10**20 + 1]).text


def test_the_server_stops_at_the_caps_on_rows_and_time(palisade, server):
    # The fifth row would fail.
    endless = "SELECT 12 / (5 - n) AS n FROM (SELECT generate_series(1, 1000000000) n) s"
    assert palisade.call("postgres.query", sql=endless, limit=3) == "n\n3\n4\n6\n[The first 3 rows; there are more.]"
    palisade.allow_writes("postgres")
    for tool, sql in [("query", "SELECT pg_sleep(60)"), ("execute", "SELECT pg_sleep(60)"), ("execute", "DO 'BEGIN PERFORM pg_sleep(60); END'")]:
        assert "statement timeout (57014)" in palisade.fail(f"postgres.{tool}", sql=sql, timeout_s=1).text
    many = palisade.call("postgres.execute", sql="INSERT INTO orders (total) SELECT generate_series(1, 500) RETURNING id")
    assert many.startswith("INSERT 0 500\nid\n4\n") and many.endswith("[The first 50 rows; there are more.]")


def test_a_read_cannot_change_anything(palisade, server):
    server.sql("CREATE EXTENSION tablefunc")
    file, verb, function = server.place / "made", "takes SELECT", "can act outside a read-only transaction"
    cases = {
        "WITH gone AS (DELETE FROM orders RETURNING 1) SELECT * FROM gone": "the server says: cannot execute",
        "SELECT wipe()": "the server says: cannot execute DELETE",
        "SELECT 1 INTO copied": "the server says: cannot execute SELECT INTO",
        "SELECT * FROM orders FOR UPDATE": "the server says: cannot execute",
        "EXPLAIN ANALYZE DELETE FROM orders": "the server says: cannot execute DELETE",
        "SELECT 1; COMMIT; DELETE FROM orders": "multiple commands",
        "DROP TABLE orders": verb,
        "COMMIT": verb,
        "SET TRANSACTION READ WRITE": verb,
        "/* /* */ SELECT */ DO 'BEGIN COMMIT; DELETE FROM orders; END'": verb,
        "CALL anything()": verb,
        f"COPY orders TO PROGRAM 'touch {file}'": verb,
        f"COPY orders TO '{file}'": verb,
        "SELECT set_config('transaction_read_only', NULL, true), wipe()": function,
        "SELECT pg_catalog.\"setval\"('orders_id_seq', 99)": function,
        "SELECT PG_TERMINATE_BACKEND /**/ (pg_backend_pid())": function,
        "SELECT (pg_backend_pid()).pg_cancel_backend": function,
        "SELECT query_to_xml('SELECT pg_stat' || '_reset()', true, true, '')": function,
        "SELECT * FROM crosstab('SELECT 1, 2, 3') AS t (a int, b int)": function,
        f"SELECT lo_export(lo_create(0), '{file}')": function,
        "SELECT pg_advisory_lock(1)": function,
        "SELECT pg_read_file('PG_VERSION')": function,
        'SELECT U&"pg\\005fstat_reset"()': "can spell any name",
        "TABLE pg_authid": "holds credentials",
    }
    databases.check_answers(palisade, "postgres.query", lambda sql: {"sql": sql}, cases)
    assert function in palisade.fail("postgres.explain", sql="SELECT pg_stat_reset()", analyze=True).text
    # Some releases let this through a read-only transaction. It is never committed.
    palisade.run("tool", "call", "postgres.explain", '{"sql": "CREATE TABLE copied AS SELECT 1", "analyze": true}')
    assert server.sql("SELECT count(*), to_regclass('copied'), nextval('orders_id_seq') FROM orders") == "3||4"
    assert not file.exists()

    harmless = "-- a note\n(SELECT twice(2) AS system, random() < 1 AS r, pg_total_relation_size('orders') > 0 AS s, $1 AS t);"
    assert palisade.call("postgres.query", sql=harmless, params=["nextval"]) == "system\tr\ts\tt\n4\tt\tt\tnextval\n[1 row]"


def test_a_write_needs_leave_before_it_connects_and_is_sent_once(palisade, server):
    insert = "INSERT INTO orders (total) VALUES (1)"
    with Relay(server.port, cut_after=b"COMMIT") as relay:
        assert attempt(palisade, server, "--no-check", address=relay.address).status == 0
        assert palisade.fail("postgres.execute", sql=insert).status == 3
        palisade.allow_writes("postgres")
        assert "no effect on the next" in palisade.fail("postgres.execute", sql="BEGIN").text
        assert (relay.connections, palisade.announced()) == (0, [])
        assert UNSURE in palisade.fail("postgres.execute", sql=insert).text
        assert (relay.connections, server.sql("SELECT count(*) FROM orders")) == (1, "4")
        refused = palisade.fail("postgres.execute", sql="INSERT INTO customers VALUES (3, 'Ada')").text
        assert "reports a conflict" in refused and "Key (name)=(Ada) already exists" in refused and UNSURE not in refused
        assert "not supported" in palisade.fail("postgres.execute", sql="COPY orders FROM STDIN").text


def test_credential_permission_missing_full_and_empty_are_told_apart(palisade, server):
    assert palisade.call("postgres.query", sql="SELECT id FROM orders WHERE false") == "id\n[0 rows]"
    assert "has no such thing" in palisade.fail("postgres.query", sql="TABLE nothing").text
    assert "Perhaps you meant" in palisade.fail("postgres.query", sql="SELECT totl FROM orders").text
    assert "does not accept the credential" in attempt(palisade, server, secrets=["a-wrong-dummy-password"]).text
    assert "does not accept the credential" in attempt(palisade, server, user="expired").text
    assert "is limiting requests" in attempt(palisade, server, user="crowded").text
    assert "has no such thing" in attempt(palisade, server, database="nothing").text
    assert attempt(palisade, server, user="guest").status == 0
    assert "lacks the permission" in palisade.fail("postgres.query", sql="TABLE orders").text


def test_tls_and_each_way_to_sign_in(palisade, started):
    databases.check_pasted_url(palisade, "postgres", database="shop", user="developer")
    assert "as old" in attempt(palisade, started, user="old").text
    assert "in the clear" in attempt(palisade, started, user="plain").text
    databases.check_tls(palisade, "postgres", started.place, started.port, PASSWORD, database="shop", user="plain")
    ca = ["--ca", started.place / "ca.crt"]
    assert "does not accept the credential" in attempt(palisade, started, *ca, user="client", tls="on").text
    assert "as client" in attempt(palisade, started, *ca, user="client", tls="on", secrets=["", str(started.place / "client.pem")]).text


def test_isolation(palisade, server):
    server.sql(f"UPDATE customers SET name = '{PASSWORD}' WHERE id = 1")
    result = isolation.check(palisade, "postgres", "postgres.query", {"sql": "SELECT name FROM customers WHERE id = 1"})
    assert result == "name\n[secret]\n[1 row]"
