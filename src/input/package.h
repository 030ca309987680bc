/* Streams the members of a package that may be kernels or modules, through nested archives. */
#pragma once

#include "base/error.h"

struct package;

struct package_member {
	char *name;    /* "" for the package itself; else "!MEMBER", once for each nested package */
	uint8_t *data; /* as it is stored, so perhaps compressed; NULL after the last member */
	size_t size;
	/*
	 * With an error: the name of the package whose earlier members may be corrupt too; or NULL.
	 */
	char *corrupt_package;
};

void package_member_free(struct package_member *member);

/* Decompression uses up to `threads` threads. Errors do not name the package. */
MUST_CHECK struct error *package_open(const char *path, unsigned threads, struct package **package);
void package_close(struct package *package);
/* How much of its file has been read. */
uint64_t package_bytes_read(const struct package *package);

/* After an error, `member->name` says where it is, and a further call goes on with what is left. */
MUST_CHECK struct error *package_next(struct package *package, struct package_member *member);
