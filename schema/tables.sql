-- The tables of a cache, format version 1. They may change with the version; the views do not.
--
-- Comments stand between the statements, because SQLite keeps those inside one and reads them
-- again at every start.
--
-- A place is section << 32 | offset. Ids of functions, bodies, files and units count from 0
-- within their image, so rows and blobs can be copied between caches as they are.

-- Each release that an image has. Rows that are searched by name are keyed by shelf first: one
-- look-up covers a kernel and all of its modules, and other releases cost nothing, to read or to
-- write. Shelf 0 has no release, and holds the images whose first file did not tell theirs.
CREATE TABLE shelf (id INTEGER PRIMARY KEY, release TEXT, arch TEXT);

-- A kernel (kind 0, named vmlinux) or a module (kind 1).
--   banner   the kernel's banner or the module's vermagic; NULL, as is `release`, until a file
--            has those bytes
--   shelf    never changes
--   ranks    a byte for each part (symbols, DWARF, code, module info, features): how good the
--            stored version is; 0 if there is none
--   digests  checksums of 8 bytes, little-endian: of each part's rows and chunks, then of the
--            columns above
CREATE TABLE image (id INTEGER PRIMARY KEY, build_id TEXT UNIQUE, kind INT, name TEXT,
  release TEXT, arch TEXT, banner TEXT, shelf INT, ranks BLOB, digests BLOB, symbol_count INT,
  function_count INT, inline_count INT);
CREATE INDEX image_by_name ON image (name, release);

-- Where an image was added from. Of the builds seen at one path, the highest generation is there
-- now.
CREATE TABLE path (image INT, path TEXT, generation INT, PRIMARY KEY (image, path)) WITHOUT ROWID;
CREATE INDEX path_by_text ON path (path);

-- Modules that were added with a kernel, or for it. A module with no row here belongs to the
-- kernel of its release, as long as there is only one.
CREATE TABLE binding (module INT, kernel INT, PRIMARY KEY (module, kernel)) WITHOUT ROWID;

-- Allocated sections, numbered from 1. `address` is 0 in a module. Flags: 1 code, 2 writable.
CREATE TABLE section (image INT, number INT, name TEXT, address INT, size INT, flags INT,
  PRIMARY KEY (image, number)) WITHOUT ROWID;

-- Flags: type (0 none, 1 function, 2 object) | binding (0 local, 1 global, 2 weak) << 2 | 16 if
-- kallsyms lacks it | N << 5 if the N bytes before it are a symbol too, __pfx_NAME, which has the
-- same flags and no row.
CREATE TABLE symbol (shelf INT, name TEXT, image INT, place INT, size INT, flags INT,
  PRIMARY KEY (shelf, name, image, place)) WITHOUT ROWID;

-- Source functions. `file` is -1 if unknown. `bodies` packs the ids of those that hold a copy.
CREATE TABLE function (shelf INT, name TEXT, image INT, id INT, file INT, line INT, bodies BLOB,
  PRIMARY KEY (shelf, name, image, id)) WITHOUT ROWID;

-- Source files, whose path is folder || name. `line_chunks` packs the chunks that have its lines.
CREATE TABLE file (shelf INT, name TEXT, image INT, id INT, folder TEXT, line_chunks BLOB,
  PRIMARY KEY (shelf, name, image, id)) WITHOUT ROWID;

-- An out-of-line function, with all that is inlined into it. `id` is image << 32 | body id, and
-- `entry` a place. `instances` is a JSON array in preorder, whose first element is the body:
--   [function, parent's index or -1, entry, call file or -1, call line, marks, [start, size, ...]]
-- An instance's entry counts from the body's, and a range's start from its instance's entry.
-- The JSON is stored a nibble to a digit: the view internal_bodies spells it out.
CREATE TABLE body (id INTEGER PRIMARY KEY, unit INT, entry INT, instances BLOB);

-- Bulk that is never searched, as zstd frames. A look-up takes the last key at or below its own.
CREATE TABLE chunk (image INT, kind INT, key INT, packed BLOB, UNIQUE (image, kind, key));

-- C types, keyed by a hash of their content and shared by all images.
CREATE TABLE type (id INTEGER PRIMARY KEY, packed BLOB);
