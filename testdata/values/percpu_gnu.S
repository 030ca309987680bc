/*
 * The DWARF of `long __rcu __percpu *tagged; long __rcu *plain;` as gcc writes it. Only newer
 * versions than the tests can rely on have btf_type_tag.
 */
	.data
	.globl tagged, plain
tagged:	.quad 0
plain:	.quad 0

	.section .debug_abbrev
	.uleb128 1, 0x11, 1, 0, 0				/* compile_unit */
	.uleb128 2, 0x24, 0, 3, 8, 0xb, 0xb, 0x3e, 0xb, 0, 0	/* base_type: name, size, encoding */
	.uleb128 3, 0xf, 0, 0x49, 0x13, 0x2139, 0x13, 0, 0	/* pointer_type: type, annotation */
	.uleb128 4, 0x6001, 0, 3, 8, 0x1c, 8, 0x2139, 0x13, 0, 0 /* annotation: name, value, next */
	.uleb128 5, 0x6001, 0, 3, 8, 0x1c, 8, 0, 0		/* the last annotation of a chain */
	.uleb128 6, 0x34, 0, 3, 8, 0x49, 0x13, 0x3f, 0x19, 0, 0	/* variable: name, type, external */
	.byte 0

	.section .debug_info
.Lunit:	.long .Lend - .Lunit - 4
	.short 4
	.long .debug_abbrev
	.byte 8, 1
.Llong:	.byte 2
	.asciz "long"
	.byte 8, 5
.Lboth:	.byte 4
	.asciz "btf_type_tag", "rcu"
	.long .Lpercpu - .Lunit
.Lpercpu:
	.byte 5
	.asciz "btf_type_tag", "percpu"
.Lrcu:	.byte 5
	.asciz "btf_type_tag", "rcu"
.Ltagged:
	.byte 3
	.long .Llong - .Lunit, .Lboth - .Lunit
.Lplain:
	.byte 3
	.long .Llong - .Lunit, .Lrcu - .Lunit
	.byte 6
	.asciz "tagged"
	.long .Ltagged - .Lunit
	.byte 6
	.asciz "plain"
	.long .Lplain - .Lunit
	.byte 0
.Lend:
