#include "base/banner.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define PREFIX "Linux version "
#define PREFIX_LENGTH (sizeof(PREFIX) - 1)

const char *banner_at(struct arena *arena, struct bytes string)
{
	const char *start = (const char *)string.data;
	size_t length = strnlen(start, MIN(string.size, BANNER_LIMIT));

	if (length && start[length - 1] == '\n')
		length--;
	if (length <= PREFIX_LENGTH || memcmp(start, PREFIX, PREFIX_LENGTH) != 0)
		return NULL;
	return arena_strndup(arena, start, length);
}

const char *find_banner(struct arena *arena, struct bytes bytes)
{
	const char *banner = NULL;

	while (bytes.size) {
		const uint8_t *found = memmem(bytes.data, bytes.size, PREFIX, PREFIX_LENGTH);

		if (!found)
			break;
		struct bytes string = { found, bytes.size - (size_t)(found - bytes.data) };
		if (string.size > PREFIX_LENGTH && isdigit(found[PREFIX_LENGTH])) {
			const char *next = banner_at(arena, string);
			/*
			 * Since 6.1, vmlinux also has a temporary banner that lacks the build
			 * number.
			 */
			if (!strstr(next, " # "))
				return next;
			if (banner)
				break;
			banner = next;
		}
		bytes = (struct bytes){ found + PREFIX_LENGTH, string.size - PREFIX_LENGTH };
	}
	return banner;
}

unsigned long release_version(const char *release)
{
	char *end;

	if (!release || !isdigit((unsigned char)release[0]))
		return ULONG_MAX;

	unsigned long major = strtoul(release, &end, 10);
	if (end[0] != '.' || !isdigit((unsigned char)end[1]))
		return ULONG_MAX;
	return RELEASE(major, strtoul(end + 1, NULL, 10));
}

const char *banner_release(struct arena *arena, const char *banner)
{
	return arena_strndup(arena, banner + PREFIX_LENGTH, strcspn(banner + PREFIX_LENGTH, " "));
}

/* The banner names the distribution, as the builder of the kernel or of its compiler. */
const char *debug_package_name(struct arena *arena, const char *banner, const char *release)
{
	release = release ?: "RELEASE";
	if (strstr(banner, "Ubuntu"))
		return arena_printf(arena, "linux-image-unsigned-%s-dbgsym", release);
	if (strstr(banner, "Debian"))
		return arena_printf(arena, "linux-image-%s-dbg", release);
	if (strstr(banner, "Red Hat"))
		return arena_printf(arena, "kernel-debuginfo-%s", release);
	return arena_printf(
		arena,
		"linux-image-%s-dbg (Debian), linux-image-unsigned-%s-dbgsym (Ubuntu) or "
		"kernel-debuginfo-%s (Fedora, RHEL)",
		release, release, release);
}
