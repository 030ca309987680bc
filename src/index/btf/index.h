/* PART_BTF: an image's types and prototypes as the kernel itself knows them. */
#pragma once

#include "elf/elf.h"
#include "index/btf/parse.h"

uint8_t btf_rank(const struct elf_image *elf);

/* Appends its chunks. BTF that cannot be parsed gives a note, as the other parts are still good. */
MUST_CHECK struct error *index_btf(struct elf_image *elf, struct image_facts *facts);

struct btf_options {
	bool is_module;
	bool is_from_clang;
	bool has_dwarf; /* then the BTF only serves `check`, and as the base of modules */
};

/* Appends the chunks of parsed BTF to a heap vector. */
void pack_btf(struct btf_file *file, struct btf_options options, struct chunk_writer *writer,
              chunk_vec *chunks);
