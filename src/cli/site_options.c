#include "cli/site_options.h"

#include "tracefs/backend.h"

enum {
	OPTION_NO_INLINES = 0x1200,
	OPTION_WITHIN,
	OPTION_BEFORE_LOAD
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct plan_options *plan = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		plan->backend = &tracefs_backend;
		return 0;
	case 's':
		if (!*value)
			usage_error("--source needs a folder");
		vec_push(&plan->sources.folders, value);
		return 0;
	case OPTION_NO_INLINES:
		plan->no_inlines = true;
		return 0;
	case OPTION_WITHIN:
		plan->within = value;
		return 0;
	case OPTION_BEFORE_LOAD:
		plan->time = BEFORE_LOAD;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

/* Group 1 is under the heading "Sites" in probe's --help. */
static const struct argp_option options[] = {
	{ "source", 's', "DIR", 0, "a source tree, for ;PATTERN; give one for each kernel", 1 },
	{ "no-inlines", OPTION_NO_INLINES, NULL, 0, "only out-of-line bodies", 0 },
	{ "within", OPTION_WITHIN, "FUNC", 0, "only the copies inlined into FUNC, a glob", 0 },
	{ "before-load", OPTION_BEFORE_LOAD, NULL, 0,
	  "keep a module's init code, for probes added before insmod", 0 },
	{ 0 },
};

const struct argp site_options_argp = { .options = options, .parser = parse_option };

void site_options_free(struct plan_options *plan)
{
	vec_free(&plan->sources.folders);
}
