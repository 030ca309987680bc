#include "query/btf_functions.h"

#include "base/str.h"
#include "facts/clone_suffix.h"
#include "query/btf_owner.h"
#include "query/match.h"
#include "query/sections.h"
#include "target/btf.h"
#include "target/symbols.h"

#define NO_FUNC "BTF does not describe this function"

static struct btf_prototype unknown(const char *why)
{
	return (struct btf_prototype){ .why_not = why };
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

	const struct scope *wrapper = btf_wrapper_scope(image, found.items[0]);
	if (wrapper)
		return (struct btf_prototype){ .scope = wrapper };

	uint32_t function = 0;
	const char *doubt = btf_function_of(image, symbol, name, found, &function);
	if (doubt)
		return unknown(doubt);
	if (symbol->binding == BINDING_LOCAL && btf_is_from_clang(image))
		return unknown(
			"clang may have removed parameters of this static function, which BTF "
			"does not tell");

	const struct scope *scope =
		btf_function_scope(image, with_implicit_arguments(image, name, function));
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
		return unknown(arena_printf(
			target_arena(image->target),
			"BTF tells where parameters are only at a function's entry; DWARF is in %s",
			image_debug_package(image)));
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
	const struct section *section = section_at(image, place);
	if (!section || (type->flags & BTF_IS_PER_CPU && !is_per_cpu_section(section)))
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
