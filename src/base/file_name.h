/* Tests of a file's name. The name only says what to expect; the content decides what it is. */
#pragma once

#include "base/macros.h"

/* What follows the last '/', or the '!' between a package and its member. */
const char *last_component(const char *path);

/* NAME.ko, perhaps with .debug, and perhaps compressed. */
bool is_module_file_name(const char *path);
/* vmlinux or vmlinux-RELEASE, likewise. */
bool is_kernel_file_name(const char *path);
bool is_boot_image_file_name(const char *path);
bool is_package_file_name(const char *path);
/* Kbuild's .tmp_vmlinux* files have the kernel's release, but other build-ids. */
bool is_temporary_file_name(const char *path);
