/* dbgidx decode: the kernel's trace text of some specs' probes, made readable. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "base/str.h"
#include "cli/commands.h"
#include "cli/input_lines.h"
#include "cli/plan_report.h"
#include "cli/session.h"
#include "cli/site_options.h"
#include "cli/spec_input.h"
#include "output/decode.h"
#include "tracefs/trace_text.h"

enum {
	OPTION_SPLIT = 0x100,
	READ_SIZE = 64 << 10,
};

struct decode {
	struct common_options common;
	struct selection selection;
	struct plan_options plan;
	string_vec files, specs;

	struct spec_input input;
	struct session session;
	const char *path;
	int fd;
	bool is_at_end;
	bool ends_lines_with_cr;
	struct buffer text, output;
	const char *build_id; /* that the text names before its first event, or NULL */
	struct decode_options options;
	struct trace_decoder *decoder;
};

static void decode_free(struct decode *decode)
{
	if (decode->decoder)
		trace_decoder_free(decode->decoder);
	if (decode->fd > STDIN_FILENO)
		close(decode->fd);
	buffer_free(&decode->text);
	buffer_free(&decode->output);
	session_close(&decode->session);
	spec_input_free(&decode->input);
	site_options_free(&decode->plan);
	selection_free(&decode->selection);
	common_options_free(&decode->common);
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct decode *decode = state->input;

	if (key == ARGP_KEY_INIT) {
		state->child_inputs[0] = &decode->selection;
		state->child_inputs[1] = &decode->plan;
	} else if (key == 'f' || key == 'e') {
		vec_push_in(&decode->common.arena, key == 'f' ? &decode->files : &decode->specs,
		            value);
	} else if (key == OPTION_SPLIT) {
		decode->plan.split = true;
	} else {
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static const struct argp_option option_table[] = {
	{ "file", 'f', "SPECS", 0, "the file of specs that the probes were made from", 0 },
	{ "spec", 'e', "SPEC", 0, "one such spec", 0 },
	{ "split", OPTION_SPLIT, NULL, 0, "the probes were made with --split", 0 },
	{ 0 },
};

static const struct argp_child children[] = { { .argp = &selection_argp },
	                                      { .argp = &site_options_argp },
	                                      { 0 } };

static const struct argp argp = {
	.options = option_table,
	.parser = parse_option,
	.args_doc = "-f SPECS [FILE]",
	.doc = "Make the kernel's trace of some probes readable, one line an event.\n\n"
	       "Example:\n"
	       "  ssh web1 sh probes.sh watch | dbgidx decode -f probes.txt\v"
	       "FILE, or standard input, is from 'sh probes.sh watch', trace or trace_pipe. "
	       "Enums print as their constants, ports and addresses in host order, and errors by "
	       "name. Give the options that chose the probes' sites again.",
	.children = children,
};

static void check_usage(struct decode *decode)
{
	const string_vec *operands = &decode->common.operands;

	if (!decode->files.count && !decode->specs.count)
		usage_error("no spec given: -f names a file of them, and -e gives one");
	if (operands->count > 1)
		usage_error("only one trace can be given");
	if (decode->selection.all_kernels || decode->selection.kernels.count > 1)
		usage_error("a trace is from one kernel");
	decode->path = operands->count ? operands->items[0] : "-";
	vec_for_each(file, &decode->files)
		if (streq(*file, "-") && streq(decode->path, "-"))
			usage_error("the specs and the trace cannot both be standard input");
}

static struct error *read_more(struct decode *decode)
{
	ssize_t count = TEMP_FAILURE_RETRY(
		read(decode->fd, buffer_reserve(&decode->text, READ_SIZE), READ_SIZE));

	if (count < 0)
		return error_errno(input_name(decode->path));
	decode->text.size += (size_t)count;
	decode->is_at_end = !count;
	return NULL;
}

/*
 * False if more of the text is needed. Blank lines, a login banner or sudo's prompt can come before
 * the header.
 */
static bool find_header(struct decode *decode)
{
	struct bytes rest = buffer_bytes(&decode->text);
	struct trace_line line = { .kind = TRACE_OTHER };
	struct text_line text;

	while (line.kind == TRACE_OTHER && take_line(&rest, &text) &&
	       (text.ending.size || decode->is_at_end))
		parse_trace_line(text.text, &line);
	/* A string can hold a CR, so one ends a line only in a text that has no newline. */
	decode->ends_lines_with_cr = line.kind != TRACE_OTHER && rest.size &&
	                             !memchr(decode->text.data, '\n', decode->text.size);
	if (line.kind == TRACE_HEADER) {
		decode->build_id =
			arena_strndup(&decode->common.arena, (const char *)line.build_id.data,
		                      line.build_id.size);
		decode->options.text_address = line.text_address;
	}
	return line.kind != TRACE_OTHER || decode->is_at_end || decode->text.size >= READ_SIZE;
}

static struct error *open_trace(struct decode *decode)
{
	struct buffer *text = &decode->text;

	decode->fd =
		streq(decode->path, "-") ? STDIN_FILENO : open(decode->path, O_RDONLY | O_CLOEXEC);
	if (decode->fd < 0)
		return error_errno(decode->path);
	do {
		TRY(read_more(decode));
		if (is_utf16(buffer_bytes(text)))
			return error_hint(error_new("%s: is UTF-16", input_name(decode->path)),
			                  "convert it with 'iconv -f UTF-16 -t UTF-8'");
		if (bytes_start_with(buffer_bytes(text), BYTE_ORDER_MARK)) {
			text->size -= strlen(BYTE_ORDER_MARK);
			memmove(text->data, text->data + strlen(BYTE_ORDER_MARK), text->size);
		}
	} while (!find_header(decode));
	return NULL;
}

static struct error *choose_kernel(struct decode *decode)
{
	if (decode->build_id && !decode->selection.kernels.count)
		vec_push(&decode->selection.kernels, decode->build_id);
	select_by_specs(&decode->selection, &decode->input);
	TRY(session_open(&decode->session, &decode->common, &decode->selection));
	if (decode->session.targets.count > 1)
		return error_usage("a trace is from one kernel, and %zu were chosen",
		                   decode->session.targets.count);

	const struct image *kernel = target_kernel(decode->session.targets.items[0]);
	if (decode->build_id && kernel && !streq(kernel->identity.build_id, decode->build_id))
		return error_hint(
			error_new("the trace is from the kernel with build-id %s, not from %s",
		                  decode->build_id, kernel->identity.build_id),
			"leave -k out, and the trace chooses its kernel");
	decode->options.build_id = kernel ? kernel->identity.build_id : NULL;
	return NULL;
}

/* What a spec lost was told when its probes were made. Only one without any is told again. */
static void report_specs(struct decode *decode, const struct plan *plan)
{
	CLEANUP(buffer_free) struct buffer label = { 0 };

	for (size_t i = 0; i < plan->specs.count; i++) {
		const struct planned_spec *planned = &plan->specs.items[i];

		if (!planned->error || planned->spec->syntax_error || !spec_failed(planned, false))
			continue;
		label.size = 0;
		append_spec_label(&label, &decode->input, i);
		report_into(&decode->input.status,
		            spec_error(planned, buffer_string(&label), planned->error));
	}
}

/* The cache is unlocked before the first event, as a trace can go on for days. */
static struct error *make_decoder(struct decode *decode)
{
	TRY(open_trace(decode));
	TRY(choose_kernel(decode));
	decode->options.json = decode->common.json;

	const struct plan *plan =
		plan_probes(decode->session.targets.items[0], &decode->input.specs, &decode->plan);
	decode->decoder = trace_decoder_new(plan, &decode->options);
	TRY(session_finish(&decode->session));
	report_specs(decode, plan);
	return NULL;
}

static struct error *decode_trace(struct decode *decode)
{
	for (;;) {
		/* If more is waiting, hold one byte back, so that a cut entry is not taken for
		 * whole. */
		size_t kept =
			!decode->is_at_end && decode->text.size >= READ_SIZE &&
			poll(&(struct pollfd){ .fd = decode->fd, .events = POLLIN }, 1, 0) > 0;
		struct bytes text = { decode->text.data, decode->text.size - kept };

		for (size_t i = 0; decode->ends_lines_with_cr && i < text.size; i++)
			if (text.data[i] == '\r')
				decode->text.data[i] = '\n';
		trace_decoder_feed(decode->decoder, text, &decode->output);
		memmove(decode->text.data, text.data + text.size, kept);
		decode->text.size = kept;
		if (decode->is_at_end)
			trace_decoder_finish(decode->decoder, &decode->output);
		write_output(&decode->output);
		if (decode->is_at_end)
			return NULL;
		TRY(read_more(decode));
	}
}

static struct error *report_counts(struct decode *decode)
{
	struct decode_counts counts = trace_decoder_counts(decode->decoder);

	if (counts.lost)
		note("the kernel lost at least %" PRIu64 " event%s", counts.lost,
		     plural(counts.lost));
	note_ambiguous_events(counts.ambiguous);
	if (counts.may_be_cut)
		note("%s: ends without a newline, so its last value may be cut short",
		     input_name(decode->path));
	if (counts.other_build)
		return error_hint(error_new("left %" PRIu64
		                            " event%s undecoded: from another kernel than %s",
		                            counts.other_build, plural(counts.other_build),
		                            target_release(decode->session.targets.items[0])),
		                  "decode the trace of each kernel on its own");
	if (!counts.misfits)
		return NULL;
	return error_hint(
		error_new("left %" PRIu64 " event%s undecoded: the specs give another place "
	                  "or other fields on %s",
	                  counts.misfits, plural(counts.misfits),
	                  target_release(decode->session.targets.items[0])),
		"give the kernel, the specs and the options that the probes were made with");
}

static enum exit_status run(int argc, char **argv)
{
	CLEANUP(decode_free) struct decode decode = { 0 };

	parse_command(&argp, argc, argv, &decode, &decode.common);
	check_usage(&decode);
	vec_for_each(file, &decode.files)
		add_spec_file(&decode.input, *file);
	vec_for_each(spec, &decode.specs)
		add_spec_operand(&decode.input, *spec);
	if (!decode.input.specs.count && decode.input.status != EXIT_DONE)
		return decode.input.status;

	struct error *error = make_decoder(&decode) ?: decode_trace(&decode);
	report_into(&decode.input.status, error ?: report_counts(&decode));
	return decode.input.status;
}

const struct command decode_command = { "decode", "make a trace of probes readable", run };
