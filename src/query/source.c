#include "query/source.h"

#include <fcntl.h>
#include <limits.h>
#include <nettle/md5.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/str.h"
#include "base/text_lines.h"
#include "query/source_check.h"
#include "query/source_version.h"

enum {
	MAX_SOURCE_SIZE = 256 << 20
};

static void close_descriptor(const int *descriptor)
{
	if (*descriptor >= 0)
		close(*descriptor);
}

static struct error *read_whole(const char *path, struct buffer *contents)
{
	CLEANUP(close_descriptor) int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	const size_t block = 64 << 10;

	if (file < 0)
		return error_errno(path);
	for (ssize_t got; (got = read(file, buffer_reserve(contents, block), block));) {
		if (got < 0)
			return error_errno(path);
		contents->size += (size_t)got;
		if (contents->size > MAX_SOURCE_SIZE)
			return error_new("%s: is larger than %d MiB", path, MAX_SOURCE_SIZE >> 20);
	}
	return NULL;
}

/* As the compiler does, accepts LF, CRLF and CR, and skips a byte order mark. */
static void normalize(struct buffer *contents)
{
	const char *text = buffer_string(contents);
	size_t from = starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
	size_t to = 0;

	for (; from < contents->size; from++)
		if (text[from] != '\r' || text[from + 1] != '\n')
			contents->data[to++] = text[from] == '\r' ? '\n' : (uint8_t)text[from];
	contents->size = to;
}

static bool has_checksum(const struct buffer *contents, const uint8_t *expected)
{
	struct md5_ctx md5;
	uint8_t digest[MD5_DIGEST_SIZE];

	md5_init(&md5);
	md5_update(&md5, contents->size, contents->data);
	md5_digest(&md5, sizeof(digest), digest);
	return memcmp(digest, expected, sizeof(digest)) == 0;
}

static string_vec split_lines(const struct buffer *contents, struct arena *arena)
{
	char *next = arena_strndup(arena, (const char *)contents->data, contents->size);
	char *end = next + contents->size;
	string_vec lines = { 0 };

	while (next < end) {
		char *newline = memchr(next, '\n', (size_t)(end - next)) ?: end;

		*newline = '\0';
		vec_push_in(arena, &lines, next);
		next = newline + 1;
	}
	return lines;
}

/* A file that may be the one that was compiled. */
struct candidate {
	const char *path;
	const char *folder;
	struct source_version version; /* of its tree */
	enum version_match match;
	size_t order; /* the longest match of the path first, then as the folders were given */
};
typedef VEC(struct candidate) candidate_vec;

struct search {
	struct image *image;
	const struct source_file *file;
	struct source_version version; /* of the kernel */
	struct arena *scratch;
};

static struct source_version version_of_tree(const char *top, struct arena *arena)
{
	CLEANUP(buffer_free) struct buffer contents = { 0 };
	CLEANUP(error_free_p)
	struct error *error = read_whole(arena_concat(arena, top, "/Makefile"), &contents);

	if (error)
		return (struct source_version){ 0 };
	normalize(&contents);

	string_vec lines = split_lines(&contents, arena);
	return makefile_version(&lines);
}

/* -s may name a folder inside the tree, or one whose files are links into it. */
static struct source_version version_around(const struct search *search, const char *folder,
                                            const char *path)
{
	struct source_version version = version_of_tree(folder, search->scratch);
	const char *tail = arena_concat(search->scratch, "/", search->file->path);
	char real[PATH_MAX];

	if (version.version || !realpath(path, real) || !ends_with(real, tail))
		return version;
	real[strlen(real) - strlen(tail)] = '\0';
	return version_of_tree(real, search->scratch);
}

static const char *without_first_component(const char *path)
{
	const char *slash = strchr(path, '/');

	return slash ? slash + 1 : NULL;
}

static bool has_folder(const candidate_vec *candidates, const char *folder)
{
	vec_for_each(candidate, candidates)
		if (streq(candidate->folder, folder))
			return true;
	return false;
}

static int compare_candidates(const void *a, const void *b)
{
	const struct candidate *x = a, *y = b;

	return COMPARE(x->match, y->match) ?: COMPARE(x->order, y->order);
}

/* The most likely one first. */
static candidate_vec find_candidates(const struct search *search, const struct sources *sources)
{
	candidate_vec found = { 0 };

	for (const char *end = search->file->path; end; end = without_first_component(end)) {
		if (*end == '/' || starts_with(end, "../"))
			continue;
		vec_for_each(folder, &sources->folders) {
			const char *path = arena_concat(search->scratch, *folder,
			                                ends_with(*folder, "/") ? "" : "/", end);
			struct stat status;

			/* Only a checksum can show that a worse match by name is the right file. */
			if ((!search->file->md5 && has_folder(&found, *folder)) ||
			    stat(path, &status) != 0 || !S_ISREG(status.st_mode))
				continue;

			struct source_version version = version_around(search, *folder, path);
			vec_push_in(search->scratch, &found,
			            { path, *folder, version,
			              compare_source_versions(search->version, version),
			              found.count });
		}
	}
	vec_sort(&found, compare_candidates);
	return found;
}

static struct error *not_found(const struct sources *sources, const char *path)
{
	vec_for_each(folder, &sources->folders)
		if (access(*folder, X_OK) != 0)
			return error_errno(*folder);
	return error_hint(error_new("%s is not in %s%s", path, sources->folders.items[0],
	                            sources->folders.count > 1 ? " or the other -s folders" : ""),
	                  "give -s the top of the source tree");
}

static struct error *other_version(const struct search *search, const struct candidate *candidate)
{
	return error_new("%s is the source of Linux %s, and this kernel is %s", candidate->folder,
	                 source_version_text(candidate->version, search->scratch),
	                 source_version_text(search->version, search->scratch));
}

/* Takes `cause`. */
static struct error *wrong_file(const struct search *search, const struct candidate *candidate,
                                struct error *cause)
{
	if (candidate->match >= SAME_SERIES) {
		CLEANUP(error_free_p) struct error *version = other_version(search, candidate);

		return error_wrap(cause, "%s: its %s differs", version->message,
		                  search->file->path);
	}
	return error_wrap(cause, "%s: is not the %s that was compiled", candidate->path,
	                  search->file->path);
}

static struct error *ask_for_source(const struct search *search, struct error *error)
{
	return error_hint(
		error,
		"give -s the source that %s was built from, with its patches; -s may be repeated",
		target_release(search->image->target));
}

static struct error *read_checked(const struct search *search, const struct candidate *candidate,
                                  struct arena *arena, string_vec *lines)
{
	CLEANUP(buffer_free) struct buffer contents = { 0 };
	const uint8_t *md5 = search->file->md5;
	struct error *cause = NULL;

	if (!md5 && candidate->match == OTHER_SERIES)
		return ask_for_source(search, other_version(search, candidate));
	TRY(read_whole(candidate->path, &contents));

	bool has_md5 = md5 && has_checksum(&contents, md5);
	normalize(&contents);
	*lines = split_lines(&contents, arena);
	/* A checkout may have changed the line endings and nothing else. */
	if (!md5)
		cause = check_source_lines(search->image, search->file, lines);
	else if (!has_md5 && !has_checksum(&contents, md5))
		cause = error_new("its MD5 checksum is not the one in the debug info");
	return cause ? ask_for_source(search, wrong_file(search, candidate, cause)) : NULL;
}

static bool is_same_text(const string_vec *a, const string_vec *b)
{
	for (size_t i = 0; i < MIN(a->count, b->count); i++)
		if (!streq(a->items[i], b->items[i]))
			return false;
	return a->count == b->count;
}

/* Without a checksum, a change that moves no line cannot be seen. Says so if one is likely. */
static void note_doubts(const struct search *search, const struct candidate *chosen,
                        const candidate_vec *candidates, const string_vec *lines)
{
	struct target *target = search->image->target;

	if (chosen->match == SAME_SERIES)
		target_note(target,
		            error_wrap(other_version(search, chosen),
		                       "warning: only the line numbers of %s could be checked",
		                       search->file->path));
	for (const struct candidate *other = chosen + 1;
	     other <= vec_last(candidates) && other->match == chosen->match; other++) {
		string_vec text = { 0 };
		CLEANUP(error_free_p)
		struct error *error = read_checked(search, other, search->scratch, &text);

		if (!error && !is_same_text(lines, &text))
			target_note(target,
			            error_new("warning: %s and %s differ, and both fit %s: the "
			                      "first is used",
			                      chosen->path, other->path, target_release(target)));
	}
}

struct error *source_read(const struct sources *sources, struct image *image,
                          const struct source_file *file, struct arena *arena, string_vec *lines)
{
	CLEANUP(arena_free) struct arena scratch = { 0 };
	CLEANUP(error_free_p) struct error *first = NULL;

	if (!sources || !sources->folders.count)
		return error_hint(error_new("a pattern needs the source of %s", file->path),
		                  "give the top of the source tree with -s DIR");

	struct search search = { image, file, kernel_source_version(image->target), &scratch };
	candidate_vec candidates = find_candidates(&search, sources);
	vec_for_each(candidate, &candidates) {
		string_vec text = { 0 };
		CLEANUP(error_free_p)
		struct error *error = read_checked(&search, candidate, arena, &text);

		if (!error) {
			if (!file->md5)
				note_doubts(&search, candidate, &candidates, &text);
			*lines = text;
			return NULL;
		}
		if (!first)
			first = TAKE(error);
	}
	return first ? TAKE(first) : not_found(sources, file->path);
}
