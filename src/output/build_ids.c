#include "output/build_ids.h"

#include "base/str.h"
#include "output/json.h"

void print_build_ids(struct buffer *out, const identified_file_vec *files, bool with_paths)
{
	vec_for_each(file, files) {
		buffer_append_string(out, file->identity.build_id);
		if (with_paths) {
			buffer_append_string(out, "  ");
			append_printable(out, file->path);
		}
		buffer_put_u8(out, '\n');
	}
}

void print_build_ids_json(struct buffer *out, const identified_file_vec *files)
{
	json_t *array = json_array();

	vec_for_each(file, files) {
		json_t *object = json_identity(&file->identity);

		json_set(object, "path", json_safe_string(file->path));
		json_array_append_new(array, object);
	}
	json_append(out, json_pack("{s:o}", "files", array));
}
