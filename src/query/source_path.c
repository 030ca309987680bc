#include "query/source_path.h"

#include <ctype.h>

#include "base/str.h"
#include "base/string_list.h"
#include "target/debug.h"

enum {
	MAX_LISTED_FILES = 12
};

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

static bool has_code(const struct file_hit *hit)
{
	return hit->row.line_chunks.size || file_functions(hit).count;
}

/* An out-of-tree module has the kernel's headers under another path. */
static bool is_same_file(const char *path, const char *chosen)
{
	return streq(path, chosen) || ((*path == '/' || starts_with(path, "../")) &&
	                               *chosen != '/' && path_matches(path, chosen));
}

static struct error *ambiguous_file(const file_hit_vec *hits)
{
	AUTO_VEC string_vec paths = { 0 };

	vec_for_each(hit, hits)
		vec_push(&paths, hit->row.path);
	sort_unique_strings(&paths);

	size_t count = paths.count;
	struct error *error = error_new("%zu source files have that name", count);
	error = error_hint(error, "give more of the path:");
	for (size_t i = 0; i < MIN(count, MAX_LISTED_FILES); i++)
		error = error_hint(error, "  %s", paths.items[i]);
	if (count > MAX_LISTED_FILES)
		error = error_hint(error, "  and %zu more", count - MAX_LISTED_FILES);
	return error;
}

/* The longest path that `name` contains in full; if there is none, the shortest path. */
static const struct file_hit *best_match(const file_hit_vec *hits, const char *name, bool *is_whole)
{
	const struct file_hit *shortest = hits->items, *whole = NULL;

	vec_for_each(hit, hits) {
		size_t length = strlen(hit->row.path);

		if (length < strlen(shortest->row.path))
			shortest = hit;
		if (ends_with(name, hit->row.path) && (!whole || length > strlen(whole->row.path)))
			whole = hit;
	}
	*is_whole = whole != NULL;
	return whole ?: shortest;
}

struct error *choose_file(const file_hit_vec *hits, const char *name, struct arena *arena,
                          struct file_copies *chosen)
{
	AUTO_VEC file_hit_vec with_code = { 0 };
	bool is_whole;

	*chosen = (struct file_copies){ 0 };
	vec_for_each(hit, hits)
		if (has_code(hit))
			vec_push(&with_code, *hit);
	if (!with_code.count)
		return error_new("no code comes from a file '%s'", name);

	const struct file_hit *best = best_match(&with_code, name, &is_whole);
	vec_for_each(hit, &with_code) {
		if (is_same_file(hit->row.path, best->row.path))
			vec_push_in(arena, &chosen->hits, *hit);
		else if (!is_whole)
			return ambiguous_file(&with_code);
	}
	chosen->image = best->image;
	chosen->file = image_file(best->image, best->row.id);
	return NULL;
}
