"""E-mail, against Dovecot for IMAP and aiosmtpd for SMTP."""

import contextlib
import email.policy
import imaplib
import itertools
import json
import pwd
import socket
import ssl
import sys
import threading
from email.message import EmailMessage
from types import SimpleNamespace

import pytest
from harness import installed, isolation, servers

PASSWORD = "mail-dummy-0123456789"
ADA = "Ada <ada@example.com>"
USERS = (f"user{number}@example.com" for number in itertools.count())
DATE = "2026-01-01T08:00:00Z"
SETTINGS = """
base_dir = {place}/run
state_dir = {place}/run
log_path = /dev/stderr
protocols = imap
listen = 127.0.0.1
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {user}
first_valid_uid = 1
ssl_cert = <{place}/server.crt
ssl_key = <{place}/server.key
auth_mechanisms = plain xoauth2
auth_failure_delay = 0
mail_location = maildir:~/mail
mail_fsync = never
mail_plugins = acl
rawlog_dir = {place}/%u
plugin {{
  acl = vfile:{place}/acl
}}
passdb {{
  driver = static
  args = password={password}
}}
userdb {{
  driver = passwd-file
  args = {place}/users
  default_fields = uid={user} gid={group} home={place}/%u
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={place}/%u
}}
namespace inbox {{
  inbox = yes
  separator = /
{folders}}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  service_count = 0
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {implicit}
  }}
}}
"""
ROLES = {"Entwürfe": "Drafts", "Sent Items": "Sent", "Old": "Archive"}


@pytest.fixture(scope="module")
def dovecot():
    installed("email")
    with servers.folder() as place:
        port, implicit = servers.free_port(), servers.free_port()
        folders = "".join(f'mailbox "{name}" {{\nauto = create\nspecial_use = \\{role}\n}}\n' for name, role in ROLES.items())
        owner = {"user": pwd.getpwuid(place.stat().st_uid).pw_name, "group": place.group()}
        settings = SETTINGS.format(place=place, port=port, implicit=implicit, password=PASSWORD, folders=folders, **owner)
        (place / "dovecot.conf").write_text(settings)
        (place / "acl").write_text("Locked owner lrik\n")
        abilities = {"uidplus@example.com": "UIDPLUS", "bare@example.com": "IMAP4rev1"}
        (place / "users").write_text("".join(f"{user}:::::::userdb_imap_capability={own}\n" for user, own in abilities.items()))
        servers.give(place)
        with servers.running(["/usr/sbin/dovecot", "-F", "-c", place / "dovecot.conf"], place, lambda: servers.listens(port), gently=True):
            yield SimpleNamespace(place=place, port=port, implicit=implicit)


class Submission:
    """An SMTP server that keeps what it is given."""

    def __init__(self, place, implicit=False, starttls=True, **options):
        sys.path.append(str(next(installed("email").glob("lib/*/site-packages"))))
        from aiosmtpd.controller import Controller
        from aiosmtpd.smtp import AuthResult

        def sign_in(_, session, _envelope, mechanism, login):
            self.logins.append((mechanism, bool(implicit or session.ssl)))
            return AuthResult(success=login.password.decode() == self.password, handled=False)

        self.got, self.logins, self.refusals, self.password, self.hangs_up = [], [], {}, PASSWORD, False
        self.accepted = AuthResult(success=True)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(place / "server.pem")
        options |= {"ssl_context": context} if implicit else {"tls_context": context} if starttls else {}
        self.controller = Controller(self, "127.0.0.1", servers.free_port(), server_hostname="test", authenticator=sign_in, auth_require_tls=False, **options)
        self.controller.start()
        self.address = f"127.0.0.1:{self.controller.port}"

    async def auth_XOAUTH2(self, server, _):
        self.logins.append(await server.challenge_auth(""))
        return self.accepted

    async def handle_RCPT(self, _server, _session, envelope, address, _options):
        envelope.rcpt_tos.append(address)
        return self.refusals.get(address, "250 OK")

    async def handle_DATA(self, server, _session, envelope):
        self.got.append((envelope.mail_from, envelope.rcpt_tos, parsed(envelope.content)))
        if self.hangs_up:
            server.transport.abort()
        return "250 OK"


def parsed(raw):
    return email.message_from_bytes(raw, policy=email.policy.default)


def letter(subject, body="Hello", sender=ADA, **headers):
    message = EmailMessage()
    for name, value in {"From": sender, "Date": "Thu, 01 Jan 2026 09:00:00 +0100", "Subject": subject, **headers}.items():
        message[name.replace("_", "-")] = value
    message.set_content(body)
    return message


class Account:
    """A new user's mail, as another client sees it."""

    def __init__(self, palisade, dovecot, stack, user, **options):
        self.palisade, self.dovecot, self.user = palisade, dovecot, user
        self.home = dovecot.place / user
        self.home.mkdir()
        servers.give(self.home)
        self.imap = stack.enter_context(imaplib.IMAP4("127.0.0.1", dovecot.port))
        self.imap.login(user, PASSWORD)
        self.smtp = Submission(dovecot.place, **options)
        stack.callback(self.smtp.controller.stop)

    def attempt(self, *flags, secret=PASSWORD, **fields):
        usual = {"imap": f"127.0.0.1:{self.dovecot.port}", "smtp": self.smtp.address, "user": self.user}
        return self.palisade.attempt("email", *flags, secrets=[secret], **usual | fields)

    def add(self, *messages, folder="INBOX", flags=None):
        for message in messages:
            raw = message if isinstance(message, bytes) else message.as_bytes()
            assert self.imap.append(folder, flags, '"01-Jan-2026 12:00:00 +0000"', raw)[0] == "OK"

    def holds(self, folder="INBOX"):
        """Each message's lasting flags, and the message."""
        if self.imap.select(folder, readonly=True)[1] == [b"0"]:
            return []
        parts = [part for part in self.imap.fetch("1:*", "(FLAGS BODY.PEEK[])")[1] if isinstance(part, tuple)]
        return [({flag.decode()[1:] for flag in imaplib.ParseFlags(head)} - {"Recent"}, parsed(raw)) for head, raw in parts]

    def numbering(self, folder="INBOX"):
        return int(self.imap.status(folder, "(UIDVALIDITY)")[1][0].split()[-1].rstrip(b")"))

    def subjects(self, folder="INBOX"):
        return [(flags, message["Subject"]) for flags, message in self.holds(folder)]

    def commands(self):
        """The names of those that the connector has sent since its logins, from Dovecot's own record."""
        lines = (line.split() for log in self.home.glob("*.in") for line in log.read_text().splitlines())
        return {words[3] if words[2] == "UID" else words[2] for words in lines if len(words) > 2 and words[1][0] == "p"}


@pytest.fixture
def account(palisade, dovecot):
    with contextlib.ExitStack() as stack:
        yield lambda user=None, **options: Account(palisade, dovecot, stack, user or next(USERS), **options)


@pytest.fixture
def mail(account):
    mail = account()
    assert f"Signed in to IMAP as {mail.user}, and SMTP is ready to send as {mail.user}." in mail.attempt().text
    return mail


@contextlib.contextmanager
def scripted(greeting, *answers):
    """An IMAP server that says what Dovecot never would. Gives its address, and the lines that it has heard."""
    heard = []

    def serve():
        with listener.accept()[0] as connection, connection.makefile("rb") as lines, contextlib.suppress(OSError):
            connection.sendall(greeting + b"\r\n")
            for answer in [*answers, b""]:
                heard.extend(filter(None, [lines.readline().decode().strip()]))
                connection.sendall(answer and answer + b"\r\n")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=serve, daemon=True)
        thread.start()
        yield f"127.0.0.1:{listener.getsockname()[1]}", heard
        thread.join(10)


def test_a_bug_report_gets_a_draft(palisade, mail):
    report = letter("Crash", "See the log.", To=mail.user, Message_ID="<1@example.com>")
    report.add_attachment(b"error in parse_total\n", "application", "octet-stream", filename="cräsh.log")
    mail.add(report)
    palisade.write("total.py", "def parse_total(n): return n\n")
    palisade.allow_writes("email")
    found, read, log, *_, saved = palisade.workflow(
        "email",
        "Fix a bug that came by e-mail",
        ("email.search", {"subject": "crash", "unread": True}),
        ("email.read", {"id": 1}),
        ("email.read", {"id": 1, "attachment": 1}),
        ("search", {"pattern": "parse_total"}),
        ("read", {"path": "total.py"}),
        ("edit", {"path": "total.py", "old": "return n", "new": "return abs(n)"}),
        ("email.draft", {"reply_to": 1, "to": [ADA], "subject": "Re: Crash", "body": "Fixed."}),
    )
    about = "cräsh.log (application/octet-stream, 21 bytes)"
    assert found == f"1 [unread] {DATE} {ADA}: Crash\nNumbering: {mail.numbering()}"
    assert read == f"From: {ADA}\nTo: {mail.user}\nDate: {DATE}\nSubject: Crash\nAttachment 1: {about}\n\nSee the log."
    assert (log, saved) == (f"{about}\n\nerror in parse_total", "It is in the drafts folder, and has not been sent.")
    ((flags, draft),) = mail.holds("Entw&APw-rfe")
    assert (flags, draft["To"], draft["In-Reply-To"], draft.get_content()) == ({"Draft", "Seen"}, ADA, "<1@example.com>", "Fixed.\r\n")
    assert palisade.announced() == [f'Save a draft, in reply to 1 in "INBOX"\nFrom: {mail.user}\nTo: {ADA}\nSubject: Re: Crash\n\nFixed.']
    assert mail.smtp.got == []


def test_a_question_gets_an_answer_in_its_thread(palisade, mail):
    mail.add(letter("Timeout?", Message_ID="<2@example.com>", References="<1@example.com>"))
    palisade.write("config.toml", "timeout = 30\n")
    palisade.allow_writes("email")
    body, zoe = "30 s.\n.\n..\nQUIT", "Zoë <zoe@example.com>"
    reply = {"reply_to": 1, "to": [ADA], "cc": [zoe], "bcc": ["boss@example.com"], "subject": "Re: Zeitüberschreitung", "body": body}
    *_, sent, flagged = palisade.workflow(
        "email",
        "Answer a question from the code",
        ("email.search", {"from": "ada@example.com"}),
        ("email.read", {"id": 1}),
        ("read", {"path": "config.toml"}),
        ("email.send", reply),
        ("email.flag", {"ids": [1], "numbering": mail.numbering(), "read": True, "answered": True}),
    )
    ((sender, recipients, message),) = mail.smtp.got
    assert (sender, recipients) == (mail.user, ["ada@example.com", "zoe@example.com", "boss@example.com"])
    assert [message[name] for name in ("To", "Cc", "Bcc", "Subject", "In-Reply-To", "References")] == [
        *(ADA, zoe, None, reply["subject"], "<2@example.com>", "<1@example.com> <2@example.com>")
    ]
    assert message.get_content().splitlines() == body.splitlines() and message["Date"].datetime.year >= 2026
    assert (sent, flagged) == (f"Sent to {', '.join(recipients)}, as {message['Message-ID']}.", f"1 [answered] {DATE} {ADA}: Timeout?")
    ((flags, copy),) = mail.holds('"Sent Items"')
    assert (flags, copy["Message-ID"], copy["Bcc"]) == ({"Seen"}, message["Message-ID"], "boss@example.com")
    headers = f"From: {mail.user}\nTo: {ADA}\nCc: {zoe}\nBcc: boss@example.com\nSubject: {reply['subject']}"
    assert palisade.announced() == [
        f'Send an e-mail, in reply to 1 in "INBOX", and keep a copy\n{headers}\n\n{body}',
        'Mark the e-mails 1 in "INBOX" as read, answered',
    ]


def test_build_notices_are_cleared_out(palisade, mail):
    mail.add(*(letter(subject, sender="ci@example.com") for subject in ("Passed", "Failed")), letter("Lunch"))
    palisade.allow_writes("email")
    passed, failed = (f"{DATE} ci@example.com: {subject}" for subject in ("Passed", "Failed"))
    empty = "0 in all, 0 unread"
    assert palisade.workflow(
        "email",
        "Clear out build notices",
        ("email.folders", {}),
        ("email.search", {"from": "ci@"}),
        ("email.flag", {"ids": [2], "numbering": mail.numbering(), "flagged": True}),
        ("email.move", {"ids": [1], "numbering": mail.numbering(), "to": "Archive"}),
    ) == [
        f"INBOX: 3 in all, 3 unread\nEntwürfe [drafts]: {empty}\nOld [archive]: {empty}\nSent Items [sent]: {empty}",
        f"2 [unread] {failed}\n1 [unread] {passed}\nNumbering: {mail.numbering()}",
        f"2 [unread] [flagged] {failed}",
        f"Moved to Archive, where they have new ids:\n1 [unread] {passed}",
    ]
    assert (mail.subjects(), mail.subjects("Old")) == ([({"Flagged"}, "Failed"), (set(), "Lunch")], [(set(), "Passed")])
    assert palisade.announced()[1] == 'Move the e-mails 1 from "INBOX" to "Archive"'


def test_it_is_isolated(palisade, mail):
    mail.add(letter(PASSWORD))
    assert isolation.check(palisade, "email", "email.search", {}) == f"1 [unread] {DATE} {ADA}: [secret]\nNumbering: {mail.numbering()}"


def test_reading_changes_nothing_and_read_only_refuses_every_write(palisade, mail):
    mail.add(letter("One"))
    for tool, given in [("folders", {}), ("search", {}), ("read", {"id": 1})]:
        palisade.call(f"email.{tool}", **given)
    new, one = {"to": [ADA], "subject": "Hi", "body": ""}, {"ids": [1], "numbering": mail.numbering()}
    for tool, given in [("send", new), ("draft", new), ("flag", {**one, "read": True}), ("move", {**one, "to": "Old"})]:
        assert palisade.fail(f"email.{tool}", **given).status == 3
    assert mail.commands() == {"LIST", "STATUS", "EXAMINE", "SEARCH", "FETCH"}
    assert (mail.subjects(), mail.smtp.got) == ([(set(), "One")], [])


def test_a_search_pages_and_its_text_stays_text(palisade, mail):
    folder, raw, odd = '日本 & "Co"', '"&ZeVnLA- &- \\"Co\\""', 'a" OR ALL \\ (x) {3}'
    mail.imap.create(raw)
    mail.add(letter("Grüße", To="bob@example.com"), letter(odd), folder=raw)
    mail.add(letter("Third", "Привет"), folder=raw, flags="(\\Seen \\Flagged)")

    def ids(**given):
        return [line.split()[0] for line in palisade.call("email.search", folder=folder.lower(), **given).splitlines()[:-1]]

    page = f"3 [flagged] {DATE} {ADA}: Third\n[2 more. Go on with below: 3]\nNumbering: {mail.numbering(raw)}"
    assert palisade.call("email.search", folder=folder, limit=1) == page
    assert ids(below=3) == ids(unread=True, flagged=False) == ["2", "1"]
    assert [ids(subject="grüße", to="bob"), ids(subject=odd), ids(text="Привет", since="2026-01-01")] == [["1"], ["2"], ["3"]]
    for given in ({"before": "2026-01-01"}, {"text": 'x"\r\np9 CREATE Sixth\r\n'}):
        assert palisade.call("email.search", folder=folder, **given) == "There are no such messages."
    assert "A day is like" in palisade.fail("email.search", since="1 ALL").text
    assert palisade.call("email.folders", limit=1) == "INBOX: 0 in all, 0 unread\n[These are the first 1 of 5 folders.]"


def test_html_and_other_character_sets_become_text(palisade, mail):
    page = '<style>p{}</style><p>失敗&nbsp;<a href="https://ci.test/1">run</a></p><ul><li>&auml;&amp;&lt;&euro;</li></ul>'.encode("shift_jis")
    mail.add(b"Subject: =?iso-8859-1?Q?Gr=FC=DFe?=\r\nContent-Type: text/html; charset=shift_jis\r\n\r\n" + page)
    assert palisade.call("email.read", id=1) == "Subject: Grüße\n\n失敗 run <https://ci.test/1>\n\n- ä&<€"


def test_no_argument_adds_a_header_or_a_recipient(palisade, mail):
    palisade.allow_writes("email")
    for given, words in [
        ({"subject": "Hi\r\nBcc: eve@example.com"}, "A subject is one line"),
        ({"to": ["ada@example.com>\r\nRCPT TO:<eve@example.com"]}, "is not one ASCII address"),
        ({"to": ["ada@example.com, eve@example.com"]}, "is not one ASCII address"),
        ({"to": [], "reply_to": 1}, "Give `to` and a subject"),
    ]:
        assert words in palisade.fail("email.send", **{"to": [ADA], "subject": "Hi", "body": ""} | given).text
    assert (palisade.announced(), mail.smtp.got) == ([], [])


def test_mail_goes_to_all_or_to_none_and_only_once(palisade, mail):
    palisade.allow_writes("email")
    new = {"to": [ADA, "bob@example.com"], "subject": "Hi", "body": "Hi"}
    for refusal, words in [
        ("550 5.1.1 Unknown", "has no such thing"),
        ("554 5.7.1 Relay denied", "lacks the permission"),
        ("450 4.7.1 Too much mail", "is limiting requests"),
    ]:
        mail.smtp.refusals["bob@example.com"] = refusal
        text = palisade.fail("email.send", **new).text
        assert words in text and "That was for bob@example.com. Nobody got it." in text
    assert mail.smtp.got == []
    mail.smtp.refusals, mail.smtp.hangs_up = {}, True
    assert "It may have been sent all the same" in palisade.fail("email.send", **new).text
    assert (len(mail.smtp.got), mail.holds('"Sent Items"')) == (1, [])


def test_mail_that_was_sent_is_no_error_though_its_copy_fails(palisade, account):
    mail, new = account(), {"to": [ADA], "subject": "Hi", "body": "Hi"}
    with scripted(b"* BYE [UNAVAILABLE] Later") as (address, _):
        mail.attempt("--no-check", "--writes", "allow", imap=address, **{"from": "Me <me@example.com>"})
        assert "Do not send it again, though no copy was kept: The IMAP server is not available" in palisade.call("email.send", **new)
    mail.attempt("--writes", "allow", copy="no", **{"from": "me@example.com"})
    palisade.call("email.send", **new)
    assert ([sender for sender, _, _ in mail.smtp.got], mail.holds('"Sent Items"')) == (["me@example.com"] * 2, [])


def test_a_credential_a_permission_and_a_missing_thing_are_told_apart(palisade, mail):
    assert "The IMAP server does not accept the credential" in mail.attempt(secret="wröng-password-0123").text
    mail.smtp.password = "another"
    assert "The SMTP server does not accept the credential" in mail.attempt().text
    mail.imap.create("Locked")
    mail.add(letter("Kept"), folder="Locked")
    palisade.allow_writes("email")
    locked = {"folder": "Locked", "numbering": mail.numbering("Locked")}
    assert "lacks the permission" in palisade.fail("email.flag", ids=[1], **locked, flagged=True).text
    assert "lacks the permission" in palisade.fail("email.move", ids=[1], **locked, to="Old").text
    assert "the folder has no message 9" in palisade.fail("email.move", ids=[1, 9], **locked, to="Old").text
    assert "has no such thing, or hides it from this credential: the folder Nope" in palisade.fail("email.search", folder="Nope").text
    assert palisade.call("email.search") == "There are no such messages."
    assert mail.subjects("Locked") == [(set(), "Kept")]


def test_an_id_from_before_a_renumbering_or_from_another_folder_changes_nothing(palisade, mail):
    palisade.allow_writes("email")
    mail.add(letter("In the inbox"))
    mail.imap.create("Builds")
    mail.add(letter("Listed"), folder="Builds")
    listed = {"ids": [1], "numbering": int(palisade.call("email.search", folder="Builds").split()[-1])}
    assert mail.imap.rename("Builds", "Earlier")[0] == mail.imap.create("Builds")[0] == "OK"
    mail.add(letter("Another"), folder="Builds")
    for folder in ("Builds", "INBOX"):
        for tool, given in [("flag", {"read": True}), ("move", {"to": "Old"})]:
            assert f"{folder} has been renumbered. Nothing was changed" in palisade.fail(f"email.{tool}", **listed, folder=folder, **given).text
    assert (mail.subjects("Builds"), mail.subjects(), mail.holds("Old")) == ([(set(), "Another")], [(set(), "In the inbox")], [])


def test_an_old_server_moves_only_what_was_named(palisade, account):
    for user, left in [("uidplus@example.com", []), ("bare@example.com", [(set(), "One")])]:
        mail = account(user)
        mail.attempt("--writes", "allow")
        mail.add(letter("One"))
        mail.add(letter("Two"), flags="(\\Deleted)")
        ran = palisade.run("tool", "call", "email.move", json.dumps({"ids": [1], "numbering": mail.numbering(), "to": "Old"}))
        assert ("cannot move mail safely" if left else "Moved to Old") in ran.text
        assert (mail.subjects(), len(mail.holds("Old"))) == ([*left, ({"Deleted"}, "Two")], 1 - len(left))
        assert "MOVE" not in mail.commands()


@pytest.mark.parametrize("tls", ["implicit", "on"])
def test_tls_needs_a_trusted_certificate(palisade, dovecot, account, tls):
    mail = account(implicit=tls == "implicit", auth_exclude_mechanism=["PLAIN"])
    fields = {"tls": tls, "imap": f"127.0.0.1:{dovecot.implicit if tls == 'implicit' else dovecot.port}"}
    assert "certificate" in mail.attempt(**fields).text
    assert mail.attempt("--ca", dovecot.place / "ca.crt", "--writes", "allow", **fields).status == 0
    palisade.call("email.send", to=[ADA], subject="Hi", body="Hi")
    assert (len(mail.smtp.got), len(mail.holds('"Sent Items"')), set(mail.smtp.logins)) == (1, 1, {("LOGIN", True)})


def test_no_server_can_talk_it_out_of_tls(dovecot, account):
    mail = account(starttls=False)
    assert "refuses STARTTLS" in mail.attempt("--ca", dovecot.place / "ca.crt", tls="on").text
    assert mail.smtp.logins == []
    for script, words, expected in [
        ([b"* OK [CAPABILITY IMAP4rev1] Hi", b"p1 BAD Unknown"], "refuses STARTTLS", ["p1 STARTTLS"]),
        ([b"* OK Hi", b"p1 OK Go\r\np2 OK Slipped in"], "more than was due before TLS", ["p1 STARTTLS"]),
        ([b"* PREAUTH Come in"], "does not greet", []),
    ]:
        with scripted(*script) as (address, heard):
            assert words in mail.attempt(imap=address, tls="starttls").text
        assert heard == expected


def test_a_throttled_login_and_a_change_that_is_cut_off(palisade, account):
    mail = account()
    with scripted(b"* OK Hi", b"p1 NO [LIMIT] Too many connections") as (address, _):
        assert "is limiting requests" in mail.attempt(imap=address).text
    with scripted(b"* OK Hi", b"p1 OK", b"* OK [UIDVALIDITY 7] Valid\r\np2 OK", b'* 1 FETCH (UID 1 BODY[] "")\r\np3 OK') as (address, heard):
        mail.attempt("--no-check", "--writes", "allow", imap=address)
        assert "may have been made all the same" in palisade.fail("email.flag", ids=[1], numbering=7, read=False).text
    assert heard[3:] == ["p4 UID STORE 1 -FLAGS.SILENT (\\Seen)"]


def test_an_access_token_signs_in(account):
    mail = account()
    assert "does not accept the credential" in mail.attempt("--login", "xoauth2", secret="stale-token-0123456789").text
    assert mail.attempt("--login", "xoauth2").status == 0
    assert mail.smtp.logins == [f"user={mail.user}\1auth=Bearer {PASSWORD}\1\1".encode()]
