#include "tracefs/files.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/str.h"

enum {
	READ_SIZE = 16 << 10
};

static int open_in(const char *folder, const char *name, int flags)
{
	CLEANUP(buffer_free) struct buffer path = { 0 };

	buffer_printf(&path, "%s/%s", folder, name);
	return open(buffer_string(&path), flags | O_CLOEXEC);
}

char *read_kernel_file(struct arena *arena, const char *folder, const char *name)
{
	CLEANUP(buffer_free) struct buffer text = { 0 };
	int file = open_in(folder, name, O_RDONLY);

	if (file >= 0) {
		for (ssize_t count;
		     (count = read(file, buffer_reserve(&text, READ_SIZE), READ_SIZE)) > 0;)
			text.size += (size_t)count;
		close(file);
	}
	return arena_strdup(arena, buffer_string(&text));
}

bool append_kernel_file(const char *folder, const char *name, const char *text)
{
	int file = open_in(folder, name, O_WRONLY | O_APPEND);
	ssize_t count = 1;

	if (file < 0)
		return false;
	while (*text && (count = write(file, text, strlen(text))) > 0)
		text += count;

	int cause = count ? errno : EIO;
	close(file);
	errno = cause;
	return !*text;
}

static struct error *lockdown_error(void)
{
	return error_hint(error_usage("the kernel is locked down, and so allows no kprobes"),
	                  "lockdown=integrity allows them; it can only be lowered at boot");
}

static struct error *root_error(void)
{
	return error_hint(error_usage("only root can add probes"),
	                  "use sudo; --cache lets root read your cache");
}

/* Under lockdown tracefs refuses even root, and one that starts at boot keeps it from mounting. */
struct error *tracefs_find(const char **root)
{
	static const char *const places[] = { "/sys/kernel/tracing", "/sys/kernel/debug/tracing" };
	CLEANUP(arena_free) struct arena arena = { 0 };
	struct statfs mounted;

	if (strstr(read_kernel_file(&arena, "/sys/kernel/security", "lockdown"),
	           "[confidentiality]"))
		return lockdown_error();
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		if (statfs(places[i], &mounted) != 0 || mounted.f_type != TRACEFS_MAGIC)
			continue;
		*root = places[i];
		if (append_kernel_file(*root, "kprobe_events", ""))
			return NULL;
		if (errno == EACCES)
			return root_error();
		if (errno == EPERM)
			return lockdown_error();
		if (errno == ENOENT)
			return error_usage("this kernel was built without CONFIG_KPROBE_EVENTS");
		return error_usage("%s/kprobe_events: %s", *root, strerror(errno));
	}
	if (geteuid())
		return root_error();
	return error_hint(error_usage("tracefs is not mounted"), "mount -t tracefs tracefs %s",
	                  places[0]);
}
