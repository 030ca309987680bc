#include "cli/limit_options.h"

#include "kernel/definition.h"
#include "tracefs/settings.h"

enum {
	OPTION_MAX_SITES = 0x1400,
	OPTION_MAXACTIVE,
	OPTION_TABLE_SIZE
};

/* Rounded up to a power of two, as the kernel would. */
static uint32_t table_size_in(const char *text)
{
	uint64_t wanted = number_option("--table-size", text, MIN_TABLE_SIZE, MAX_TABLE_SIZE);
	uint32_t size = MIN_TABLE_SIZE;

	while (size < wanted)
		size *= 2;
	return size;
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct plan_options *plan = state->input;

	switch (key) {
	case OPTION_MAX_SITES:
		plan->max_sites = number_option("--max-sites", value, 1, UINT32_MAX);
		return 0;
	case OPTION_MAXACTIVE:
		plan->max_active = (uint32_t)number_option("--maxactive", value, 1, MAX_ACTIVE);
		return 0;
	case OPTION_TABLE_SIZE:
		plan->table_size = table_size_in(value);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option options[] = {
	{ NULL, 0, NULL, 0, "Limits:", 3 },
	{ "max-sites", OPTION_MAX_SITES, "N", 0, "refuse a spec that gives more than N probes", 0 },
	{ "max-probes", 0, NULL, OPTION_ALIAS | OPTION_HIDDEN, NULL, 0 },
	{ "maxactive", OPTION_MAXACTIVE, "N", 0, "let each return probe follow N calls at once",
	  0 },
	{ "table-size", OPTION_TABLE_SIZE, "N", 0,
	  "room for N keys in each table of hist() and %latency", 0 },
	{ 0 },
};

const struct argp limit_options_argp = { .options = options, .parser = parse_option };
