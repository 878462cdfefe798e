"""The MySQL connector, against real servers of both MariaDB and MySQL."""

import contextlib
import re
import subprocess

import pytest
from harness import databases, installed, isolation, servers
from harness.databases import UNSURE, Relay, wait_for

PASSWORD = "mysql-dummy-password-longer-than-the-nonce"
ACCOUNTS = f"""
CREATE USER developer IDENTIFIED BY '{PASSWORD}'; GRANT ALL ON *.* TO developer;
CREATE USER guest IDENTIFIED BY '{PASSWORD}'; GRANT INSERT ON shop.* TO guest;
CREATE USER encrypted IDENTIFIED BY '{PASSWORD}' REQUIRE SSL;
CREATE USER locked IDENTIFIED BY '{PASSWORD}' ACCOUNT LOCK;
CREATE USER expired IDENTIFIED BY '{PASSWORD}' PASSWORD EXPIRE; GRANT SELECT ON shop.* TO expired;
CREATE USER crowded IDENTIFIED BY '{PASSWORD}' WITH MAX_CONNECTIONS_PER_HOUR 1; GRANT SELECT ON shop.* TO crowded;
CREATE USER client REQUIRE X509;
"""
SCHEMA = """
DROP DATABASE IF EXISTS shop; CREATE DATABASE shop CHARACTER SET utf8mb4; USE shop;
CREATE TABLE customers (id int PRIMARY KEY, name varchar(99) NOT NULL UNIQUE);
CREATE TABLE orders (id int AUTO_INCREMENT PRIMARY KEY, customer int, state varchar(9) DEFAULT 'new', total decimal(8, 2),
                     FOREIGN KEY (customer) REFERENCES customers (id));
INSERT INTO customers VALUES (1, 'Ada'), (2, 'Bo');
INSERT INTO orders (customer, total) VALUES (1, 10.50), (1, 4.25), (2, 7);
ANALYZE TABLE orders;
"""
# Ten to the power of ten rows.
DIGITS = "(" + " UNION ALL ".join(f"SELECT {n} n" for n in range(10)) + ")"
ENDLESS = ", ".join(f"{DIGITS} {name}" for name in "abcdefghij")


class Server:
    def __init__(self, place, flavor, client):
        self.place, self.flavor, self.port = place, flavor, servers.free_port()
        self.address = f"127.0.0.1:{self.port}"
        self.client = [client, "--no-defaults", "-NB", "-uroot", f"--socket={place}/socket"]

    def sql(self, text):
        done = subprocess.run(self.client, input=text, text=True, capture_output=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    @contextlib.contextmanager
    def session(self, text):
        """Another's, which stays open."""
        with subprocess.Popen([*self.client, "shop"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True) as client:
            print(text, file=client.stdin, flush=True)
            try:
                yield
            finally:
                client.kill()


@pytest.fixture(scope="module", params=["MariaDB", "MySQL"])
def started(request):
    with servers.folder() as place:
        shared = ["--no-defaults", f"--datadir={place}/data", "--innodb-flush-log-at-trx-commit=0", "--innodb-doublewrite=0"]
        if request.param == "MariaDB":
            installed("mariadb")
            program, server = "/usr/sbin/mariadbd", Server(place, request.param, "mariadb")
            first = ["mariadb-install-db", *shared, "--auth-root-authentication-method=normal", "--skip-test-db"]
            own = []
        else:
            programs = installed("mysql") / "conda/bin"
            program, server = programs / "mysqld", Server(place, request.param, programs / "mysql")
            shared += ["--auto-generate-certs=off", "--sha256-password-auto-generate-rsa-keys=off"]
            first, own = [program, *shared, "--initialize-insecure"], ["--mysqlx=off", "--skip-log-bin"]
        subprocess.run(first, cwd=place, check=True, capture_output=True, **servers.NOBODY)
        command = [program, *shared, *own, "--bind-address=127.0.0.1", f"--port={server.port}", f"--socket={place}/socket"]
        command += [f"--ssl-ca={place}/ca.crt", f"--ssl-cert={place}/server.crt", f"--ssl-key={place}/server.key"]
        # So that it is not the server's own settings that refuse files.
        command += [f"--secure-file-priv={place}", "--local-infile=1", "--skip-name-resolve"]
        with servers.running(command, place, lambda: servers.listens(server.port) and (place / "socket").exists()):
            server.sql(ACCOUNTS)
            yield server


def attempt(palisade, server, *flags, secrets=(PASSWORD,), **fields):
    return palisade.attempt("mysql", *flags, secrets=secrets, **{"address": server.address, "user": "developer", **fields})


@pytest.fixture
def server(started, palisade):
    """With fresh tables, and connected with all privileges, so that the server's own rights hold nothing back."""
    started.sql(SCHEMA)
    ran = attempt(palisade, started, database="shop")
    assert re.search(rf"Signed in to shop as developer@%, on {started.flavor} [\d.]+\.", ran.text), ran.text
    return started


def test_answering_a_question(palisade, server):
    total = "SELECT name, SUM(total) AS sum FROM orders JOIN customers c ON c.id = customer WHERE state = ? GROUP BY 1 ORDER BY 1"
    definition = server.sql("SHOW CREATE TABLE shop.customers").split("\t")[1].replace("\\n", "\n")
    assert palisade.workflow(
        "mysql",
        "Answer a question from the data",
        ("mysql.tables", {"name": "ORDER"}),
        ("mysql.describe", {"table": "customers"}),
        ("mysql.query", {"sql": total, "params": ["new"]}),
    ) == [
        "name\tkind\tabout_rows\tabout_kib\nshop.orders\ttable\t3\t32\n[1 row]",
        f"{definition}\nReferred to by shop.orders (customer)",
        "name\tsum\nAda\t14.75\nBo\t7.00\n[2 rows]",
    ]
    server.sql("CREATE TABLE shop.`a.b``; c` (n int)")
    assert palisade.call("mysql.describe", table="shop.`a.b``; c`").startswith("CREATE TABLE `a.b``; c` (")


def test_speeding_up_a_query(palisade, server):
    query, index = "SELECT * FROM orders WHERE total = ?", "CREATE INDEX by_total ON orders (total);\n"
    palisade.write("orders.py", f'QUERY = "{query}"\n')
    found, plan, table, _ = palisade.workflow(
        "mysql",
        "Speed up a slow query",
        ("search", {"pattern": "FROM orders"}),
        ("mysql.explain", {"sql": query, "params": [4.25], "analyze": True}),
        ("mysql.describe", {"table": "shop.orders"}),
        ("write", {"path": "migrations/2.sql", "content": index}),
    )
    signs = {"MariaDB": ["\torders\tALL\t", "r_rows"], "MySQL": ["Table scan on orders", "actual time"]}[server.flavor]
    assert query in found and all(sign in plan for sign in signs) and "by_total" not in table
    palisade.allow_writes("mysql")
    assert palisade.call("mysql.execute", sql=(palisade.root / "migrations/2.sql").read_text()) == "0 rows changed."
    assert "by_total" in palisade.call("mysql.explain", sql=query, params=[4.25])


def test_freeing_a_blocked_session(palisade, server):
    palisade.allow_writes("mysql")
    update = "UPDATE orders SET total = 2 WHERE id = 1"
    with server.session("BEGIN; UPDATE orders SET total = 1 WHERE id = 1; DO GET_LOCK('held', 0);"):
        holder = wait_for(lambda: server.sql("SELECT IS_USED_LOCK('held')").replace("NULL", ""))
        with server.session(f"{update};"):
            waiter = wait_for(lambda: server.sql(f"SELECT id FROM information_schema.processlist WHERE info = '{update}'"))
            activity, locks, _ = palisade.workflow(
                "mysql",
                "Free a blocked session",
                ("mysql.activity", {}),
                ("mysql.locks", {}),
                ("mysql.execute", {"sql": f"KILL {holder}"}),
            )
            wait_for(lambda: server.sql("SELECT total FROM shop.orders WHERE id = 1") == "2.00")
    assert re.search(rf"\n{waiter}\troot\tshop\t\d+\t[Uu]pdating\t{update}\n", activity), activity
    assert [row[:2] + row[3:] for row in (line.split("\t") for line in locks.splitlines()[1:-1])] == [
        [holder, "RUNNING", "1", "NULL", "NULL"],
        [waiter, "LOCK WAIT", "1", holder, update],
    ]


def test_correcting_rows(palisade, server):
    palisade.allow_writes("mysql")
    update = "UPDATE orders SET state = ?\nWHERE customer = ?"
    assert palisade.workflow(
        "mysql",
        "Correct some rows",
        ("mysql.query", {"sql": "SELECT id, state FROM orders WHERE customer = ?", "params": [2]}),
        ("mysql.execute", {"sql": update, "params": ["paid", 2]}),
    ) == ["id\tstate\n3\tnew\n[1 row]", "1 row changed."]
    assert server.sql("SELECT id FROM shop.orders WHERE state = 'paid'") == "3"
    assert palisade.announced() == [f'Run in shop at {server.address} as developer:\n{update}\nParameter 1: "paid"\nParameter 2: 2']

    assert palisade.call("mysql.execute", sql="INSERT IGNORE INTO orders (state) VALUES ('far too long')") == (
        "1 row changed. The first new id is 4.\n1 warning:\nWarning 1265 Data truncated for column 'state' at row 1"
    )
    palisade.call("mysql.execute", sql="CREATE PROCEDURE two() BEGIN SELECT 1 AS a; SELECT 2 AS b; END")
    assert palisade.call("mysql.execute", sql="CALL two()") == "a\n1\nb\n2\n[2 rows]"


def test_values_are_bound_and_shown_exactly(palisade, server):
    same = {
        "decimal(40, 12)": "12345678901234567890.000000000100",
        "bigint unsigned": 18446744073709551615,
        "bigint": -9223372036854775808,
        "mediumint": -8388608,
        "smallint": -2,
        "tinyint unsigned": 255,
        "decimal(4, 2)": 19.99,
        "float": 0.1,
        "double": "0.30000000000000004",
        "year": 2024,
        "date": "2024-02-29",
        "datetime": "2024-02-29 00:00:00",
        "datetime(6)": "2024-02-29 23:59:59.000001",
        "timestamp(3) NULL": "2024-02-29 12:00:00.120",
        "time": "-838:59:59",
        "time(2)": "00:00:00.00",
        "json": '{"a": [1, null, 9007199254740993]}',
        "enum('a', 'b')": "b",
        "text": "😀" * 100,
    }
    cases = [(kind, value, str(value)) for kind, value in same.items()] + [
        ("int", None, "NULL"),
        ("char(4)", "NULL", '"NULL"'),
        ("text", "'); DROP TABLE orders; --\t\\\n", "'); DROP TABLE orders; --\\t\\\\\\n"),
        ("blob", "\0é", "0x00c3a9"),
        ("bit(9)", 257, "0x0101"),
        ("bool", True, "1"),
    ]
    server.sql(f"CREATE TABLE shop.kinds ({', '.join(f'c{at} {case[0]}' for at, case in enumerate(cases))})")
    palisade.allow_writes("mysql")
    palisade.call("mysql.execute", sql=f"INSERT INTO kinds VALUES ({', '.join('?' * len(cases))})", params=[case[1] for case in cases])
    assert palisade.call("mysql.query", sql="SELECT * FROM kinds").splitlines()[1].split("\t") == [case[2] for case in cases]
    assert "takes 2 parameters, not 1" in palisade.fail("mysql.query", sql="SELECT ?, ?", params=[1]).text


def test_the_server_stops_at_the_caps_on_rows_and_time(palisade, server):
    cut = "x\n1\n1\n[The first 2 rows; there are more.]"
    with Relay(server.port) as relay:
        assert attempt(palisade, server, "--no-check", address=relay.address).status == 0
        assert palisade.call("mysql.query", sql=f"SELECT 1 AS x FROM {ENDLESS}", limit=2) == cut
        assert len(relay.received) < 2000
    assert attempt(palisade, server, "--no-check").status == 0
    assert palisade.call("mysql.query", sql=f"SELECT 1 AS x FROM {ENDLESS} LIMIT 9999999999", limit=2) == cut
    assert "has stopped it" in palisade.fail("mysql.query", sql=f"SELECT SUM(a.n + j.n) FROM {ENDLESS}", timeout_s=1).text

    palisade.allow_writes("mysql")
    slow = palisade.fail("mysql.execute", sql="UPDATE orders SET total = SLEEP(100)", timeout_s=1).text
    assert {"MariaDB": "has stopped it", "MySQL": f"The statement was told to stop. {UNSURE}"}[server.flavor] in slow
    wait_for(lambda: server.sql("SELECT COUNT(*) FROM information_schema.processlist WHERE user = 'developer'") == "0")
    assert server.sql("SELECT SUM(total) FROM shop.orders") == "21.75"


def test_a_read_cannot_change_anything(palisade, server):
    server.sql("""USE shop; CREATE TABLE plain (n int) ENGINE = MyISAM;
DELIMITER //
CREATE FUNCTION wipe() RETURNS int DETERMINISTIC BEGIN DELETE FROM orders; RETURN 1; END //
CREATE FUNCTION note() RETURNS int DETERMINISTIC BEGIN SET SESSION TRANSACTION READ WRITE; INSERT INTO plain VALUES (1); RETURN 1; END //
""")
    file, verb, by_server = server.place / "made", "takes SELECT", "the server says: Cannot execute statement in a READ ONLY"
    cases = {
        "SELECT wipe()": by_server,
        "SELECT note()": by_server,
        "SELECT * FROM orders FOR UPDATE": by_server,
        "WITH one AS (SELECT 1) DELETE FROM orders": by_server if server.flavor == "MySQL" else "(1064)",
        "SELECT 1; COMMIT; DELETE FROM orders": "(1064)",
        "DROP TABLE orders": verb,
        "COMMIT": verb,
        "SET GLOBAL max_connections = 10": verb,
        "SET STATEMENT tx_read_only = 0 FOR DELETE FROM orders": verb,
        "/* /* */ DO wipe() -- */ SELECT 1": verb,
        "BEGIN NOT ATOMIC COMMIT; DELETE FROM orders; END": verb,
        "CALL anything()": verb,
        f"LOAD DATA LOCAL INFILE '{file}' INTO TABLE plain": verb,
        f"SELECT 1 INTO/**/OutFile '{file}'": "writes a file",
        f"SELECT 1e0INTO DUMPFILE '{file}'": "writes a file",
        f"SELECT LOAD_FILE('{file}')": "reads a file",
        "/*!50000 CREATE TABLE copied */ SELECT 1": "a comment that the server runs",
        "/*M! CREATE TABLE copied */ SELECT 1": "a comment that the server runs",
        "SELECT /*+ MAX_EXECUTION_TIME(0) */ 1": "can lift the cap",
        "SELECT /*+ SET_VAR(sql_select_limit = 9) */ 1": "can lift the cap",
        f"SELECT LÓAD_FÍLE('{file}')": "reads a file",
        "SELECT HEX(Password) FROM mysql.user": "holds credentials",
        "SELECT GET_LOCK('a', 1)": "takes a lock",
        "SELECT HEX(authentication_string) FROM mysql.user": "holds credentials",
        "SELECT * FROM mysql.user WHERE user = 'developer'": "\t[hidden]\t",
        "SHOW CREATE USER developer": " IDENTIFIED [hidden]\n",
        "SELECT COUNT(*) AS `outfile` FROM orders": "outfile\n3\n",
    }
    answers = databases.check_answers(palisade, "mysql.query", lambda sql: {"sql": sql}, cases)
    assert not re.search(r"\*[0-9A-F]{40}|\$A\$", answers + palisade.call("mysql.query", sql="SHOW GRANTS"))
    assert "Give a SELECT" in palisade.fail("mysql.explain", sql="DELETE FROM orders", analyze=True).text
    assert by_server in palisade.fail("mysql.explain", sql="SELECT wipe()", analyze=True).text
    left = server.sql("USE shop; SELECT COUNT(*) FROM orders; SELECT COUNT(*) FROM plain; SHOW TABLES")
    assert left.split() == ["3", "0", "customers", "orders", "plain"]
    assert not file.exists()


def test_a_write_needs_leave_before_it_connects_and_is_sent_once(palisade, server):
    insert = {"sql": "INSERT INTO orders (state) VALUES (?)", "params": ["only once"]}
    with Relay(server.port, cut_after=b"only once") as relay:
        assert attempt(palisade, server, "--no-check", address=relay.address).status == 0
        assert palisade.fail("mysql.execute", **insert).status == 3
        palisade.allow_writes("mysql")
        assert "no effect on the next" in palisade.fail("mysql.execute", sql="START TRANSACTION").text
        assert (relay.connections, palisade.announced()) == (0, [])
        assert UNSURE in palisade.fail("mysql.execute", **insert).text
        assert (relay.connections, server.sql("SELECT COUNT(*) FROM shop.orders")) == (1, "4")
        refused = palisade.fail("mysql.execute", sql="INSERT INTO customers VALUES (3, 'Ada')").text
        assert "reports a conflict" in refused and UNSURE not in refused
        assert "(1064)" in palisade.fail("mysql.execute", sql="DO 1; DELETE FROM orders").text
        palisade.write("rows.txt", "9\tCy\n")
        local = palisade.fail("mysql.execute", sql=f"LOAD DATA LOCAL INFILE '{palisade.root}/rows.txt' INTO TABLE customers").text
        assert re.search(r"\((3948|4166)\)", local), local


def test_credential_permission_missing_full_and_empty_are_told_apart(palisade, server):
    assert palisade.call("mysql.query", sql="SELECT id FROM orders WHERE false") == "id\n[0 rows]"
    assert "has no such thing" in palisade.fail("mysql.describe", table="nothing").text
    assert "does not accept the credential" in attempt(palisade, server, secrets=["a-wrong-dummy-password"]).text
    for user in ("locked", "expired"):
        assert "does not accept the credential" in attempt(palisade, server, user=user).text
    assert attempt(palisade, server, user="crowded").status == 0
    assert "is limiting requests" in palisade.fail("mysql.tables").text
    assert attempt(palisade, server, user="guest").status == 0
    assert "lacks the permission" in palisade.fail("mysql.query", sql="SELECT * FROM orders").text


def test_tls_and_each_way_to_sign_in(palisade, started):
    databases.check_pasted_url(palisade, "mysql", user="developer")
    # This empties MySQL's cache, so the first login takes RSA and the second the hash.
    started.sql("FLUSH PRIVILEGES")
    for is_first in (True, False):
        with Relay(started.port) as relay:
            assert "Signed in as developer@%" in attempt(palisade, started, address=relay.address).text
            assert (b"PUBLIC KEY" in relay.received) == (is_first and started.flavor == "MySQL")
            assert PASSWORD.encode() not in relay.sent
    databases.check_tls(palisade, "mysql", started.place, started.port, PASSWORD, user="encrypted")
    ca = ["--ca", started.place / "ca.crt"]
    assert "does not accept the credential" in attempt(palisade, started, *ca, user="client", tls="on", secrets=["", ""]).text
    assert "as client@%" in attempt(palisade, started, *ca, user="client", tls="on", secrets=["", str(started.place / "client.pem")]).text


def test_isolation(palisade, server):
    server.sql(f"UPDATE shop.customers SET name = '{PASSWORD}' WHERE id = 1")
    assert isolation.check(palisade, "mysql", "mysql.query", {"sql": "SELECT name FROM customers WHERE id = 1"}) == "name\n[secret]\n[1 row]"
