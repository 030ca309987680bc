/* s390's boot image: a decompressor, followed by the kernel as a flat image. */
#pragma once

#include "boot/container.h"

struct s390_kernel {
	struct bytes bytes; /* within the image */
	bool is_compressed; /* if so, the bytes end with the size that they unpack to */
	struct flat_header header;
};

MUST_CHECK struct error *find_s390_kernel(struct bytes image, stream_test *is_stream,
                                          struct s390_kernel *kernel);
