#include "query/btf_functions.h"

#include "base/str.h"
#include "facts/clone_suffix.h"
#include "target/btf.h"
#include "target/symbols.h"

#define NO_FUNC "BTF does not describe this function"
#define SHARED_NAME "several functions have this name, and BTF does not tell them apart"

enum {
	MAX_SKIPPED_SYMBOLS = 64,
	MAX_MISTAKEN_IN_A_ROW = 8,
	MAX_NAMESAKES = 16,
};

static struct btf_prototype unknown(const char *why)
{
	return (struct btf_prototype){ .why_not = why };
}

static bool is_code(const struct symbol_hit *hit)
{
	const struct section *section = section_of(image_sections(hit->image), hit->symbol.place);

	return section && section->is_code;
}

static symbol_hit_vec symbols_named(struct image *image, enum match match, const char *name)
{
	return target_symbols(image->target, image, match, name);
}

/* The code with this source name, which may be the static functions of several files. */
static symbol_hit_vec namesakes(struct image *image, const char *name)
{
	struct arena *arena = target_arena(image->target);
	symbol_hit_vec plain = symbols_named(image, MATCH_EXACT, name);
	symbol_hit_vec clones = symbols_named(image, MATCH_PREFIX, arena_concat(arena, name, "."));
	symbol_hit_vec found = { 0 };

	vec_for_each(hit, &plain)
		if (is_code(hit))
			vec_push_in(arena, &found, *hit);
	vec_for_each(hit, &clones)
		if (is_code(hit) && !clone_may_change_parameters(hit->symbol.name))
			vec_push_in(arena, &found, *hit);
	return found;
}

/* A function whose FUNC tells its unit (index/btf/units.h). */
struct neighbour {
	place_t place;
	uint32_t unit; /* 0: there is none */
	bool is_static;
};

static struct neighbour function_in_group(struct image *image, struct symbol_group group)
{
	for (size_t i = 0; i < group.count; i++) {
		const struct symbol *symbol = &group.symbols[i];
		u32_vec found = symbol_role(symbol->name) == ROLE_PLAIN
		                        ? btf_find(image, BTF_FUNC, symbol->name)
		                        : (u32_vec){ 0 };

		if (found.count == 1 && symbols_named(image, MATCH_EXACT, symbol->name).count == 1)
			return (struct neighbour){ symbol->place,
				                   btf_type_at(image, found.items[0])->size,
				                   symbol->binding == BINDING_LOCAL };
	}
	return (struct neighbour){ 0 };
}

enum direction {
	BEFORE,
	AFTER
};

static struct neighbour next_function(struct image *image, place_t place, enum direction direction)
{
	for (unsigned i = 0; i < MAX_SKIPPED_SYMBOLS && (direction == AFTER || place_offset(place));
	     i++) {
		struct symbol_group group = direction == AFTER ? image_symbols_after(image, place)
		                                               : image_symbols_at(image, place - 1);
		struct neighbour found = function_in_group(image, group);

		if (found.unit || !group.count)
			return found;
		place = group.symbols[0].place;
	}
	return (struct neighbour){ 0 };
}

/* Several static functions in a row can all have the FUNCs of one other unit, so look past them. */
static uint32_t unit_past_statics(struct image *image, place_t place, uint32_t unit,
                                  enum direction direction)
{
	struct neighbour next = next_function(image, place, direction);

	for (unsigned i = 0; i < MAX_MISTAKEN_IN_A_ROW && next.unit == unit && next.is_static; i++)
		next = next_function(image, next.place, direction);
	return next.unit;
}

/* The linker keeps a unit's functions together, and as a rule the units in order. */
static bool may_be_from_unit(struct image *image, place_t place, uint32_t unit)
{
	if (!unit)
		return true;

	uint32_t before = unit_past_statics(image, place, unit, BEFORE);
	if (before == unit)
		return true;

	uint32_t after = unit_past_statics(image, place, unit, AFTER);
	if (after == unit)
		return true;
	return before < unit && (!after || unit < after);
}

/* The last static function of a unit could as well be the first of the next. */
static bool may_start_next_unit(struct image *image, const struct symbol *symbol, uint32_t unit)
{
	if (!unit || symbol->binding != BINDING_LOCAL)
		return false;

	uint32_t after = next_function(image, symbol->place, AFTER).unit;
	return after && after != unit && next_function(image, symbol->place, BEFORE).unit == unit;
}

/* Why a FUNC may describe other code than the symbol's; NULL if it cannot. */
static const char *doubt_about(struct image *image, uint32_t function, const char *name,
                               const struct symbol *symbol)
{
	uint32_t unit = btf_type_at(image, function)->size;
	symbol_hit_vec all = namesakes(image, name);

	if (all.count > MAX_NAMESAKES)
		return SHARED_NAME;
	vec_for_each(other, &all)
		if (other->symbol.place != symbol->place &&
		    may_be_from_unit(image, other->symbol.place, unit))
			return SHARED_NAME;
	if (!may_be_from_unit(image, symbol->place, unit) ||
	    may_start_next_unit(image, symbol, unit))
		return "BTF may describe another file's function of this name";
	return NULL;
}

/* A kfunc's FUNC leaves out its implicit arguments. NAME_impl, which has no code, has them all. */
static uint32_t with_implicit_arguments(struct image *image, const char *name, uint32_t function)
{
	const char *whole = arena_concat(target_arena(image->target), name, "_impl");
	u32_vec found = btf_find(image, BTF_FUNC, whole);

	if (found.count != 1 || symbols_named(image, MATCH_PREFIX, whole).count)
		return function;
	return found.items[0];
}

static bool names_all_parameters(const struct scope *scope)
{
	vec_for_each(parameter, &scope->variables)
		if (!*parameter->name)
			return false;
	return true;
}

static struct btf_prototype symbol_prototype(struct image *image, const struct symbol *symbol)
{
	const char *name = source_name(symbol->name, target_arena(image->target));

	if (clone_may_change_parameters(symbol->name))
		return unknown(
			"BTF does not tell how the compiler changed this clone's parameters");

	u32_vec found = btf_find(image, BTF_FUNC, name);
	if (!found.count)
		return unknown(NO_FUNC);

	const char *doubt =
		found.count > 1 ? SHARED_NAME : doubt_about(image, found.items[0], name, symbol);
	if (doubt)
		return unknown(doubt);
	if (symbol->binding == BINDING_LOCAL && btf_is_from_clang(image))
		return unknown(
			"clang may have removed parameters of this static function, which BTF "
			"does not tell");

	const struct scope *scope =
		btf_function_scope(image, with_implicit_arguments(image, name, found.items[0]));
	return scope && names_all_parameters(scope) ? (struct btf_prototype){ .scope = scope }
	                                            : unknown(NO_FUNC);
}

/*
 * An alias such as init_module has no FUNC of its own. A local alias may instead be a function that
 * the compiler merged into an identical one, whose parameters have other types.
 */
static struct btf_prototype group_prototype(struct image *image, struct symbol_group group,
                                            const struct symbol *own)
{
	struct btf_prototype found = symbol_prototype(image, own);

	if (found.scope || own->binding == BINDING_LOCAL || !streq(found.why_not, NO_FUNC))
		return found;
	for (size_t i = 0; i < group.count; i++) {
		struct btf_prototype aliased = symbol_prototype(image, &group.symbols[i]);

		if (aliased.scope)
			return aliased;
	}
	return found;
}

struct btf_prototype site_btf_prototype(const struct site *site)
{
	struct image *image = site->at.image;

	if (!image_relies_on_btf(image))
		return unknown(NULL);

	struct symbol_group group = image_symbols_at(image, site->at.place);
	if (!site->is_entry || !group.count || group.symbols[0].place != site->at.place)
		return unknown("BTF tells where parameters are only at a function's entry");
	for (const struct symbol *symbol = group.symbols; symbol < group.symbols + group.count;
	     symbol++)
		if (streq(source_name(symbol->name, target_arena(image->target)), site->function))
			return group_prototype(image, group, symbol);
	return unknown(NO_FUNC);
}

const struct variable *btf_variable(struct image *image, const char *name)
{
	static const int64_t zero;
	struct arena *arena = target_arena(image->target);
	u32_vec found =
		image_relies_on_btf(image) ? btf_find(image, BTF_VAR, name) : (u32_vec){ 0 };

	if (found.count != 1)
		return NULL;

	const struct btf_type *type = btf_type_at(image, found.items[0]);
	symbol_hit_vec hits = symbols_named(image, MATCH_EXACT, name);
	if (hits.count != 1)
		return NULL;

	/* Its section is what keeps a per-CPU variable from being read as a plain one. */
	place_t place = hits.items[0].symbol.place;
	const struct section *section = section_of(image_sections(image), place);
	if (!section ||
	    (type->flags & BTF_IS_PER_CPU && !starts_with(section->name, ".data..percpu")))
		return NULL;

	struct piece piece = {
		.base = BASE_PLACE, .in_memory = true, .place = place, .offsets = &zero
	};
	struct location location = { .range = { NOWHERE, NOWHERE },
		                     .piece_count = 1,
		                     .pieces = arena_copy(arena, &piece, sizeof(piece)) };
	struct variable variable = { .name = hits.items[0].symbol.name,
		                     .type = btf_type_id(image, type->type),
		                     .is_external = hits.items[0].symbol.binding != BINDING_LOCAL,
		                     .location_count = 1,
		                     .locations = arena_copy(arena, &location, sizeof(location)) };
	return arena_copy(arena, &variable, sizeof(variable));
}

const char *missing_dwarf_note(struct image *image, struct arena *arena)
{
	static const char *const consequences[] = {
		[BTF_LACKS_BASE] = ", and its BTF needs its kernel's: add the vmlinuz too",
		[BTF_OF_OTHER_BASE] = ", and its BTF was made for another build of the kernel",
		[BTF_USABLE] = "",
	};
	enum btf_status status = image_btf_status(image);
	const char *name = image->identity.name;
	const char *lack =
		is_module(image) && !image->arch->relocation_count
			? "is a module of an architecture whose debug info (DWARF) is not read"
			: "has no debug info (DWARF)";

	if (status != BTF_USABLE)
		return arena_printf(arena,
		                    "%s %s, so only its symbols are known: no inlined copies, "
		                    "lines or variables%s",
		                    name, lack, consequences[status] ?: "");
	/* Where the kernel lacks it too, one note serves for all of its modules. */
	struct image *kernel = target_kernel(image->target);
	if (kernel && image_relies_on_btf(kernel))
		name = target_release(image->target);
	return arena_printf(
		arena, "%s has BTF but no DWARF, so inlined calls are not seen%s", name,
		btf_is_from_clang(image)
			? "; clang may pass any value for a parameter that is never used"
			: "");
}
