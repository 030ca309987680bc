/* dbgidx id: a file's build-id. */
#include "cli/commands.h"
#include "ingest/ingest.h"
#include "output/build_ids.h"

static const struct argp id_argp = {
	.args_doc = "FILE...",
	.doc = "Print the build-id of a kernel, boot image or module, which may be "
	       "compressed.\n\n"
	       "Example:\n"
	       "  dbgidx id /lib/modules/*/kernel/drivers/md/dm-mod.ko.xz\v"
	       "With several files, each build-id is followed by its file. --json adds the kind, "
	       "name, release and architecture. The cache is not used.",
};

/* Only JSON needs more than the build-id, which is far quicker to read. */
static struct error *identify(struct common_options *common, const char *path,
                              identified_file_vec *files)
{
	struct identified_file file = { .path = path };

	TRY(common->json ? ingest_identify(path, &common->arena, &file.identity)
	                 : ingest_build_id(path, &common->arena, &file.identity.build_id));
	vec_push_in(&common->arena, files, file);
	return NULL;
}

static enum exit_status run_id(int argc, char **argv)
{
	CLEANUP(common_options_free) struct common_options common = { 0 };
	CLEANUP(buffer_free) struct buffer out = { 0 };
	enum exit_status status = EXIT_DONE;
	identified_file_vec files = { 0 };

	parse_command(&id_argp, argc, argv, NULL, &common);
	if (!common.operands.count)
		usage_error("id needs a file");
	vec_for_each(path, &common.operands)
		if (report(identify(&common, *path, &files)))
			status = EXIT_INCOMPLETE;
	if (common.json)
		print_build_ids_json(&out, &files);
	else
		print_build_ids(&out, &files, common.operands.count > 1);
	write_output(&out);
	return status;
}

const struct command id_command = { "id", "print a file's build-id", run_id };
