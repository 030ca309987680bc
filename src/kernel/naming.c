#include "kernel/naming.h"

#include <ctype.h>

#include "base/map.h"
#include "base/str.h"
#include "kernel/memo.h"
#include "query/sections.h"
#include "query/symbol_ref.h"
#include "target/symbols.h"

enum {
	/* Leaves room for an offset, a dereference and a type in one argument's text. */
	SHORT_DATA_NAME = 40,
};

/* What a name is wanted for. It is the two high bits of a key in MEMO_ANCHORS. */
enum use {
	USE_CODE,
	USE_DATA,
	USE_DATA_FALLBACK, /* also long names, and a module's statics without vmlinux */
	USE_FACTS,
};

/* What the choice of names depends on in one kernel. */
struct naming_facts {
	const struct symbol *text; /* _text or _stext */
	bool hides_llvm_suffix;
};

/* Records in the memo that a group has no usable name. */
static const struct symbol no_symbol;

static uint64_t memo_key(enum use use, place_t place)
{
	return (uint64_t)use << 62 | place;
}

/* The kernel's parser may take any other character for the end of the name. */
static bool has_plain_characters(const char *name)
{
	for (const char *next = name; *next; next++)
		if (!is_symbol_char(*next))
			return false;
	return *name;
}

/* A leading digit starts an address, and a leading $ a fetch variable. */
static bool is_parsable(const struct symbol *symbol)
{
	return symbol->in_kallsyms && has_plain_characters(symbol->name) &&
	       !isdigit((unsigned char)symbol->name[0]) && symbol->name[0] != '$';
}

static size_t count_in_kallsyms(symbol_hit_vec hits)
{
	size_t count = 0;

	vec_for_each(hit, &hits)
		count += hit->symbol.in_kallsyms;
	return count;
}

static const struct symbol *find_text_start(struct kernel *kernel, struct image *image)
{
	static const char *const names[] = { "_text", "_stext" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		symbol_hit_vec hits = target_symbols(kernel->target, NULL, MATCH_EXACT, names[i]);
		if (count_in_kallsyms(hits) != 1)
			continue;
		vec_for_each(hit, &hits)
			if (hit->image == image && hit->symbol.in_kallsyms)
				return &hit->symbol;
	}
	return NULL;
}

static const struct naming_facts *facts_of(struct kernel *kernel)
{
	static const struct naming_facts unknown;
	struct target *target = kernel->target;
	struct image *image = target_kernel(target);

	if (!image)
		return &unknown;

	struct map *memo = kernel_memo(kernel, image, MEMO_ANCHORS);
	struct naming_facts *facts = map_get(memo, memo_key(USE_FACTS, 0)).pointer;
	if (!facts) {
		facts = arena_new(target_arena(target), struct naming_facts);
		facts->text = find_text_start(kernel, image);
		facts->hides_llvm_suffix = kernel_may_hide_llvm_suffix(kernel);
		map_slot(memo, memo_key(USE_FACTS, 0))->pointer = facts;
	}
	return facts;
}

/*
 * In kernels that have cleanup_symbol_name, compare_symbol_name takes vmlinux's foo.llvm.N for foo.
 */
static bool is_confused_by_lto(struct kernel *kernel, const char *name)
{
	struct target *target = kernel->target;

	return facts_of(kernel)->hides_llvm_suffix &&
	       (strstr(name, ".llvm.") ||
	        target_symbols(target, target_kernel(target), MATCH_PREFIX,
	                       arena_printf(target_arena(target), "%s.llvm.", name))
	                .count);
}

/* number_of_same_symbols without a module's name, whichever builds of the modules are loaded. */
static bool is_unique_everywhere(struct kernel *kernel, struct image *image, const char *name)
{
	symbol_hit_vec hits = target_symbols_of_all_builds(kernel->target, name);
	size_t count = 0;

	/* Two builds of one module are never loaded together. */
	vec_for_each(hit, &hits)
		if (hit->image == image || !streq(hit->image->identity.name, image->identity.name))
			count += hit->symbol.in_kallsyms;
	return count == 1 && !is_confused_by_lto(kernel, name);
}

static bool can_anchor(struct kernel *kernel, struct image *image, const struct symbol *symbol,
                       enum use use)
{
	if (!is_parsable(symbol))
		return false;
	if (use == USE_CODE && (is_module(image) || kernel->features.prefers_vmlinux_symbol))
		return count_in_kallsyms(target_symbols(kernel->target, image, MATCH_EXACT,
		                                        symbol->name)) == 1;
	/*
	 * vmlinux often has a symbol of a static's name, which cannot be checked if it is not
	 * cached.
	 */
	bool may_clash = !target_kernel(kernel->target) && symbol->binding == BINDING_LOCAL;
	if (use == USE_DATA && (may_clash || strlen(symbol->name) > SHORT_DATA_NAME))
		return false;
	return is_unique_everywhere(kernel, image, symbol->name);
}

/* Among aliases, the name that a reader expects. Lower is better. */
static unsigned name_rank(const struct image *image, const struct symbol *symbol)
{
	const char *wrapper = image->arch->syscall_prefix;

	if (symbol->type == SYMBOL_UNTYPED)
		return 3;
	/* module_init and module_exit give these names to every module. */
	if (streq(symbol->name, "init_module") || streq(symbol->name, "cleanup_module"))
		return 2;
	return wrapper && starts_with(symbol->name, wrapper) ? 0 : 1;
}

/* The best name in a group that resolves to it, or NULL. */
static const struct symbol *group_anchor(struct kernel *kernel, struct image *image,
                                         struct symbol_group group, enum use use)
{
	struct map *memo = kernel_memo(kernel, image, MEMO_ANCHORS);
	uint64_t key = memo_key(use, group.symbols[0].place);
	const struct symbol *best = map_get(memo, key).pointer;

	if (best)
		return best == &no_symbol ? NULL : best;
	for (size_t i = 0; i < group.count; i++) {
		const struct symbol *symbol = &group.symbols[i];
		if ((!best || name_rank(image, symbol) < name_rank(image, best)) &&
		    can_anchor(kernel, image, symbol, use))
			best = symbol;
	}
	map_slot(memo, key)->pointer = (void *)(best ?: &no_symbol);
	return best;
}

/* The loader lays a module's sections out anew, so this and anchor_after stay in one section. */
static const struct symbol *anchor_before(struct kernel *kernel, struct image *image, place_t place,
                                          enum use use)
{
	for (;;) {
		struct symbol_group group = image_symbols_at(image, place);
		if (!group.count)
			return NULL;

		const struct symbol *symbol = group_anchor(kernel, image, group, use);
		if (symbol || place_offset(group.symbols[0].place) == 0)
			return symbol;
		place = group.symbols[0].place - 1;
	}
}

static const struct symbol *anchor_after(struct kernel *kernel, struct image *image, place_t place,
                                         enum use use)
{
	for (;;) {
		struct symbol_group group = image_symbols_after(image, place);
		if (!group.count)
			return NULL;

		const struct symbol *symbol = group_anchor(kernel, image, group, use);
		if (symbol)
			return symbol;
		place = group.symbols[0].place;
	}
}

/* KASLR moves vmlinux as a whole, so an offset from its start reaches every section. */
bool kernel_name_from_text(struct kernel *kernel, struct image *image, place_t place,
                           struct anchor *anchor)
{
	const struct symbol *text = facts_of(kernel)->text;

	if (!text)
		return false;

	uint64_t offset = place_address(image, place) - place_address(image, text->place);
	*anchor = (struct anchor){ NULL, text->name, (int64_t)offset };
	return offset <= INT32_MAX;
}

/*
 * kprobe_lookup_name follows a descriptor before it adds the offset, so no other symbol reaches
 * one.
 */
static bool is_descriptor(struct image *image, place_t place)
{
	const struct section *section = section_at(image, place);

	return image->arch->may_use_descriptors && section && !section->is_code;
}

bool kernel_name_code(struct kernel *kernel, struct image *image, place_t place,
                      struct anchor *anchor)
{
	const char *module = is_module(image) ? image->identity.name : NULL;
	struct symbol_group group = image_kallsyms_at(image, place);
	const struct symbol *symbol = NULL;

	if (module && !has_plain_characters(module))
		return false;
	if (group.count)
		symbol = group_anchor(kernel, image, group, USE_CODE);
	if (!symbol && is_descriptor(image, place))
		return false;
	if (!symbol && !module && kernel_name_from_text(kernel, image, place, anchor))
		return true;
	if (!symbol)
		symbol = anchor_before(kernel, image, place, USE_CODE);
	if (symbol)
		*anchor = (struct anchor){ module, symbol->name, (int64_t)(place - symbol->place) };
	return symbol;
}

struct anchor kernel_drop_module_prefix(struct kernel *kernel, struct image *image,
                                        struct anchor anchor)
{
	struct image_place at;

	if (!anchor.module || !target_kernel(kernel->target) ||
	    kernel_resolve(kernel, anchor, AT_RUN_TIME, &at) != ACCEPTED)
		return anchor;
	if (is_unique_everywhere(kernel, image, anchor.symbol))
		return (struct anchor){ NULL, anchor.symbol, anchor.offset };

	const struct symbol *symbol = anchor_before(kernel, image, at.place, USE_DATA_FALLBACK);
	return symbol ? (struct anchor){ NULL, symbol->name, (int64_t)(at.place - symbol->place) }
	              : anchor;
}

struct anchor kernel_name_for_pmu(struct kernel *kernel, struct image *image, struct anchor anchor)
{
	return kernel_pmu_may_refuse_prefix(kernel)
	               ? kernel_drop_module_prefix(kernel, image, anchor)
	               : anchor;
}

bool kernel_name_data(struct kernel *kernel, struct image *image, place_t place,
                      struct anchor *anchor)
{
	const struct section *section = section_at(image, place);

	if (!section || (!section->is_code && !kernel->features.data_in_kallsyms))
		return false;
	for (enum use use = USE_DATA; use <= USE_DATA_FALLBACK; use++) {
		const struct symbol *symbol = anchor_before(kernel, image, place, use)
		                                      ?: anchor_after(kernel, image, place, use);
		if (symbol) {
			*anchor = (struct anchor){ NULL, symbol->name,
				                   (int64_t)(place - symbol->place) };
			return true;
		}
	}
	return false;
}
