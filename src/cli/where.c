/* dbgidx where: symbolize addresses, definitions and logs. */
#include <unistd.h>

#include "cli/commands.h"
#include "cli/input_lines.h"
#include "cli/where_notes.h"
#include "lookup/frame_text.h"
#include "lookup/report_kernel.h"
#include "output/annotated_log.h"

enum {
	OPTION_ANNOTATE = 0x100,
	OPTION_RETURN_ADDRESSES,
};

/* A file, or one operand. */
struct input {
	const char *name; /* NULL for an operand */
	struct buffer text;
	struct kernel_log log;
	struct report_kernels *kernels; /* for each report */
	struct annotations annotations;
	bool has_result; /* an answer or an error */
};

struct where {
	struct selection selection;
	string_vec files;
	struct sources sources;
	bool annotate, return_addresses;
	struct arena *arena;

	VEC(struct input) inputs;
	enum exit_status status;
	bool log_chooses;     /* there is no -k, and a report names its kernel */
	struct target *first; /* the kernel under which reports that fit none are listed */
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct where *where = state->input;

	if (key == ARGP_KEY_INIT)
		state->child_inputs[0] = &where->selection;
	else if (key == 'f')
		vec_push_in(where->arena, &where->files, value);
	else if (key == 's' && !*value)
		usage_error("--source needs a folder");
	else if (key == 's')
		vec_push_in(where->arena, &where->sources.folders, value);
	else if (key == OPTION_ANNOTATE)
		where->annotate = true;
	else if (key == OPTION_RETURN_ADDRESSES)
		where->return_addresses = true;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp_option option_table[] = {
	{ "file", 'f', "FILE", 0,
	  "read places, kprobe_events lines, a kernel log or a tracer's stacks; - is standard "
	  "input",
	  0 },
	{ "annotate", OPTION_ANNOTATE, NULL, 0, "print the log, with each answer below its line",
	  0 },
	{ "return-addresses", OPTION_RETURN_ADDRESSES, NULL, 0,
	  "where the text does not tell, an address is a return address: look up its call", 0 },
	{ "source", 's', "DIR", 0, "show source text, from the files under DIR", 0 },
	{ 0 },
};

static const struct argp argp = {
	.options = option_table,
	.parser = parse_option,
	.args_doc = "LOC...\n-f FILE",
	.doc = "Show the function, source line and inlined calls at a place in the code.\n\n"
	       "Examples:\n"
	       "  dbgidx where -k 6.12 vfs_read+0x31\n"
	       "  dmesg | dbgidx where --annotate -f -\v"
	       "LOC is [MOD:]SYM+OFF, a link-time address, or SYM+0x1a/0x90 [MOD] as in an oops. "
	       "The size picks among symbols of one name, and must be that of the cached build. "
	       "A return address in a backtrace is looked up one byte earlier, in its call. "
	       "Without -k, the release in a report chooses its kernel.",
	.children = selection_children,
};

static void read_operand(struct where *where, const char *text)
{
	struct input *input = vec_push_in(where->arena, &where->inputs, { .has_result = true });
	const char *start = text + strspn(text, " \t");
	struct error *error = NULL;

	input->log = read_kernel_log(bytes_of_string(start), where->arena);
	vec_for_each(ref, &input->log.refs)
		ref->is_optional = false;
	if (input->log.errors.count)
		error = error_new("not a kprobe definition: %s",
		                  input->log.errors.items[0].message);
	else if (!input->log.refs.count)
		error = error_hint(error_new("not a place"),
		                   "write [MOD:]SYM+OFF, SYM+0xOFF/0xSIZE [MOD], or an address");
	report_into(&where->status, error_wrap(error, "%s", text));
}

static struct error *read_file(struct where *where, const char *path)
{
	struct input *input =
		vec_push_in(where->arena, &where->inputs, { .name = input_name(path) });

	TRY(read_input_text(path, &input->text));
	input->log = read_kernel_log(buffer_bytes(&input->text), where->arena);
	vec_for_each(error, &input->log.errors)
		report_into(&where->status, error_new("%s:%u: not a kprobe definition: %s",
		                                      input->name, error->line, error->message));
	if (input->log.has_content && !input->log.refs.count)
		return error_new("%s: has no definition, address or SYM+OFF/SIZE", input->name);
	return NULL;
}

static void complete_selection(struct where *where)
{
	struct selection *selection = &where->selection;
	bool is_chosen =
		selection->kernels.count || selection->modules.count || selection->all_kernels;

	vec_for_each(input, &where->inputs) {
		vec_for_each(ref, &input->log.refs)
			if (!selection->prefixes.count || *vec_last(&selection->prefixes))
				vec_push(&selection->prefixes, ref->ref.module);
		vec_for_each(report, &input->log.reports)
			where->log_chooses |= report->release && !is_chosen;
	}
	selection->all_kernels |= where->log_chooses;
}

static bool has_report(const struct where *where, const struct target *target)
{
	vec_for_each(input, &where->inputs)
		for (size_t i = 0; i < input->log.reports.count; i++)
			if (targets_include(input->kernels[i].fitting, target))
				return true;
	return false;
}

/* Operands, and files that name no kernel, go with the kernels that the other files chose. */
static void choose_kernels(struct session *session, void *context)
{
	struct where *where = context;
	target_vec targets = { session->targets.items, session->targets.count, 0 };
	target_vec chosen = { 0 };

	vec_for_each(input, &where->inputs)
		input->kernels =
			match_named_reports(&input->log, targets, where->log_chooses, where->arena);
	vec_for_each(target, &targets)
		if (!where->log_chooses || targets.count == 1 || has_report(where, *target))
			vec_push_in(where->arena, &chosen, *target);
	vec_for_each(input, &where->inputs)
		match_other_reports(&input->log, chosen, where->log_chooses, where->arena,
		                    input->kernels);
	if (where->log_chooses) {
		session->targets.items = chosen.count ? chosen.items : targets.items;
		session->targets.count = MAX(chosen.count, 1);
		session->several = chosen.count > 1;
	}
	where->first = session->targets.items[0];
}

/* The state of the look-ups in one kernel. */
struct answers {
	struct where *where;
	struct lookup *lookup;
	struct frame_texts texts;
	struct where_notes notes;
};

/* Moves what was just printed to below a line of the log. */
static void annotate_line(struct answers *answers, struct input *input, uint32_t line)
{
	if (answers->where->annotate)
		annotate(&input->annotations, line, &answers->lookup->out.buffer);
}

static void annotate_error(struct answers *answers, struct input *input, uint32_t line,
                           const char *message)
{
	struct buffer *out = &answers->lookup->out.buffer;

	input->has_result = true;
	if (!answers->where->annotate)
		return;
	append_printable(out, message);
	buffer_put_u8(out, '\n');
	annotate_line(answers, input, line);
}

static void refuse_report(struct answers *answers, struct input *input,
                          const struct log_report *report, const struct report_kernels *kernels)
{
	struct lookup *lookup = answers->lookup;
	const struct log_ref *refs = input->log.refs.items;
	const struct log_ref *evidence = kernels->evidence;
	struct error *error = error_hint(error_new("%s", kernels->reason), "%s", kernels->hint);
	size_t count = report->end - report->first;

	if (evidence && count > 1)
		error = error_wrap(error, "%s", evidence->ref.text);
	for (size_t i = report->first; lookup->format->failure && i < report->end; i++)
		lookup->format->failure(&lookup->out, refs[i].ref.text, error);
	if (count == 1)
		error = error_wrap(error, "%s", refs[report->first].ref.text);
	else
		error = error_wrap(error, "%zu places are not looked up", count);
	annotate_error(answers, input, refs[report->first].line, error->message);
	if (input->name)
		error = error_wrap(error, "%s:%u", input->name, refs[report->first].line);
	vec_push(&lookup->errors, error);
}

static void print_answer(struct answers *answers, struct input *input, const struct log_ref *ref,
                         struct where_answer *answer)
{
	struct lookup *lookup = answers->lookup;
	struct error *error = TAKE(answer->error);

	if (error && ref->is_optional) {
		note_skipped(&answers->notes, ref);
		error_free(error);
		return;
	}
	if (error) {
		annotate_error(answers, input, ref->line, error->message);
		lookup_failed(lookup, ref->ref.text, error);
		return;
	}
	input->has_result = true;
	note_located(&answers->notes, lookup, &answer->located);
	for (size_t i = 0; i < answer->located.places.count; i++) {
		struct symbolized *result = &answer->results[i];

		note_symbolized(&answers->notes, lookup, result);
		if (answers->where->sources.folders.count &&
		    (error = read_frame_texts(&answers->texts, result)))
			vec_push(&lookup->errors, error);
		if (answers->where->annotate && lookup->several_kernels) {
			append_printable(&lookup->out.buffer, target_release(lookup->target));
			buffer_append_string(&lookup->out.buffer, ": ");
		}
		lookup->format->place(&lookup->out, result);
		vec_free(&result->texts);
	}
	annotate_line(answers, input, ref->line);
}

/* An answer for each reference. It stays empty unless its report fits the kernel. */
static struct where_answer *locate_input(struct answers *answers, const struct input *input,
                                         struct arena *arena)
{
	struct lookup *lookup = answers->lookup;
	struct where_answer *found = arena_array(arena, struct where_answer, input->log.refs.count);

	for (size_t i = 0; i < input->log.reports.count; i++) {
		const struct log_report *report = &input->log.reports.items[i];
		struct where_query query = { lookup->target, &lookup->suggester,
			                     answers->where->return_addresses, &input->log,
			                     .report = report };

		if (targets_include(input->kernels[i].fitting, lookup->target))
			for (size_t next = report->first; next < report->end; next++)
				locate_log_ref(&query, &input->log.refs.items[next], arena,
				               &found[next]);
	}
	return found;
}

static void answer_input(struct answers *answers, struct input *input)
{
	struct lookup *lookup = answers->lookup;
	CLEANUP(arena_free) struct arena arena = { 0 };
	struct where_answer *found = locate_input(answers, input, &arena);

	symbolize_answers(found, input->log.refs.count, &arena);
	for (size_t i = 0; i < input->log.reports.count; i++) {
		const struct log_report *report = &input->log.reports.items[i];
		const struct report_kernels *kernels = &input->kernels[i];

		if (targets_include(kernels->fitting, lookup->target))
			for (size_t next = report->first; next < report->end; next++)
				print_answer(answers, input, &input->log.refs.items[next],
				             &found[next]);
		else if (!kernels->fitting.count && lookup->target == answers->where->first)
			refuse_report(answers, input, report, kernels);
	}
}

static void look_up(struct lookup *lookup, void *context)
{
	struct where *where = context;
	struct answers answers = { where, lookup, .texts.sources = &where->sources };

	/* An annotated log has no heading for each kernel. */
	if (where->annotate)
		lookup->out.buffer.size = 0;
	vec_for_each(input, &where->inputs)
		answer_input(&answers, input);
	finish_notes(&answers.notes, lookup);
	frame_texts_free(&answers.texts);
}

static void finish(struct lookup *lookup, void *context)
{
	struct where *where = context;

	vec_for_each(input, &where->inputs) {
		if (where->annotate)
			print_annotated(&lookup->out.buffer, input->log.text, &input->annotations,
			                isatty(STDOUT_FILENO));
		if (input->log.refs.count && !input->has_result)
			vec_push(&lookup->errors,
			         error_new("%s: has no place that is in the kernel", input->name));
	}
}

static enum exit_status run(int argc, char **argv)
{
	CLEANUP(common_options_free) struct common_options common = { 0 };
	struct where where = { .arena = &common.arena };

	parse_command(&argp, argc, argv, &where, &common);
	if (!common.operands.count && !where.files.count)
		usage_error("where needs a place, or -f FILE");
	if (where.annotate && (common.json || common.operands.count))
		usage_error("--annotate prints the text of -f FILE, so it takes no %s",
		            common.json ? "--json" : "place");
	vec_for_each(text, &common.operands)
		read_operand(&where, *text);
	vec_for_each(path, &where.files)
		report_into(&where.status, read_file(&where, *path));
	complete_selection(&where);

	struct lookup_steps steps = { choose_kernels, look_up, finish };
	enum exit_status status =
		run_lookup_steps(&common, &where.selection, "places", &steps, &where);
	vec_for_each(input, &where.inputs) {
		buffer_free(&input->text);
		annotations_free(&input->annotations);
	}
	selection_free(&where.selection);
	return MAX(status, where.status);
}

const struct command where_command = { "where",
	                               "turn addresses, definitions and logs into source lines",
	                               run };
