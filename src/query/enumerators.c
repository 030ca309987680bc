#include "query/enumerators.h"

#include <inttypes.h>

#include "base/str.h"
#include "query/named_types.h"
#include "target/debug.h"

static bool have_same_constants(const struct type *a, const struct type *b)
{
	if (a->members.count != b->members.count)
		return false;
	for (size_t i = 0; i < a->members.count; i++)
		if (!streq(a->members.items[i].name, b->members.items[i].name) ||
		    enumerator_bits(&a->members.items[i]) != enumerator_bits(&b->members.items[i]))
			return false;
	return true;
}

/* False unless the type stands for one enum. */
static bool find_definition(struct c_type *type)
{
	CLEANUP(arena_free) struct arena arena = { 0 };

	if (!type_is_enum(c_type_bare(*type)))
		return false;

	c_type_vec definitions = c_type_definitions(*type, &arena);
	vec_for_each(other, &definitions)
		if (!have_same_constants(c_type_bare(definitions.items[0]), c_type_bare(*other)))
			return false;
	if (definitions.count)
		*type = definitions.items[0];
	return definitions.count;
}

static struct enumerator enumerator_of(struct c_type definition, const struct member *member)
{
	return (struct enumerator){ member->name, enumerator_bits(member),
		                    c_type_bare(definition)->flags & TYPE_IS_SIGNED, definition };
}

enumerator_vec enum_constants(struct c_type type, struct arena *arena)
{
	enumerator_vec constants = { 0 };

	/* Beside DWARF, a kernel's BTF has question marks for the names that a module may share. */
	if (find_definition(&type))
		vec_for_each(member, &c_type_bare(type)->members)
			if (*member->name != '?')
				vec_push_in(arena, &constants, enumerator_of(type, member));
	return constants;
}

static bool find_in_enum(struct c_type type, const char *name, struct enumerator *found)
{
	if (!find_definition(&type))
		return false;
	vec_for_each(member, &c_type_bare(type)->members) {
		if (streq(member->name, name)) {
			*found = enumerator_of(type, member);
			return true;
		}
	}
	return false;
}

static const char *describe(const struct enumerator *constant, struct arena *arena)
{
	const char *origin = c_type_origin(constant->type);

	return constant->is_signed
	               ? arena_printf(arena, "%" PRId64 " in %s", (int64_t)constant->value, origin)
	               : arena_printf(arena, "%" PRIu64 " in %s", constant->value, origin);
}

struct error *find_enumerator(struct c_type scope, const char *name, struct enumerator *found)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	struct enumerator other;

	if (find_in_enum(scope, name, found))
		return NULL;
	/* A constant of an older entry would go unseen, and another image's be taken for it. */
	if (image_has(scope.image, FACT_TYPES))
		TRY(image_require(scope.image, FACT_TYPE_NAMES));

	c_type_vec enums = find_named_types(
		scope, &(struct type_query){ NAME_OF_ENUMERATOR, .name = name }, 1);
	if (!enums.count || !find_in_enum(enums.items[0], name, found))
		return require_all_type_names(scope.image)
		               ?: error_new(
					  "no cached file of this kernel has an enum constant '%s'",
					  name);
	vec_for_each(type, &enums)
		if (find_in_enum(*type, name, &other) && other.value != found->value)
			return error_new("the enum constant '%s' is ambiguous: it is %s, and %s",
			                 name, describe(found, &arena), describe(&other, &arena));
	return NULL;
}
