/* An image's code while it is being indexed: what the code_*.c files share. */
#pragma once

#include "base/map.h"
#include "elf/elf.h"
#include "facts/code.h"
#include "facts/jump.h"

/* Beside enum insn_flag, and never stored: a `.part` symbol starts here. */
enum {
	MARK_PIECE = 1 << 15
};

/* A section of code. */
struct code_text {
	place_t start;
	struct section_data data;
	relocation_vec relocations;
	uint16_t *marks; /* one for each unit; NULL if this is no code, or the file lacks it */
	size_t unit_count;
};

struct code_map {
	struct elf_image *elf;
	const struct code_rules *rules;
	const symbol_vec *symbols;
	struct code_text *texts; /* by section number, less one */
	size_t text_count;
	struct string_map bounds; /* the symbols that start with "_", to their places */

	u64_vec computed_jumps; /* the places of jumps whose targets are unknown */
	split_call_vec piece_calls;
	jump_vec jumps;
	struct code_ranges zones;
};

MUST_CHECK struct error *code_map_open(struct code_map *map, struct elf_image *elf);
void code_map_close(struct code_map *map);

/* NULL unless a unit of code starts at the place. */
uint16_t *code_marks(const struct code_map *map, place_t place);
/* Does nothing where code_marks is NULL. */
void code_mark(struct code_map *map, place_t place, unsigned marks);
/* From a place to the end of its section; empty if it is not in code. */
struct bytes code_bytes(const struct code_map *map, place_t place);
/* A length of 0 if it is not in code. */
struct instruction code_decode(const struct code_map *map, place_t place);
/* Where a CLASS_DIRECT instruction goes; NOWHERE if out of the image. */
place_t code_branch_target(const struct code_map *map, place_t place, struct instruction branch);
/* The module's relocation that patches this instruction, or NULL. */
const struct relocation *code_relocation(const struct code_map *map, place_t place, size_t length);

/* Of a symbol whose name starts with "_"; NOWHERE if there is none. */
place_t code_bound(const struct code_map *map, const char *name);
/* From the kallsyms symbol that holds a place to the next; the section bounds both. */
struct range code_symbol_extent(const struct code_map *map, place_t place);

/* The passes, in this order. Each adds marks. */
void scan_instructions(struct code_map *map);
MUST_CHECK struct error *mark_boot_patches(struct code_map *map);
MUST_CHECK struct error *mark_table_sites(struct code_map *map, string_vec *notes,
                                          struct arena *arena);
void mark_switch_targets(struct code_map *map);
MUST_CHECK struct error *find_code_ranges(struct code_map *map);

/* Records in `jumps` where an instruction with CLASS_LEAVES can go, unless it comes back. */
void note_jump(struct code_map *map, struct range symbol, place_t place,
               struct instruction instruction);
/* The same for a way out that a table gives: a jump label's, or a fault's. */
void note_table_jump(struct code_map *map, place_t place, place_t target);
/* Sorts `jumps`, and makes those of one instruction agree. */
void finish_jumps(struct code_map *map);

/* The marks that follow from an instruction's classes alone. */
static inline unsigned marks_of_classes(unsigned classes)
{
	return INSN_START | (classes & CLASS_LEAVES ? INSN_LEAVES : 0) |
	       (classes & (CLASS_NOP | CLASS_PREAMBLE) ? INSN_PADDING : 0) |
	       (classes & CLASS_SKIPPED ? INSN_SKIPPED : 0) |
	       (classes & CLASS_UNSTEPPABLE ? INSN_UNSTEPPABLE : 0) |
	       (classes & CLASS_TRAP ? INSN_TRAP : 0);
}
