/* A reference to code in a log, and what the text around it says about it. */
#pragma once

#include "query/symbol_ref.h"

/* Whether the address is an instruction, or the return address after the call that is meant. */
enum address_kind {
	ADDRESS_OPERAND, /* the user's own: an instruction, unless --return-addresses is given */
	ADDRESS_INSTRUCTION,
	ADDRESS_RETURN,
	/* The first frame of a tracer's stack: an instruction, except under a return probe. */
	ADDRESS_FIRST_FRAME,
	/* The kernel passes _RET_IP_ or _THIS_IP_ here, so a call before it decides. */
	ADDRESS_RET_OR_THIS_IP,
	ADDRESS_UNKNOWN, /* a call before it decides too, but that is a guess */
	/* crash prints a return address, except on arm64, where it subtracts 4 to get the call. */
	ADDRESS_CRASH_FRAME,
};

struct log_ref {
	struct symbol_ref ref;
	uint64_t address; /* the run-time address that stood beside the symbol, or 0 */
	uint32_t line;    /* from 1 */
	enum address_kind kind : 8;
	bool is_operand : 1;   /* a line of its own, which a person may have written */
	bool is_optional : 1;  /* it may be user space's, or prose: not finding it is no error */
	bool may_be_cut : 1;   /* other output starts right after its size */
	bool lacks_offset : 1; /* a frame that names only its function */
};
typedef VEC(struct log_ref) log_ref_vec;

/* ppc64le's kernel starts at 0xc00. On s390x, an address does not tell whose it is. */
static inline bool is_kernel_address(uint64_t address)
{
	return address >> 56 == 0xff || address >> 52 == 0xc00;
}
