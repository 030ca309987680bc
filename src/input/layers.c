#include "input/layers.h"

#include <archive.h>
#include <archive_entry.h>
#include <string.h>

#include "base/memory.h"

struct archive_stream {
	struct stream stream;
	struct archive *archive;
	struct error *source_error; /* more precise than libarchive's message for it */
};

static la_ssize_t read_source(struct archive *archive, void *context, const void **data)
{
	struct archive_stream *layer = context;
	struct bytes bytes;
	struct error *error = stream_next(layer->stream.source, &bytes);

	(void)archive;
	if (error) {
		error_free(layer->source_error);
		layer->source_error = error;
		return ARCHIVE_FATAL;
	}
	*data = bytes.data;
	return (la_ssize_t)bytes.size;
}

static struct error *failure(struct archive_stream *layer)
{
	layer->stream.has_failed = true;
	if (layer->source_error)
		return TAKE(layer->source_error);
	return error_new("corrupt archive: %s",
	                 archive_error_string(layer->archive) ?: "truncated");
}

static struct error *fill_from_member(struct stream *stream, uint8_t *out, size_t room, size_t *got)
{
	struct archive_stream *layer = (struct archive_stream *)stream;
	la_ssize_t size = archive_read_data(layer->archive, out, room);

	if (size < 0)
		return failure(layer);
	*got = (size_t)size;
	return NULL;
}

static void release_archive(struct stream *stream)
{
	struct archive_stream *layer = (struct archive_stream *)stream;

	archive_read_free(layer->archive);
	error_free(layer->source_error);
}

static struct error *check_depth(const struct stream *top)
{
	unsigned layers = 0;

	for (; top; top = top->source)
		layers++;
	if (layers > MAX_LAYERS)
		return error_new("archives and compression nest deeper than the limit of %d",
		                 MAX_LAYERS);
	return NULL;
}

static struct error *push_archive(struct stream **top, void (*configure)(struct archive *))
{
	TRY(check_depth(*top));

	struct archive_stream *layer = xmalloc(sizeof(*layer));
	*layer = (struct archive_stream){
		.stream = { .fill = fill_from_member, .release = release_archive, .source = *top },
		.archive = archive_read_new(),
	};
	*top = &layer->stream;
	if (!layer->archive)
		out_of_memory_handler();
	configure(layer->archive);
	if (archive_read_open(layer->archive, layer, NULL, read_source, NULL) != ARCHIVE_OK)
		return failure(layer);
	return NULL;
}

/* Enable only the formats that we need, so that libarchive can be linked statically. */
static void read_members(struct archive *archive)
{
	archive_read_support_format_ar(archive);
	archive_read_support_format_cpio(archive);
	archive_read_support_format_tar(archive);
}

/* Not libarchive's xz, which has one thread, nor its gzip, which ignores the checksum. */
static void read_wrapped(struct archive *archive)
{
	archive_read_support_filter_rpm(archive);
	archive_read_support_filter_bzip2(archive);
	archive_read_support_filter_lz4(archive);
	archive_read_support_filter_lzma(archive);
	archive_read_support_format_raw(archive);
}

struct error *open_archive(struct stream **top)
{
	static const char stripped_cpio[] = "07070X";
	struct bytes start;

	/* Its members have no names or sizes of their own, only indexes into the RPM's header. */
	TRY(stream_peek(*top, &start));
	if (start.size >= strlen(stripped_cpio) &&
	    memcmp(start.data, stripped_cpio, strlen(stripped_cpio)) == 0)
		return error_hint(
			error_new("its payload is RPM's own cpio variant (07070X), as in format 6 "
		                  "or with a file over 4 GB, which only rpm reads"),
			"convert it: rpm2archive - <FILE.rpm | dbgidx add -");
	return push_archive(top, read_members);
}

static bool is_ar(struct archive *archive)
{
	return (archive_format(archive) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_AR;
}

struct error *next_archive_member(struct stream *stream, struct archive_member *member)
{
	struct archive_stream *layer = (struct archive_stream *)stream;
	struct archive_entry *entry;
	int result;

	*member = (struct archive_member){ 0 };
	do {
		result = archive_read_next_header(layer->archive, &entry);
		if (result == ARCHIVE_EOF)
			return NULL;
		/* A warning means that a name cannot be converted to the locale. */
		if (result != ARCHIVE_OK && result != ARCHIVE_WARN)
			return failure(layer);
		/* ar holds only regular files, and may omit the file type from their modes. */
	} while (archive_entry_filetype(entry) != AE_IFREG && !is_ar(layer->archive));

	stream->pending.size = 0;
	stream->has_ended = false;
	*member = (struct archive_member){
		.name = archive_entry_pathname(entry) ?: "?",
		.size = (uint64_t)archive_entry_size(entry),
		.is_part_of_deb = is_ar(layer->archive),
	};
	return NULL;
}

struct error *unwrap(struct stream **top, unsigned threads, enum content *content)
{
	for (;;) {
		struct archive_member only;
		struct bytes start;

		TRY(stream_peek(*top, &start));
		*content = content_of(start);
		if (*content == CONTENT_COMPRESSED) {
			TRY(check_depth(*top));
			*top = stream_decoding(*top, codec_of(start), threads);
		} else if (*content == CONTENT_WRAPPED) {
			TRY(push_archive(top, read_wrapped));
			TRY(next_archive_member(*top, &only));
			/* No filter accepted it, so the magic number matched by chance. */
			if (archive_filter_count(((struct archive_stream *)*top)->archive) < 2) {
				*content = CONTENT_OTHER;
				return NULL;
			}
		} else {
			return NULL;
		}
	}
}
