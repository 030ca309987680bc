/* Gives each source file one normalized path and one number, however the DWARF spells it. */
#include "base/hash.h"
#include "base/str.h"
#include "dwarf/line_program.h"
#include "index/dwarf/worker.h"

/* Drops "." and "x/.." in place. */
static void normalize(char *path)
{
	char *start = path + (*path == '/');
	char *out = start;
	size_t droppable = 0;

	for (const char *in = start; *in;) {
		size_t length = strcspn(in, "/");
		bool is_parent = length == 2 && in[0] == '.' && in[1] == '.';

		if (is_parent && droppable) {
			droppable--;
			while (out > start && *--out != '/')
				;
		} else if (length > 1 || (length == 1 && *in != '.')) {
			if (out > start)
				*out++ = '/';
			out = (char *)memmove(out, in, length) + length;
			droppable += !is_parent;
		}
		in += length + (in[length] == '/');
	}
	*out = '\0';
}

char *source_path(struct arena *arena, const char *working_folder, const char *folder,
                  const char *name)
{
	size_t folder_length = *name == '/' ? 0 : strlen(folder);
	size_t name_length = strlen(name);
	size_t working_length = strlen(working_folder);
	char *path = arena_alloc(arena, folder_length + name_length + 2, 1);
	char *end = mempcpy(path, folder, folder_length);

	if (folder_length)
		*end++ = '/';
	memcpy(end, name, name_length + 1);
	normalize(path);
	if (*working_folder == '/' && starts_with(path, working_folder) &&
	    path[working_length] == '/')
		return path + working_length + 1;
	return path;
}

static uint32_t add_file(struct worker *worker, const struct line_header *header,
                         const struct line_file *entry)
{
	const char *path =
		source_path(&worker->results, header->working_folder, entry->folder, entry->name);
	uint64_t hash = hash_string(path);
	/* DWARF 5 lists the main file twice. */
	union map_value *number = map_slot(&worker->files_by_hash, hash);

	dwarf_spend(&worker->dwarf, strlen(path) / 8);
	if (!number->number) {
		const uint8_t *md5 =
			entry->md5 ? arena_copy(&worker->results, entry->md5, MD5_SIZE) : NULL;
		vec_push_in(&worker->results, &worker->facts->files,
		            { { .path = path, .md5 = md5 }, hash });
		number->number = worker->facts->files.count;
	}
	return (uint32_t)number->number - 1;
}

uint32_t worker_file(struct worker *worker, struct dwarf_unit *unit, uint64_t number)
{
	const struct line_header *header = unit_line_header(unit);

	if (number >= header->files.count || !header->files.items[number].name)
		return NO_FILE;

	const struct line_file *entry = &header->files.items[number];
	union map_value *known = map_slot(&worker->file_numbers, (uintptr_t)entry);
	if (!known->number)
		known->number = add_file(worker, header, entry) + 1ULL;
	return (uint32_t)known->number - 1;
}
