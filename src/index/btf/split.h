/* Works out from split BTF what its base must look like, so that no other is taken for it. */
#pragma once

#include "index/btf/parse.h"

struct btf_base infer_base(const struct btf_file *split);
