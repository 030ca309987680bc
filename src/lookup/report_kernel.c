#include "lookup/report_kernel.h"

#include <inttypes.h>

#include "lookup/kaslr.h"
#include "query/locate.h"
#include "query/symbolize.h"

#define CHOOSE_HINT "choose the build that printed this with -k; 'dbgidx list' shows what is cached"

bool targets_include(target_vec targets, const struct target *target)
{
	vec_for_each(item, &targets)
		if (*item == target)
			return true;
	return false;
}

static bool is_named_by(const struct log_report *report, struct target *target)
{
	struct image *kernel = target_kernel(target);

	if (report->build_id && kernel)
		return has_build_id(kernel, report->build_id);
	/* A separate debug file has no release to compare. */
	if (!report->release || !strchr(target_release(target), '.'))
		return true;
	return streq(report->release, target_release(target));
}

/* A tracer prints no size, but its offset must lie in the function. */
static struct error *offset_error(struct target *target, const struct log_ref *ref)
{
	struct symbol_ref symbol = ref->ref;
	AUTO_VEC image_place_vec starts = { 0 };
	uint32_t size = 0;

	symbol.offset = 0;
	error_free(locate_symbol_ref(target, NULL, &symbol, &starts));
	vec_for_each(start, &starts) {
		/* Code that has no symbol, such as a BPF program, is named after the last label. */
		if (!body_holding(start->image, start->place))
			return NULL;
		size = MAX(size, symbol_offset_at(start->image, start->place).size);
	}
	if (!starts.count || ref->ref.offset <= size)
		return NULL;
	return error_new("is from another build: in the cached %s the size of %s is only %#" PRIx32,
	                 starts.items[0].image->identity.name, symbol.symbol, size);
}

static struct error *mismatch(struct target *target, const struct log_ref *ref)
{
	struct symbol_ref completed;

	if (ref->is_operand || ref->may_be_cut || !ref->ref.symbol)
		return NULL;
	if (ref->ref.size || ref->ref.build_id)
		return other_build_error(target, &ref->ref);
	if (!ref->lacks_offset)
		return offset_error(target, ref);
	if (ref->address && fit_address(target, ref, &completed) == FIT_NO)
		return error_new(
			"is from another build: in the cached vmlinux %s cannot hold %#" PRIx64,
			ref->ref.symbol, ref->address);
	return NULL;
}

static void try_target(const struct kernel_log *log, const struct log_report *report,
                       struct target *target, struct arena *arena, struct report_kernels *result)
{
	for (size_t i = report->first; i < report->end; i++) {
		CLEANUP(error_free_p) struct error *error = mismatch(target, &log->refs.items[i]);

		if (!error)
			continue;
		if (!result->reason) {
			result->reason = arena_strdup(arena, error->message);
			result->hint = arena_strdup(arena, error->hint ?: CHOOSE_HINT);
			result->evidence = &log->refs.items[i];
		}
		return;
	}
	vec_push_in(arena, &result->fitting, target);
}

static void explain_no_kernel(const struct log_report *report, target_vec targets, bool log_chooses,
                              struct arena *arena, struct report_kernels *result)
{
	struct target *only = targets.count == 1 && !log_chooses ? targets.items[0] : NULL;
	const char *name = report->release;

	if (!name) {
		result->reason = "the report names no kernel";
		result->hint = CHOOSE_HINT;
		return;
	}
	if (report->build_id)
		name = arena_printf(arena, "%s (build %s)", name, report->build_id);
	result->hint = log_chooses ? "index that kernel with 'dbgidx add PATH'" : CHOOSE_HINT;
	if (only) {
		result->reason = arena_printf(
			arena, "the report is from another build: %s, not %s%s", name,
			streq(report->release, target_release(only)) ? "the cached " : "",
			target_release(only));
	} else {
		result->reason = arena_printf(arena, "the report is from %s, which is not %s", name,
		                              log_chooses ? "cached" : "selected");
	}
}

static struct report_kernels match_report(const struct kernel_log *log,
                                          const struct log_report *report, target_vec targets,
                                          bool log_chooses, struct arena *arena)
{
	struct report_kernels result = { 0 };

	vec_for_each(target, &targets)
		if (is_named_by(report, *target))
			try_target(log, report, *target, arena, &result);
	if (log_chooses && result.fitting.count > 1)
		return (struct report_kernels){ .reason = "the report fits several cached kernels",
			                        .hint = CHOOSE_HINT };
	if (!result.fitting.count && !result.reason)
		explain_no_kernel(report, targets, log_chooses, arena, &result);
	return result;
}

struct report_kernels *match_named_reports(const struct kernel_log *log, target_vec targets,
                                           bool log_chooses, struct arena *arena)
{
	struct report_kernels *all = arena_array(arena, struct report_kernels, log->reports.count);

	for (size_t i = 0; i < log->reports.count; i++)
		if (log->reports.items[i].release)
			all[i] = match_report(log, &log->reports.items[i], targets, log_chooses,
			                      arena);
	return all;
}

void match_other_reports(const struct kernel_log *log, target_vec targets, bool log_chooses,
                         struct arena *arena, struct report_kernels *all)
{
	for (size_t i = 0; i < log->reports.count; i++)
		if (!log->reports.items[i].release)
			all[i] = match_report(log, &log->reports.items[i], targets, log_chooses,
			                      arena);
}
