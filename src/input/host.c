#include "input/host.h"

#include <fcntl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/banner.h"
#include "base/build_id.h"

enum {
	PAGE = 4096 /* the most that these files hold */
};

/* Empty if it cannot be read. */
static struct bytes read_page(const char *path, uint8_t page[PAGE])
{
	int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	ssize_t size = file < 0 ? 0 : read(file, page, PAGE);

	if (file >= 0)
		close(file);
	return (struct bytes){ page, MAX(size, 0) };
}

static const char *build_id_in_file(struct arena *arena, const char *path)
{
	uint8_t page[PAGE];
	struct reader in = reader_of(read_page(path, page));

	in.big_endian = HOST_IS_BIG_ENDIAN;
	return build_id_in_notes(in, arena);
}

struct host host_identify(struct arena *arena)
{
	struct utsname names = { 0 };
	uint8_t page[PAGE];

	uname(&names);
	return (struct host){ .release = arena_strdup(arena, names.release),
		              .build_id = build_id_in_file(arena, "/sys/kernel/notes"),
		              .banner = banner_at(arena, read_page("/proc/version", page)) };
}

const char *loaded_module_build_id(struct arena *arena, const char *name)
{
	return build_id_in_file(
		arena, arena_concat(arena, "/sys/module/", name, "/notes/.note.gnu.build-id"));
}
