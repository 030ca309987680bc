/* The output of sym, where, funcs and lines, as text or as JSON. */
#pragma once

#include "lookup/funcs.h"
#include "lookup/lines.h"
#include "lookup/sym.h"
#include "lookup/where.h"
#include "output/json.h"

/* Start with { 0 }, and free `buffer`. The rest belongs to the format. */
struct lookup_output {
	struct buffer buffer;
	struct json_stream json;
	bool is_terminal;
	const char *previous_name; /* of this kernel's last symbol or function */
};

/* `operand` is what the user typed for this result. */
struct lookup_format {
	/* In JSON the kernel's results go under `key`. Text has a heading if there are several. */
	void (*start_kernel)(struct lookup_output *out, struct target *target, const char *key,
	                     bool several_kernels);
	void (*symbol)(struct lookup_output *out, const char *operand,
	               const struct symbol_info *info);
	void (*place)(struct lookup_output *out, const struct symbolized *result);
	/* They must come sorted by name. */
	void (*function)(struct lookup_output *out, const struct listed_function *function);
	void (*lines)(struct lookup_output *out, const char *operand,
	              const struct line_listing *listing);
	/* These two are NULL for text. */
	void (*failure)(struct lookup_output *out, const char *operand, const struct error *error);
	void (*finish)(struct lookup_output *out);
};

extern const struct lookup_format lookup_text_format, lookup_json_format;
