#include "cli/plan_report.h"

#include <inttypes.h>

#include "base/str.h"

struct error *spec_error(const struct planned_spec *planned, const char *label, const char *message)
{
	struct error *error = error_new("%s: %s", label, message);

	return planned->hint ? error_hint(error, "%s", planned->hint) : error;
}

static void report_spec(const struct planned_spec *planned, const char *label, bool strict)
{
	if (planned->error && !spec_failed(planned, strict))
		note("%s: passed over: %s", label, planned->error);
	else if (planned->error)
		report(spec_error(planned, label, planned->error));
	vec_for_each(text, &planned->notes)
		note("%s: %s", label, *text);
}

enum exit_status report_plan(const struct plan *plan, const struct spec_input *input,
                             bool names_kernel, bool strict)
{
	CLEANUP(buffer_free) struct buffer label = { 0 };
	struct target *target = plan->kernel->target;
	enum exit_status status = EXIT_DONE;

	if (names_kernel)
		buffer_printf(&label, "%s (%s): ", target_release(target),
		              target_arch(target)->name);
	vec_for_each(text, &plan->notes)
		note("%s%s", buffer_string(&label), *text);
	for (size_t i = 0, start = label.size; i < plan->specs.count; i++) {
		const struct planned_spec *planned = &plan->specs.items[i];

		if (spec_failed(planned, strict))
			status = EXIT_INCOMPLETE;
		/* A syntax error was reported as it was read, once for all kernels. */
		if (planned->is_repeat || planned->spec->syntax_error ||
		    (!planned->error && !planned->notes.count))
			continue;
		label.size = start;
		append_spec_label(&label, input, i);
		report_spec(planned, buffer_string(&label), strict);
	}
	return status;
}

void note_ambiguous_events(uint64_t count)
{
	if (count)
		note("in %" PRIu64 " event%s, a string does not show where it ends", count,
		     plural(count));
}
