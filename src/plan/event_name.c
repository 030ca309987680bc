#include "plan/event_name.h"

#include <ctype.h>
#include <stdio.h>

#include "base/hash.h"
#include "base/str.h"
#include "kernel/fetch.h"
#include "kernel/tokens.h"
#include "plan/path.h"

enum {
	HASH_DIGITS = 6
};

static struct error *check_name(const char *name, const char *what, bool is_good)
{
	if (!is_good)
		return error_hint(error_new("'%s' cannot name %s", name, what),
		                  "use letters, digits and _, and no digit first");
	if (strlen(name) > MAX_EVENT_NAME)
		return error_new("the name of %s can have at most %d characters", what,
		                 MAX_EVENT_NAME);
	return NULL;
}

struct error *check_event_name(const char *name)
{
	return check_name(name, "an event", kernel_is_name(name));
}

struct error *check_group_name(const char *name)
{
	return check_name(name, "a group", kernel_is_group_name(name));
}

const char *legal_name(const char *text, struct arena *arena)
{
	if (kernel_is_name(text))
		return text;

	bool needs_start = !*text || isdigit((unsigned char)*text);
	char *name = arena_printf(arena, "%s%s", needs_start ? "_" : "", text);
	for (char *next = name; *next; next++)
		if (!is_identifier_char(*next))
			*next = '_';
	return name;
}

static unsigned short_hash(const char *text, unsigned seed)
{
	return (unsigned)(hash_bytes(text, strlen(text), seed) >> (64 - 4 * HASH_DIGITS));
}

const char *event_name_with(const char *name, const char *suffix, struct arena *arena)
{
	size_t length = strlen(name), suffix_length = strlen(suffix);

	if (length + suffix_length > MAX_EVENT_NAME)
		return arena_printf(arena, "%.*s_%0*x%s",
		                    (int)(MAX_EVENT_NAME - suffix_length - HASH_DIGITS - 1), name,
		                    HASH_DIGITS, short_hash(name, 0), suffix);
	return suffix_length ? arena_concat(arena, name, suffix) : name;
}

const char *event_name_hashed(const char *name, const char *key, unsigned attempt,
                              struct arena *arena)
{
	char suffix[HASH_DIGITS + 2];

	snprintf(suffix, sizeof(suffix), "_%0*x", HASH_DIGITS, short_hash(key, attempt));
	return event_name_with(name, suffix, arena);
}

const char *event_name_salted(const char *name, const char *salt, size_t limit, struct arena *arena)
{
	uint32_t hash = (uint32_t)hash_bytes(name, strlen(name), hash_string(salt));

	return arena_printf(arena, "%.*s_%08x", (int)(limit - strlen("_01234567")), name, hash);
}

bool spec_names_by_function(const struct spec *spec)
{
	return !spec->event && spec->functions.count && is_glob(spec->functions.items[0]);
}

/* "fs/read_write.c" gives "read_write". */
static const char *file_stem(const char *path, struct arena *arena)
{
	const char *slash = strrchr(path, '/');
	const char *name = slash ? slash + 1 : path;

	return arena_strndup(arena, name, strcspn(name, "."));
}

bool spec_names_by_site(const struct spec *spec)
{
	return spec_names_by_function(spec) || spec->point == POINT_EVERY_LINE ||
	       spec->point == POINT_PATH;
}

const char *event_base_name(const struct spec *spec, const struct site *site, struct arena *arena)
{
	const char *function, *suffix = "";

	if (site && spec->point == POINT_EVERY_LINE)
		suffix = arena_printf(arena, "_L%u", site->line - site->function_line);
	if (site && site->path)
		suffix = path_event_suffix(site->path);
	if (spec->event)
		return event_name_with(spec->event, suffix, arena);
	if (!spec->functions.count)
		function = file_stem(spec->file, arena);
	else
		function = site && spec_names_by_function(spec) ? site_name(site)
		                                                : spec->functions.items[0];
	if (spec->point == POINT_PATH)
		suffix = arena_concat(arena, "__path", suffix);
	if (spec->point == POINT_CALL)
		suffix = "__call";
	if (spec->point == POINT_LABEL)
		suffix =
			arena_printf(arena, "_%.*s", MAX_EVENT_NAME - HASH_DIGITS - 3, spec->label);
	if (spec->point == POINT_RETURN)
		suffix = "__return";
	if (spec->point == POINT_LATENCY)
		suffix = "__latency";
	if (spec->point == POINT_LINE)
		suffix = arena_printf(arena, "_L%u", spec->number);
	return event_name_with(legal_name(function, arena), suffix, arena);
}
