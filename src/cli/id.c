/* dbgidx id: a file's build-id. */
#include "base/str.h"
#include "cli/commands.h"
#include "ingest/ingest.h"
#include "output/json.h"

static const struct argp id_argp = {
	.args_doc = "FILE...",
	.doc = "Print the build-id of a kernel or module, which may be compressed.\v"
	       "With several files, each build-id is followed by its file. --json adds the kind, "
	       "name, release and architecture. The cache is not used.\n\n"
	       "Example:\n"
	       "  dbgidx id /lib/modules/*/kernel/drivers/md/dm-mod.ko.xz",
};

static struct error *add_line(struct common_options *common, const char *path, struct buffer *out)
{
	const char *build_id;

	TRY(ingest_build_id(path, &common->arena, &build_id));
	buffer_append_string(out, build_id);
	if (common->operands.count > 1) {
		buffer_append_string(out, "  ");
		append_printable(out, path);
	}
	buffer_put_u8(out, '\n');
	return NULL;
}

static struct error *add_object(struct common_options *common, const char *path, json_t *files)
{
	struct identity identity;

	TRY(ingest_identify(path, &common->arena, &identity));

	json_t *object = json_identity(&identity);
	json_object_set_new(object, "path", json_safe_string(path));
	json_array_append_new(files, object);
	return NULL;
}

static enum exit_status run_id(int argc, char **argv)
{
	CLEANUP(common_options_free) struct common_options common = { 0 };
	CLEANUP(buffer_free) struct buffer out = { 0 };
	enum exit_status status = EXIT_DONE;

	parse_command(&id_argp, argc, argv, NULL, &common);
	if (!common.operands.count)
		usage_error("id needs a file");

	json_t *files = common.json ? json_array() : NULL;
	vec_for_each(path, &common.operands)
		if (report(files ? add_object(&common, *path, files)
		                 : add_line(&common, *path, &out)))
			status = EXIT_INCOMPLETE;
	if (files)
		json_append(&out, json_pack("{s:o}", "files", files));
	write_output(&out);
	return status;
}

const struct command id_command = { "id", "print a file's build-id", run_id };
