#include "input/file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/bulk.h"
#include "input/layers.h"

enum {
	SIGNATURE_ROOM = 64 << 10,
	BOOT_IMAGE_GUESS = 64 << 20,
	/* Linkers put the section table last, so little but a signature should follow it. */
	TRAILER_LIMIT = 256 << 20
};

static void replace_memory(struct input_file *file, uint8_t *memory, size_t size)
{
	free(file->memory);
	file->memory = memory;
	file->source = (struct elf_source){ .fd = -1, .memory = memory, .size = size };
}

static struct error *read_growing(struct stream *stream, uint64_t expected, uint8_t **memory,
                                  size_t *size)
{
	uint64_t limit = MIN(expected + TRAILER_LIMIT, BULK_LIMIT);

	for (uint64_t room = expected + SIGNATURE_ROOM; stream->pending.size || !stream->has_ended;
	     room = MIN(4 * room, limit)) {
		uint8_t *larger;
		size_t got;

		if (*size >= limit)
			return error_new("it unpacks to far more than its header says");
		TRY(bulk_alloc(room, &larger));
		if (*size)
			memcpy(larger, *memory, *size);
		free(*memory);
		*memory = larger;
		TRY(stream_read(stream, larger + *size, room - *size, &got));
		*size += got;
	}
	return NULL;
}

static struct error *replace_with_stream(struct input_file *file, struct stream *stream,
                                         uint64_t expected)
{
	uint8_t *memory = NULL;
	size_t size = 0;
	struct error *error = read_growing(stream, expected, &memory, &size);

	replace_memory(file, memory, size);
	return error;
}

/*
 * Takes ownership of the stream, which may be reading the file's current memory. `expected` is how
 * much it will give, or 0 if that is unknown.
 */
static struct error *unpack(struct input_file *file, struct stream *stream, uint64_t expected)
{
	CLEANUP(stream_close) struct stream *top = stream;
	struct bytes start;

	TRY(unwrap(&top, 1, &file->content));
	if (file->content != CONTENT_ELF && file->content != CONTENT_BOOT_IMAGE)
		return NULL;
	TRY(stream_peek(top, &start));

	if (!expected)
		expected =
			file->content == CONTENT_ELF ? elf_expected_size(start) : BOOT_IMAGE_GUESS;
	return replace_with_stream(file, top, expected);
}

struct error *input_open_raw(const char *path, struct input_file *file)
{
	/* Without O_NONBLOCK, a named pipe would hang here. */
	file->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	file->is_on_disk = file->fd >= 0;
	if (!file->is_on_disk || fstat(file->fd, &file->status) != 0)
		return error_new("%s", strerror(errno));
	if (!S_ISREG(file->status.st_mode))
		return error_new(S_ISDIR(file->status.st_mode) ? "a folder, not a file"
		                                               : "not a regular file");
	return NULL;
}

struct error *input_open(const char *path, struct input_file *file)
{
	uint8_t start[CONTENT_PREFIX];

	TRY(input_open_raw(path, file));

	ssize_t size = TEMP_FAILURE_RETRY(pread(file->fd, start, sizeof(start), 0));
	if (size < 0)
		return error_errno("cannot read");
	file->content = content_of((struct bytes){ start, (size_t)size });
	file->source =
		(struct elf_source){ .fd = file->fd, .size = (uint64_t)file->status.st_size };
	if (file->content == CONTENT_BOOT_IMAGE)
		return unpack(file, stream_of_file(file->fd), file->source.size);
	if (file->content == CONTENT_COMPRESSED || file->content == CONTENT_WRAPPED)
		return unpack(file, stream_of_file(file->fd), 0);
	return NULL;
}

struct error *input_adopt(uint8_t *memory, size_t size, struct input_file *file)
{
	replace_memory(file, memory, size);
	file->content = content_of((struct bytes){ memory, size });
	if (file->content == CONTENT_COMPRESSED || file->content == CONTENT_WRAPPED)
		return unpack(file, stream_of_bytes((struct bytes){ memory, size }), 0);
	return NULL;
}

struct error *input_narrow(struct input_file *file, struct bytes part, uint64_t expected)
{
	if (content_of(part) == CONTENT_BOOT_IMAGE)
		expected = part.size;
	return unpack(file, stream_of_bytes(part), expected);
}

struct error *input_narrow_to_any(struct input_file *file, struct bytes part, uint64_t expected)
{
	CLEANUP(stream_close) struct stream *top = stream_of_bytes(part);

	TRY(unwrap(&top, 1, &file->content));
	return replace_with_stream(file, top, expected);
}

void input_close(struct input_file *file)
{
	if (file->is_on_disk)
		close(file->fd);
	free(file->memory);
	*file = (struct input_file){ 0 };
}

static bool same_time(struct timespec a, struct timespec b)
{
	return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

struct error *input_check_unchanged(const struct input_file *file)
{
	const struct stat *before = &file->status;
	struct stat now;

	if (!file->is_on_disk)
		return NULL;
	if (fstat(file->fd, &now) != 0)
		return error_errno("cannot read");
	/* A writer can restore the mtime, but not the ctime. A new hard link also changes that. */
	if (now.st_size == before->st_size && same_time(now.st_mtim, before->st_mtim) &&
	    (same_time(now.st_ctim, before->st_ctim) || now.st_nlink != before->st_nlink))
		return NULL;
	return error_hint(error_new("the file changed while it was being read"), "add it again");
}
