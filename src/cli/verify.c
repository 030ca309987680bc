/* dbgidx verify: check the cache. */
#include <errno.h>
#include <sys/stat.h>

#include "cli/commands.h"
#include "output/inventory.h"

static const struct argp verify_argp = {
	.args_doc = "[FILE]",
	.doc = "Check every page, row, packed chunk and type of the cache.\n\n"
	       "Example:\n"
	       "  dbgidx verify fleet.db\v"
	       "The exit status is 2 if it is corrupt. A write that was interrupted is rolled "
	       "back first.",
};

static void print_result(const struct verification *result, bool json)
{
	CLEANUP(buffer_free) struct buffer out = { 0 };

	if (json)
		print_verification_json(&out, result);
	else
		print_verification(&out, result);
	write_output(&out);
	vec_for_each(problem, &result->problems)
		note("%s", *problem);
	if (result->problems.count)
		note("'dbgidx add --reindex FILE' mends a corrupt kernel or module, and "
		     "'dbgidx rm BUILD-ID' removes it; for any other corruption, "
		     "start a new cache");
}

/* To other commands a missing or empty file is an empty cache. Here it may be a failed copy. */
static struct error *check_not_empty(const char *path)
{
	struct stat status;

	if (stat(path, &status) != 0)
		return error_cache("%s: %s", path, strerror(errno));
	return status.st_size ? NULL
	                      : error_cache("%s: not a dbgidx cache: the file is empty", path);
}

static enum exit_status run_verify(int argc, char **argv)
{
	CLEANUP(common_options_free) struct common_options common = { 0 };
	CLEANUP(cache_close_p) struct cache *cache = NULL;
	struct verification result = { 0 };

	parse_command(&verify_argp, argc, argv, NULL, &common);
	if (common.operands.count > 1)
		usage_error("verify takes one cache at a time");

	const char *path = common.operands.count ? common.operands.items[0] : common.cache;
	struct error *error = cache_open(path, CACHE_READ, &cache) ?: check_not_empty(path);
	if (error)
		return report(error);
	cache_verify(cache, &result);
	print_result(&result, common.json);
	arena_free(&result.arena);
	return result.problems.count ? EXIT_UNUSABLE : EXIT_DONE;
}

const struct command verify_command = { "verify", "check the cache", run_verify };
