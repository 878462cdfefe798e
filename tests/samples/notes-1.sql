DO $$ BEGIN
PERFORM pg_advisory_xact_lock(hashtext('palisade_notes'));
CREATE TABLE IF NOT EXISTS palisade_notes (
    space text NOT NULL,
    name text NOT NULL CHECK (octet_length(name) <= 120),
    body text CHECK (octet_length(body) <= 262144),
    author text NOT NULL DEFAULT session_user,
    changed timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (space, name)
);
CREATE TABLE IF NOT EXISTS palisade_schema (version integer PRIMARY KEY);
INSERT INTO palisade_schema VALUES (1) ON CONFLICT DO NOTHING;
EXECUTE format(
    'GRANT SELECT, INSERT, UPDATE ON palisade_notes, palisade_schema TO %I',
    (SELECT pg_get_userbyid(datdba) FROM pg_database WHERE datname = current_database())
);
END $$;
INSERT INTO palisade_notes VALUES
    ('default', 'sizes.md', E'---\nversion: 1\nkind: decision\ndate: 2026-01-31\n---\nGröße in mm\n', 'ann', '2026-01-31T08:00:00Z'),
    ('default', 'deleted.md', NULL, 'bob', '2026-01-31T09:00:00Z');
