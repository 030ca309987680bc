#include "input/walk.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file_name.h"
#include "base/memory.h"
#include "base/str.h"
#include "input/spool.h"

DEFINE_CLEANUP(DIR *, closedir)

struct walk {
	struct arena *arena;
	found_file_vec *files;
	walk_failure *fail;
	void *context;
	found_file_vec folders; /* still to be read */
};

static void fail_with_errno(struct walk *walk, const char *shown)
{
	walk->fail(walk->context, shown, error_new("%s", strerror(errno)));
}

static const char *join(struct arena *arena, const char *folder, const char *name)
{
	return arena_printf(arena, "%s%s%s", folder, ends_with(folder, "/") ? "" : "/", name);
}

static const char *resolve(struct arena *arena, const char *path)
{
	AUTO_FREE char *resolved = realpath(path, NULL);

	return arena_strdup(arena, resolved);
}

static bool is_skipped(const char *name)
{
	return streq(name, ".") || streq(name, "..") || streq(name, ".git") ||
	       is_temporary_file_name(name);
}

/* Trees are full of links that lead nowhere, such as `build`. Only some would have been indexed. */
static void fail_if_expected(struct walk *walk, const char *link)
{
	if (is_module_file_name(link) || is_kernel_file_name(link) || is_package_file_name(link))
		walk->fail(walk->context, link, error_errno("cannot follow the link"));
}

static void visit(struct walk *walk, const struct found_file *folder, int folder_fd,
                  const char *name)
{
	struct found_file file = { .shown = join(walk->arena, folder->shown, name),
		                   .path = join(walk->arena, folder->path, name) };
	struct stat status;

	if (fstatat(folder_fd, name, &status, AT_SYMLINK_NOFOLLOW) != 0) {
		if (errno != ENOENT)
			fail_with_errno(walk, file.shown);
		return;
	}
	if (S_ISDIR(status.st_mode)) {
		vec_push_in(walk->arena, &walk->folders, file);
		return;
	}
	if (S_ISLNK(status.st_mode)) {
		file.path = resolve(walk->arena, file.path);
		if (!file.path || stat(file.path, &status) != 0) {
			fail_if_expected(walk, file.shown);
			return;
		}
	}
	file.size = (uint64_t)status.st_size;
	if (S_ISREG(status.st_mode))
		vec_push_in(walk->arena, walk->files, file);
}

static void read_folder(struct walk *walk, struct found_file folder)
{
	CLEANUP(closedir_p) DIR *listing = opendir(folder.path);

	while (listing) {
		errno = 0;
		const struct dirent *entry = readdir(listing);
		if (!entry)
			break;
		if (!is_skipped(entry->d_name))
			visit(walk, &folder, dirfd(listing), entry->d_name);
	}
	if (errno)
		fail_with_errno(walk, folder.shown);
}

static void add_pipe(struct walk *walk, struct found_file pipe, int fd)
{
	struct error *error = isatty(fd) ? error_new("it is a terminal, not a file or a pipe")
	                                 : spool(fd, walk->arena, &pipe.path);

	if (error)
		walk->fail(walk->context, pipe.shown, error);
	else
		vec_push_in(walk->arena, walk->files, pipe);
}

/* Such as the shell's <(command). A named pipe may have no writer, and is refused later. */
static void add_unnamed_pipe(struct walk *walk, struct found_file pipe)
{
	int fd = open(pipe.shown, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (fd < 0 || fcntl(fd, F_SETFL, 0) != 0)
		fail_with_errno(walk, pipe.shown);
	else
		add_pipe(walk, pipe, fd);
	if (fd >= 0)
		close(fd);
}

bool walk_path(const char *path, struct arena *arena, found_file_vec *files, walk_failure *fail,
               void *context)
{
	struct walk walk = { .arena = arena, .files = files, .fail = fail, .context = context };
	struct found_file root = { .shown = path, .is_named = true };
	struct stat status;

	if (stat(path, &status) != 0) {
		if (streq(path, "-"))
			add_pipe(&walk, root, STDIN_FILENO);
		else
			fail_with_errno(&walk, path);
		return false;
	}
	root.path = resolve(arena, path);
	if (!root.path && S_ISFIFO(status.st_mode)) {
		add_unnamed_pipe(&walk, root);
		return false;
	}
	root.path = root.path ?: path;
	root.size = (uint64_t)status.st_size;
	vec_push_in(arena, S_ISDIR(status.st_mode) ? &walk.folders : files, root);
	while (walk.folders.count)
		read_folder(&walk, walk.folders.items[--walk.folders.count]);
	return S_ISDIR(status.st_mode);
}
