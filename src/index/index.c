#include "index/index.h"

#include "facts/code.h"
#include "index/btf/index.h"
#include "index/code/index.h"
#include "index/dwarf/index.h"
#include "index/features.h"
#include "index/symbols.h"

/* The rank of the parts that have one source so far. */
enum {
	PRESENT = 10
};

static struct error *rank_symbols(struct elf_image *elf, uint8_t *rank)
{
	bool has_locals;

	if (!elf_has_symbols(elf)) {
		*rank = 0;
	} else if (elf_has_only_kallsyms(elf)) {
		*rank = elf_is_flat(elf) ? SYMBOLS_OF_FLAT_IMAGE : SYMBOLS_OF_KALLSYMS;
	} else if (elf_has_section(elf, ".debug_info")) {
		*rank = UNSTRIPPED;
	} else {
		TRY(elf_has_local_functions(elf, &has_locals));
		*rank = has_locals ? LOCAL_SYMBOLS : GLOBAL_SYMBOLS;
	}
	return NULL;
}

/* The vmlinux must replace these parts, so that the result is the same in either order. */
static void rank_below_vmlinux(const struct elf_image *elf, uint8_t *ranks)
{
	ranks[PART_CODE] = elf_is_flat(elf) ? CODE_FROM_FLAT_IMAGE : CODE_WITH_KALLSYMS;
	ranks[PART_FEATURES] -= PRESENT / 2;
}

struct error *rank_parts(struct elf_image *elf, struct identity *identity)
{
	bool has_dwarf = has_readable_dwarf(elf);
	bool has_module_info = identity->banner || elf_has_section(elf, ".modinfo");

	for (enum part part = 0; part < PART_COUNT; part++)
		identity->versions[part] = indexer_version(part);
	identity->ranks[PART_DWARF] = has_dwarf ? PRESENT : 0;
	identity->ranks[PART_TYPES] = has_dwarf ? PRESENT : 0;
	identity->ranks[PART_MODULE_INFO] = has_module_info ? PRESENT : 0;
	identity->ranks[PART_BTF] = btf_rank(elf);
	identity->ranks[PART_CODE] = code_rank(elf);
	identity->ranks[PART_FEATURES] = features_rank(elf);
	if (elf_has_only_kallsyms(elf))
		rank_below_vmlinux(elf, identity->ranks);
	return rank_symbols(elf, &identity->ranks[PART_SYMBOLS]);
}

struct identity copy_identity(struct arena *arena, const struct identity *identity)
{
	struct identity copy = *identity;

	copy.build_id = arena_strdup(arena, identity->build_id);
	copy.release = arena_strdup(arena, identity->release);
	copy.name = arena_strdup(arena, identity->name);
	copy.banner = arena_strdup(arena, identity->banner);
	copy.arch = arena_strdup(arena, identity->arch);
	return copy;
}

static void copy_sections(const struct elf_image *elf, struct image_facts *facts)
{
	vec_for_each(section, elf_sections(elf)) {
		struct section *copy = vec_push_in(&facts->arena, &facts->sections, *section);

		copy->name = arena_strdup(&facts->arena, section->name);
		if (elf_image_kind(elf) == IMAGE_MODULE)
			copy->address = 0;
	}
}

static struct error *index_tables(struct elf_image *elf, const uint8_t ranks[PART_COUNT],
                                  struct image_facts *facts)
{
	if (ranks[PART_SYMBOLS])
		TRY(index_symbols(elf, facts));
	if (ranks[PART_CODE]) {
		TRY(index_code(elf, facts));
		vec_for_each(note, elf_notes(elf))
			vec_push_in(&facts->arena, &facts->notes,
			            arena_strdup(&facts->arena, *note));
	}
	if (ranks[PART_FEATURES])
		TRY(index_features(elf, facts));
	if (ranks[PART_BTF])
		TRY(index_btf(elf, facts));
	return NULL;
}

/* DWARF and the rest share nothing, so they can run side by side. */
struct halves {
	const uint8_t *ranks;
	struct index_options options;
	struct half {
		struct elf_image *elf;
		struct image_facts *facts;
		struct error *error;
	} debug, tables;
};

static void index_half(void *context, size_t index, unsigned worker)
{
	struct halves *halves = context;
	struct half *half = index == 0 ? &halves->debug : &halves->tables;

	(void)worker;
	if (half == &halves->tables)
		half->error = index_tables(half->elf, halves->ranks, half->facts);
	else if (needs_dwarf(halves->ranks))
		half->error =
			index_dwarf(half->elf, halves->options.dwz, halves->options.only_functions,
		                    halves->options.runner, half->facts);
}

static void merge_tables(struct image_facts *facts, struct image_facts *tables)
{
	arena_adopt(&facts->arena, &tables->arena);
	facts->symbols = tables->symbols;
	vec_for_each(chunk, &tables->chunks)
		vec_push_in(&facts->arena, &facts->chunks, *chunk);
	vec_for_each(note, &tables->notes)
		vec_push_in(&facts->arena, &facts->notes, *note);
}

static int compare_chunks(const void *a, const void *b)
{
	const struct chunk *x = a, *y = b;

	return COMPARE(x->kind, y->kind) ?: COMPARE(x->key, y->key);
}

struct error *index_image(struct elf_image *elf, const struct identity *identity,
                          struct index_options options, struct image_facts *facts)
{
	CLEANUP(elf_image_close_p) struct elf_image *second = NULL;

	facts->identity = copy_identity(&facts->arena, identity);
	copy_sections(elf, facts);
	/* A module's tables are too little work to hand to another core. */
	if (identity->kind == IMAGE_KERNEL && needs_dwarf(identity->ranks))
		TRY(elf_image_reopen(elf, &second));

	struct image_facts tables = { .identity = facts->identity, .sections = facts->sections };
	struct halves halves = { .ranks = identity->ranks,
		                 .options = options,
		                 .debug = { .elf = second ?: elf, .facts = facts },
		                 .tables = { .elf = elf, .facts = &tables } };
	runner_for_each(second ? options.runner : NULL, 2, index_half, &halves);
	merge_tables(facts, &tables);
	if (halves.tables.error) {
		error_free(halves.debug.error);
		return halves.tables.error;
	}
	vec_sort(&facts->chunks, compare_chunks);
	return halves.debug.error;
}
