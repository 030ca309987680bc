#include "query/variables.h"

#include "base/str.h"
#include "query/blocks.h"
#include "query/btf_functions.h"
#include "target/debug.h"

const struct scope *instance_scope(struct image *image, const struct body *body, uint32_t instance)
{
	scope_vec scopes = image_scopes(image, body);

	vec_for_each(scope, &scopes)
		if (scope->instance == instance && scope->parent == NO_PARENT)
			return scope;
	return NULL;
}

static bool unit_has_file(struct image *image, uint32_t unit, const char *path)
{
	vec_for_each(file, &image_unit(image, unit)->files)
		if (streq(image_file(image, *file)->path, path))
			return true;
	return false;
}

struct prototype site_prototype(const struct site *site, struct arena *arena)
{
	const struct prototype none = { NULL, NO_UNIT };
	struct prototype found = none;

	if (site->body)
		return (struct prototype){
			instance_scope(site->at.image, site->body, site->instance), site->body->unit
		};
	if (!site->is_entry || !site->file)
		return (struct prototype){ site_btf_prototype(site).scope, NO_UNIT };

	/* The file from the line table tells which of several functions of this name it is. */
	prototype_vec candidates = image_prototypes(site->at.image, site->function, arena);
	vec_for_each(candidate, &candidates) {
		if (!unit_has_file(site->at.image, candidate->unit, site->file))
			continue;
		if (found.scope)
			return none;
		found = *candidate;
	}
	return found;
}

static struct visible_variable visible(struct image *image, uint32_t unit,
                                       const struct variable *variable, const struct scope *scope)
{
	return (struct visible_variable){ .variable = variable,
		                          .type = { image, unit, variable->type },
		                          .scope = scope };
}

/* Whether a block's variable is declared by the site's line, and so shadows an outer one. */
static bool shadows(const struct site *site, const struct variable *inner)
{
	return !site->is_entry && inner->line <= site->line;
}

static void add_local(const struct site *site, struct visible_variable local,
                      enum block_containment containment, struct arena *arena,
                      visible_variable_vec *locals)
{
	struct visible_variable global;

	if (containment == BLOCK_EXTENT_UNKNOWN && local.variable->line >= site->line)
		return;
	vec_for_each(outer, locals) {
		if (!streq(outer->variable->name, local.variable->name))
			continue;
		if (outer->scope == local.scope || !shadows(site, local.variable))
			return;
		if (containment == INSIDE_BLOCK)
			*outer = local;
		else if (outer->variable->line <= local.variable->line)
			outer->is_ambiguous = true;
		return;
	}
	local.may_have_ended = containment != INSIDE_BLOCK;
	local.is_ambiguous = local.may_have_ended && !local.variable->is_declaration &&
	                     find_global(site, local.variable->name, &global);
	if (containment != BLOCK_EXTENT_UNKNOWN || local.is_ambiguous)
		vec_push_in(arena, locals, local);
}

visible_variable_vec site_locals(const struct site *site, struct arena *arena)
{
	visible_variable_vec locals = { 0 };

	if (!site->body) {
		struct prototype prototype = site_prototype(site, arena);

		for (size_t i = 0; prototype.scope && i < prototype.scope->variables.count; i++)
			vec_push_in(arena, &locals,
			            visible(site->at.image, prototype.unit,
			                    &prototype.scope->variables.items[i], prototype.scope));
		return locals;
	}

	/* Scopes come in preorder, so an inner one follows those that it shadows. */
	scope_vec scopes = image_scopes(site->at.image, site->body);
	struct block_search search = { .site = site, .arena = arena };
	vec_for_each(scope, &scopes) {
		if (scope->instance != site->instance)
			continue;

		enum block_containment containment = scope->parent == NO_PARENT
		                                             ? INSIDE_BLOCK
		                                             : block_containment(&search, scope);
		if (containment == OUTSIDE_BLOCK)
			continue;
		vec_for_each(variable, &scope->variables)
			if (*variable->name)
				add_local(
					site,
					visible(site->at.image, site->body->unit, variable, scope),
					containment, arena, &locals);
	}
	return locals;
}

static bool find_external(struct image *image, const char *name, struct visible_variable *found)
{
	uint32_t unit = NO_UNIT;
	const struct variable *variable =
		image ? image_external(image, name, &unit) ?: btf_variable(image, name) : NULL;

	if (variable)
		*found = visible(image, unit, variable, NULL);
	return variable;
}

static bool find_in_unit(struct image *image, uint32_t unit, const char *name,
                         struct visible_variable *found)
{
	variable_vec globals = image_globals(image, unit);
	const struct variable *best = NULL;

	vec_for_each(global, &globals)
		if (streq(global->name, name) && (!best || best->is_declaration))
			best = global;
	if (best)
		*found = visible(image, unit, best, NULL);
	return best;
}

bool find_global(const struct site *site, const char *name, struct visible_variable *found)
{
	return (site->body && find_in_unit(site->at.image, site->body->unit, name, found)) ||
	       find_external(site->at.image, name, found) ||
	       (is_module(site->at.image) &&
	        find_external(target_kernel(site->at.image->target), name, found));
}

bool find_module_static(const struct site *site, const char *name, struct visible_variable *found)
{
	uint32_t unit;
	const struct variable *variable =
		is_module(site->at.image) ? image_only_static(site->at.image, name, &unit) : NULL;

	if (variable)
		*found = visible(site->at.image, unit, variable, NULL);
	return variable;
}

/* By name, a definition before its declarations. */
static int compare_globals(const void *a, const void *b)
{
	const struct variable *left = ((const struct visible_variable *)a)->variable;
	const struct variable *right = ((const struct visible_variable *)b)->variable;
	int order = strcmp(left->name, right->name);

	return order ? order : COMPARE(left->is_declaration, right->is_declaration);
}

visible_variable_vec site_globals(const struct site *site, struct arena *arena)
{
	visible_variable_vec all = { 0 }, distinct = { 0 };

	if (!site->body)
		return all;

	variable_vec globals = image_globals(site->at.image, site->body->unit);
	vec_for_each(global, &globals)
		if (*global->name)
			vec_push_in(arena, &all,
			            visible(site->at.image, site->body->unit, global, NULL));
	vec_sort(&all, compare_globals);
	vec_for_each(global, &all)
		if (!distinct.count ||
		    !streq(vec_last(&distinct)->variable->name, global->variable->name))
			vec_push_in(arena, &distinct, *global);
	return distinct;
}

static bool is_before(struct location_view at, place_t place, uint32_t view)
{
	return at.place < place || (at.place == place && at.view < view);
}

bool location_holds(const struct location *location, struct location_view at)
{
	return location_is_whole_scope(location) ||
	       (!is_before(at, location->range.start, location->start_view) &&
	        is_before(at, location->range.end, location->end_view));
}

const struct location *location_at(const struct variable *variable, struct location_view at)
{
	for (uint32_t i = 0; i < variable->location_count; i++)
		if (location_holds(&variable->locations[i], at))
			return &variable->locations[i];
	return NULL;
}
