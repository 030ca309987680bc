#include "query/source.h"

#include <ctype.h>
#include <fcntl.h>
#include <nettle/md5.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/str.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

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

static struct error *read_checked(const char *path, const struct source_file *file,
                                  struct arena *arena, string_vec *lines)
{
	CLEANUP(buffer_free) struct buffer contents = { 0 };

	TRY(read_whole(path, &contents));

	bool is_same = !file->md5 || has_checksum(&contents, file->md5);
	normalize(&contents);
	/* A checkout may have changed the line endings and nothing else. */
	if (!is_same && !has_checksum(&contents, file->md5))
		return error_hint(error_new("%s: is not the %s that was compiled: its MD5 checksum "
		                            "differs from the one in the debug info",
		                            path, file->path),
		                  "give -s the source that this kernel was built from");
	*lines = split_lines(&contents, arena);
	return NULL;
}

static const char *without_first_component(const char *path)
{
	const char *slash = strchr(path, '/');

	return slash ? slash + 1 : NULL;
}

/* The regular files that may be `path`, the longest match first. */
static string_vec find_candidates(const struct sources *sources, const char *path,
                                  struct arena *arena)
{
	string_vec found = { 0 };

	for (const char *end = path; end; end = without_first_component(end)) {
		if (*end == '/' || starts_with(end, "../"))
			continue;
		vec_for_each(folder, &sources->folders) {
			const char *candidate = arena_printf(
				arena, "%s%s%s", *folder, ends_with(*folder, "/") ? "" : "/", end);
			struct stat status;

			if (stat(candidate, &status) == 0 && S_ISREG(status.st_mode))
				vec_push_in(arena, &found, candidate);
		}
	}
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

struct error *source_read(const struct sources *sources, struct image *image,
                          const struct source_file *file, struct arena *arena, string_vec *lines)
{
	(void)image;
	if (!sources || !sources->folders.count)
		return error_hint(error_new("a pattern needs the source of %s", file->path),
		                  "give the top of the source tree with -s DIR");

	string_vec candidates = find_candidates(sources, file->path, arena);
	if (!candidates.count)
		return not_found(sources, file->path);

	struct error *first = read_checked(candidates.items[0], file, arena, lines);
	/* Only a checksum can show that a worse match by name is the right file. */
	for (size_t i = 1; first && file->md5 && i < candidates.count; i++) {
		CLEANUP(error_free_p)
		struct error *error = read_checked(candidates.items[i], file, arena, lines);

		if (!error)
			error_free(TAKE(first));
	}
	return first;
}

static const char *without_blanks(const char *text, struct buffer *scratch)
{
	scratch->size = 0;
	for (; *text; text++)
		if (!isspace((uint8_t)*text))
			buffer_put_u8(scratch, (uint8_t)*text);
	return buffer_string(scratch);
}

u32_vec source_matches(const string_vec *lines, const char *pattern, struct arena *arena)
{
	CLEANUP(buffer_free) struct buffer scratch = { 0 };
	const char *glob = arena_strdup(arena, without_blanks(pattern, &scratch));
	u32_vec numbers = { 0 };

	for (size_t i = 0; i < lines->count; i++)
		if (glob_matches(glob, without_blanks(lines->items[i], &scratch)))
			vec_push_in(arena, &numbers, (uint32_t)i + 1);
	return numbers;
}
