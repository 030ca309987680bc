#include "cli/lookup.h"

#include <unistd.h>

void lookup_failed(struct lookup *lookup, const char *operand, struct error *error)
{
	if (lookup->format->failure)
		lookup->format->failure(&lookup->out, operand, error);
	error = error_wrap(error, "%s", operand);
	if (lookup->several_kernels)
		error = error_wrap(error, "%s", target_release(lookup->target));
	vec_push(&lookup->errors, error);
}

void lookup_note(struct lookup *lookup, const char *format, ...)
{
	struct buffer text = { 0 };
	va_list arguments;

	if (lookup->several_kernels)
		buffer_printf(&text, "%s: ", target_release(lookup->target));
	va_start(arguments, format);
	buffer_vprintf(&text, format, arguments);
	va_end(arguments);
	vec_push(&lookup->notes, buffer_string(&text));
}

static void lookup_free(struct lookup *lookup)
{
	vec_for_each(error, &lookup->errors)
		error_free(*error);
	vec_for_each(text, &lookup->notes)
		free(*text);
	vec_free(&lookup->errors);
	vec_free(&lookup->notes);
	buffer_free(&lookup->out.buffer);
}

enum exit_status run_lookup(const struct common_options *common, const struct selection *selection,
                            const char *key, lookup_function *look_up, void *context)
{
	struct lookup_steps steps = { .look_up = look_up };

	return run_lookup_steps(common, selection, key, &steps, context);
}

enum exit_status run_lookup_steps(const struct common_options *common,
                                  const struct selection *selection, const char *key,
                                  const struct lookup_steps *steps, void *context)
{
	CLEANUP(session_close) struct session session = { 0 };
	CLEANUP(lookup_free) struct lookup lookup = { .operands = &common->operands };
	struct error *failure = session_open(&session, common, selection);
	enum exit_status status = EXIT_DONE;

	if (failure)
		return report(failure);
	if (steps->choose)
		steps->choose(&session, context);
	lookup.format = common->json ? &lookup_json_format : &lookup_text_format;
	lookup.out.is_terminal = isatty(STDOUT_FILENO);
	lookup.several_kernels = session.several;
	vec_for_each(target, &session.targets) {
		lookup.target = *target;
		lookup.suggester = (struct suggester){ 0 };
		lookup.format->start_kernel(&lookup.out, *target, key, session.several);
		steps->look_up(&lookup, context);
	}
	if (steps->finish)
		steps->finish(&lookup, context);
	if (lookup.format->finish)
		lookup.format->finish(&lookup.out);
	failure = session_finish(&session);
	if (failure)
		return report(failure);

	write_output(&lookup.out.buffer);
	vec_for_each(text, &lookup.notes)
		note("%s", *text);
	vec_for_each(error, &lookup.errors)
		report_into(&status, TAKE(*error));
	return status;
}
