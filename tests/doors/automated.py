"""What the tests of automations share. Time passes by back-dating what is stored."""

import json
import os
import time
from datetime import UTC, datetime, timedelta

from harness import ROOT

SAMPLES = ROOT / "tests/samples"


def commit(palisade, message, files, hours_ago=0):
    if not (palisade.root / ".git").exists():
        palisade.git("init", "--quiet", "--initial-branch", "main")
    for path, text in files.items():
        palisade.write(path, text)
    palisade.environment["GIT_COMMITTER_DATE"] = f"{int(time.time() - hours_ago * 3600)} +0000"
    palisade.git("add", "--", *files)
    palisade.git("commit", "--quiet", "--message", message)
    del palisade.environment["GIT_COMMITTER_DATE"]
    return palisade.git("rev-parse", "--short", "HEAD").strip()


def age(path, hours):
    os.utime(path, (time.time() - hours * 3600,) * 2)


def project(palisade):
    """The workspace's folder in the store."""
    palisade.done("automation", "disable", "daily-summary")
    (roster,) = palisade.home.glob("data/projects/*/automations.json")
    return roster.parent


def sleep(palisade, days):
    """As if no timer had fired for so long."""
    path = project(palisade) / "automations.json"
    stored = json.loads(path.read_text())
    for entry in stored["automations"].values():
        entry["since"] = (datetime.now(UTC) - timedelta(days=days)).isoformat()
    path.write_text(json.dumps(stored))


def listed(palisade):
    return {row["name"]: row for row in json.loads(palisade.done("automation", "list", "--json"))}


def inbox(palisade, *fields):
    """The oldest first."""
    items = reversed(json.loads(palisade.done("inbox", "list", "--json")))
    return [tuple(item[field] for field in fields or ("source", "title", "failed")) for item in items]


def skill(folder, name, metadata, body="Text."):
    (folder / name).mkdir(parents=True, exist_ok=True)
    (folder / name / "SKILL.md").write_text(f"---\nname: {name}\ndescription: About it.\nmetadata: {json.dumps(metadata)}\n---\n{body}\n")
