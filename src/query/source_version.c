#include "query/source_version.h"

#include <ctype.h>

#include "base/str.h"
#include "query/source_text.h"

/* Moves `text` past `prefix` and the number after it. */
static bool read_number(const char **text, const char *prefix, unsigned *number)
{
	char *end;

	if (!starts_with(*text, prefix) || !isdigit((uint8_t)(*text)[strlen(prefix)]))
		return false;
	*number = (unsigned)strtoul(*text + strlen(prefix), &end, 10);
	*text = end;
	return true;
}

static struct source_version parse_version(const char *text)
{
	struct source_version parsed = { 0 };

	if (!read_number(&text, "", &parsed.version) ||
	    !read_number(&text, ".", &parsed.patchlevel))
		return (struct source_version){ 0 };
	read_number(&text, ".", &parsed.sublevel);
	if (!read_number(&text, "-rc", &parsed.rc))
		parsed.may_be_abi_name =
			!parsed.sublevel && text[0] == '-' && isdigit((uint8_t)text[1]);
	return parsed;
}

static bool is_same_series(struct source_version a, struct source_version b)
{
	return a.version == b.version && a.patchlevel == b.patchlevel;
}

/*
 * Debian and Ubuntu keep the sublevel at 0 in the release, and give the real one after the build
 * number: "#1 SMP Debian 6.1.195-1", "#45-Ubuntu SMP (Ubuntu 6.8.0-45.45-generic 6.8.12)".
 */
struct source_version kernel_source_version(struct target *target)
{
	const struct image *kernel = target_kernel(target);
	struct source_version named = parse_version(target_release(target) ?: "");

	if (!named.may_be_abi_name || !kernel || !kernel->identity.banner)
		return named;
	for (const char *word = strchr(kernel->identity.banner, '#'); word;
	     word = strchr(word + 1, ' ')) {
		struct source_version real = parse_version(word + 1);

		if (is_same_series(real, named) && real.sublevel)
			return real;
	}
	return named;
}

struct source_version makefile_version(const string_vec *lines)
{
	CLEANUP(arena_free) struct arena scratch = { 0 };
	struct source_version tree = { 0 };
	bool has_patchlevel = false, has_sublevel = false;

	vec_for_each(line, lines) {
		const char *text = without_blanks(*line, &scratch);

		read_number(&text, "VERSION=", &tree.version);
		has_patchlevel |= read_number(&text, "PATCHLEVEL=", &tree.patchlevel);
		has_sublevel |= read_number(&text, "SUBLEVEL=", &tree.sublevel);
		read_number(&text, "EXTRAVERSION=-rc", &tree.rc);
		if (starts_with(text, "NAME="))
			break;
	}
	return has_patchlevel && has_sublevel ? tree : (struct source_version){ 0 };
}

enum version_match compare_source_versions(struct source_version kernel, struct source_version tree)
{
	if (!kernel.version || !tree.version)
		return VERSION_UNKNOWN;
	if (!is_same_series(kernel, tree))
		return OTHER_SERIES;
	if (kernel.may_be_abi_name)
		return VERSION_UNKNOWN;
	return kernel.sublevel == tree.sublevel && kernel.rc == tree.rc ? SAME_VERSION
	                                                                : SAME_SERIES;
}

const char *source_version_text(struct source_version version, struct arena *arena)
{
	const char *series = arena_printf(arena, "%u.%u", version.version, version.patchlevel);

	if (version.rc)
		return arena_printf(arena, "%s-rc%u", series, version.rc);
	return version.may_be_abi_name ? series
	                               : arena_printf(arena, "%s.%u", series, version.sublevel);
}
