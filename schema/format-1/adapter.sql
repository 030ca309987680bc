-- Shows the tables of format 1 as those of the current format, so that the same queries read both.
-- Temporary views hide the file's own tables of the same name, and never touch the file.
-- src/store/format1.c supplies what cannot be a view: the parts and the module index.

CREATE TEMP VIEW release AS SELECT * FROM main.shelf;
CREATE TEMP VIEW image AS SELECT *, shelf AS release_id FROM main.image;
CREATE TEMP VIEW symbol AS
SELECT shelf AS release_id, name, image, place, size, flags FROM main.symbol;
CREATE TEMP VIEW function AS
SELECT shelf AS release_id, name, image, id, file, line, bodies FROM main.function;
CREATE TEMP VIEW file AS
SELECT shelf AS release_id, name, image, id, folder, line_chunks FROM main.file;
CREATE TEMP VIEW chunk AS
SELECT image, kind, key, rowid AS blob, 0 AS base1, 0 AS base2 FROM main.chunk;
CREATE TEMP VIEW blob AS SELECT rowid AS id, packed FROM main.chunk;
