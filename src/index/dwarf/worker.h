/* One thread's state while it indexes compilation units, and the functions that share it. */
#pragma once

#include "facts/scope_pack.h"
#include "index/dwarf/expression.h"
#include "index/dwarf/types.h"
#include "index/dwarf/unit_facts.h"

/* The longest chain of abstract origins to follow. LTO makes chains of two or three. */
enum {
	MAX_LINKS = 16
};

/* An is_stmt row of the line table. */
struct statement_row {
	place_t place;
	uint64_t position; /* from source_position */
	uint32_t view;
};

struct worker {
	struct dwarf dwarf;
	struct address_map code, data;
	string_vec only_functions; /* see struct dwarf_sections */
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
	VEC(struct statement_row) statements;

	/* The current body. */
	const struct piece *frame_base;
	VEC(struct instance) instances;
	scope_vec scopes;

	/* Scratch vectors, kept to reuse their memory. */
	range_vec ranges;
	VEC(struct location) locations;
	line_vec rows;
};

/* A function's abstract origin: what all of its inlined and out-of-line copies share. */
struct origin {
	uint32_t function; /* its number in the unit */
	uint32_t column;
	bool is_rust;
	struct scope scope; /* its outermost scope, without the locations of any copy */
	variable_vec inner; /* its blocks' variables; only for clang, whose copies omit some */
};

/* unit.c */
void worker_read_unit(struct worker *worker, size_t index, struct unit_facts *facts);
/* Does not free `stored` and `results`, which the caller takes over. */
void worker_free(struct worker *worker);

/* files.c: the unit's number for file `number` of the line table of `unit`; or NO_FILE. */
uint32_t worker_file(struct worker *worker, struct dwarf_unit *unit, uint64_t number);
/* The path in the form that struct source_file gives. */
char *source_path(struct arena *arena, const char *working_folder, const char *folder,
                  const char *name);

/* origins.c: for a subprogram or an inlined subroutine. NULL if it is corrupt. */
const struct origin *worker_origin(struct worker *worker, struct die *die);

/* variables.c */

/*
 * Adds an abstract function's variable to its origin, with a location only if all copies share it.
 */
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
/* Finishes the current chunk of scopes. */
void worker_flush_scopes(struct worker *worker);

/* labels.c: for a label of one of the current body's instances. */
void worker_read_label(struct worker *worker, const struct die *die, uint32_t instance);

/* lines.c */
void worker_read_lines(struct worker *worker, uint32_t unit_id);

/* duplicated_entries.c: call it after the bodies and the lines are read. */
void worker_find_duplicated_entries(struct worker *worker);
/* A number for a place in the source, which orders those of one file. */
uint64_t source_position(uint32_t file, uint32_t line, uint32_t column);

/* The DIEs of a unit's function definitions that describe no code. */
struct codeless_functions {
	u64_vec folded; /* merged into an identical function by -fipa-icf */
	u64_vec inlined;
};

/* prototypes.c: appends a unit's scopes from UNIT_PROTOTYPE_NAMES on, if ICF merged any. */
void worker_read_prototypes(struct worker *worker, const struct codeless_functions *functions,
                            uint32_t unit_id, scope_vec *scopes);
