/* What a file's name suggests. Its content decides; the name only tells what to expect. */
#pragma once

#include "base/macros.h"

/* What follows the last '/', or the '!' between a package and its member. */
const char *last_component(const char *path);

/* NAME.ko, perhaps with .debug, and perhaps compressed. */
bool is_module_file_name(const char *path);
/* vmlinux or vmlinux-RELEASE, likewise. */
bool is_kernel_file_name(const char *path);
bool is_package_file_name(const char *path);
/* A kernel's build leaves drafts of vmlinux behind, with its release and other build-ids. */
bool is_draft_file_name(const char *path);
