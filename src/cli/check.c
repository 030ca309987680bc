/* dbgidx check: the kernel's verdict on definitions that exist already. */
#include <inttypes.h>

#include "base/str.h"
#include "cli/commands.h"
#include "cli/session.h"
#include "kernel/check.h"
#include "output/json.h"
#include "target/symbols.h"

enum {
	OPTION_BEFORE_LOAD = 0x100
};

struct check_options {
	struct selection selection;
	enum probe_time time;
};

struct check_run {
	struct buffer out;
	struct json_stream json;
	struct arena *arena;
	string_vec notes;
	enum exit_status status;
};

static error_t parse_option(int key, __attribute__((unused)) char *value, struct argp_state *state)
{
	struct check_options *options = state->input;

	if (key == ARGP_KEY_INIT)
		state->child_inputs[0] = &options->selection;
	else if (key == OPTION_BEFORE_LOAD)
		options->time = BEFORE_LOAD;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp check_argp = {
	.options =
		(const struct argp_option[]){
			{ "before-load", OPTION_BEFORE_LOAD, NULL, 0,
	                  "the lines are written before their modules load, so init code counts",
	                  0 },
			{ 0 },
		},
	.parser = parse_option,
	.args_doc = "FILE...",
	.doc = "Tell what the kernel will say to each line of kprobe definitions, when they are "
	       "written to kprobe_events in order and its modules are loaded. FILE may be -, for "
	       "standard input.\v"
	       "Each row has three tab-separated fields: ok or refused, the line, and the place "
	       "where the kernel puts the probe or the reason. The exit status is 1 if a line is "
	       "refused.\n\n"
	       "Example:\n"
	       "  dbgidx check -k 6.12 probes.kprobe",
	.children = (const struct argp_child[]){ { .argp = &selection_argp }, { 0 } },
};

/* The symbol that holds the probe, as the kernel's list of kprobes names it; or NULL. */
static const struct symbol *holder_of(const struct checked_line *checked)
{
	if (!checked->image)
		return NULL;

	struct symbol_group group = image_kallsyms_at(checked->image, checked->place);
	return group.count ? group.symbols : NULL;
}

/* A tab is a blank to the kernel, and would be another field here. */
static void put_field(struct check_run *run, const char *text)
{
	char *copy = arena_strdup(run->arena, text);

	for (char *tab = copy; (tab = strchr(tab, '\t'));)
		*tab = ' ';
	buffer_put_u8(&run->out, '\t');
	append_printable(&run->out, copy);
}

static const char *place_text(struct arena *arena, const struct checked_line *checked)
{
	const struct symbol *holder = holder_of(checked);

	if (!holder)
		return "-";

	bool in_module = is_module(checked->image);
	return arena_printf(arena, "%s+0x%" PRIx64 "%s%s", holder->name,
	                    checked->place - holder->place, in_module ? " " : "",
	                    in_module ? checked->image->identity.name : "");
}

static void put_row(struct check_run *run, const char *line, const struct checked_line *checked)
{
	bool is_accepted = checked->refusal == ACCEPTED;

	buffer_append_string(&run->out, is_accepted ? "ok" : "refused");
	put_field(run, line);
	put_field(run, is_accepted ? place_text(run->arena, checked)
	                           : arena_printf(run->arena, "%s: %s",
	                                          refusal_code(checked->refusal), checked->why));
	buffer_put_u8(&run->out, '\n');
}

static json_t *line_json(const struct input_line *line, const struct checked_line *checked)
{
	const struct symbol *holder = holder_of(checked);
	bool is_accepted = checked->refusal == ACCEPTED;

	return json_pack("{s:I, s:o, s:s, s:s?, s:o, s:o, s:o?, s:o, s:o?, s:o}", "line",
	                 (json_int_t)line->number, "definition", json_safe_string(line->text),
	                 "status", is_accepted ? "ok" : "refused", "refused",
	                 is_accepted ? NULL : refusal_code(checked->refusal), "reason",
	                 json_safe_string(checked->why), "event", json_safe_string(checked->event),
	                 "module", holder ? json_module(checked->image) : NULL, "symbol",
	                 json_safe_string(holder ? holder->name : NULL), "offset",
	                 holder ? json_integer((json_int_t)(checked->place - holder->place)) : NULL,
	                 "warning", json_safe_string(checked->warning));
}

static void note_unchecked(struct check_run *run, struct kernel *kernel, struct image *image,
                           struct map *seen)
{
	const char *text =
		image && map_add(seen, (uintptr_t)image) ? kernel_unchecked(kernel, image) : NULL;

	if (text)
		vec_push_in(run->arena, &run->notes, text);
}

static void check_lines(struct check_run *run, struct target *target, enum probe_time time,
                        const input_line_vec *lines)
{
	CLEANUP(checker_free)
	struct checker checker = { .kernel = kernel_of(target), .time = time };
	CLEANUP(map_free) struct map images = { 0 };

	vec_for_each(line, lines) {
		struct checked_line checked = check_line(&checker, line->text);

		if (run->json.out)
			json_put(&run->json, NULL, line_json(line, &checked));
		else
			put_row(run, line->text, &checked);
		if (checked.warning)
			vec_push_in(run->arena, &run->notes,
			            arena_printf(run->arena, "line %zu: %s", line->number,
			                         checked.warning));
		note_unchecked(run, checker.kernel, checked.image, &images);
		if (checked.refusal != ACCEPTED || checked.is_pending)
			run->status = EXIT_INCOMPLETE;
	}
}

static void check_as_json(struct check_run *run, const struct session *session,
                          enum probe_time time, const input_line_vec *lines)
{
	run->json.out = &run->out;
	json_open_object(&run->json, NULL, NULL);
	json_open_array(&run->json, "kernels");
	vec_for_each(target, &session->targets) {
		json_open_object(&run->json, NULL, json_kernel(*target));
		json_open_array(&run->json, "lines");
		check_lines(run, *target, time, lines);
		json_close(&run->json);
		json_close(&run->json);
	}
	json_close(&run->json);
	json_close(&run->json);
}

static void check_as_rows(struct check_run *run, const struct session *session,
                          enum probe_time time, const input_line_vec *lines)
{
	vec_for_each(target, &session->targets) {
		if (session->targets.count > 1) {
			const struct image *kernel = target_kernel(*target);
			buffer_append_string(&run->out, "# ");
			append_printable(&run->out, target_release(*target));
			buffer_printf(&run->out, " %s %s\n", target_arch(*target)->name,
			              kernel ? kernel->identity.build_id : "-");
		}
		check_lines(run, *target, time, lines);
	}
}

static struct error *check_files(struct check_run *run, struct common_options *common,
                                 const struct check_options *options)
{
	CLEANUP(session_close) struct session session = { 0 };
	input_line_vec lines = { 0 };

	vec_for_each(path, &common->operands)
		TRY(read_input_lines(*path, run->arena, &lines));
	TRY(session_open(&session, common, &options->selection));
	(common->json ? check_as_json : check_as_rows)(run, &session, options->time, &lines);
	TRY(session_finish(&session));
	write_output(&run->out);
	vec_for_each(text, &run->notes)
		note("%s", *text);
	return NULL;
}

static enum exit_status run_check(int argc, char **argv)
{
	CLEANUP(common_options_free) struct common_options common = { 0 };
	struct check_options options = { .time = AT_RUN_TIME };
	struct check_run run = { .arena = &common.arena };

	parse_command(&check_argp, argc, argv, &options, &common);
	if (!common.operands.count)
		usage_error("check needs a file of definitions, or - for standard input");

	enum exit_status status = report(check_files(&run, &common, &options));
	buffer_free(&run.out);
	selection_free(&options.selection);
	return MAX(status, run.status);
}

const struct command check_command = { "check",
	                               "tell what the kernel will say to existing definitions",
	                               run_check };
