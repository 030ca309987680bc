#include "query/locate.h"

#include <inttypes.h>

#include "base/str.h"
#include "query/function_symbols.h"
#include "query/rust_symbols.h"
#include "query/search_scope.h"
#include "query/sections.h"
#include "query/symbolize.h"
#include "target/symbols.h"

static struct error *locate_address(struct target *target, const image_vec *scope, uint64_t address,
                                    image_place_vec *places)
{
	struct image *image = scope->items[0] ?: target_kernel(target);

	if (!image || (is_module(image) && scope->count > 1))
		return error_hint(error_new("an address needs a kernel, or one module"),
		                  "a place in a module is MOD:SYM+OFF or MOD:SECTION+OFF");

	place_t place = is_module(image) ? place_plus(image, section_start(image, ".text"), address)
	                                 : place_at_address(image_sections(image), address);
	if (place == NOWHERE && is_module(image))
		return error_hint(
			error_new("is not an offset in the .text of %s", image->identity.name),
			"a module has no link-time addresses: use SYM+OFF or SECTION+OFF");
	if (place == NOWHERE)
		return error_hint(
			error_new("is not a link-time address of %s", target_release(target)),
			"KASLR moves the addresses of a running kernel: use SYM+OFF");
	vec_push(places, { image, place });
	return NULL;
}

bool has_build_id(const struct image *image, const char *id)
{
	size_t length = strlen(image->identity.build_id);

	return strncasecmp(id, image->identity.build_id, length) == 0 &&
	       !id[length + strspn(id + length, "0")];
}

static struct error *choose_build(struct target *target, const char *id, struct image **module)
{
	if (has_build_id(*module, id))
		return NULL;

	image_vec others = target_shadowed_modules(target);
	vec_for_each(other, &others) {
		if (has_build_id(*other, id)) {
			struct target *variant = target_with_module(target, *other);

			return target_find_image(variant, (*other)->identity.name, module);
		}
	}
	return error_hint(error_new("is from another build: the cached %s has build-id %s",
	                            (*module)->identity.name, (*module)->identity.build_id),
	                  "add the module with build-id %s", id);
}

static const char *module_of(const struct symbol_ref *ref)
{
	return ref->module ?: ref->is_from_kernel ? "vmlinux" : NULL;
}

static struct error *scope_of(struct target *target, const struct symbol_ref *ref, image_vec *scope)
{
	TRY(search_scope(target, module_of(ref), scope));
	return ref->build_id ? choose_build(target, ref->build_id, scope->items) : NULL;
}

/*
 * The size that %pS prints is the distance to the next symbol. For the last symbol of a section,
 * that depends on what was loaded after the section.
 */
static bool has_printed_size(const struct symbol_hit *hit, uint64_t size)
{
	const struct section *section = section_at(hit->image, hit->symbol.place);
	uint32_t extent = symbol_offset_at(hit->image, hit->symbol.place).size;
	bool is_last =
		section && (uint64_t)place_offset(hit->symbol.place) + extent >= section->size;

	return size == extent || (is_last && size > extent);
}

static bool has_elf_size(const struct symbol_hit *hit, uint64_t size)
{
	return hit->symbol.size == size;
}

static bool is_in_vmlinux(const struct symbol_hit *hit, uint64_t size)
{
	return size && !is_module(hit->image);
}

/* Keeps the hits that satisfy `test`. If none does, keeps them all and returns false. */
static bool narrow(symbol_hit_vec *hits, bool (*test)(const struct symbol_hit *, uint64_t),
                   uint64_t size)
{
	size_t kept = 0;

	vec_for_each(hit, hits)
		if (test(hit, size))
			hits->items[kept++] = *hit;
	hits->count = kept ?: hits->count;
	return kept != 0;
}

static struct error *pick_by_size(symbol_hit_vec *hits, const struct symbol_ref *ref)
{
	const struct symbol_hit *first = hits->items;

	if (ref->offset > ref->size)
		return error_new("the offset is larger than the size");
	if (narrow(hits, has_printed_size, ref->size) ||
	    (!ref->is_from_kernel && narrow(hits, has_elf_size, ref->size))) {
		narrow(hits, is_in_vmlinux, ref->size);
		return NULL;
	}
	return error_hint(
		error_new("is from another build: in the cached %s the size of %s is %#" PRIx32
	                  "%s, not %#" PRIx64,
	                  first->image->identity.name, ref->symbol,
	                  symbol_offset_at(first->image, first->symbol.place).size,
	                  hits->count > 1 ? " (for the first of several)" : "", ref->size),
		"choose the build that printed this with -k; 'dbgidx list' shows what is cached");
}

static void add_hits(symbol_hit_vec *hits, symbol_hit_vec more)
{
	vec_for_each(hit, &more)
		vec_push(hits, *hit);
}

static void find_symbols(struct target *target, const image_vec *scope, const char *name,
                         symbol_hit_vec *hits)
{
	vec_for_each(image, scope) {
		struct image *only = *image;

		add_hits(hits,
		         target_symbols(only ? only->target : target, only, MATCH_EXACT, name));
		add_hits(hits, rust_symbols(only ? only->target : target, only, name));
	}
	if (hits->count || *name != '.')
		return;
	vec_for_each(image, scope) {
		struct image *holder = *image ?: target_kernel(target);
		place_t start = holder ? section_start(holder, name) : NOWHERE;

		if (start != NOWHERE)
			vec_push(hits, { holder, { .name = name, .place = start } });
	}
}

static struct error *no_symbol(struct target *target, const image_vec *scope,
                               struct suggester *suggester, const char *name)
{
	if (!suggester)
		return error_new("no such symbol in %s", scope_name(target, scope));

	struct error *error = not_in_scope(target, scope, suggester, "symbol", name);

	if (target_functions(target, scope->items[0], MATCH_EXACT, name).count)
		return error_hint(error, "it is inlined or cloned here: see 'dbgidx sym %s'", name);
	return error;
}

/* An apparent return address in the padding before a function is a pointer to that function. */
bool symbol_ref_follows_call(const struct symbol_ref *ref)
{
	return ref->is_return_address && (!ref->symbol || symbol_role(ref->symbol) != ROLE_PADDING);
}

struct error *locate_symbol_ref(struct target *target, struct suggester *suggester,
                                const struct symbol_ref *ref, image_place_vec *places)
{
	AUTO_VEC symbol_hit_vec hits = { 0 };
	image_vec scope;

	places->count = 0;
	TRY(scope_of(target, ref, &scope));
	if (!ref->symbol)
		return locate_address(target, &scope, ref->offset - ref->is_return_address, places);
	find_symbols(target, &scope, ref->symbol, &hits);
	if (!hits.count)
		return no_symbol(target, &scope, suggester, ref->symbol);
	if (ref->size)
		TRY(pick_by_size(&hits, ref));

	uint64_t offset = ref->offset - symbol_ref_follows_call(ref);
	vec_for_each(hit, &hits) {
		place_t place = place_plus(hit->image, hit->symbol.place, offset);

		if (place != NOWHERE)
			vec_push(places, { hit->image, place });
	}
	if (!places->count)
		return error_new("is past the end of its section in %s",
		                 hits.items[0].image->identity.name);
	return NULL;
}

struct error *other_build_error(struct target *target, const struct symbol_ref *ref)
{
	AUTO_VEC symbol_hit_vec hits = { 0 };
	image_vec scope;
	struct error *unknown = search_scope(target, module_of(ref), &scope);

	if (unknown) {
		error_free(unknown);
		return NULL;
	}
	if (ref->build_id)
		TRY(choose_build(target, ref->build_id, scope.items));
	/* An offset above its own size was garbled on the way, and proves nothing. */
	if (!ref->symbol || !ref->size || ref->offset > ref->size)
		return NULL;
	find_symbols(target, &scope, ref->symbol, &hits);
	return hits.count ? pick_by_size(&hits, ref) : NULL;
}
