/* One function for each rule of ppc64le. Traceable ones start as -mprofile-kernel has it. */
#include "macros.h"

.abiversion 2

.macro set_toc name
	addis 2, 12, (.TOC. - \name)@ha
	addi 2, 2, (.TOC. - \name)@l
	.localentry \name, . - \name
.endm

.macro ftrace_site
	mflr 0
0:	bl _mcount
	entry __mcount_loc, .quad 0b
.endm

.macro traceable name
	function \name
	set_toc \name
	ftrace_site /* the call is at +12 */
.endm

function _mcount
	blr
	.space 16

traceable plain
	li 3, 0 /* +16 */
	blr     /* +20 */

function without_toc
	ftrace_site
	li 3, 0
	li 4, 0
	blr

function untraced
	set_toc untraced
	li 3, 0
	li 4, 0
	blr

/* The next function's ftrace site is 16 bytes from its start. */
function tiny
	ftrace_site
	blr
function after_tiny
	ftrace_site
	li 3, 0
	li 4, 0
	blr

traceable unsteppable
	mtmsrd 3, 1       /* +16 */
	tdnei 3, 0        /* +20 */
	sc                /* +24 */
	.long 0x06000000  /* +28: pli 3, 0 */
	.long 0x38600000  /* +32 */
	mfmsr 3           /* +36 */
	blr
