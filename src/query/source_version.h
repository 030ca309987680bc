/* The upstream version of a kernel and of a source tree. */
#pragma once

#include "target/target.h"

struct source_version {
	unsigned version; /* 0 if it is unknown */
	unsigned patchlevel;
	unsigned sublevel;
	unsigned rc;          /* N of -rcN, or 0 */
	bool may_be_abi_name; /* 6.1.0-59 with no other version in the banner: any 6.1.N */
};

/* From the best match to the worst. */
enum version_match {
	SAME_VERSION,
	VERSION_UNKNOWN,
	SAME_SERIES,
	OTHER_SERIES
};

struct source_version kernel_source_version(struct target *target);
/* From the lines of a Makefile. It is unknown unless that is the top Makefile of a kernel. */
struct source_version makefile_version(const string_vec *lines);

enum version_match compare_source_versions(struct source_version kernel,
                                           struct source_version tree);
/* "6.12.122", in `arena`. */
const char *source_version_text(struct source_version version, struct arena *arena);
