/* A unit's table of source files, and the program that yields its line rows. */
#pragma once

#include "dwarf/unit.h"

struct line_file {
	const char *folder; /* "" for the compilation directory */
	const char *name;   /* NULL if no file has this number */
	const uint8_t *md5;
};

struct line_header {
	const char *working_folder;
	VEC(struct line_file) files; /* by number, as DIEs and rows give it */
	struct reader program;
	uint8_t instruction_size;
	bool starts_as_statement;
	int8_t line_base;
	uint8_t line_range;
	uint8_t opcode_base;
	struct bytes operand_counts;
};

/* Empty if the unit has none, or it is corrupt. It lives as long as the unit. */
const struct line_header *unit_line_header(struct dwarf_unit *unit);

/* The registers of DWARF's line machine, which hold a row after each line_program_next. */
struct line_state {
	uint64_t address;
	uint64_t file;
	uint32_t line;
	uint32_t column;
	uint32_t view; /* as gcc's location lists count the rows at one address */
	bool is_statement;
	bool ends_prologue;
	bool ends_sequence;
};

struct line_program {
	const struct line_header *header;
	struct reader in;
	struct line_state state;
};

void line_program_start(struct line_program *program, const struct line_header *header);
/* False at the end; `in.failed` then tells whether it was truncated. */
bool line_program_next(struct line_program *program);
