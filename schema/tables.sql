-- The tables of a cache, format version 2. They may change with the version; the views do not.
--
-- Comments stand between the statements, because SQLite keeps those inside one and reads them
-- again at every start. A migration runs this file too. It keeps the tables that have not changed,
-- which say IF NOT EXISTS: their text must stay as it is, since `dbgidx verify` compares it.
--
-- A place is section << 32 | offset. Ids of functions, bodies, files and units count from 0
-- within their image, so rows and blobs can be copied between caches as they are.

-- Each release that an image has. Rows that are searched by name are keyed by release id first: one
-- look-up covers a kernel and all of its modules, and other releases cost nothing, to read or to
-- write. Id 0 is for the images whose first file did not give their release, and they keep it.
CREATE TABLE release (id INTEGER PRIMARY KEY, release TEXT, arch TEXT);

-- A kernel (kind 0, named vmlinux) or a module (kind 1).
--   banner   the kernel's banner or the module's vermagic; NULL, as is `release`, until a file
--            has those bytes
--   digest   a checksum of the columns up to `banner`, and of each part's rank and version
CREATE TABLE image (id INTEGER PRIMARY KEY, build_id TEXT UNIQUE, kind INT, name TEXT,
  release TEXT, arch TEXT, banner TEXT, release_id INT, symbol_count INT, function_count INT,
  inline_count INT, digest INT);
CREATE INDEX image_by_name ON image (name, release);

-- The parts that an image has, numbered from 0 to 63 as in src/facts/part.h.
--   rank     how good a source the file was for this part, from 1 to 255
--   version  of the indexer that made it, up to 255
--   digest   a checksum of its rows, and of its chunks as they are stored
CREATE TABLE part (image INT, part INT, rank INT, version INT, digest INT,
  PRIMARY KEY (image, part)) WITHOUT ROWID;
CREATE INDEX part_by_version ON part (part, version, rank);

-- Where an image was added from. Of the builds seen at one path, the highest generation is there
-- now.
CREATE TABLE IF NOT EXISTS
path (image INT, path TEXT, generation INT, PRIMARY KEY (image, path)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS path_by_text ON path (path);

-- Modules that were added with a kernel, or for it. A module with no row here belongs to the
-- kernel of its release, as long as there is only one.
CREATE TABLE IF NOT EXISTS
binding (module INT, kernel INT, PRIMARY KEY (module, kernel)) WITHOUT ROWID;

-- Allocated sections, numbered from 1. `address` is 0 in a module. Flags: 1 code, 2 writable.
CREATE TABLE IF NOT EXISTS
section (image INT, number INT, name TEXT, address INT, size INT, flags INT,
  PRIMARY KEY (image, number)) WITHOUT ROWID;

-- Flags: type (0 none, 1 function, 2 object) | binding (0 local, 1 global, 2 weak) << 2 | 16 if
-- kallsyms lacks it | N << 5 if the N bytes before it are a symbol too, __pfx_NAME, which has the
-- same flags and no row.
CREATE TABLE symbol (release_id INT, name TEXT, image INT, place INT, size INT, flags INT,
  PRIMARY KEY (release_id, name, image, place)) WITHOUT ROWID;

-- Source functions. `file` is -1 if unknown. `bodies` packs the ids of those that hold a copy.
CREATE TABLE function (release_id INT, name TEXT, image INT, id INT, file INT, line INT, bodies BLOB,
  PRIMARY KEY (release_id, name, image, id)) WITHOUT ROWID;

-- Source files, whose path is folder || name. `line_chunks` packs the chunks that have its lines.
CREATE TABLE file (release_id INT, name TEXT, image INT, id INT, folder TEXT, line_chunks BLOB,
  PRIMARY KEY (release_id, name, image, id)) WITHOUT ROWID;

-- An out-of-line function, with all that is inlined into it. `id` is image << 32 | body id, and
-- `entry` a place. `instances` is a JSON array in preorder, whose first element is the body:
--   [function, parent's index or -1, entry, call file or -1, call line, flags, [start, size, ...]]
-- An instance's entry counts from the body's, and a range's start from its instance's entry.
-- The JSON is stored a nibble to a digit: the view internal_bodies spells it out.
CREATE TABLE IF NOT EXISTS body (id INTEGER PRIMARY KEY, unit INT, entry INT, instances BLOB);

-- Bulk facts, which are never searched by content. src/facts/chunk.h tells what a kind's number
-- means. A look-up takes the last key at or below its own.
--   base1, base2  blobs, or 0. If there are any, `blob` is a delta: its zstd prefix is their
--                 decompressed bytes, joined. A base is never a delta itself.
CREATE TABLE chunk (image INT, kind INT, key INT, blob INT, base1 INT, base2 INT,
  PRIMARY KEY (image, kind, key)) WITHOUT ROWID;

-- The bytes of chunks, as zstd frames. Equal chunks, of any images, share one row. A row stays for
-- as long as a chunk has it, as its blob or as a base.
CREATE TABLE blob (id INTEGER PRIMARY KEY, hash INT, packed BLOB);
CREATE INDEX blob_by_hash ON blob (hash);

-- Which modules have a key in their chunks of an indexed kind, such as the tag of a struct that
-- they define. Bit N of `modules` stands for image `block` * 64 + N. It is derived from the chunks.
CREATE TABLE module_index (release_id INT, block INT, kind INT, key INT, modules INT,
  PRIMARY KEY (release_id, block, kind, key)) WITHOUT ROWID;

-- C types, keyed by a hash of their content and shared by all images.
CREATE TABLE IF NOT EXISTS type (id INTEGER PRIMARY KEY, packed BLOB);
