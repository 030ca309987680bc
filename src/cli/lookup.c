#include "cli/lookup.h"

#include "base/str.h"

void lookup_failed(struct lookup *lookup, const char *asked, struct error *error)
{
	if (lookup->json)
		json_put(lookup->json, NULL, json_failure(asked, error));
	error = error_wrap(error, "%s", asked);
	if (lookup->several)
		error = error_wrap(error, "%s", target_release(lookup->target));
	vec_push(&lookup->errors, error);
}

void lookup_note(struct lookup *lookup, const char *format, ...)
{
	struct buffer text = { 0 };
	va_list arguments;

	if (lookup->several)
		buffer_printf(&text, "%s: ", target_release(lookup->target));
	va_start(arguments, format);
	buffer_vprintf(&text, format, arguments);
	va_end(arguments);
	vec_push(&lookup->notes, buffer_string(&text));
}

static void print_heading(struct buffer *out, struct target *target)
{
	struct image *kernel = target_kernel(target);

	buffer_append_string(out, out->size ? "\n# " : "# ");
	append_printable(out, target_release(target));
	buffer_printf(out, " %s", target_arch(target)->name);
	if (kernel) {
		buffer_put_u8(out, ' ');
		append_printable(out, kernel->identity.build_id);
	}
	buffer_put_u8(out, '\n');
}

static void ask_each(struct lookup *lookup, const struct session *session, const char *key,
                     lookup_question *ask, void *context)
{
	struct json_stream *json = lookup->json;

	if (json) {
		json_open_object(json, NULL, NULL);
		json_open_array(json, "kernels");
	}
	vec_for_each(target, &session->targets) {
		lookup->target = *target;
		lookup->suggester = (struct suggester){ 0 };
		if (json) {
			json_open_object(json, NULL, json_kernel(*target));
			json_open_array(json, key);
		} else if (lookup->several) {
			print_heading(&lookup->out, *target);
		}
		ask(lookup, context);
		while (json && json->depth > 2)
			json_close(json);
	}
	while (json && json->depth)
		json_close(json);
}

static void lookup_free(struct lookup *lookup)
{
	vec_for_each(error, &lookup->errors)
		error_free(*error);
	vec_for_each(text, &lookup->notes)
		free(*text);
	vec_free(&lookup->errors);
	vec_free(&lookup->notes);
	buffer_free(&lookup->out);
}

enum exit_status run_lookup(const struct common_options *common, const struct selection *selection,
                            const char *key, lookup_question *ask, void *context)
{
	CLEANUP(session_close) struct session session = { 0 };
	CLEANUP(lookup_free) struct lookup lookup = { .operands = &common->operands };
	struct json_stream json = { .out = &lookup.out };
	struct error *failure = session_open(&session, common, selection);
	enum exit_status status = EXIT_DONE;

	if (failure)
		return report(failure);
	lookup.json = common->json ? &json : NULL;
	lookup.several = session.several;
	ask_each(&lookup, &session, key, ask, context);
	failure = session_finish(&session);
	if (failure)
		return report(failure);

	write_output(&lookup.out);
	vec_for_each(text, &lookup.notes)
		note("%s", *text);
	vec_for_each(error, &lookup.errors)
		report_into(&status, TAKE(*error));
	return status;
}
