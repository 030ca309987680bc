#include "query/source_path.h"

#include <ctype.h>

#include "base/str.h"

/* What a compiler appends to a symbol ends in a number (foo.isra.0), or is one of a few words. */
static bool is_symbol_suffix(const char *suffix)
{
	static const char *const words[] = { "cold", "localalias", "cfi", "cfi_jt" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (streq(suffix, words[i]))
			return true;
	return isdigit((unsigned char)*suffix) || is_glob(suffix);
}

bool names_source_file(const char *word, bool wants_lines)
{
	const char *dot = strrchr(word, '.');

	if (strchr(word, '/'))
		return true;
	if (!dot || is_symbol_suffix(dot + 1))
		return false;
	/* An assembly symbol can have any suffix, so without lines only the usual ones count. */
	return wants_lines || streq(dot, ".c") || streq(dot, ".h") || streq(dot, ".S");
}

bool path_matches(const char *path, const char *suffix)
{
	while (starts_with(suffix, "./"))
		suffix += 2;

	/* Paths are stored relative to DW_AT_comp_dir, but the user may give an absolute one. */
	bool is_longer = suffix[0] == '/' && path[0] != '/';
	const char *whole = is_longer ? suffix : path;
	const char *tail = is_longer ? path : suffix;
	if (!*tail || !ends_with(whole, tail))
		return false;

	size_t before = strlen(whole) - strlen(tail);
	return before == 0 || whole[before - 1] == '/';
}

file_hit_vec find_source_files(struct target *target, const image_vec *scope, const char *suffix,
                               struct arena *arena)
{
	const char *slash = strrchr(suffix, '/');
	file_hit_vec files = { 0 };

	vec_for_each(image, scope) {
		file_hit_vec hits = target_files(target, *image, slash ? slash + 1 : suffix);

		vec_for_each(hit, &hits)
			if (path_matches(hit->row.path, suffix))
				vec_push_in(arena, &files, *hit);
	}
	return files;
}
