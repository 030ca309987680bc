/* dbgidx add: index files, folders, packages and other caches. */
#include <ctype.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "base/file_name.h"
#include "base/str.h"
#include "cli/commands.h"
#include "cli/session.h"
#include "ingest/add.h"
#include "ingest/interrupt.h"
#include "ingest/running.h"
#include "output/add_report.h"

enum {
	OPTION_DEBUGINFOD = 0x100,
	OPTION_REINDEX,
	MAX_JOBS = 1024,
	REDRAWS_PER_SECOND = 10
};

#define CLEAR_LINE "\r\033[K"

struct add_options {
	struct add_request request;
	bool debuginfod;
	bool adds_running;      /* an operand is `running` */
	bool kernel_is_running; /* -k is */
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct add_options *options = state->input;

	switch (key) {
	case 'j':
		options->request.jobs = (unsigned)number_option("-j", value, 1, MAX_JOBS);
		return 0;
	case 'k':
		if (options->request.kernel)
			usage_error("add takes one -k");
		options->request.kernel = value;
		return 0;
	case OPTION_DEBUGINFOD:
		options->debuginfod = true;
		return 0;
	case OPTION_REINDEX:
		options->request.reindex = true;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp add_argp = {
	.options =
		(const struct argp_option[]){
			{ "jobs", 'j', "N", 0, "use N cores (default: all)", 0 },
			{ "kernel", 'k', "K", 0,
	                  "the modules belong to this kernel, among builds of one release", 0 },
			{ "debuginfod", OPTION_DEBUGINFOD, NULL, 0,
	                  "fetch build-ids from the servers in $DEBUGINFOD_URLS", 0 },
			{ "reindex", OPTION_REINDEX, NULL, 0,
	                  "index the files again, even if they are cached", 0 },
			{ 0 },
		},
	.parser = parse_option,
	.args_doc = "PATH...\n--debuginfod BUILD-ID...",
	.doc = "Index kernels and modules into the cache.\n\n"
	       "Examples:\n"
	       "  dbgidx add running\n"
	       "  dbgidx add linux-image-*-dbg_*.deb\n"
	       "  dbgidx add /usr/lib/debug /lib/modules\n"
	       "  dbgidx add -k 5f1e9c0a drivers/mine.ko\v"
	       "A PATH is a vmlinux, a boot image (vmlinuz), a module (plain or compressed), a "
	       "separate debug file, a folder, a .deb, .ddeb, .rpm or .tar package, or another "
	       "cache. - is standard input, and 'running' is this host's kernel with its "
	       "modules. What is cached already is not indexed again, unless an older dbgidx "
	       "indexed it differently.",
};

static void draw_progress(struct add_progress progress)
{
	static int64_t drawn_tick;
	CLEANUP(buffer_free) struct buffer line = { 0 };
	struct winsize window = { 0 };
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	int64_t tick =
		now.tv_sec * REDRAWS_PER_SECOND + now.tv_nsec * REDRAWS_PER_SECOND / 1000000000;
	if (!progress.total || (tick == drawn_tick && progress.done < progress.total))
		return;
	drawn_tick = tick;

	buffer_printf(&line, "indexing, %u%% of %.1f MB: ",
	              (unsigned)(progress.done * 100 / progress.total),
	              (double)progress.total / 1e6);
	append_printable(&line, last_component(progress.current));
	ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
	fprintf(stderr, CLEAR_LINE "%.*s", (window.ws_col ?: 80) - 1, buffer_string(&line));
}

static const char *checked_build_id(struct arena *arena, const char *operand)
{
	char *id = arena_strdup(arena, operand);
	size_t length = strspn(id, HEX_DIGITS);

	if (id[length] || !length || length % 2)
		usage_error("--debuginfod takes whole build-ids in hex, not '%s'", operand);
	for (size_t i = 0; i < length; i++)
		id[i] = (char)tolower(id[i]);
	return id;
}

static void take_operands(struct common_options *common, struct add_options *options)
{
	struct add_request *request = &options->request;

	if (!common->operands.count)
		usage_error("add needs a %s", options->debuginfod ? "build-id" : "path");
	vec_for_each(operand, &common->operands) {
		if (options->debuginfod)
			vec_push_in(&common->arena, &request->build_ids,
			            checked_build_id(&common->arena, *operand));
		else if (streq(*operand, "running") && access(*operand, F_OK) != 0)
			options->adds_running = true;
		else
			vec_push_in(&common->arena, &request->paths, *operand);
	}
	options->kernel_is_running = request->kernel && streq(request->kernel, "running");
	if (options->kernel_is_running)
		request->kernel = running_kernel(&common->arena);
	request->kernel_is_path = request->kernel && names_a_file(request->kernel, IMAGE_KERNEL);
	if (request->kernel_is_path)
		vec_push_in(&common->arena, &request->paths, request->kernel);
}

/* Appends the files that `running` stands for. If there are none, the other operands go on. */
static void add_running_files(struct arena *arena, struct add_options *options,
                              struct add_result *result)
{
	struct running_files files = { .host = host_identify(arena), .arena = arena };
	struct error *error = find_running_kernel(&files);

	if (error && options->adds_running)
		vec_push_in(&result->arena, &result->failures, { "running", error });
	else if (error)
		report(error);
	else
		find_running_modules(&files,
		                     (struct module_filter){ .all = options->adds_running });
	vec_for_each(path, &files.paths)
		vec_push_in(arena, &options->request.paths, *path);
	vec_for_each(message, &files.notes)
		note("%s", *message);
}

static struct error *add_to_cache(struct common_options *common, struct add_options *options,
                                  struct add_result *result)
{
	CLEANUP(cache_close_p) struct cache *cache = NULL;

	interrupts_manage();
	interrupts_hold();
	struct error *error = cache_open(common->cache, CACHE_WRITE, &cache);
	interrupts_release();
	TRY(error);
	if (options->adds_running ||
	    (options->kernel_is_running && !has_cached_kernel(cache, options->request.kernel)))
		add_running_files(&common->arena, options, result);
	return ingest_add(cache, &options->request, result);
}

static enum exit_status run_add(int argc, char **argv)
{
	CLEANUP(common_options_free) struct common_options common = { 0 };
	CLEANUP(add_result_free) struct add_result result = { 0 };
	CLEANUP(buffer_free) struct buffer out = { 0 };
	struct add_options options = { 0 };

	parse_command(&add_argp, argc, argv, &options, &common);
	take_operands(&common, &options);
	if (isatty(STDERR_FILENO))
		options.request.show_progress = draw_progress;

	struct error *error = add_to_cache(&common, &options, &result);
	if (options.request.show_progress)
		fputs(CLEAR_LINE, stderr);
	(common.json ? format_add_json : format_add_text)(&result, &out);
	vec_for_each(message, &result.notes)
		note("%s", *message);
	vec_for_each(failure, &result.failures)
		report(TAKE(failure->error));
	if (error)
		return report(error);
	write_output(&out);
	return result.failures.count ? EXIT_INCOMPLETE : EXIT_DONE;
}

const struct command add_command = { "add", "index kernels, modules, folders, packages or caches",
	                             run_add };
