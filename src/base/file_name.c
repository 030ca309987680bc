#include "base/file_name.h"

#include "base/str.h"

const char *last_component(const char *path)
{
	const char *start = path + strlen(path);

	while (start > path && start[-1] != '/' && start[-1] != '!')
		start--;
	return start;
}

/* The length of a name without `suffix`, if it ends in that. */
static size_t length_without(const char *name, size_t length, const char *suffix)
{
	size_t size = strlen(suffix);

	return length >= size && memcmp(name + length - size, suffix, size) == 0 ? length - size
	                                                                         : length;
}

/* Whether a name ends in `suffix`, ignoring a compression or .debug extension. */
static bool has_ending(const char *name, const char *suffix)
{
	static const char *const extras[] = { ".xz",  ".gz",   ".zst",  ".bz2",
		                              ".lz4", ".lzma", ".debug" };
	size_t length = strlen(name);

	for (size_t i = 0; i < ARRAY_SIZE(extras); i++)
		length = length_without(name, length, extras[i]);
	return length_without(name, length, suffix) < length;
}

bool is_module_file_name(const char *path)
{
	return has_ending(path, ".ko");
}

bool is_kernel_file_name(const char *path)
{
	const char *name = last_component(path);

	return starts_with(name, "vmlinux-") ||
	       (starts_with(name, "vmlinux") && has_ending(name, "vmlinux"));
}

bool is_boot_image_file_name(const char *path)
{
	const char *name = last_component(path);

	return starts_with(name, "vmlinuz") || streq(name, "bzImage") || streq(name, "Image") ||
	       starts_with(name, "Image-") || starts_with(name, "Image.");
}

bool is_temporary_file_name(const char *path)
{
	return starts_with(last_component(path), ".tmp_");
}

bool is_package_file_name(const char *path)
{
	static const char *const endings[] = { ".deb", ".ddeb", ".udeb", ".rpm", ".tar",
		                               ".tgz", ".txz",  ".tzst", ".tbz2" };

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		if (has_ending(path, endings[i]))
			return true;
	return false;
}
