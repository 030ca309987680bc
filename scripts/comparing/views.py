"""The SQL views of a cache as sorted text, with each id replaced by what it refers to."""

import sqlite3
from contextlib import closing

from .programs import Output, Program

# The views are slow to join, so the large ones are copied into indexed tables first.
PREPARE = """
CREATE TEMP TABLE f AS SELECT * FROM functions WHERE {filter};
CREATE TEMP TABLE i AS SELECT * FROM inline_instances WHERE {filter};
CREATE TEMP TABLE r AS SELECT * FROM ranges WHERE {filter};
CREATE TEMP TABLE b AS SELECT build_id, body, min(section || '+' || offset) AS start
  FROM r WHERE instance = 0 GROUP BY build_id, body;
CREATE INDEX temp.f_id ON f (build_id, function_id);
CREATE INDEX temp.i_id ON i (build_id, body, instance);
CREATE INDEX temp.b_id ON b (build_id, body);
"""

# Only released columns are named, since a view may gain others.
QUERIES = {
    "kernels": "SELECT build_id, release, arch, banner, has_dwarf FROM kernels WHERE {filter}",
    "modules": """SELECT build_id, name, release, arch, vermagic, has_dwarf, kernel_build_id
        FROM modules WHERE {filter}""",
    "symbols": """SELECT build_id, release, module, name, section, offset, size, address, type,
        binding FROM symbols WHERE {filter}""",
    "aliases": """SELECT build_id, release, module, name, alias, section, offset
        FROM aliases WHERE {filter}""",
    "functions": "SELECT build_id, release, module, name, file, line FROM f",
    "inline_instances": """SELECT i.build_id, i.release, i.module, i.name, f.file, f.line, b.start,
        i.caller, p.offset, p.call_line, i.outermost, i.section, i.offset, i.address, i.call_file,
        i.call_line
        FROM i LEFT JOIN f USING (build_id, function_id) LEFT JOIN b USING (build_id, body)
        LEFT JOIN i p ON (p.build_id, p.body, p.instance) = (i.build_id, i.body, i.parent)""",
    "ranges": """SELECT r.build_id, r.release, r.module, r.name, f.file, f.line, b.start, i.offset,
        i.call_line, r.section, r.offset, r.size, r.address
        FROM r LEFT JOIN f USING (build_id, function_id) LEFT JOIN b USING (build_id, body)
        LEFT JOIN i USING (build_id, body, instance)""",
}


def dump_views(program: Program, condition: str) -> Output:
    """A tab-separated line for each row that meets an SQL condition, after its view's name."""

    def dump() -> Output:
        with closing(sqlite3.connect(f"{program.cache.as_uri()}?mode=ro", uri=True)) as database:
            try:
                database.executescript(PREPARE.format(filter=condition))
                lines = [
                    "\t".join((view, *map(str, row))) + "\n"
                    for view, query in QUERIES.items()
                    for row in database.execute(query.format(filter=condition))
                ]
            except sqlite3.Error as error:
                return Output(1, "", f"{error}\n")
        return Output(0, "".join(sorted(lines)), "")

    return program.remember([PREPARE, *QUERIES.values(), condition], dump)
