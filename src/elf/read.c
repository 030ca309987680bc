/*
 * Reads and decompresses sections. Files are read rather than mapped, so that a file that shrinks
 * gives an error and not SIGBUS.
 */
#include <errno.h>
#include <unistd.h>

#include "base/bulk.h"
#include "base/decoder.h"
#include "base/memory.h"
#include "base/str.h"
#include "elf/internal.h"

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif

enum {
	READ_BLOCK = 8 << 20
};

struct error *read_at(const struct elf_image *elf, uint64_t offset, size_t size, void *out)
{
	if (offset > elf->source.size || size > elf->source.size - offset)
		return error_new("truncated ELF file");
	if (elf->source.memory) {
		memcpy(out, elf->source.memory + offset, size);
		return NULL;
	}
	for (size_t done = 0; done < size;) {
		ssize_t got = pread(elf->source.fd, (uint8_t *)out + done, size - done,
		                    (off_t)(offset + done));
		if (got == 0)
			return error_new("the file shrank while it was being read");
		if (got < 0 && errno != EINTR)
			return error_errno("cannot read");
		done += (size_t)MAX(got, 0);
	}
	return NULL;
}

struct blocks {
	uint64_t size;
	size_t block_size;
	block_work *work;
	void *context;
	struct error **errors;
};

static void run_block(void *context, size_t index, unsigned worker)
{
	struct blocks *blocks = context;
	uint64_t start = (uint64_t)index * blocks->block_size;

	(void)worker;
	blocks->errors[index] =
		blocks->work(blocks->context, start, MIN(blocks->block_size, blocks->size - start));
}

struct error *for_each_block(struct runner *runner, uint64_t size, size_t block_size,
                             block_work *work, void *context)
{
	if (size <= block_size)
		return work(context, 0, size);

	size_t count = (size - 1) / block_size + 1;
	AUTO_FREE struct error **errors = xcalloc(count, sizeof(struct error *));
	struct blocks blocks = { size, block_size, work, context, errors };
	struct error *first = NULL;

	runner_for_each(runner, count, run_block, &blocks);
	for (size_t i = 0; i < count; i++) {
		if (first)
			error_free(errors[i]);
		else
			first = errors[i];
	}
	return first;
}

struct copy {
	const struct elf_image *elf;
	uint64_t offset;
	uint8_t *out;
};

static struct error *copy_block(void *context, uint64_t start, size_t size)
{
	const struct copy *copy = context;

	return read_at(copy->elf, copy->offset + start, size, copy->out + start);
}

static struct error *copy_stored(const struct elf_image *elf, const struct file_section *section,
                                 struct runner *runner, uint8_t *out)
{
	struct copy copy = { .elf = elf, .offset = section->header.sh_offset };

	copy.out = out;
	return for_each_block(runner, section->header.sh_size, READ_BLOCK, copy_block, &copy);
}

static struct error *keep_buffer(struct elf_image *elf, uint64_t size, uint8_t **buffer)
{
	TRY(bulk_alloc(size, buffer));
	vec_push_in(&elf->arena, &elf->buffers, *buffer);
	return NULL;
}

struct error *read_stored(struct elf_image *elf, const struct file_section *section,
                          struct runner *runner, struct bytes *bytes)
{
	uint8_t *buffer;

	*bytes = (struct bytes){ 0 };
	if (!holds_bytes(section))
		return NULL;
	if (elf->source.memory) {
		*bytes = (struct bytes){ elf->source.memory + section->header.sh_offset,
			                 section->header.sh_size };
		return NULL;
	}
	TRY(keep_buffer(elf, section->header.sh_size, &buffer));
	TRY(copy_stored(elf, section, runner, buffer));
	*bytes = (struct bytes){ buffer, section->header.sh_size };
	return NULL;
}

static bool is_compressed(const struct file_section *section)
{
	return section->is_gnu_compressed || section->header.sh_flags & SHF_COMPRESSED;
}

struct compression {
	enum codec codec;
	size_t header_size;
	uint64_t plain_size;
};

static struct error *read_compression(const struct elf_image *elf,
                                      const struct file_section *section, struct compression *out)
{
	uint8_t header[sizeof(Elf64_Chdr)];
	size_t size = MIN(sizeof(header), section->header.sh_size);
	struct reader in = elf_reader(elf, (struct bytes){ header, size });
	uint64_t type = ELFCOMPRESS_ZLIB;

	TRY(read_at(elf, section->header.sh_offset, size, header));
	if (section->is_gnu_compressed) {
		in.big_endian = true;
		read_bytes(&in, strlen("ZLIB"));
		out->plain_size = read_u64(&in);
	} else {
		type = read_fixed(&in, 4);
		read_bytes(&in, elf->word_size - 4U);
		out->plain_size = read_fixed(&in, elf->word_size);
		read_bytes(&in, elf->word_size);
	}
	if (in.failed || (type != ELFCOMPRESS_ZLIB && type != ELFCOMPRESS_ZSTD))
		return error_new("unknown kind of compression");
	if (out->plain_size > BULK_LIMIT)
		return error_new("it unpacks to more than the limit of %u MiB",
		                 (unsigned)(BULK_LIMIT >> 20));
	out->codec = type == ELFCOMPRESS_ZLIB ? CODEC_ZLIB : CODEC_ZSTD;
	out->header_size = size - reader_left(&in);
	return NULL;
}

struct error *plain_size(const struct elf_image *elf, const struct file_section *section,
                         uint64_t *size)
{
	struct compression compression = { 0 };

	*size = holds_bytes(section) ? section->header.sh_size : 0;
	if (*size && is_compressed(section)) {
		TRY(read_compression(elf, section, &compression));
		*size = compression.plain_size;
	}
	return NULL;
}

static struct error *decompress(const struct elf_image *elf, const struct file_section *section,
                                struct runner *runner, uint8_t *out, uint64_t size)
{
	struct compression compression = { 0 };
	AUTO_FREE uint8_t *stored = NULL;

	TRY(read_compression(elf, section, &compression));
	TRY(bulk_alloc(section->header.sh_size, &stored));
	TRY(copy_stored(elf, section, runner, stored));
	return decode_exactly(compression.codec,
	                      (struct bytes){ stored + compression.header_size,
	                                      section->header.sh_size - compression.header_size },
	                      out, size);
}

/* A module can have several debug sections of one name. Each is a fragment of the joined one. */
struct fragment {
	const struct file_section *section;
	uint64_t size;
};
typedef VEC(struct fragment) fragment_vec;

static struct error *list_fragments(const struct elf_image *elf, const struct file_section *first,
                                    fragment_vec *fragments, uint64_t *total)
{
	bool is_joined = is_relocatable(elf) && !first->number;
	const struct file_section *last = is_joined ? vec_last(&elf->all) : first;

	for (const struct file_section *section = first; section <= last; section++) {
		uint64_t size;

		if (!holds_bytes(section) || !streq(section->name, first->name))
			continue;
		TRY(plain_size(elf, section, &size));
		vec_push(fragments, (struct fragment){ section, size });
		*total += size;
	}
	return NULL;
}

static struct error *load(struct elf_image *elf, struct file_section *first, struct runner *runner)
{
	AUTO_VEC fragment_vec fragments = { 0 };
	uint64_t total = 0;
	uint8_t *buffer;

	TRY(list_fragments(elf, first, &fragments, &total));
	if (fragments.count == 1 && !is_compressed(first) && !needs_relocating(elf, first))
		return read_stored(elf, first, runner, &first->loaded);

	TRY(keep_buffer(elf, total + 1, &buffer));
	uint8_t *next = buffer;
	vec_for_each(fragment, &fragments) {
		const struct file_section *section = fragment->section;

		TRY(is_compressed(section) ? decompress(elf, section, runner, next, fragment->size)
		                           : copy_stored(elf, section, runner, next));
		TRY(relocate(elf, section, runner, next, fragment->size));
		next += fragment->size;
	}
	first->loaded = (struct bytes){ buffer, total };
	return NULL;
}

static struct error *read_once(struct elf_image *elf, struct file_section *section,
                               struct runner *runner, struct section_data *data)
{
	*data = (struct section_data){ 0 };
	if (!section)
		return NULL;
	if (holds_bytes(section) && !section->loaded.data)
		TRY(error_wrap(load(elf, section, runner), "section %s", section->name));
	*data = (struct section_data){ section->loaded, section->number ? section->address : 0 };
	return NULL;
}

static struct file_section *find_with_bytes(const struct elf_image *elf, const char *name)
{
	vec_for_each(section, &elf->all)
		if (holds_bytes(section) && streq(section->name, name))
			return section;
	return NULL;
}

static struct file_section *allocated(const struct elf_image *elf, uint32_t number)
{
	if (!number || number > elf->index_of_number.count)
		return NULL;
	return &elf->all.items[elf->index_of_number.items[number - 1]];
}

struct error *elf_read_section(struct elf_image *elf, const char *name, struct runner *runner,
                               struct section_data *data)
{
	return read_once(elf, find_with_bytes(elf, name), runner, data);
}

struct error *elf_read_allocated(struct elf_image *elf, uint32_t section, struct section_data *data)
{
	return read_once(elf, allocated(elf, section), NULL, data);
}

bool elf_has_section(const struct elf_image *elf, const char *name)
{
	return find_with_bytes(elf, name);
}

bool elf_has_bytes(const struct elf_image *elf, uint32_t section)
{
	return allocated(elf, section) && holds_bytes(allocated(elf, section));
}
