#include "input/package.h"

#include "base/bulk.h"
#include "base/file_name.h"
#include "base/memory.h"
#include "base/str.h"
#include "input/file.h"
#include "input/layers.h"

enum {
	PADDING_LIMIT = 64 << 20
};

struct level {
	struct stream *archive;
	struct stream *container; /* the file, or the member of the level above */
	char *name;
};

struct package {
	struct input_file file;
	unsigned threads;
	struct stream *top;
	VEC(struct level) levels; /* the outermost first */
};

DEFINE_CLEANUP(struct package *, package_close)

void package_member_free(struct package_member *member)
{
	free(member->name);
	free(member->data);
	free(member->corrupt_package);
	*member = (struct package_member){ 0 };
}

/* If the top stream holds an archive, makes that the innermost level. */
static struct error *enter_level(struct package *package, const char *name)
{
	struct stream *container = package->top;
	enum content content = CONTENT_OTHER;
	struct error *error = unwrap(&package->top, package->threads, &content);

	if (!error && content == CONTENT_ARCHIVE)
		error = open_archive(&package->top);
	if (!error && content == CONTENT_ARCHIVE)
		vec_push(&package->levels,
		         (struct level){ package->top, container, xstrdup(name) });
	else
		stream_close_to(&package->top, container);
	return error;
}

static void leave_level(struct package *package)
{
	struct level *level = vec_last(&package->levels);

	stream_close_to(&package->top, level->container);
	free(level->name);
	package->levels.count--;
}

/* A compressed stream's checksum comes after the archive's end. */
static struct error *read_to_end(struct stream *stream)
{
	for (size_t total = 0; total < PADDING_LIMIT && !stream->has_ended;) {
		struct bytes bytes;

		TRY(stream_next(stream, &bytes));
		total += bytes.size;
	}
	return NULL;
}

static struct error *finish_level(struct package *package)
{
	struct error *error = read_to_end(package->top->source);

	if (!error && package->levels.count == 1)
		error = input_check_unchanged(&package->file);
	if (error)
		package->top->has_failed = true;
	else
		leave_level(package);
	return error;
}

struct error *package_open(const char *path, unsigned threads, struct package **opened)
{
	CLEANUP(package_close_p) struct package *package = xcalloc(1, sizeof(*package));

	package->threads = threads;
	TRY(input_open_raw(path, &package->file));
	package->top = stream_of_file(package->file.fd);
	TRY(enter_level(package, ""));
	*opened = TAKE(package);
	return NULL;
}

void package_close(struct package *package)
{
	while (package->levels.count)
		leave_level(package);
	vec_free(&package->levels);
	stream_close(&package->top);
	input_close(&package->file);
	free(package);
}

uint64_t package_bytes_read(const struct package *package)
{
	return stream_file_offset(package->top);
}

static char *member_name(const struct level *level, const struct archive_member *entry)
{
	const char *name = entry->name;

	if (entry->is_part_of_deb)
		return xstrdup(level->name);
	while (starts_with(name, "./") || *name == '/')
		name++;
	return xasprintf("%s!%s", level->name, name);
}

/* Leaves `member->data` NULL for a member that is skipped, or is a package itself. */
static struct error *read_member(struct package *package, const struct archive_member *entry,
                                 struct package_member *member)
{
	struct stream *stream = package->top;
	struct bytes start;

	/* Give up on the archive, because even skipping the member means decompressing it. */
	if (entry->size > BULK_LIMIT && !is_package_file_name(entry->name)) {
		stream->has_failed = true;
		return error_new("it unpacks to more than the limit of %u MiB",
		                 (unsigned)(BULK_LIMIT >> 20));
	}
	if (is_temporary_file_name(entry->name))
		return NULL;
	TRY(stream_peek(stream, &start));

	enum content content = content_of(start);
	if (content != CONTENT_ELF && is_package_file_name(entry->name))
		return enter_level(package, member->name);
	if (!start.size || content == CONTENT_ARCHIVE || content == CONTENT_DATABASE ||
	    (content == CONTENT_OTHER && !is_module_file_name(entry->name)))
		return NULL;
	TRY(bulk_alloc(entry->size, &member->data));
	return stream_read(stream, member->data, entry->size, &member->size);
}

static struct error *next_member(struct package *package, struct package_member *member)
{
	while (package->levels.count && !member->data) {
		const struct level *level = vec_last(&package->levels);
		struct archive_member entry;

		if (level->archive->has_failed) {
			leave_level(package);
			continue;
		}
		free(member->name);
		member->name = xstrdup(level->name);
		TRY(next_archive_member(level->archive, &entry));
		if (!entry.name) {
			TRY(finish_level(package));
			continue;
		}
		free(member->name);
		member->name = member_name(level, &entry);
		TRY(read_member(package, &entry, member));
	}
	return NULL;
}

struct error *package_next(struct package *package, struct package_member *member)
{
	*member = (struct package_member){ 0 };

	struct error *error = next_member(package, member);
	vec_for_each(level, &package->levels)
		if (error && level->archive->has_failed && !member->corrupt_package)
			member->corrupt_package = xstrdup(level->name);
	return error;
}
