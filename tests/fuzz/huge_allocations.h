/* A header may ask for up to 4 GiB. Refusing that is a path to test, and not a finding. */
#pragma once

const char *sanitizer_options(void) __asm__("__asan_default_options");

const char *sanitizer_options(void) /* NOLINT(misc-definitions-in-headers) */
{
	return "max_allocation_size_mb=256:allocator_may_return_null=1";
}
