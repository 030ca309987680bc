/* dbgidx where: symbolize addresses, definitions and logs. */
#include "base/map.h"
#include "base/str.h"
#include "cli/commands.h"
#include "cli/lookup.h"

struct options {
	struct selection selection;
	string_vec files;
	struct arena *arena;
};

struct where_input {
	symbol_ref_vec refs;
	const char *release; /* the one that a pasted report names, or NULL */
	enum exit_status status;
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct options *options = state->input;

	if (key == ARGP_KEY_INIT)
		state->child_inputs[0] = &options->selection;
	else if (key == 'f')
		vec_push_in(options->arena, &options->files, value);
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp_option option_table[] = {
	{ "file", 'f', "FILE", 0,
	  "read places, kprobe_events lines, or dmesg and trace text; - is standard input", 0 },
	{ 0 },
};

static const struct argp_child children[] = { { .argp = &selection_argp }, { 0 } };

static const struct argp argp = {
	.options = option_table,
	.parser = parse_option,
	.args_doc = "LOC...\n-f FILE",
	.doc = "Show the function, source line and inlined calls at a place in the code.\v"
	       "LOC is [MOD:]SYM+OFF, a link-time address, or SYM+0x1a/0x90 [MOD] as in an oops. "
	       "The size picks among symbols of one name, and must be that of the cached build. "
	       "A return address in a backtrace is looked up one byte earlier, in its call.\n\n"
	       "Examples:\n  dbgidx where -k 6.12 vfs_read+0x31\n"
	       "  dmesg | dbgidx where -k running -f -",
	.children = children,
};

static void read_operand(struct where_input *input, const char *text, struct arena *arena)
{
	size_t before = input->refs.count;
	struct error *error =
		where_read_line(&(struct log_state){ 0 }, text, false, arena, &input->refs);

	if (!error && input->refs.count == before)
		error = error_hint(error_new("not a place"),
		                   "write [MOD:]SYM+OFF, SYM+0xOFF/0xSIZE [MOD], or an address");
	report_into(&input->status, error_wrap(error, "%s", text));
}

static struct error *read_file(struct where_input *input, const char *path, struct arena *arena)
{
	const char *name = streq(path, "-") ? "standard input" : path;
	size_t before = input->refs.count;
	struct log_state log = { 0 };
	input_line_vec lines = { 0 };

	TRY(read_input_lines(path, arena, &lines));
	vec_for_each(line, &lines)
		report_into(&input->status,
		            error_wrap(where_read_line(&log, line->text, line->is_indented, arena,
		                                       &input->refs),
		                       "%s:%zu", name, line->number));
	input->release = log.release ?: input->release;
	if (lines.count && input->refs.count == before)
		return error_new("%s: has no definition, address or SYM+OFF/SIZE", name);
	return NULL;
}

/* Keeps a note from being repeated for every reference. */
struct noted {
	size_t moved_probes;
	struct map without_lines; /* images */
};

static void add_notes(struct lookup *lookup, const struct symbolized *result, struct noted *noted)
{
	struct image *image = result->site.at.image;

	if (result->probe_shift && !noted->moved_probes++)
		lookup_note(lookup, "%s: the kernel moves a probe here past endbr64, to %s+%#x",
		            result->ref->text, result->shown.symbol, result->probe_shift);
	if (!image_has(image, FACT_LINES) && map_add(&noted->without_lines, (uintptr_t)image))
		lookup_note(lookup,
		            "%s has no debug info, so its lines and inlined calls are unknown",
		            image->identity.name);
}

static void look_up(struct lookup *lookup, void *context)
{
	const struct where_input *input = context;
	CLEANUP(symbolized_free) struct symbolized result = { 0 };
	AUTO_VEC image_place_vec places = { 0 };
	struct noted noted = { 0 };

	if (input->release && !streq(input->release, target_release(lookup->target)))
		lookup_note(lookup, "warning: the report is from %s, but the results are for %s",
		            input->release, target_release(lookup->target));
	vec_for_each(ref, &input->refs) {
		struct error *error =
			locate_symbol_ref(lookup->target, &lookup->suggester, ref, &places);

		if (error)
			lookup_failed(lookup, ref->text, error);
		else if (places.count > 1)
			lookup_note(lookup, "%s: may be any of %zu symbols", ref->text,
			            places.count);
		vec_for_each(place, &places) {
			symbolize_ref(&result, ref, *place);
			add_notes(lookup, &result, &noted);
			lookup->format->place(&lookup->out, &result);
		}
	}
	if (noted.moved_probes > 1)
		lookup_note(lookup, "the kernel moves %zu more probe%s past endbr64",
		            noted.moved_probes - 1, plural(noted.moved_probes - 1));
	map_free(&noted.without_lines);
}

static enum exit_status run(int argc, char **argv)
{
	CLEANUP(common_options_free) struct common_options common = { 0 };
	struct options options = { .arena = &common.arena };
	struct where_input input = { 0 };

	parse_command(&argp, argc, argv, &options, &common);
	CLEANUP(selection_free) struct selection selection = options.selection;
	if (!common.operands.count && !options.files.count)
		usage_error("where needs a place, or -f FILE");
	vec_for_each(text, &common.operands)
		read_operand(&input, *text, &common.arena);
	vec_for_each(path, &options.files)
		report_into(&input.status, read_file(&input, *path, &common.arena));
	vec_for_each(ref, &input.refs)
		vec_push(&selection.prefixes, ref->module);

	enum exit_status status = run_lookup(&common, &selection, "places", look_up, &input);
	return MAX(status, input.status);
}

const struct command where_command = { "where",
	                               "turn addresses, definitions and logs into source lines",
	                               run };
