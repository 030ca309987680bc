#include "query/named_types.h"

#include "target/debug.h"

static void add_type(c_type_vec *found, struct c_type type)
{
	vec_for_each(known, found)
		if (known->id == type.id)
			return;
	vec_push_in(target_arena(type.image->target), found, type);
}

static bool is_local(struct image *image, const struct tag_definition *definition)
{
	return image_type(image, definition->type)->scope;
}

/* A tag that is local to a function counts only if the image has no other. */
static tag_definition_vec definitions_in(struct image *image, struct type_query query)
{
	tag_definition_vec all = image_types_named(image, query.kind, query.name);
	tag_definition_vec kept[2] = { 0 };

	vec_for_each(definition, &all)
		if (!query.tagged || image_type(image, definition->type)->kind == query.tagged)
			vec_push_in(target_arena(image->target),
			            &kept[query.kind == NAME_OF_TAG && is_local(image, definition)],
			            *definition);
	return kept[0].count ? kept[0] : kept[1];
}

static void add_types_of(struct c_type scope, struct type_query query, c_type_vec *found)
{
	tag_definition_vec definitions = definitions_in(scope.image, query);
	bool unit_has_one = false;

	vec_for_each(definition, &definitions)
		unit_has_one |= definition_lists_unit(definition, scope.unit);
	vec_for_each(definition, &definitions) {
		struct c_type type = c_type_with_id(scope, definition->type);

		if (!unit_has_one && definition->units.count)
			type.unit = definition->units.items[0];
		if (!unit_has_one || definition_lists_unit(definition, scope.unit))
			add_type(found, type);
	}
}

static void add_types_of_modules(image_vec modules, struct type_query query, c_type_vec *found)
{
	vec_for_each(module, &modules)
		add_types_of((struct c_type){ *module, NO_UNIT, VOID_TYPE }, query, found);
}

c_type_vec find_named_types(struct c_type scope, const struct type_query *queries, size_t count)
{
	struct target *target = scope.image->target;
	struct c_type kernel = { target_kernel(target), NO_UNIT, VOID_TYPE };
	c_type_vec found = { 0 };

	for (size_t i = 0; i < count && !found.count; i++)
		add_types_of(scope, queries[i], &found);
	for (size_t i = 0; i < count && !found.count && kernel.image && is_module(scope.image); i++)
		add_types_of(kernel, queries[i], &found);
	for (size_t i = 0; i < count && !found.count; i++)
		add_types_of_modules(target_modules_naming(target, queries[i].kind, queries->name),
		                     queries[i], &found);
	if (found.count)
		return found;

	image_vec modules = target_modules_naming_by_base(target, queries->name);
	for (size_t i = 0; i < count && !found.count; i++)
		add_types_of_modules(modules, queries[i], &found);
	return found;
}

struct error *require_type_names(struct image *image)
{
	struct image *kernel = target_kernel(image->target);

	if (!image_knows_type_names(image))
		return image_require(image, FACT_TYPE_NAMES);
	return kernel && !image_knows_type_names(kernel) ? image_require(kernel, FACT_TYPE_NAMES)
	                                                 : NULL;
}

struct error *require_all_type_names(struct image *image)
{
	struct image *module = target_module_lacking(image->target, FACT_TYPE_NAMES);

	TRY(require_type_names(image));
	return module && image_has(module, FACT_TYPES) ? image_require(module, FACT_TYPE_NAMES)
	                                               : NULL;
}
