#include "plan/argument_spec.h"

#include "base/str.h"
#include "kernel/fetch.h"
#include "kernel/tokens.h"

enum {
	MAX_ARGUMENT_SPEC = 1024
};

/* Takes a leading NAME= off `*text`. */
static struct error *parse_name(const char **text, struct arena *arena, struct argument_spec *spec)
{
	size_t length = strcspn(*text, "=\"");

	if ((*text)[length] != '=')
		return NULL;
	spec->name = arena_strndup(arena, *text, length);
	*text += length + 1;
	if (!kernel_is_name(spec->name))
		return error_new("the field name '%s' is not a C identifier", spec->name);
	if (length > MAX_FIELD_NAME)
		return error_new("the field name is longer than %d characters", MAX_FIELD_NAME);
	if (is_reserved_field(spec->name))
		return error_new("the kernel keeps the field name '%s' for itself", spec->name);
	return NULL;
}

/* Cuts a final "@user" off. Standing alone it is the symbol `user`. */
static bool cut_user(char *text)
{
	if (!ends_with(text, "@user") || streq(text, "@user"))
		return false;
	text[strlen(text) - strlen("@user")] = '\0';
	return true;
}

static enum argument_kind kind_of(const char *expression)
{
	if (streq(expression, "$params"))
		return ARGUMENT_PARAMS;
	if (streq(expression, "$vars"))
		return ARGUMENT_VARS;
	if (*expression && strchr("%@$+-\\", *expression) && !starts_with(expression, RETVAL_NAME))
		return ARGUMENT_RAW;
	return ARGUMENT_EXPRESSION;
}

/* The rest depends on the kernel, so the back end checks it. */
static struct error *check_raw(const struct argument_spec *spec)
{
	if (spec->expression.is_user)
		return error_new("@user goes with a variable; in raw syntax, write +u0(...)");
	for (const char *c = spec->text; *c; c++)
		if (*c <= ' ' || *c > '~' || *c == '#')
			return error_new("kprobe_events cannot take the character 0x%02x",
			                 *c & 0xff);
	return NULL;
}

/* The type that the kernel gets for a raw fetch. Only one for display is not passed on as it is. */
static const char *take_display_type(const char *type, struct arena *arena, struct cast *cast)
{
	struct cast parsed = { 0 };
	CLEANUP(error_free_p) struct error *error = cast_parse(type, arena, &parsed);

	if (error || !parsed.display)
		return type;
	*cast = parsed;
	return cast_recorded_type(parsed, arena);
}

static struct error *check_expansion(const struct argument_spec *spec)
{
	struct cast cast = spec->expression.cast;

	if (spec->name)
		return error_new("several variables cannot share one name");
	if (cast.text && (!cast_is_number(cast) || cast.count))
		return error_new("several variables can only be cast to a number");
	return NULL;
}

static struct error *parse_argument(const char *text, struct arena *arena,
                                    struct argument_spec *spec)
{
	TRY(parse_name(&text, arena, spec));

	char *type = arena_strdup(arena, text);
	char *expression = strsep(&type, ":");
	spec->expression.is_user = cut_user(expression) || (type && cut_user(type));
	spec->kind = kind_of(expression);
	if (spec->kind == ARGUMENT_RAW) {
		spec->raw_fetch = expression;
		spec->raw_type =
			type ? take_display_type(type, arena, &spec->expression.cast) : NULL;
		return check_raw(spec);
	}
	if (type)
		TRY(cast_parse(type, arena, &spec->expression.cast));
	return argument_expands(spec) ? check_expansion(spec)
	                              : paths_parse(expression, arena, &spec->expression.paths);
}

struct error *argument_parse(const char *text, struct arena *arena,
                             const struct argument_spec **argument)
{
	if (strlen(text) > MAX_ARGUMENT_SPEC)
		return error_new("an argument is longer than %d characters", MAX_ARGUMENT_SPEC);

	struct argument_spec *spec = arena_new(arena, struct argument_spec);

	spec->text = arena_strdup(arena, text);
	*argument = spec;
	return error_wrap(parse_argument(text, arena, spec), "argument '%s'", text);
}
