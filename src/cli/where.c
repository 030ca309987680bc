/* dbgidx where: addresses, definitions and logs back to the source. */
#include "base/map.h"
#include "base/str.h"
#include "cli/commands.h"
#include "cli/lookup.h"

struct options {
	struct selection selection;
	string_vec files;
	struct arena *arena;
};

struct questions {
	symbol_ref_vec mentions;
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
	       "The "
	       "return addresses of a backtrace are looked up one byte back, at their call.\n\n"
	       "Examples:\n  dbgidx where -k 6.12 vfs_read+0x31\n"
	       "  dmesg | dbgidx where -k running -f -",
	.children = children,
};

static void read_operand(struct questions *questions, const char *text, struct arena *arena)
{
	size_t before = questions->mentions.count;
	struct error *error =
		where_read_line(&(struct log_state){ 0 }, text, false, arena, &questions->mentions);

	if (!error && questions->mentions.count == before)
		error = error_hint(error_new("not a place"),
		                   "write [MOD:]SYM+OFF, SYM+0xOFF/0xSIZE [MOD], or an address");
	report_into(&questions->status, error_wrap(error, "%s", text));
}

static struct error *read_file(struct questions *questions, const char *path, struct arena *arena)
{
	const char *name = streq(path, "-") ? "standard input" : path;
	size_t before = questions->mentions.count;
	struct log_state log = { 0 };
	input_line_vec lines = { 0 };

	TRY(read_input_lines(path, arena, &lines));
	vec_for_each(line, &lines)
		report_into(&questions->status,
		            error_wrap(where_read_line(&log, line->text, line->is_indented, arena,
		                                       &questions->mentions),
		                       "%s:%zu", name, line->number));
	questions->release = log.release ?: questions->release;
	if (lines.count && questions->mentions.count == before)
		return error_new("%s: has no definition, address or SYM+OFF/SIZE", name);
	return NULL;
}

/* What is said once for the whole input. */
struct remarks {
	size_t moved;
	struct map without_lines; /* images */
};

static void remark_on(struct lookup *lookup, const struct answer *answer, struct remarks *remarks)
{
	struct image *image = answer->site.at.image;

	if (answer->probe_shift && !remarks->moved++)
		lookup_note(lookup, "%s: the kernel moves a probe here past endbr64, to %s+%#x",
		            answer->mention->text, answer->shown.symbol, answer->probe_shift);
	if (!image_has(image, FACT_LINES) && map_add(&remarks->without_lines, (uintptr_t)image))
		lookup_note(lookup,
		            "%s has no debug info, so its lines and inlined calls are unknown",
		            image->identity.name);
}

static void ask(struct lookup *lookup, void *context)
{
	const struct questions *questions = context;
	CLEANUP(answer_free) struct answer answer = { 0 };
	AUTO_VEC located_vec places = { 0 };
	struct remarks remarks = { 0 };

	if (questions->release && !streq(questions->release, target_release(lookup->target)))
		lookup_note(lookup, "warning: the report is from %s, but the answers are for %s",
		            questions->release, target_release(lookup->target));
	vec_for_each(mention, &questions->mentions) {
		struct error *error = locate(lookup->target, &lookup->suggester, mention, &places);

		if (error)
			lookup_failed(lookup, mention->text, error);
		else if (places.count > 1)
			lookup_note(lookup, "%s: may be any of %zu symbols", mention->text,
			            places.count);
		vec_for_each(place, &places) {
			answer_set(&answer, mention, *place);
			remark_on(lookup, &answer, &remarks);
			if (lookup->json)
				json_put(lookup->json, NULL, json_answer(&answer));
			else
				print_answer(&lookup->out, &answer);
		}
	}
	if (remarks.moved > 1)
		lookup_note(lookup, "the kernel moves %zu more probe%s past endbr64",
		            remarks.moved - 1, plural(remarks.moved - 1));
	map_free(&remarks.without_lines);
}

static enum exit_status run(int argc, char **argv)
{
	CLEANUP(common_options_free) struct common_options common = { 0 };
	struct options options = { .arena = &common.arena };
	struct questions questions = { 0 };

	parse_command(&argp, argc, argv, &options, &common);
	CLEANUP(selection_free) struct selection selection = options.selection;
	if (!common.operands.count && !options.files.count)
		usage_error("where needs a place, or -f FILE");
	vec_for_each(text, &common.operands)
		read_operand(&questions, *text, &common.arena);
	vec_for_each(path, &options.files)
		report_into(&questions.status, read_file(&questions, *path, &common.arena));
	vec_for_each(mention, &questions.mentions)
		vec_push(&selection.prefixes, mention->module);

	enum exit_status status = run_lookup(&common, &selection, "places", ask, &questions);
	return MAX(status, questions.status);
}

const struct command where_command = { "where",
	                               "turn addresses, definitions and logs into source lines",
	                               run };
