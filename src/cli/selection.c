#include "cli/selection.h"

#include <fcntl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/build_id.h"
#include "base/file_name.h"
#include "base/str.h"

enum {
	OPTION_ALL_KERNELS = 0x1100
};

static error_t parse_selection(int key, char *value, struct argp_state *state)
{
	struct selection *selection = state->input;

	if ((key == 'k' || key == 'm') && !*value)
		usage_error("-%c needs a name, a build-id or a path", key);
	if (key == 'k')
		vec_push(&selection->kernels, value);
	else if (key == 'm')
		vec_push(&selection->modules, value);
	else if (key == OPTION_ALL_KERNELS)
		selection->all_kernels = true;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp_option selection_options[] = {
	{ "kernel", 'k', "KERNEL", 0,
	  "a release or a prefix of one, a build-id, a path, or 'running'; a glob or a further -k "
	  "selects several",
	  0 },
	{ "module", 'm', "MODULE", 0,
	  "search only this module, by name, build-id or path; 'vmlinux' excludes all modules", 0 },
	{ "all-kernels", OPTION_ALL_KERNELS, NULL, 0, "select every cached kernel", 0 },
	{ 0 },
};

const struct argp selection_argp = { .options = selection_options, .parser = parse_selection };

void selection_free(struct selection *selection)
{
	vec_free(&selection->kernels);
	vec_free(&selection->modules);
	vec_free(&selection->prefixes);
}

bool names_a_file(const char *operand, enum image_kind kind)
{
	static const char *const endings[] = { ".ko", ".ko.xz", ".ko.gz", ".ko.zst" };

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		if (ends_with(operand, endings[i]))
			return true;
	return strchr(operand, '/') || (kind == IMAGE_KERNEL && (starts_with(operand, "vmlinux") ||
	                                                         is_boot_image_file_name(operand) ||
	                                                         ends_with(operand, ".efi")));
}

const char *running_kernel(struct arena *arena)
{
	uint8_t notes[4096];
	struct utsname host = { 0 };
	int file = open("/sys/kernel/notes", O_RDONLY | O_CLOEXEC);
	ssize_t size = file < 0 ? -1 : read(file, notes, sizeof(notes));
	struct reader in = reader_of((struct bytes){ notes, MAX(size, 0) });

	if (file >= 0)
		close(file);
	in.big_endian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;

	const char *build_id = build_id_in_notes(in, arena);
	if (build_id)
		return build_id;
	uname(&host);
	note("/sys/kernel/notes has no build-id, so 'running' is matched by its release, %s",
	     host.release);
	return arena_strdup(arena, host.release);
}
