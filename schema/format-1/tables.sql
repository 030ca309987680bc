-- The tables of format version 1, as they were released. `dbgidx verify` compares a cache of that
-- version with them.

CREATE TABLE shelf (id INTEGER PRIMARY KEY, release TEXT, arch TEXT);

CREATE TABLE image (id INTEGER PRIMARY KEY, build_id TEXT UNIQUE, kind INT, name TEXT,
  release TEXT, arch TEXT, banner TEXT, shelf INT, ranks BLOB, digests BLOB, symbol_count INT,
  function_count INT, inline_count INT);
CREATE INDEX image_by_name ON image (name, release);

CREATE TABLE path (image INT, path TEXT, generation INT, PRIMARY KEY (image, path)) WITHOUT ROWID;
CREATE INDEX path_by_text ON path (path);

CREATE TABLE binding (module INT, kernel INT, PRIMARY KEY (module, kernel)) WITHOUT ROWID;

CREATE TABLE section (image INT, number INT, name TEXT, address INT, size INT, flags INT,
  PRIMARY KEY (image, number)) WITHOUT ROWID;

CREATE TABLE symbol (shelf INT, name TEXT, image INT, place INT, size INT, flags INT,
  PRIMARY KEY (shelf, name, image, place)) WITHOUT ROWID;

CREATE TABLE function (shelf INT, name TEXT, image INT, id INT, file INT, line INT, bodies BLOB,
  PRIMARY KEY (shelf, name, image, id)) WITHOUT ROWID;

CREATE TABLE file (shelf INT, name TEXT, image INT, id INT, folder TEXT, line_chunks BLOB,
  PRIMARY KEY (shelf, name, image, id)) WITHOUT ROWID;

CREATE TABLE body (id INTEGER PRIMARY KEY, unit INT, entry INT, instances BLOB);

CREATE TABLE chunk (image INT, kind INT, key INT, packed BLOB, UNIQUE (image, kind, key));

CREATE TABLE type (id INTEGER PRIMARY KEY, packed BLOB);
