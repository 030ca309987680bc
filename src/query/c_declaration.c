/* Prints a type as a C declaration, from the name outwards until a named type is reached. */
#include <inttypes.h>

#include "query/c_type.h"
#include "target/debug.h"

enum {
	MAX_STEPS = 1024 /* for one declaration, parameters of function pointers included */
};

struct printer {
	struct image *image;
	struct arena *arena;
	unsigned steps;
};

static const char *declare(struct printer *printer, type_id id, const char *declarator);

const char *type_keyword(enum type_kind kind)
{
	static const char *const keywords[TYPE_KIND_COUNT] = {
		[TYPE_STRUCT] = "struct",     [TYPE_UNION] = "union",
		[TYPE_ENUM] = "enum",         [TYPE_CONST] = "const",
		[TYPE_VOLATILE] = "volatile", [TYPE_RESTRICT] = "restrict",
		[TYPE_ATOMIC] = "_Atomic",
	};

	return kind < TYPE_KIND_COUNT && keywords[kind] ? keywords[kind] : "";
}

static const char *join(struct printer *printer, const char *left, const char *right)
{
	return arena_printf(printer->arena, "%s%s%s", left, *left && *right ? " " : "", right);
}

/* [] and () bind tighter than *. */
static const char *grouped(struct printer *printer, const char *declarator)
{
	return *declarator == '*' ? arena_printf(printer->arena, "(%s)", declarator) : declarator;
}

static const char *parameter_list(struct printer *printer, const struct type *function)
{
	const char *list = "";

	vec_for_each(parameter, &function->members) {
		if (printer->steps > MAX_STEPS)
			break;
		list = arena_printf(printer->arena, "%s%s%s", list, *list ? ", " : "",
		                    declare(printer, parameter->type, ""));
	}
	if (!*list)
		return function->flags & TYPE_IS_VARIADIC ? "" : "void";
	return function->flags & TYPE_IS_VARIADIC ? arena_printf(printer->arena, "%s, ...", list)
	                                          : list;
}

static const char *type_name(struct printer *printer, const struct type *type)
{
	if (type->kind == TYPE_VOID)
		return "void";
	return join(printer, type_keyword(type->kind == TYPE_TAG ? type->tagged : type->kind),
	            *type->name ? type->name : "{...}");
}

static const char *declare(struct printer *printer, type_id id, const char *declarator)
{
	struct arena *arena = printer->arena;
	const char *qualifiers = "";

	while (++printer->steps <= MAX_STEPS) {
		const struct type *type = image_type(printer->image, id);

		switch (type->kind) {
		case TYPE_CONST:
		case TYPE_VOLATILE:
		case TYPE_RESTRICT:
		case TYPE_ATOMIC:
			/* gcc qualifies both an array and its elements. */
			if (!strstr(qualifiers, type_keyword(type->kind)))
				qualifiers = join(printer, qualifiers, type_keyword(type->kind));
			break;
		case TYPE_POINTER:
			declarator =
				arena_printf(arena, "*%s", join(printer, qualifiers, declarator));
			qualifiers = "";
			break;
		case TYPE_ARRAY:
			declarator = grouped(printer, declarator);
			declarator = type->flags & TYPE_HAS_LENGTH
			                     ? arena_printf(arena, "%s[%" PRIu64 "]", declarator,
			                                    type->size)
			                     : arena_printf(arena, "%s[]", declarator);
			break;
		case TYPE_FUNCTION:
			declarator = arena_printf(arena, "%s(%s)", grouped(printer, declarator),
			                          parameter_list(printer, type));
			break;
		default:
			return join(printer, join(printer, qualifiers, type_name(printer, type)),
			            declarator);
		}
		id = type->target;
	}
	return "?";
}

const char *c_type_declaration(struct c_type type, const char *name, struct arena *arena)
{
	struct printer printer = { type.image, arena, 0 };

	return declare(&printer, type.id, name);
}
