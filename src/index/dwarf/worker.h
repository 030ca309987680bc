/* One thread's state while it reads units, and the steps that share it. */
#pragma once

#include "facts/scope_pack.h"
#include "index/dwarf/expression.h"
#include "index/dwarf/types.h"
#include "index/dwarf/unit_facts.h"

/* From a DIE to its abstract origin. Link-time optimization makes chains of two or three. */
enum {
	MAX_LINKS = 16
};

struct worker {
	struct dwarf dwarf;
	struct address_map code, data;
	struct type_reader types;
	struct chunk_writer writer;
	struct scope_packer packer;

	struct arena stored;  /* what goes into the cache as it is: chunks and types */
	struct arena results; /* the rest of struct unit_facts, until the image is assembled */
	struct arena scratch; /* for the current unit */

	/* The current unit. */
	struct dwarf_unit *unit;
	struct unit_facts *facts;
	struct map file_numbers; /* by DWARF's unit and file number; each plus one */
	struct map files_by_hash;
	struct map origins;      /* struct origin, by die_ref */
	struct map declarations; /* struct found_variable, by die_ref */
	u64_vec functions;       /* the DIEs of bodies that are still to be read */

	/* The current body. */
	const struct piece *frame_base;
	VEC(struct instance) instances;
	scope_vec scopes;

	/* Kept between uses for their memory alone. */
	range_vec ranges;
	VEC(struct location) locations;
	line_vec rows;
};

/* What all copies of a function share. */
struct origin {
	uint32_t function; /* its number in the unit */
	uint32_t column;
	struct scope scope; /* its outermost, before a copy gives the variables their locations */
	variable_vec inner; /* those of its blocks; only for clang, whose copies leave some out */
};

/* unit.c */
void worker_read_unit(struct worker *worker, size_t index, struct unit_facts *facts);
/* Leaves `stored` and `results`, which outlive the reading. */
void worker_free(struct worker *worker);

/* files.c: the unit's number for file `number` of the line table of `unit`; or NO_FILE. */
uint32_t worker_file(struct worker *worker, struct dwarf_unit *unit, uint64_t number);
/* The path in the form that struct source_file gives. */
char *source_path(struct arena *arena, const char *working_folder, const char *folder,
                  const char *name);

/* origins.c: for a subprogram or an inlined subroutine. NULL on damage. */
const struct origin *worker_origin(struct worker *worker, struct die *die);

/* variables.c */

/* Adds a child of an abstract function to its origin, with only a location that no copy changes. */
void worker_declare(struct worker *worker, struct origin *origin, const struct die *die);
/* Adds the variables of an abstract block, and of the blocks in it, to the origin's `inner`. */
void worker_declare_block(struct worker *worker, struct origin *origin, struct die *block,
                          unsigned depth);
/* Moves the parameters to the front. */
void order_parameters(variable_vec *variables, struct arena *arena);

struct found_variable {
	struct variable variable;
	const struct origin *origin; /* that declares it at its top level, or NULL */
	size_t index;                /* among that origin's variables */
};

/* False if it has no name. */
bool worker_read_variable(struct worker *worker, const struct die *die,
                          struct found_variable *found);

/* bodies.c: reads a subprogram, if it has code. */
void worker_read_body(struct worker *worker, struct die *die);
/* Ends the chunk of scopes that is under way. */
void worker_flush_scopes(struct worker *worker);

/* lines.c */
void worker_read_lines(struct worker *worker, uint32_t unit_id);

/* The DIEs of a unit's function definitions that describe no code. */
struct codeless_functions {
	u64_vec folded;
	u64_vec inlined;
};

/* Appends to a unit's scopes from UNIT_PROTOTYPE_NAMES on, if it has folded functions. */
void worker_read_prototypes(struct worker *worker, const struct codeless_functions *functions,
                            uint32_t unit_id, scope_vec *scopes);
