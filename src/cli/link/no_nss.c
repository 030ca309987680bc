/*
 * Replaces getpwuid in the static build, through the linker's --wrap. glibc's would load the host's
 * name service modules, and with them a second libc.
 */
#include <pwd.h>
#include <stdio.h>

struct passwd *find_in_passwd_file(uid_t uid) __asm__("__wrap_getpwuid");

struct passwd *find_in_passwd_file(uid_t uid)
{
	FILE *file = fopen("/etc/passwd", "re");
	struct passwd *user;

	if (!file)
		return NULL;
	do
		user = fgetpwent(file);
	while (user && user->pw_uid != uid);
	fclose(file);
	return user;
}
