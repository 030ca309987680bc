/*
 * An image's code and its instruction flags while it is indexed. Each pass in this folder adds to
 * it.
 */
#pragma once

#include "base/map.h"
#include "elf/elf.h"
#include "facts/call.h"
#include "facts/code.h"
#include "facts/jump.h"
#include "facts/streams.h"

/* A flag in addition to enum insn_flag, which is never stored: a `.part` symbol starts here. */
#define INSN_PART_ENTRY (1U << 31)
/* Nor are these: a symbol of this binding starts here, other than a `.cold` one. */
#define INSN_LOCAL_ENTRY (1U << 28)
#define INSN_GLOBAL_ENTRY (1U << 27)

/* A section of code. */
struct code_section {
	place_t start;
	struct section_data data;
	relocation_vec relocations;
	uint32_t *flags; /* enum insn_flag, for each unit; NULL if the section has no code bytes */
	size_t unit_count;
};

struct code_map {
	struct elf_image *elf;
	const struct code_rules *rules;
	struct instruction (*decode)(const uint8_t *code, size_t size); /* for its release */
	const symbol_vec *symbols;
	struct code_section *sections; /* indexed by section number minus one */
	size_t section_count;
	struct string_map linker_symbols; /* name to place, for the symbols that start with "_" */

	u64_vec computed_jumps; /* the places of jumps whose targets are unknown */
	split_call_vec split_calls;
	jump_vec jumps;
	struct map callees; /* enum branch_role, by the place of a symbol */
	call_vec calls;     /* by place */
	struct code_ranges ranges;
	VEC(struct range) same_file_pairs; /* from one function to a later static one of its file */
};

MUST_CHECK struct error *code_map_open(struct code_map *map, struct elf_image *elf);
void code_map_close(struct code_map *map);

/* NULL unless a unit of code starts at the place. */
uint32_t *code_flags_at(const struct code_map *map, place_t place);
/* Adds flags. Does nothing where code_flags_at is NULL. */
void code_set_flags(struct code_map *map, place_t place, unsigned flags);
/* From a place to the end of its section; empty if it is not in code. */
struct bytes code_bytes(const struct code_map *map, place_t place);
/* A length of 0 if it is not in code. */
struct instruction code_decode(const struct code_map *map, place_t place);
/*
 * Where a CLASS_DIRECT instruction goes; NOWHERE if out of the image. A call of a function's local
 * entry counts as one of its start.
 */
place_t code_branch_target(const struct code_map *map, place_t place, struct instruction branch);
/* The module's relocation that gives this branch its target, or NULL. */
const struct relocation *code_relocation(const struct code_map *map, place_t place,
                                         struct instruction branch);

/* The place of a vmlinux symbol whose name starts with "_"; NOWHERE if there is none. */
place_t code_linker_symbol(const struct code_map *map, const char *name);
/* From the kallsyms symbol that holds a place to the next one, within the section. */
struct range code_symbol_extent(const struct code_map *map, place_t place);

/* The passes, in the order that they run. */
void mark_callees(struct code_map *map);
void mark_function_entries(struct code_map *map);
void scan_instructions(struct code_map *map);
MUST_CHECK struct error *mark_boot_patches(struct code_map *map);
MUST_CHECK struct error *mark_table_sites(struct code_map *map, string_vec *notes,
                                          struct arena *arena);
void mark_switch_targets(struct code_map *map);
MUST_CHECK struct error *find_code_ranges(struct code_map *map);

/* Records in `jumps` where a CLASS_LEAVES instruction can go, unless it is a call or a trap. */
void record_jump(struct code_map *map, struct range symbol, place_t place,
                 struct instruction instruction);
/* The same for a jump that a table describes: a jump label, or an exception fixup. */
void record_table_jump(struct code_map *map, place_t place, place_t target);
/* Records in `calls` a CLASS_CALL or CLASS_DIRECT instruction that goes to another function. */
void record_call(struct code_map *map, struct range symbol, place_t place,
                 struct instruction instruction);
/* Flags the atomic sequence that a load opens. `rest` is from the load to its symbol's end. */
void mark_atomic_sequence(struct code_map *map, struct range rest);
/* Sorts `jumps`, and merges duplicates. */
void finish_jumps(struct code_map *map);

/* For a direct branch from the function at `caller` to any place. */
void record_same_file(struct code_map *map, place_t caller, place_t callee);
/* Appends to a vector in the writer's arena. */
void write_same_file_pairs(struct code_map *map, struct chunk_writer *writer, chunk_vec *out);

/* The flags that follow from an instruction's classes alone. */
static inline unsigned flags_of_classes(unsigned classes)
{
	return INSN_START | (classes & CLASS_LEAVES ? INSN_LEAVES : 0) |
	       (classes & (CLASS_NOP | CLASS_PREAMBLE) ? INSN_PADDING : 0) |
	       (classes & CLASS_SKIPPED ? INSN_SKIPPED : 0) |
	       (classes & CLASS_UNSTEPPABLE ? INSN_UNSTEPPABLE : 0) |
	       (classes & CLASS_NEEDS_TRAP_FLAG ? INSN_NEEDS_TRAP_FLAG : 0) |
	       (classes & CLASS_TRAP ? INSN_TRAP : 0);
}
