/* Converts type DIEs to the content-keyed records of facts/type.h. */
#pragma once

#include "dwarf/die.h"
#include "facts/type.h"
#include "index/dwarf/rust_paths.h"

/* One thread's reader. Set `arena`, which will own the records, and leave the rest 0. */
struct type_reader {
	struct arena *arena;
	type_record_vec records; /* each distinct type that this reader has seen */
	struct map recorded;
	struct map by_quick_hash; /* the ids of those that have members */

	/* Of the current unit. */
	struct dwarf_unit *unit;
	u64_vec definitions; /* of tags, typedefs and unnamed enums, after type_reader_end_unit */
	struct map ids;      /* by die_ref */
	u64_vec pending;     /* pairs of a definition that is still to be read, and its scope */
	struct rust_paths paths;

	VEC(struct member) members; /* of the types being read, innermost last */
	type_record_vec batch;      /* those that are not yet known to be new */
	struct buffer packed;       /* their bytes, one after another */
	u64_vec words;              /* for quick_hash */
	unsigned depth;
};

void type_reader_start_unit(struct type_reader *reader, struct dwarf_unit *unit);
/*
 * To be called for each struct, union and enum at the unit's top level, before any type is asked
 * for: the unit's other tags are then known to be local to functions.
 */
void type_reader_add_tag(struct type_reader *reader, const struct die *die);
/* Records a DIE that is a typedef, an enum or has a tag, though nothing may refer to it. */
void type_reader_add_names(struct type_reader *reader, const struct die *die);
/* The type that a DIE's DW_AT_type names. */
type_id type_of(struct type_reader *reader, const struct die *die);
void type_reader_end_unit(struct type_reader *reader);

void type_reader_free(struct type_reader *reader);
