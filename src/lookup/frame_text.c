#include "lookup/frame_text.h"

static struct error *read_source(struct frame_texts *texts, struct image *image, const char *path,
                                 string_vec *lines)
{
	file_hit_vec hits = target_files(image->target, image, path);

	vec_for_each(hit, &hits)
		if (streq(hit->row.path, path))
			return source_read(texts->sources, image, image_file(image, hit->row.id),
			                   &texts->arena, lines);
	return NULL;
}

struct error *read_frame_texts(struct frame_texts *texts, struct symbolized *result)
{
	struct error *first = NULL;

	result->texts.count = 0;
	vec_for_each(frame, &result->stack) {
		const char **text = vec_push(&result->texts, NULL);

		if (!frame->file || !frame->line)
			continue;

		union map_value *slot = map_slot(&texts->files, (uintptr_t)frame->file);
		if (!slot->pointer) {
			string_vec *read = slot->pointer = arena_new(&texts->arena, string_vec);
			struct error *error =
				read_source(texts, result->at.image, frame->file, read);

			if (error)
				read->count = 0;
			if (first)
				error_free(error);
			else
				first = error;
		}

		const string_vec *lines = slot->pointer;
		if (frame->line <= lines->count)
			*text = lines->items[frame->line - 1];
	}
	return first;
}

void frame_texts_free(struct frame_texts *texts)
{
	map_free(&texts->files);
	arena_free(&texts->arena);
}
