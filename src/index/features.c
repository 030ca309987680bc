/* Looks through a kernel's symbols and its tracefs README for what its kprobe events can do. */
#include "base/compress.h"
#include "base/text.h"
#include "facts/clues.h"
#include "index/code.h"

enum {
	/* The smallest real kernels have about twice as many. */
	WHOLE_KERNEL_SYMBOLS = 5000
};

struct clue_text {
	const char *text;
	enum clue clue;
};

static const struct clue_text readme_clues[] = {
	{ "kprobe_events", CLUE_KPROBE_EVENTS },
	{ "Create/append/", CLUE_APPEND },
	{ "\\imm-value", CLUE_IMMEDIATES },
	{ "ustring", CLUE_USER_MEMORY },
	{ "[u]<offset>", CLUE_USER_MEMORY },
	{ "$arg<N>", CLUE_POSITIONAL_ARGS },
	{ "<array-size>", CLUE_ARRAYS },
	{ ", symbol", CLUE_SYMBOL_TYPE },
	{ "symstr", CLUE_SYMSTR_TYPE },
	{ ", char", CLUE_CHAR_TYPE },
	{ "%pd/%pD", CLUE_PATH_TYPES },
	{ "x8/16/32/64", CLUE_HEX_TYPES },
	{ "$comm", CLUE_COMM },
	{ "<argname>", CLUE_BTF_ARGUMENTS },
	{ "[<group>/][<event>]", CLUE_OPTIONAL_EVENT },
	{ "place (kretprobe): [<module>:]<symbol>[+<offset>]", CLUE_RETURN_OFFSET },
	{ "%return", CLUE_RETURN_SUFFIX },
	{ "kernel return probes support: $retval, $arg<N>", CLUE_ENTRY_ARGS_ON_RETURN },
};

/* Each has several names, for the versions and for whichever the compiler did not inline. */
static const struct clue_text symbol_clues[] = {
	{ "kprobe_dispatcher", CLUE_KPROBE_EVENT_CODE },
	{ "init_kprobe_trace", CLUE_KPROBE_EVENT_CODE },
	{ "trace_kprobe_create", CLUE_KPROBE_EVENT_CODE },
	{ "create_trace_kprobe", CLUE_KPROBE_EVENT_CODE },
	{ "count_symbols", CLUE_UNIQUE_SYMBOL_CHECK },
	{ "number_of_same_symbols", CLUE_UNIQUE_SYMBOL_CHECK },
	{ "validate_probe_symbol", CLUE_UNIQUE_SYMBOL_CHECK },
	{ "within_notrace_func", CLUE_NOTRACE_CHECK },
	{ "__within_notrace_func", CLUE_NOTRACE_CHECK },
	{ "arch_adjust_kprobe_addr", CLUE_ADDRESS_ADJUSTMENT },
	{ "trace_boot_init", CLUE_BOOT_TRACING },
	{ "kaslr_get_random_long", CLUE_KASLR },
	{ "kaslr_init", CLUE_KASLR },
};

/* Whether a symbol is `name`, or a clone of it. */
static bool is_named(const struct symbol *symbol, const char *name)
{
	if (symbol->name[0] != name[0] || !starts_with(symbol->name, name))
		return false;

	char next = symbol->name[strlen(name)];
	return next == '\0' || next == '.';
}

static const uint8_t *find_text(struct bytes bytes, const char *text)
{
	return bytes.size ? memmem(bytes.data, bytes.size, text, strlen(text)) : NULL;
}

/* Gives the place of the README's text, or NOWHERE. */
static place_t search_symbols(const symbol_vec *symbols, struct clues *clues)
{
	place_t readme = NOWHERE;
	size_t objects = 0;
	size_t known_objects = 0;

	vec_for_each(symbol, symbols) {
		if (symbol->type == SYMBOL_OBJECT) {
			objects++;
			known_objects += symbol->in_kallsyms;
			if (is_named(symbol, "readme_msg"))
				readme = symbol->place;
		} else if (symbol->type == SYMBOL_FUNCTION) {
			for (size_t i = 0; i < ARRAY_SIZE(symbol_clues); i++)
				if (is_named(symbol, symbol_clues[i].text))
					add_clue(clues, symbol_clues[i].clue);
			if (symbols->count >= WHOLE_KERNEL_SYMBOLS &&
			    is_named(symbol, "start_kernel"))
				add_clue(clues, CLUE_WHOLE_KERNEL);
		}
	}
	/* A few objects lie in the text, which kallsyms always has. */
	if (!objects || known_objects > objects / 8)
		add_clue(clues, CLUE_DATA_IN_KALLSYMS);
	return readme;
}

/* Empty if the file lacks it. */
static struct error *find_readme(struct elf_image *elf, place_t place, struct bytes rodata,
                                 struct bytes *readme)
{
	struct section_data section = { .bytes = rodata };
	const uint8_t *start = NULL;

	if (place) {
		TRY(elf_read_allocated(elf, place_section(place), &section));
		if (place_offset(place) < section.bytes.size)
			start = section.bytes.data + place_offset(place);
	} else {
		start = find_text(rodata, "tracing mini-HOWTO");
	}
	*readme = (struct bytes){ start, 0 };
	if (start)
		readme->size = strnlen((const char *)start,
		                       section.bytes.size - (size_t)(start - section.bytes.data));
	return NULL;
}

static struct error *find_clues(struct elf_image *elf, struct clues *clues)
{
	const symbol_vec *symbols;
	struct section_data rodata;
	struct bytes readme;

	TRY(elf_symbols(elf, &symbols));
	TRY(elf_read_section(elf, ".rodata", NULL, &rodata));
	TRY(find_readme(elf, search_symbols(symbols, clues), rodata.bytes, &readme));
	if (readme.size)
		add_clue(clues, CLUE_README);
	for (size_t i = 0; i < ARRAY_SIZE(readme_clues); i++)
		if (find_text(readme, readme_clues[i].text))
			add_clue(clues, readme_clues[i].clue);
	/* Where the check was inlined, its warning still shows it. */
	if (!has_clue(*clues, CLUE_NOTRACE_CHECK) &&
	    find_text(rodata.bytes, "Could not probe notrace function"))
		add_clue(clues, CLUE_NOTRACE_CHECK);
	return NULL;
}

uint8_t features_rank(struct elf_image *elf)
{
	if (elf_image_kind(elf) != IMAGE_KERNEL)
		return 0;
	/* The README alone tells more than the symbols alone. */
	return (uint8_t)(elf_has_symbols(elf) + 2 * elf_has_section(elf, ".rodata"));
}

struct error *index_features(struct elf_image *elf, struct image_facts *facts)
{
	CLEANUP(buffer_free) struct buffer plain = { 0 };
	CLEANUP(compressor_free) struct compressor compressor = { 0 };
	struct clues clues = { 0 };

	TRY(find_clues(elf, &clues));
	clues_pack(clues, &plain);

	struct bytes packed = compress_bytes(&compressor, &facts->arena, buffer_bytes(&plain));
	vec_push_in(&facts->arena, &facts->chunks, (struct chunk){ CHUNK_FEATURES, 0, packed });
	return NULL;
}
