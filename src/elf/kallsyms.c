/*
 * Predicts which symbols the running kernel has in kallsyms, and the order of those at one address.
 * The rules changed between kernel versions and leave no trace in the image, so they go by the
 * release.
 */
#include "base/banner.h"
#include "base/memory.h"
#include "base/str.h"
#include "elf/internal.h"

/* scripts/mksysmap, and is_ignored_symbol in scripts/kallsyms.c. */
static const struct {
	const char *prefix;
	unsigned long since;
	unsigned long until; /* the first release that keeps it again, or 0 */
} ignored_prefixes[] = {
	{ "__crc_", 0, 0 },
	{ "__efistub_", 0, 0 },
	{ "__kvm_nvhe_", 0, RELEASE(5, 19) },
	{ "__kvm_nvhe_$", 0, 0 },
	{ "__kvm_nvhe_.L", 0, 0 },
	{ "__kcfi_typeid_", 0, 0 },
	{ "__kstrtab_", RELEASE(6, 1), 0 },
	{ "__kstrtabns_", RELEASE(6, 1), 0 },
	{ "__pi_$", RELEASE(6, 2), 0 },
	{ "__pi_.L", RELEASE(6, 2), 0 },
	{ "__kvm_nvhe___kcfi_typeid_", RELEASE(6, 2), 0 },
	{ "__pi___kcfi_typeid_", RELEASE(6, 2), 0 },
	{ "__mod_device_table__", RELEASE(6, 18), 0 },
	{ "__UNIQUE_ID_modinfo_", RELEASE(6, 18), 0 },
};

static bool is_linker_stub(const char *name)
{
	const char *last = strrchr(name, '_');

	if (!last)
		return false;
	if (streq(last, "_veneer") || (streq(last, "_arm") && ends_with(name, "_from_arm")) ||
	    (streq(last, "_thumb") && ends_with(name, "_from_thumb")))
		return true;
	if (starts_with(name, "__") && strstr(name, "Thunk_"))
		return true;
	return strchr(name, '.') && (strstr(name, ".long_branch.") || strstr(name, ".plt_branch."));
}

/* is_mapping_symbol */
static bool is_mapping_symbol(const char *name)
{
	return name[0] == '$' || starts_with(name, ".L") || streq(name, "L0") ||
	       starts_with(name, "L0\1");
}

static bool is_kallsyms_table(const char *name)
{
	static const char *const tables[] = { "addresses",   "offsets",     "relative_base",
		                              "num_syms",    "names",       "markers",
		                              "token_table", "token_index", "seqs_of_names" };

	for (size_t i = 0; starts_with(name, "kallsyms_") && i < ARRAY_SIZE(tables); i++)
		if (streq(name + strlen("kallsyms_"), tables[i]))
			return true;
	return false;
}

static bool is_ignored(const char *name, unsigned long version)
{
	size_t name_limit = version >= RELEASE(6, 1) ? 512 : 128; /* KSYM_NAME_LEN */

	for (size_t i = 0; starts_with(name, "__") && i < ARRAY_SIZE(ignored_prefixes); i++)
		if (name[2] == ignored_prefixes[i].prefix[2] &&
		    version >= ignored_prefixes[i].since &&
		    (!ignored_prefixes[i].until || version < ignored_prefixes[i].until) &&
		    starts_with(name, ignored_prefixes[i].prefix))
			return true;
	return is_mapping_symbol(name) || is_linker_stub(name) || strlen(name) >= name_limit ||
	       (version < RELEASE(6, 4) && is_kallsyms_table(name));
}

static uint64_t address_of(const struct elf_image *elf, place_t place)
{
	return section_of(&elf->sections, place)->address + place_offset(place);
}

static const struct symbol *find_global(const symbol_vec *symbols, const char *name)
{
	for (size_t i = symbols->count; i-- > 0;)
		if (symbols->items[i].binding != BINDING_LOCAL &&
		    streq(symbols->items[i].name, name))
			return &symbols->items[i];
	return NULL;
}

/*
 * The number of symbols in kallsyms, from the size of its address table, because a separate debug
 * file has no bytes to read the count from. 0 if there is no table.
 */
static size_t kallsyms_count(const struct elf_image *elf, const symbol_vec *symbols)
{
	const struct symbol *offsets = find_global(symbols, "kallsyms_offsets");
	const struct symbol *table = offsets ?: find_global(symbols, "kallsyms_addresses");

	if (!table)
		return 0;

	place_t end = UINT64_MAX;
	vec_for_each(symbol, symbols)
		if (symbol->place > table->place && symbol->place < end &&
		    !is_mapping_symbol(symbol->name))
			end = symbol->place;
	return (end - table->place) / (offsets ? 4 : elf->word_size);
}

struct text_range {
	uint64_t start;
	uint64_t end;
	const struct symbol *last;
};

static struct text_range text_range(const struct elf_image *elf, const symbol_vec *symbols,
                                    const char *start, const char *end)
{
	const struct symbol *first = find_global(symbols, start), *last = find_global(symbols, end);

	if (!first || !last)
		return (struct text_range){ 0 };
	return (struct text_range){ address_of(elf, first->place), address_of(elf, last->place),
		                    last };
}

/* symbol_valid in scripts/kallsyms.c: what is kept without CONFIG_KALLSYMS_ALL. */
static bool is_kept_as_text(const struct elf_image *elf, const struct text_range ranges[2],
                            const struct symbol *symbol)
{
	uint64_t address = address_of(elf, symbol->place);

	/* 6.12 keeps these and 6.1 does not. For releases between, assume that they are absent. */
	if ((starts_with(symbol->name, "__start_") || starts_with(symbol->name, "__stop_")) &&
	    release_version(elf->release) >= RELEASE(6, 12))
		return true;
	for (size_t i = 0; i < 2; i++)
		if (symbol == ranges[i].last ||
		    (ranges[i].start <= address && address < ranges[i].end))
			return true;
	return false;
}

static void mark_kernel_symbols(const struct elf_image *elf, symbol_vec *symbols)
{
	const struct text_range ranges[2] = { text_range(elf, symbols, "_stext", "_etext"),
		                              text_range(elf, symbols, "_sinittext",
		                                         "_einittext") };
	unsigned long version = release_version(elf->release);
	size_t all = 0, text = 0, actual = kallsyms_count(elf, symbols);

	vec_for_each(symbol, symbols) {
		symbol->in_kallsyms = !is_ignored(symbol->name, version);
		all += symbol->in_kallsyms;
		text += symbol->in_kallsyms && is_kept_as_text(elf, ranges, symbol);
	}
	/* CONFIG_KALLSYMS_ALL is set if the table's size is nearer to `all` than to `text`. */
	if (!actual || !ranges[0].last || actual > (all + text) / 2)
		return;
	vec_for_each(symbol, symbols)
		symbol->in_kallsyms = symbol->in_kallsyms && is_kept_as_text(elf, ranges, symbol);
}

/* is_core_symbol and find_kallsyms_symbol; rewrite_section_headers drops the two sections. */
static void mark_module_symbols(const struct elf_image *elf, symbol_vec *symbols)
{
	vec_for_each(symbol, symbols) {
		const char *section = section_of(&elf->sections, symbol->place)->name;

		symbol->in_kallsyms = !is_mapping_symbol(symbol->name) &&
		                      !streq(section, ".modinfo") && !streq(section, "__versions");
	}
}

/* may_be_linker_script_provide_symbol */
static bool looks_like_a_boundary(const char *name)
{
	return starts_with(name, "__") && strlen(name) >= 8 &&
	       (starts_with(name, "__start_") || starts_with(name, "__stop_") ||
	        starts_with(name, "__end_") || ends_with(name, "_start") ||
	        ends_with(name, "_end"));
}

/* nm shows a weak object as V, which scripts/kallsyms.c does not treat as weak. */
static bool counts_as_weak(const struct symbol *symbol)
{
	return symbol->binding == BINDING_WEAK && symbol->type != SYMBOL_OBJECT;
}

/* compare_symbols in scripts/kallsyms.c, whose input `nm -n` has sorted by name. */
static int compare_kernel_names(const struct symbol *a, const struct symbol *b)
{
	int order = COMPARE(counts_as_weak(a), counts_as_weak(b));

	if (!order)
		order = COMPARE(looks_like_a_boundary(a->name), looks_like_a_boundary(b->name));
	if (!order)
		order = COMPARE(strspn(a->name, "_"), strspn(b->name, "_"));
	return order ?: strcmp(a->name, b->name);
}

struct sort_key {
	place_t place;
	const struct symbol *symbol;
};

/* In a module, the first in the symbol table wins. */
static int compare_keys(const void *a, const void *b, void *is_kernel)
{
	const struct sort_key *x = a, *y = b;
	int order = COMPARE(x->place, y->place);

	if (!order)
		order = COMPARE(y->symbol->in_kallsyms, x->symbol->in_kallsyms);
	if (!order && *(const bool *)is_kernel)
		order = compare_kernel_names(x->symbol, y->symbol);
	return order ?: COMPARE(x->symbol, y->symbol);
}

void arrange_as_kallsyms(const struct elf_image *elf, symbol_vec *symbols)
{
	bool is_kernel = !is_relocatable(elf);
	AUTO_FREE struct sort_key *keys = xreallocarray(NULL, symbols->count, sizeof(*keys));
	AUTO_FREE struct symbol *unsorted = xreallocarray(NULL, symbols->count, sizeof(*unsorted));

	if (is_kernel)
		mark_kernel_symbols(elf, symbols);
	else
		mark_module_symbols(elf, symbols);
	for (size_t i = 0; i < symbols->count; i++) {
		unsorted[i] = symbols->items[i];
		keys[i] = (struct sort_key){ unsorted[i].place, &unsorted[i] };
	}
	qsort_r(keys, symbols->count, sizeof(*keys), compare_keys, &is_kernel);
	for (size_t i = 0; i < symbols->count; i++)
		symbols->items[i] = *keys[i].symbol;
}
