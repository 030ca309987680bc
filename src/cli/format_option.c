#include "cli/format_option.h"

#include "base/str.h"
#include "bpf/sites.h"
#include "cli/cli.h"
#include "tracefs/backend.h"

/* What a format may lack. */
enum {
	SEVERAL_KERNELS = 1,
	FILTERS = 2, /* and %latency */
	ACTIONS = 4,
	TRACEFS = 8, /* %path, and what only kprobe_events has an option for */
};

static const struct {
	const char *name;
	unsigned lacks;
} formats[FORMAT_COUNT] = {
	[FORMAT_KPROBE] = { "kprobe", SEVERAL_KERNELS | FILTERS | ACTIONS },
	[FORMAT_JSON] = { "json", 0 },
	[FORMAT_SCRIPT] = { "script", 0 },
	[FORMAT_BOOTCONFIG] = { "bootconfig", SEVERAL_KERNELS | FILTERS | ACTIONS },
	[FORMAT_MATRIX] = { "matrix", 0 },
	[FORMAT_BPFTRACE] = { "bpftrace", SEVERAL_KERNELS | TRACEFS },
	[FORMAT_C] = { "c", ACTIONS | TRACEFS },
};

enum format format_named(const char *name)
{
	for (enum format format = FORMAT_KPROBE; format < FORMAT_COUNT; format++)
		if (streq(name, formats[format].name))
			return format;
	usage_error("no format '%s': there are kprobe, json, script, bootconfig, matrix, bpftrace "
	            "and c",
	            name);
}

const struct backend *format_backend(enum format format)
{
	return format == FORMAT_BPFTRACE ? &bpftrace_backend
	       : format == FORMAT_C      ? &libbpf_backend
	                                 : &tracefs_backend;
}

static const char *lost_part(unsigned lacks, const struct spec *spec)
{
	if (lacks & TRACEFS && spec->point == POINT_PATH)
		return "%path";
	if (lacks & FILTERS && (spec->point == POINT_LATENCY || spec->filter))
		return spec->point == POINT_LATENCY ? "%latency" : "'if'";
	return lacks & ACTIONS && spec->actions.count ? "'do'" : NULL;
}

/* create_local_trace_kprobe takes no maxactive, and does not wait for a module to load. */
static const char *lost_option(const struct plan_options *options)
{
	if (options->time == BEFORE_LOAD)
		return "--before-load";
	return options->max_active ? "--maxactive" : options->table_size ? "--table-size" : NULL;
}

struct error *check_format(enum format format, const spec_vec *specs,
                           const struct plan_options *options, size_t kernel_count)
{
	const char *name = formats[format].name;
	unsigned lacks = formats[format].lacks;

	if (lacks & SEVERAL_KERNELS && kernel_count > 1)
		return error_hint(
			error_usage("the %s format is for one kernel, and %zu were chosen", name,
		                    kernel_count),
			"choose one with -k, or use --format %s",
			format == FORMAT_BPFTRACE ? "c" : "script, json or matrix");
	if (lacks & TRACEFS && lost_option(options))
		return error_hint(
			error_usage("the %s format cannot carry %s", name, lost_option(options)),
			"use --format script");
	vec_for_each(spec, specs) {
		const char *part = lost_part(lacks, spec);

		if (part)
			return error_hint(
				error_usage("%s: the %s format cannot carry %s", spec->text, name,
			                    part),
				"%s",
				format == FORMAT_C && spec->point != POINT_PATH
					? "your program can count and take stacks itself; or use "
					  "--format bpftrace or script"
					: "use --format script or json, or 'dbgidx trace'");
	}
	return NULL;
}
