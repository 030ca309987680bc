/* Spells types as C declares them: from the name outwards, until a named type ends the walk. */
#include <inttypes.h>

#include "query/c_type.h"
#include "target/debug.h"

enum {
	MAX_STEPS = 1024 /* for one declaration, parameters of function pointers included */
};

struct speller {
	struct image *image;
	struct arena *arena;
	unsigned steps;
};

static const char *spell(struct speller *speller, type_id id, const char *declarator);

static const char *keyword_of(enum type_kind kind)
{
	static const char *const keywords[TYPE_KIND_COUNT] = {
		[TYPE_STRUCT] = "struct",     [TYPE_UNION] = "union",
		[TYPE_ENUM] = "enum",         [TYPE_CONST] = "const",
		[TYPE_VOLATILE] = "volatile", [TYPE_RESTRICT] = "restrict",
		[TYPE_ATOMIC] = "_Atomic",
	};

	return kind < TYPE_KIND_COUNT && keywords[kind] ? keywords[kind] : "";
}

static const char *join(struct speller *speller, const char *left, const char *right)
{
	return arena_printf(speller->arena, "%s%s%s", left, *left && *right ? " " : "", right);
}

/* [] and () bind tighter than *. */
static const char *grouped(struct speller *speller, const char *declarator)
{
	return *declarator == '*' ? arena_printf(speller->arena, "(%s)", declarator) : declarator;
}

static const char *parameter_list(struct speller *speller, const struct type *function)
{
	const char *list = "";

	vec_for_each(parameter, &function->members) {
		if (speller->steps > MAX_STEPS)
			break;
		list = arena_printf(speller->arena, "%s%s%s", list, *list ? ", " : "",
		                    spell(speller, parameter->type, ""));
	}
	if (!*list)
		return function->flags & TYPE_IS_VARIADIC ? "" : "void";
	return function->flags & TYPE_IS_VARIADIC ? arena_printf(speller->arena, "%s, ...", list)
	                                          : list;
}

static const char *type_name(struct speller *speller, const struct type *type)
{
	if (type->kind == TYPE_VOID)
		return "void";
	return join(speller, keyword_of(type->kind == TYPE_TAG ? type->tagged : type->kind),
	            *type->name ? type->name : "{...}");
}

static const char *spell(struct speller *speller, type_id id, const char *declarator)
{
	struct arena *arena = speller->arena;
	const char *qualifiers = "";

	while (++speller->steps <= MAX_STEPS) {
		const struct type *type = image_type(speller->image, id);

		switch (type->kind) {
		case TYPE_CONST:
		case TYPE_VOLATILE:
		case TYPE_RESTRICT:
		case TYPE_ATOMIC:
			/* gcc qualifies both an array and its elements. */
			if (!strstr(qualifiers, keyword_of(type->kind)))
				qualifiers = join(speller, qualifiers, keyword_of(type->kind));
			break;
		case TYPE_POINTER:
			declarator =
				arena_printf(arena, "*%s", join(speller, qualifiers, declarator));
			qualifiers = "";
			break;
		case TYPE_ARRAY:
			declarator = grouped(speller, declarator);
			declarator = type->flags & TYPE_HAS_LENGTH
			                     ? arena_printf(arena, "%s[%" PRIu64 "]", declarator,
			                                    type->size)
			                     : arena_printf(arena, "%s[]", declarator);
			break;
		case TYPE_FUNCTION:
			declarator = arena_printf(arena, "%s(%s)", grouped(speller, declarator),
			                          parameter_list(speller, type));
			break;
		default:
			return join(speller, join(speller, qualifiers, type_name(speller, type)),
			            declarator);
		}
		id = type->target;
	}
	return "?";
}

const char *c_type_declaration(struct c_type type, const char *name, struct arena *arena)
{
	struct speller speller = { type.image, arena, 0 };

	return spell(&speller, type.id, name);
}
