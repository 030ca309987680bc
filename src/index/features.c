#include "index/features.h"

#include "base/compress.h"
#include "base/str.h"
#include "facts/feature_flags.h"

enum {
	/* The smallest real kernels have about twice as many. */
	WHOLE_KERNEL_SYMBOLS = 5000
};

struct flag_marker {
	const char *text;
	enum feature_flag flag;
};

static const struct flag_marker readme_flags[] = {
	{ "kprobe_events", FEATURE_KPROBE_EVENTS },
	{ "Create/append/", FEATURE_APPEND },
	{ "\\imm-value", FEATURE_IMMEDIATES },
	{ "ustring", FEATURE_USER_MEMORY },
	{ "[u]<offset>", FEATURE_USER_MEMORY },
	{ "$arg<N>", FEATURE_POSITIONAL_ARGS },
	{ "<array-size>", FEATURE_ARRAYS },
	{ ", symbol", FEATURE_SYMBOL_TYPE },
	{ "symstr", FEATURE_SYMSTR_TYPE },
	{ ", char", FEATURE_CHAR_TYPE },
	{ "%pd/%pD", FEATURE_PATH_TYPES },
	{ "x8/16/32/64", FEATURE_HEX_TYPES },
	{ "$comm", FEATURE_COMM },
	{ "<argname>", FEATURE_BTF_ARGUMENTS },
	{ "[<group>/][<event>]", FEATURE_OPTIONAL_EVENT },
	{ "place (kretprobe): [<module>:]<symbol>[+<offset>]", FEATURE_RETURN_OFFSET },
	{ "%return", FEATURE_RETURN_SUFFIX },
	{ "kernel return probes support: $retval, $arg<N>", FEATURE_ENTRY_ARGS_ON_RETURN },
	{ "$current", FEATURE_CURRENT },
	{ "this_cpu_read(", FEATURE_THIS_CPU },
	{ "(structname[,field])", FEATURE_TYPECASTS },
};

/* In trace_probe_err_text. Every version of that table has the first one. */
#define ANY_ERROR_TEXT "Dereference is too much nested"
static const struct flag_marker error_flags[] = {
	{ "Too many nested typecasts", FEATURE_NESTING_LIMIT },
	{ "Event too big (too many fields?)", FEATURE_RECORD_LIMIT },
	{ "Too many arguments are specified", FEATURE_ARGUMENT_COUNT_ERROR },
};

/* Each has several names, for the versions and for whichever the compiler did not inline. */
static const struct flag_marker symbol_flags[] = {
	{ "kprobe_dispatcher", FEATURE_KPROBE_EVENT_CODE },
	{ "init_kprobe_trace", FEATURE_KPROBE_EVENT_CODE },
	{ "trace_kprobe_create", FEATURE_KPROBE_EVENT_CODE },
	{ "create_trace_kprobe", FEATURE_KPROBE_EVENT_CODE },
	{ "count_symbols", FEATURE_UNIQUE_SYMBOL_CHECK },
	{ "number_of_same_symbols", FEATURE_UNIQUE_SYMBOL_CHECK },
	{ "validate_probe_symbol", FEATURE_UNIQUE_SYMBOL_CHECK },
	{ "within_notrace_func", FEATURE_NOTRACE_CHECK },
	{ "__within_notrace_func", FEATURE_NOTRACE_CHECK },
	{ "arch_adjust_kprobe_addr", FEATURE_ADDRESS_ADJUSTMENT },
	{ "trace_boot_init", FEATURE_BOOT_TRACING },
	{ "kaslr_get_random_long", FEATURE_KASLR },
	{ "kaslr_init", FEATURE_KASLR },
	{ "kprobe_emulate_call_indirect", FEATURE_INT3_STEPPING },
	/* It came with the masks that tell ldar and stlr from exclusives, and needs them. */
	{ "aarch64_insn_gen_load_acq_store_rel", FEATURE_EXACT_EXCLUSIVES },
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
static place_t search_symbols(const struct elf_image *elf, const symbol_vec *symbols,
                              struct feature_flags *flags)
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
			for (size_t i = 0; i < ARRAY_SIZE(symbol_flags); i++)
				if (is_named(symbol, symbol_flags[i].text))
					set_feature_flag(flags, symbol_flags[i].flag);
			if (symbols->count >= WHOLE_KERNEL_SYMBOLS &&
			    is_named(symbol, "start_kernel"))
				set_feature_flag(flags, FEATURE_WHOLE_KERNEL);
		}
	}
	/* A few objects lie in the text, which kallsyms always has. */
	if (objects ? known_objects > objects / 8 : !elf_has_only_kallsyms(elf))
		set_feature_flag(flags, FEATURE_DATA_IN_KALLSYMS);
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

static void search_error_texts(struct bytes rodata, struct feature_flags *flags)
{
	if (!find_text(rodata, ANY_ERROR_TEXT))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(error_flags); i++) {
		set_feature_flag_known(flags, error_flags[i].flag);
		if (find_text(rodata, error_flags[i].text))
			set_feature_flag(flags, error_flags[i].flag);
	}
}

/* A flag that was not found is absent only if the file has the place where it would be. */
static void set_absent_flags_known(struct feature_flags *flags)
{
	set_feature_flag_known(flags, FEATURE_WHOLE_KERNEL);
	set_feature_flag_known(flags, FEATURE_README);
	if (has_feature_flag(*flags, FEATURE_KPROBE_EVENTS))
		for (size_t i = 0; i < ARRAY_SIZE(readme_flags); i++)
			set_feature_flag_known(flags, readme_flags[i].flag);
	if (shows_tracing_code(*flags)) {
		for (size_t i = 0; i < ARRAY_SIZE(symbol_flags); i++)
			set_feature_flag_known(flags, symbol_flags[i].flag);
		set_feature_flag_known(flags, FEATURE_DATA_IN_KALLSYMS);
	}
}

static struct error *find_feature_flags(struct elf_image *elf, struct feature_flags *flags)
{
	const symbol_vec *symbols;
	struct section_data rodata;
	struct bytes readme;

	TRY(elf_symbols(elf, &symbols));
	TRY(elf_read_section(elf, ".rodata", NULL, &rodata));
	TRY(find_readme(elf, search_symbols(elf, symbols, flags), rodata.bytes, &readme));
	if (readme.size)
		set_feature_flag(flags, FEATURE_README);
	for (size_t i = 0; i < ARRAY_SIZE(readme_flags); i++)
		if (find_text(readme, readme_flags[i].text))
			set_feature_flag(flags, readme_flags[i].flag);
	/* Where the check was inlined, its warning still shows it. */
	if (!has_feature_flag(*flags, FEATURE_NOTRACE_CHECK) &&
	    find_text(rodata.bytes, "Could not probe notrace function"))
		set_feature_flag(flags, FEATURE_NOTRACE_CHECK);
	if (elf_notes(elf)->count)
		set_feature_flag(flags, FEATURE_TABLES_MISSING);
	search_error_texts(rodata.bytes, flags);
	set_absent_flags_known(flags);
	return NULL;
}

uint8_t features_rank(struct elf_image *elf)
{
	if (elf_image_kind(elf) != IMAGE_KERNEL)
		return 0;
	/* The README alone tells more than the symbols alone. */
	return (uint8_t)(10 * elf_has_symbols(elf) + 20 * elf_has_section(elf, ".rodata"));
}

struct error *index_features(struct elf_image *elf, struct image_facts *facts)
{
	CLEANUP(buffer_free) struct buffer plain = { 0 };
	CLEANUP(compressor_free) struct compressor compressor = { 0 };
	struct feature_flags flags = { 0 };

	TRY(find_feature_flags(elf, &flags));
	feature_flags_pack(flags, &plain);

	struct bytes packed = compress_bytes(&compressor, &facts->arena, buffer_bytes(&plain));
	vec_push_in(&facts->arena, &facts->chunks, { CHUNK_FEATURES, .packed = packed });
	return NULL;
}
