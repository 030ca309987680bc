/*
 * Replaces dlopen in the static build, through the linker's --wrap. glibc's dlopen would load a
 * second libc, which works only if it is the same version that this binary was linked with.
 */
#include <stddef.h>

void *refuse_to_load(const char *file, int mode) __asm__("__wrap_dlopen");
const char *why_not_loaded(void) __asm__("__wrap_dlerror");

void *refuse_to_load(const char *file, int mode)
{
	(void)file;
	(void)mode;
	return NULL;
}

const char *why_not_loaded(void)
{
	return "the static build cannot load libraries";
}
