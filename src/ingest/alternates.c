/* The files into which dwz moves what several files' DWARF has in common. */
#include "ingest/run.h"

void keep_alternate(struct run *run, const struct origin *origin, const char *build_id,
                    struct input_file *input)
{
	HOLD(&run->lock);

	if (string_map_get(&run->alternates_by_id, build_id).pointer)
		return;

	struct alternate *alternate = arena_new(run_arena(run), struct alternate);
	string_map_slot(&run->alternates_by_id, arena_strdup(run_arena(run), build_id))->pointer =
		alternate;
	vec_push_in(run_arena(run), &run->alternates, alternate);
	if (origin->package) {
		alternate->input = *input;
		*input = (struct input_file){ 0 };
	} else {
		alternate->path = origin->path;
	}
}

static const struct alternate *kept_alternate(struct run *run, const char *build_id)
{
	HOLD(&run->lock);

	return string_map_get(&run->alternates_by_id, build_id).pointer;
}

struct error *open_alternate(struct run *run, const struct origin *user, struct elf_link link,
                             struct elf_file *file)
{
	const struct alternate *kept = kept_alternate(run, link.build_id);

	if (kept && !kept->path)
		return elf_image_open(kept->input.source, &file->elf);
	if (kept)
		elf_file_open(file, kept->path, link.build_id);
	/* A package's member has no say in which files of this host are opened. */
	else if (!user->package)
		find_separate_file(user->path, link, file);
	return NULL;
}
