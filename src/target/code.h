/* An image's code facts, unpacked on first use. image_has tells whether they are known. */
#pragma once

#include "facts/code.h"
#include "facts/feature_flags.h"
#include "target/target.h"

struct insn {
	place_t place;
	unsigned flags; /* enum insn_flag; 0 if there is no such instruction */
};

static inline bool image_has_instructions(const struct image *image)
{
	return image_has(image, FACT_INSTRUCTIONS);
}

/* The instruction that holds a place, and the first that starts after it in its section. */
struct insn image_instruction_at(struct image *image, place_t place);
struct insn image_instruction_after(struct image *image, place_t place);

bool image_has_ftrace_site(struct image *image, struct range range);
/*
 * The end of the instructions at a function's entry that leave its arguments and the stack
 * pointer alone (endbr64, the __fentry__ call, bti, patchable nops); `entry` if there are none.
 */
place_t image_entry_padding_end(struct image *image, place_t entry);
/* Never NULL. */
const struct code_ranges *image_code_ranges(struct image *image);
/* The places that call or jump to a `.part` symbol, ascending. */
u64_vec image_split_callers(struct image *image, place_t callee);
/*
 * For a static function, the lowest earlier function of its section that calls it, or that is
 * static and is called by it. The two are from one object file. NOWHERE if none is known, as always
 * unless the code came from a file with BTF and without DWARF.
 */
place_t image_earlier_in_file(struct image *image, place_t function);
/* Of a kernel. */
struct feature_flags image_feature_flags(struct image *image);
